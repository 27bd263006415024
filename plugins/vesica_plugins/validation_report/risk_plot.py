"""The risk plot: scores, follow-up and genes of the patients, in the order of their scores."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from vesica_plugins.durations import time_unit
from vesica_plugins.figures.margins import (
    BOTTOM,
    LEFT,
    axes_within,
    inches_of,
    widest,
    write_beside,
)
from vesica_plugins.figures.panels import cut
from vesica_plugins.figures.style import (
    DIVERGING,
    GREY,
    group_colours,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_RISK_PANEL = 1.35


def risk_plot_inches(genes: int) -> tuple[float, float]:
    return 5.4, 2 * _RISK_PANEL + BOTTOM + (0.55 + 0.115 * genes if genes else 0)


def draw_risk_plot(
    figure: "Figure", patients: pl.DataFrame, genes: pl.DataFrame, cutoff: float | None
) -> None:
    """`genes` has each one's z-scores as a list, in the patients' order."""
    names, height = [cut(name, 20) for name in genes["gene"]], inches_of(figure)[1]
    left = max(LEFT, widest(names, 7) + 0.15)
    scores, times = (
        axes_within(figure, left, bottom=height - _RISK_PANEL * (n + 1), top=0.3 + _RISK_PANEL * n)
        for n in range(2)
    )
    _scores_and_times(scores, times, patients, cutoff)
    panels = [scores, times]
    if names:
        panels.append(axes_within(figure, left, top=2 * _RISK_PANEL + 0.35))
        _heat_map(panels[-1], names, np.array(genes["z_scores"].to_list(), dtype=float))
    for axes in panels:
        axes.set_xlim(-0.5, patients.height - 0.5)
        axes.xaxis.set_visible(axes is panels[-1])
    panels[-1].set_xlabel("Patients, by score")


def _scores_and_times(
    scores: "Axes", times: "Axes", patients: pl.DataFrame, cutoff: float | None
) -> None:
    patients = patients.with_row_index("place")
    colours = group_colours(patients["label"])
    for (label,), group in patients.group_by("label", maintain_order=True):
        x, y = group.select("place", "score").to_numpy().T
        scores.plot(
            x, y, ".", color=colours[label], label=label, markersize=3, mew=0, clip_on=False
        )
    if cutoff is not None:
        scores.axhline(cutoff, color=GREY, linewidth=0.6, linestyle="--")
    unit, days_per = time_unit(patients["days"].to_numpy().max())
    for label, marker, colour in (("censored", "o", GREY), ("event", "x", "black")):
        chosen = patients.filter(pl.col("event") == (label == "event"))
        x, y = chosen.select("place", pl.col("days") / days_per).to_numpy().T
        times.plot(
            x, y, marker, color=colour, label=label, ms=2.5, mew=0.5, mfc="none", clip_on=False
        )
    for axes, label in ((scores, "Score"), (times, unit)):
        axes.set_ylabel(label)
        axes.locator_params(axis="y", nbins=4)
        axes.legend(loc=(0, 1), ncols=4, handletextpad=0, markerscale=1.6, borderpad=0.1)


def _heat_map(axes: "Axes", names: list[str], cells: np.ndarray) -> None:
    from matplotlib import colormaps

    # More shades than the eye tells apart would only make the file larger.
    shades = {"cmap": colormaps[DIVERGING].resampled(21), "vmin": -2.5, "vmax": 2.5}
    axes.imshow(cells, aspect="auto", interpolation="none", **shades)
    axes.yaxis.set_visible(False)
    write_beside(axes, -0.05, enumerate(names), ha="right", size=7)
    an_inch = axes.figure.dpi / axes.bbox.height
    scale = axes.inset_axes((0.75, 1 + 0.1 * an_inch, 0.2, 0.09 * an_inch))
    scale.imshow([np.linspace(-2.5, 2.5, 21)], aspect="auto", interpolation="none", **shades)
    scale.set_axis_off()
    scale.text(-1.5, 0, "z-score: −2.5", ha="right", va="center", size=7)
    scale.text(21.5, 0, "2.5", va="center", size=7)
