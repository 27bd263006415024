"""The risk plot: scores, follow-up and genes of the patients, in the order of their scores."""

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from vesica_plugins.durations import time_unit
from vesica_plugins.figures.lettering import cut, widest
from vesica_plugins.figures.margins import BOTTOM, axes_within, inches_of, write_beside
from vesica_plugins.figures.style import (
    DIVERGING,
    GREY,
    group_colours,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_RISK_PANEL = 1.35  # inches
# More than the eye tells apart would only make the file larger.
_SHADES = 21


def risk_plot_inches(genes: int) -> tuple[float, float]:
    return 5.4, 2 * _RISK_PANEL + BOTTOM + (0.55 + 0.115 * genes if genes else 0)


def draw_risk_plot(
    figure: "Figure", patients: pl.DataFrame, genes: pl.DataFrame, cutoff: float | None
) -> None:
    """`genes` has each one's z-scores as a list, in the patients' order."""
    names, height = [cut(name, 20) for name in genes["gene"]], inches_of(figure)[1]
    left, panels = max(0.8, widest(names, 7) + 0.15), []
    for number, rulers in enumerate(["y", "y" if names else "xy"]):
        above = _RISK_PANEL * number
        panels.append(
            axes_within(figure, left, 0.15, height - above - _RISK_PANEL, above + 0.3, rulers)
        )
    _scores_and_times(panels[0], panels[1], patients, cutoff)
    if names:
        panels.append(axes_within(figure, left, top=2 * _RISK_PANEL + 0.35, rulers="x"))
        _heat_map(panels[-1], names, np.array(genes["z_scores"].to_list(), dtype=float))
    for axes in panels:
        axes.set(xlim=(-0.5, patients.height - 0.5), xlabel="Patients, by score")


def _scores_and_times(
    scores: "Axes", times: "Axes", patients: pl.DataFrame, cutoff: float | None
) -> None:
    patients = patients.with_row_index("place")
    colours = group_colours(patients["label"])
    for (label,), group in patients.group_by("label", maintain_order=True):
        x, y = group.select("place", "score").to_numpy().T
        scores.plot(
            x, y, ".", color=colours[label], label=label, markersize=4, mew=0, clip_on=False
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

    shades: dict[str, Any] = {
        "cmap": colormaps[DIVERGING].resampled(_SHADES),
        "vmin": -2.5,
        "vmax": 2.5,
    }
    axes.imshow(cells, aspect="auto", interpolation="none", **shades)
    write_beside(axes, -0.05, enumerate(names), ha="right", size=7)
    an_inch = axes.figure.dpi / axes.bbox.height
    # The colour bar: a Colorbar, with axes of its own, would cost as much as the map.
    bottom, top = 1 + 0.09 * an_inch, 1 + 0.19 * an_inch
    above: dict[str, Any] = {"transform": axes.transAxes, "clip_on": False}
    edges, values = np.linspace(0.73, 0.93, _SHADES + 1), np.linspace(-2.5, 2.5, _SHADES)
    axes.set_autoscale_on(False)
    axes.pcolormesh(edges, [bottom, top], [values], **shades, **above)
    axes.text(0.72, bottom, "z-score: −2.5", ha="right", size=7, **above)
    axes.text(0.94, bottom, "2.5", size=7, **above)
