"""Box plots of numbers in classes, one panel a number."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from vesica_plugins.figures.panels import each_panel, grid_inches
from vesica_plugins.figures.style import group_colours

if TYPE_CHECKING:
    from matplotlib.figure import Figure

COLUMNS = 6
_STATISTICS = ("low", "q1", "median", "q3", "high")


def inches_for(n_panels: int) -> tuple[float, float]:
    return grid_inches(n_panels, COLUMNS, (1.65, 2.1) if n_panels > 3 else (2.6, 3.0))


def draw_boxes(figure: Figure, rows: pl.DataFrame) -> None:
    """Columns: panel, label, n, low, q1, median, q3, high, and optionally note."""
    for axes, panel in each_panel(figure, rows, COLUMNS, classes=lambda p: p.select("label", "n")):
        low, q1, median, q3, high = panel.select(_STATISTICS).cast(pl.Float64).to_numpy().T
        x, colours = np.arange(panel.height), list(group_colours(panel["label"]).values())
        axes.vlines([*x, *x], [*low, *q3], [*q1, *high], color="0.35", linewidth=1)
        faces = [(colour, 0.6) for colour in colours]
        axes.use_sticky_edges = False
        axes.bar(x, q3 - q1, 0.6, q1, color=faces, edgecolor=colours)
        axes.hlines(median, x - 0.3, x + 0.3, color="black", linewidth=1)
        axes.set_xlim(-0.5, panel.height - 0.5)
