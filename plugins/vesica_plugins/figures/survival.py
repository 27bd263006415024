"""Curves over time: Kaplan–Meier with numbers at risk, cumulative incidence, and ROC."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from vesica.vocabulary import DAYS_PER
from vesica_plugins.figures.style import GREY, group_colours

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LINES = ("-", "--", "-.", ":")


def time_unit(longest_days: float) -> tuple[str, float]:
    unit = "years" if longest_days > 3 * DAYS_PER["years"] else "months"
    return unit.capitalize(), DAYS_PER[unit]


def horizon_label(days: float) -> str:
    years, months = days / DAYS_PER["years"], days / DAYS_PER["months"]
    if abs(years - round(years)) < 0.01 and years >= 0.99:
        return f"{years:.0f} year" + ("s" if round(years) > 1 else "")
    return f"{months:.0f} months" if abs(months - round(months)) < 0.05 else f"{days:.0f} days"


def p_label(p_value: float) -> str:
    return f"p = {p_value:.2g}" if p_value > 0 else "p < 1e-300"


def kaplan_meier(
    figure: "Figure", curves: pl.DataFrame, y_label: str = "Survival", note: str = ""
) -> None:
    """Rows have label, days, survival, ci_low, ci_high, at_risk and censored, in time order."""
    groups = curves.partition_by("label", maintain_order=True)
    colours = group_colours(curves["label"])
    axes, table = figure.subplots(2, height_ratios=[9, 0.2 + 0.7 * len(groups)], sharex=True)
    longest = curves["days"].to_numpy().max()
    unit, days_per = time_unit(longest)
    for number, group in enumerate(groups):
        label, time = group["label"][0], group["days"].to_numpy() / days_per
        _steps(axes, time, group, "survival", colours[label], label, _LINES[number % 4])
        censored = group["censored"].to_numpy() > 0
        marks = group["survival"].to_numpy()[censored]
        axes.plot(time[censored], marks, "|", color=colours[label], markersize=4, mew=0.7)
    right = longest / days_per
    axes.set(ylim=(0, 1.02), xlim=(-0.04 * right, 1.02 * right), ylabel=y_label, xlabel=unit)
    axes.locator_params(axis="x", nbins=7, steps=[1, 2, 3, 5, 6, 10])
    axes.tick_params(labelbottom=True)
    axes.legend(title=note or None, alignment="left")
    ticks = [tick for tick in axes.get_xticks() if 0 <= tick <= right]
    axes.set_xticks(ticks)
    for number, group in enumerate(groups):
        counts = np.append(group["at_risk"].to_numpy(), 0)
        at_ticks = counts[np.searchsorted(group["days"].to_numpy(), np.array(ticks) * days_per)]
        for tick, count in zip(ticks, at_ticks, strict=True):
            table.text(tick, number, str(count), ha="center", va="center", size="small")
    table.set_yticks(range(len(groups)), list(colours), size="small")
    for tick_label, colour in zip(table.get_yticklabels(), colours.values(), strict=True):
        tick_label.set_color(colour)
    table.set_ylim(len(groups) - 0.5, -0.5)
    table.set_title("Number at risk", size="small", loc="left", pad=2, weight="normal")
    table.tick_params(length=0, labelbottom=False)
    table.spines[:].set_visible(False)


def incidence(figure: "Figure", curves: pl.DataFrame) -> None:
    """Rows have label, cause, days, incidence, ci_low and ci_high, in time order."""
    axes, colours = figure.subplots(), group_colours(curves["label"])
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
        axes.fill_between(time, low, high, step="post", color=colour, alpha=0.13, linewidth=0)


def roc(figure: "Figure", curves: pl.DataFrame) -> None:
    """Rows have label, sensitivity and specificity, in the order of their thresholds."""
    axes = figure.subplots()
    axes.plot([0, 1], [0, 1], color=GREY, linewidth=0.6)
    for number, rows in enumerate(curves.partition_by("label", maintain_order=True)):
        false_positives, label = 1 - rows["specificity"].to_numpy(), rows["label"][0]
        axes.plot(false_positives, rows["sensitivity"].to_numpy(), _LINES[number % 4], label=label)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="1 − specificity", ylabel="Sensitivity", aspect=1)
    axes.legend(loc="lower right")
