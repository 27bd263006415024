"""Gains upwards and losses downwards, along the genome."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from vesica_plugins.figures.style import BLUE, GREY, VERMILION

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

CHANGES = {"gain": (1, VERMILION), "loss": (-1, BLUE)}
SIGNIFICANT = -np.log10(0.05)


def draw_cytobands(figure: "Figure", frequencies: pl.DataFrame, tests: pl.DataFrame) -> None:
    """Both have chromosome, start_position, end_position and change. `frequencies` also has label,
    position, tested and frequency, and `tests`, which may be empty, fdr."""
    chromosomes = (
        frequencies.group_by("chromosome")
        .agg(length=pl.col("end_position").max())
        .sort(pl.col("chromosome").cast(pl.Int64, strict=False), "chromosome", nulls_last=True)
        .with_columns(offset=pl.col("length").cum_sum() - pl.col("length"))
    )
    groups = frequencies.sort("position").partition_by("position")
    panels = figure.subplots(len(groups) + bool(tests.height), sharex=True, squeeze=False)[:, 0]
    tallest = max(100 * np.nanmax(frequencies["frequency"].to_numpy()), 10)
    for axes, group in zip(panels, groups, strict=False):
        _draw_bands(
            axes, group.with_columns(height=100 * pl.col("frequency")), chromosomes, tallest
        )
        axes.set_title(f"{group['label'][0]} ({group['tested'].to_numpy().max()})", loc="left")
        axes.set_ylabel("% of patients")
    if tests.height:
        rows = tests.with_columns(height=-pl.col("fdr").clip(1e-300).log10().fill_null(0))
        _draw_bands(panels[-1], rows, chromosomes, max(rows["height"].to_numpy().max(), 2))
        for level in (SIGNIFICANT, -SIGNIFICANT):
            panels[-1].axhline(level, color=GREY, linestyle="--", linewidth=0.7)
        panels[-1].set_title("Difference between the groups (dashed: FDR 0.05)", loc="left")
        panels[-1].set_ylabel("−log10 FDR")
    length, offset = chromosomes.select("length", "offset").to_numpy().T
    panels[-1].set_xticks(offset + length / 2, chromosomes["chromosome"], fontsize="small")
    panels[-1].set(xlim=(0, length.sum()), xlabel="Chromosome")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)


def _draw_bands(axes: "Axes", rows: pl.DataFrame, chromosomes: pl.DataFrame, limit: float) -> None:
    for offset, length in chromosomes.select("offset", "length").gather_every(2).iter_rows():
        axes.axvspan(offset, offset + length, color="#F2F2F2", linewidth=0, zorder=0)
    placed = rows.join(chromosomes, on="chromosome").sort("offset", "start_position")
    for change, (sign, colour) in CHANGES.items():
        bands = placed.filter(pl.col("change") == change)
        if bands.is_empty():
            continue
        edges = bands.select(pl.col("start_position", "end_position") + pl.col("offset")).to_numpy()
        # Each band is followed by a gap, of no width where the next band adjoins it.
        heights = np.column_stack([bands["height"].fill_null(0), np.zeros(bands.height)])
        axes.stairs(
            sign * heights.ravel()[:-1], edges.ravel(), fill=True, color=colour, label=change
        )
    axes.set_ylim(-1.05 * limit, 1.05 * limit)
    axes.yaxis.set_major_formatter(lambda value, _: f"{abs(value):g}")
    axes.tick_params(axis="x", length=0)
    axes.grid(False)
