"""Curves over time: Kaplan–Meier with numbers at risk, cumulative incidence, and ROC."""

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from vesica_plugins.durations import time_unit
from vesica_plugins.figures.lettering import cut, widest
from vesica_plugins.figures.margins import LEFT, axes_within, inches_of, write_beside
from vesica_plugins.figures.style import GREY, group_colours

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LINES = ("-", "--", "-.", ":")
_SMALL, _ROW_INCHES, _LONGEST = 7.5, 0.18, 22
# Points of a curve that are nearer than this part of an axis are within the width of a line.
_FINEST = 1 / 500


def p_label(p_value: float) -> str:
    return f"p = {p_value:.2g}" if p_value > 0 else "p < 1e-300"


def kaplan_meier(
    figure: "Figure",
    curves: pl.DataFrame,
    y_label: str = "Survival",
    note: str = "",
    title: str = "",
) -> None:
    """Rows have label, days, survival, ci_low, ci_high, at_risk and censored, in time order."""
    groups = curves.partition_by("label", maintain_order=True)
    colours = group_colours(curves["label"])
    left = max(LEFT, widest((cut(label, _LONGEST) for label in colours), _SMALL) + 0.2)
    axes = axes_within(
        figure,
        left,
        bottom=0.75 + _row_inches(figure, len(groups)) * len(groups),
        top=0.25 if title else 0.1,
    )
    longest = curves["days"].to_numpy().max()
    unit, days_per = time_unit(longest)
    for number, group in enumerate(groups):
        label, time = group["label"][0], group["days"].to_numpy() / days_per
        _steps(axes, time, group, "survival", colours[label], label, _LINES[number % 4])
        censored = group["censored"].to_numpy() > 0
        x, y = time[censored], group["survival"].to_numpy()[censored]
        apart = _distinct(x * days_per / longest, y)
        axes.plot(x[apart], y[apart], "|", color=colours[label], markersize=4, mew=0.7)
    right = longest / days_per
    axes.set(ylim=(0, 1.02), xlim=(-0.04 * right, 1.02 * right), ylabel=y_label, xlabel=unit)
    axes.set_title(title, y=1)
    axes.locator_params(axis="x", nbins=7, steps=[1, 2, 3, 5, 6, 10])
    axes.legend(title=note or None, alignment="left")
    _numbers_at_risk(axes, groups, colours, days_per)


def _row_inches(figure: Any, groups: int) -> float:
    return min(_ROW_INCHES, 0.45 * inches_of(figure)[1] / groups)


def _numbers_at_risk(
    axes: "Axes", groups: list[pl.DataFrame], colours: dict[str, str], days_per: float
) -> None:
    ticks = np.array([tick for tick in axes.get_xticks() if 0 <= tick <= axes.get_xlim()[1]])
    an_inch = axes.figure.dpi / axes.bbox.height
    under = {"transform": axes.get_xaxis_transform(), "size": _SMALL, "va": "center_baseline"}
    axes.text(axes.get_xlim()[0], -0.58 * an_inch, "Number at risk", under)
    for number, group in enumerate(groups, 1):
        label, y = (
            group["label"][0],
            -(0.58 + _row_inches(axes.figure, len(groups)) * number) * an_inch,
        )
        style = {"size": _SMALL, "color": colours[label], "ha": "right"}
        write_beside(axes, -0.12, [(y * axes.get_ylim()[1], cut(label, _LONGEST))], **style)
        counts = np.append(group["at_risk"].to_numpy(), 0)
        at_ticks = counts[np.searchsorted(group["days"].to_numpy(), ticks * days_per)]
        for tick, count in zip(ticks, at_ticks, strict=True):
            axes.text(tick, y, str(count), under, ha="center")


def incidence(figure: "Figure", curves: pl.DataFrame) -> None:
    """Rows have label, cause, days, incidence, ci_low and ci_high, in time order."""
    axes, colours = axes_within(figure), group_colours(curves["label"])
    unit, days_per = time_unit(curves["days"].to_numpy().max())
    for (label, cause), rows in curves.group_by("label", "cause", maintain_order=True):
        line, name = ("-", label) if cause == "event" else (":", f"{label}, competing event")
        time = rows["days"].to_numpy() / days_per
        _steps(axes, time, rows, "incidence", colours[label], name, line, cause == "event")
    axes.set(ylim=(0, 1), xlim=(0, None), xlabel=unit, ylabel="Cumulative incidence")
    axes.legend()


def _steps(
    axes: "Axes",
    time: np.ndarray,
    rows: pl.DataFrame,
    value: str,
    colour: str,
    label: str,
    line: str,
    with_band: bool = True,
) -> None:
    axes.step(time, rows[value].to_numpy(), line, where="post", color=colour, label=label)
    if with_band:
        low, high = (rows[limit].cast(pl.Float64).to_numpy() for limit in ("ci_low", "ci_high"))
        moves = _distinct(low, high)
        band = time[moves], low[moves], high[moves]
        axes.fill_between(*band, step="post", color=colour, alpha=0.13, linewidth=0)


def _distinct(*coordinates: np.ndarray) -> np.ndarray:
    """Which points can be told from the one before, the first and last among them."""
    cells = np.nan_to_num(np.array(coordinates), nan=-1) // _FINEST
    moves = np.diff(cells, prepend=np.inf).any(axis=0)
    moves[-1:] = True
    return np.asarray(moves)


def roc(figure: "Figure", curves: pl.DataFrame) -> None:
    """Rows have label, sensitivity and specificity, in the order of their thresholds."""
    width, height = inches_of(figure)
    axes = axes_within(figure, right=max(0.15, width - height - 0.03))
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    for number, rows in enumerate(curves.partition_by("label", maintain_order=True)):
        false_positives, label = 1 - rows["specificity"].to_numpy(), cut(rows["label"][0], 46)
        axes.plot(false_positives, rows["sensitivity"].to_numpy(), _LINES[number % 4], label=label)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="1 − specificity", ylabel="Sensitivity", aspect=1)
    axes.legend(loc="lower right")
