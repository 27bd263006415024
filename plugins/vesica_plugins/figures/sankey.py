"""The Sankey diagram: patients flowing between the classes of successive groupings."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from vesica_plugins.figures.style import group_colours

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

HALF_WIDTH = 0.035
GAP = 0.04


def draw_sankey(figure: Figure, rows: pl.DataFrame) -> None:
    """Columns: step, n, and for both source and target: itself, its _groups and its _order."""
    axes = figure.subplots()
    steps = rows.sort("step", "source_order", "target_order").partition_by("step")
    total = float(steps[0]["n"].sum())
    columns = [(flows, "source") for flows in steps] + [(steps[-1], "target")]
    tops = [_draw_classes(axes, x, *column, total) for x, column in enumerate(columns)]
    along = np.linspace(0, 1, 40)
    eased = along**2 * (3 - 2 * along)
    for x, flows in enumerate(steps):
        leaving, arriving = dict(tops[x]), dict(tops[x + 1])
        across = x + HALF_WIDTH + along * (1 - 2 * HALF_WIDTH)
        colours = group_colours(leaving)
        for source, target, n in flows.select("source", "target", "n").iter_rows():
            edge = leaving[source] + eased * (arriving[target] - leaving[source])
            axes.fill_between(
                across, edge, edge + n / total, color=colours[source], alpha=0.3, lw=0
            )
            leaving[source] += n / total
            arriving[target] += n / total
    axes.set_xticks(range(len(columns)), [flows[f"{end}_groups"][0] for flows, end in columns])
    axes.set(yticks=[], frame_on=False)
    axes.tick_params(length=0)
    axes.invert_yaxis()
    axes.grid(False)


def _draw_classes(
    axes: Axes, x: int, flows: pl.DataFrame, end: str, total: float
) -> dict[str, float]:
    """Draw one grouping's column, and return where each of its classes begins."""
    sizes = flows.group_by(f"{end}_order", end).agg(pl.col("n").sum()).sort(f"{end}_order")
    top, tops = -GAP * (sizes.height - 1) / 2, {}
    side, align = (1, "left") if end == "source" else (-1, "right")
    colours = group_colours(sizes[end])
    for _, label, n in sizes.iter_rows():
        axes.bar(x, n / total, 2 * HALF_WIDTH, top, color=colours[label], zorder=2)
        middle = top + n / total / 2
        axes.text(
            x + side * 1.6 * HALF_WIDTH, middle, f"{label} ({n})", ha=align, va="center", size=8
        )
        tops[label] = top
        top += n / total + GAP
    return tops
