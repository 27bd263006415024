"""Gene sets: a dot for each, and GSEA's running sums."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from vesica_plugins.figures.lettering import short_names
from vesica_plugins.figures.style import SEQUENTIAL

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LARGEST_DOT = 110


def height_for(n_rows: int) -> float:
    return max(2.6, 0.9 + 0.2 * n_rows)


def draw_dots(figure: Figure, rows: pl.DataFrame, x_title: str, size_title: str) -> None:
    """Columns: name, x, size, fdr. Rows go from the top down; an FDR above 0.05 is grey."""
    axes, places = figure.subplots(), np.arange(rows.height)
    x, sizes = rows["x"].to_numpy(), rows["size"].to_numpy()
    evidence = -np.log10(np.maximum(rows["fdr"].to_numpy(), 1e-300))
    threshold, scale = -np.log10(0.05), LARGEST_DOT / max(sizes.max(), 1)
    axes.hlines(places, 0, x, color="0.85", linewidth=0.8, zorder=1)
    axes.axvline(0, color="0.3", linewidth=0.8)
    limits = {"vmin": threshold, "vmax": max(evidence.max(), threshold + 1)}
    dots = axes.scatter(x, places, 8 + scale * sizes, evidence, cmap=SEQUENTIAL, zorder=2, **limits)
    dots.set_cmap(dots.get_cmap().with_extremes(under="0.75"))
    axes.set_yticks(places, short_names(rows["name"].to_list(), 60), fontsize=7.5)
    axes.set(xlabel=x_title, ylim=(rows.height - 0.3, -0.7))
    axes.margins(x=0.08)
    figure.colorbar(dots, ax=axes, label="−log₁₀ FDR", shrink=0.7, aspect=18, extend="min")
    for size in sorted({sizes.min(), sizes.max()}):
        axes.scatter([], [], 8 + scale * size, color="0.5", label=f"{size} {size_title.lower()}")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, fontsize=7, borderaxespad=0)


def draw_running_sums(figure: Figure, rows: pl.DataFrame) -> None:
    """Columns: gene_set, rank, running_sum, in the order of each curve. Ticks mark the members."""
    curves = sorted(
        rows.partition_by("gene_set"), key=lambda c: -c["running_sum"].to_numpy().mean()
    )
    names = short_names([curve["gene_set"][0] for curve in curves], 44)
    top, ticks = figure.subplots(2, sharex=True, height_ratios=[4, 1.2])
    for k, (curve, name) in enumerate(zip(curves, names, strict=True)):
        top.plot(curve["rank"], curve["running_sum"], color=f"C{k}", linewidth=1.2, label=name)
        members = curve["rank"][1:-1:2]
        ticks.vlines(members, k + 0.1, k + 0.9, color=f"C{k}", linewidth=0.4, rasterized=True)
    top.axhline(0, color="0.3", linewidth=0.8)
    top.set_ylabel("Running sum")
    top.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize=7)
    ticks.set(xlabel="Genes, from most raised to most lowered", yticks=[], ylim=(len(curves), 0))
    ticks.margins(x=0)
