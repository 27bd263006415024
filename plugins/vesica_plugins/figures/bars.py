"""Bars: the shares of classes, correlations, and the overlaps of several lists."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from vesica_plugins.figures.lettering import cut, short_names, widest
from vesica_plugins.figures.panels import each_panel
from vesica_plugins.figures.style import BLUE, GREY, VERMILION, group_colours

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SHARE_COLUMNS = 4
MOST_OVERLAPS = 15
_LONGEST_PART = 14


def draw_shares(figure: Figure, rows: pl.DataFrame) -> None:
    """Columns: panel, note, bar, bar_order, part, part_order, n. Each bar is its parts' shares."""
    legend = 0.4 + widest((cut(part, _LONGEST_PART) for part in rows["part"].unique()), 7)
    for axes, panel in each_panel(figure, rows, SHARE_COLUMNS, 28, _bars, legend):
        bars = _bars(panel)
        totals, bottom = bars["n"].to_numpy(), np.zeros(bars.height)
        parts = panel.sort("part_order", "bar_order")
        for label, colour in group_colours(parts["part"]).items():
            part = parts.filter(part=label)
            shares = 100 * part["n"].to_numpy() / np.maximum(totals, 1)
            axes.bar(
                range(bars.height),
                shares,
                0.7,
                bottom,
                color=colour,
                label=cut(label, _LONGEST_PART),
            )
            bottom = bottom + shares
        axes.set_ylim(0, 100)
        axes.yaxis.set_major_formatter("{x:.0f}%")
        axes.legend(
            loc="upper left", bbox_to_anchor=(1, 1), fontsize=7, handlelength=0.8, reverse=True
        )


def _bars(panel: pl.DataFrame) -> pl.DataFrame:
    totals = panel.group_by("bar_order", "bar").agg(pl.col("n").sum())
    return totals.sort("bar_order").select("bar", "n")


def draw_correlations(figure: Figure, rows: pl.DataFrame) -> None:
    """Columns: name, r, fdr. A bar is pale where the FDR is above 0.05."""
    rows, axes = rows.sort("r"), figure.subplots()
    colours = [
        (VERMILION if r > 0 else BLUE, 1.0 if fdr <= 0.05 else 0.3)
        for r, fdr in rows.select("r", "fdr").iter_rows()
    ]
    axes.barh(range(rows.height), rows["r"], color=colours)
    axes.set_yticks(range(rows.height), short_names(rows["name"].to_list()), fontsize=8)
    axes.axvline(0, color="0.3", linewidth=0.8)
    axes.set(xlabel="Correlation", ylim=(-0.7, rows.height - 0.3))


def draw_overlaps(figure: Figure, rows: pl.DataFrame, y_title: str) -> None:
    """An UpSet plot. Columns: members (the lists' names, separated by commas), n."""
    members = pl.col("members").str.split(", ")
    names = rows.select(members.explode().unique().sort())["members"].to_list()
    rows = rows.with_columns(members, is_all=members.list.len() == len(names))
    rows = rows.sort("is_all", "n", descending=True, maintain_order=True).head(MOST_OVERLAPS)
    top, grid = figure.subplots(2, sharex=True, height_ratios=[6, max(len(names), 2)])
    colours = [VERMILION if is_all else GREY for is_all in rows["is_all"]]
    top.bar_label(top.bar(range(rows.height), rows["n"], 0.6, color=colours), fontsize=7)
    top.set(ylabel=y_title, xticks=[])
    top.margins(y=0.1)
    for place, (included, colour) in enumerate(zip(rows["members"], colours, strict=True)):
        grid.plot([place] * len(names), range(len(names)), "o", color="0.9")
        heights = [names.index(name) for name in included]
        grid.plot([place] * len(heights), heights, "o-", color=colour)
    grid.set_yticks(range(len(names)), names)
    grid.set(ylim=(len(names) - 0.5, -0.5), frame_on=False)
    grid.grid(False)
