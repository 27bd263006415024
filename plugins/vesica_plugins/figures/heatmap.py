"""Heat maps: features by samples under their classes, and a map of correlations."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from vesica_plugins.figures.lettering import short_names
from vesica_plugins.figures.style import DIVERGING, group_colours

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def draw_heatmap(figure: Figure, rows: pl.DataFrame, unit: str = "z-score") -> None:
    """Columns: feature and its place y; a sample's place x and its label; value, centred on 0."""
    x, y = rows["x"].to_numpy(), rows["y"].to_numpy()
    cells = np.full((y.max() + 1, x.max() + 1), np.nan)
    cells[y, x] = rows["value"].to_numpy()
    strip, axes = figure.subplots(2, sharex=True, height_ratios=[1, 32])
    image = axes.imshow(cells, DIVERGING, vmin=-2.5, vmax=2.5, aspect="auto", interpolation="none")
    image.set_cmap(image.get_cmap().with_extremes(bad="0.6"))
    names = short_names(rows.unique("y").sort("y")["feature"].to_list())
    axes.set_yticks(range(len(names)), names, fontsize=7)
    axes.set(xticks=[], xlabel=f"{cells.shape[1]} samples", frame_on=False)
    axes.grid(False)
    spans = rows.group_by("label").agg(start=pl.col("x").min(), n=pl.col("x").n_unique())
    colours = group_colours(spans.sort("start")["label"])
    for label, start, n in spans.sort("start").iter_rows():
        strip.axvspan(
            start - 0.5, start + n - 0.5, color=colours[label], label=f"{label} ({n})", lw=0
        )
        if start:
            axes.axvline(start - 0.5, color="black", linewidth=0.7)
    strip.set_axis_off()
    strip.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4, fontsize=8)
    figure.colorbar(image, ax=[strip, axes], label=unit, shrink=0.4, pad=0.015, extend="both")


def draw_correlation_map(figure: Figure, rows: pl.DataFrame) -> None:
    """Columns: variable, other, r, fdr. A dot marks an FDR of at most 0.05."""
    across, down = (
        rows[side].unique(maintain_order=True).to_list() for side in ("variable", "other")
    )
    if set(across) & set(down):
        across = down = list(dict.fromkeys(across + down))
        rows = pl.concat([rows, rows.with_columns(variable="other", other="variable")])
    x = np.array([across.index(name) for name in rows["variable"]])
    y = np.array([down.index(name) for name in rows["other"]])
    cells = np.full((len(down), len(across)), np.nan)
    cells[y, x] = rows["r"].to_numpy()
    axes = figure.subplots()
    image = axes.imshow(cells, DIVERGING, vmin=-1, vmax=1, aspect="auto", interpolation="none")
    found = rows["fdr"].to_numpy() <= 0.05
    axes.plot(x[found], y[found], ".", color="black", markersize=2.5)
    slanted: dict[str, Any] = {
        "rotation": 50,
        "ha": "right",
        "rotation_mode": "anchor",
        "fontsize": 7,
    }
    axes.set_xticks(range(len(across)), short_names(across, 32), **slanted)
    axes.set_yticks(range(len(down)), short_names(down, 32), fontsize=7)
    axes.set_frame_on(False)
    axes.grid(False)
    figure.colorbar(image, ax=axes, label="Correlation", shrink=0.6)
