"""The volcano plot: each feature's change against its evidence."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from vesica_plugins.figures.style import BLUE, LIGHT_GREY, VERMILION

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

NAMED_EACH_WAY = 6


def draw_volcano(figure: Figure, rows: pl.DataFrame, x_title: str = "log₂ fold change") -> None:
    """Columns: feature, change, p_value, direction (up, down or null)."""
    rows = rows.drop_nulls(["change", "p_value"]).sort("p_value", "feature")
    rows = rows.with_columns(height=-pl.col("p_value").clip(1e-300).log10())
    axes = figure.subplots()
    reach = 1.55 * np.abs(rows["change"].to_numpy()).max(initial=0.01)
    top = 1.05 * rows["height"].to_numpy().max(initial=1)
    size = 5 if rows.height > 500 else 16
    for direction, colour in ((None, LIGHT_GREY), ("down", BLUE), ("up", VERMILION)):
        these = rows.filter(pl.col("direction").eq_missing(direction))
        label = f"{direction or 'neither'} ({these.height:,})"
        axes.scatter(
            these["change"], these["height"], size, colour, lw=0, rasterized=True, label=label
        )
        if direction:
            _name(axes, these.head(NAMED_EACH_WAY), reach if direction == "up" else -reach, top)
    axes.set(xlabel=x_title, ylabel="−log₁₀ p", xlim=(-reach, reach), ylim=(0, top))
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3, fontsize=8, markerscale=1.8)


def _name(axes: Axes, best: pl.DataFrame, edge: float, top: float) -> None:
    """Names stand in a column at the edge, so that they never collide."""
    ceiling = top
    for feature, change, height in best.select("feature", "change", "height").iter_rows():
        ceiling = min(max(height, 0.36 * top), ceiling - 0.055 * top)
        axes.annotate(
            feature,
            (change, height),
            (0.98 * edge, ceiling),
            ha="right" if edge > 0 else "left",
            va="center",
            fontsize=7,
            arrowprops={"arrowstyle": "-", "color": "0.7", "lw": 0.5, "relpos": (edge < 0, 0.5)},
        )
