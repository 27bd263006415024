"""Box plots of numbers in classes, one panel a number."""

from __future__ import annotations

from typing import TYPE_CHECKING

import polars as pl

from vesica_plugins.figures.panels import class_ticks, each_panel, grid_inches
from vesica_plugins.figures.style import group_colours

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COLUMNS = 6
_STATISTICS = {"low": "whislo", "q1": "q1", "median": "med", "q3": "q3", "high": "whishi"}


def inches_for(n_panels: int) -> tuple[float, float]:
    return grid_inches(n_panels, COLUMNS, (1.65, 2.1) if n_panels > 3 else (2.6, 3.0))


def draw_boxes(figure: Figure, rows: pl.DataFrame) -> None:
    """Columns: panel, label, n, low, q1, median, q3, high, and optionally note."""
    for axes, panel in each_panel(figure, rows, COLUMNS):
        drawn = axes.bxp(
            panel.select(list(_STATISTICS)).rename(_STATISTICS).to_dicts(),
            positions=range(panel.height),
            widths=0.6,
            showfliers=False,
            showcaps=False,
            patch_artist=True,
            medianprops={"color": "black"},
            whiskerprops={"color": "0.35"},
        )
        colours = group_colours(panel["label"]).values()
        for box, colour in zip(drawn["boxes"], colours, strict=True):
            box.set(facecolor=(colour, 0.6), edgecolor=colour)
        class_ticks(axes, panel["label"].to_list(), panel["n"].to_list())
