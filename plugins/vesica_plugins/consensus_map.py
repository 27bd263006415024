"""The consensus matrix of a clustering, as a small table and as a figure."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vesica.blocks import Chart, Run
from vesica.tables import Table, integer, number, text
from vesica_plugins.figures.panels import grid_inches, grid_shape
from vesica_plugins.figures.style import SEQUENTIAL

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BLOCKS = 60
MAPS_IN_A_ROW = 3

CONSENSUS_MAPS = Table(
    "consensus_maps",
    "One row per clustering, rank and cell of its consensus matrix, in at most 60 × 60 blocks.",
    name=text("The grouping."),
    rank=integer("The number of clusters."),
    row_block=integer("The block of patients, from 0, in the order of the dendrogram."),
    column_block=integer("The other block."),
    consensus=number("The mean share of runs in which a patient of each fell together."),
)


def map_rows(matrix: NDArray[np.floating], order: NDArray[np.integer], rank: int) -> pl.DataFrame:
    """`order` lists the patients as they are to be drawn."""
    blocks = min(BLOCKS, len(order))
    members = np.eye(blocks)[np.argsort(order) * blocks // len(order)]
    members /= members.sum(axis=0)
    row, column = np.indices((blocks, blocks)).reshape(2, -1)
    means = (members.T @ matrix @ members).ravel()
    cells = pl.DataFrame({"row_block": row, "column_block": column, "consensus": means})
    return cells.with_columns(rank=rank)


def consensus_chart(run: Run) -> Chart:
    ranks = run.query(run.select(CONSENSUS_MAPS, "count(distinct rank)")).item()
    return Chart(
        f"{run.name}: consensus maps",
        run.select(CONSENSUS_MAPS, "rank, consensus", order_by="rank, row_block, column_block"),
        _draw,
        "Patients lie along both axes, in the order of the dendrogram.",
        inches=grid_inches(ranks, MAPS_IN_A_ROW, (2.3, 2.2)),
    )


def _draw(figure: "Figure", cells: pl.DataFrame) -> None:
    maps = cells.partition_by("rank")
    panels = figure.subplots(*grid_shape(len(maps), MAPS_IN_A_ROW), squeeze=False)
    for axes, rows in zip(panels.flat, maps, strict=False):
        square = rows["consensus"].to_numpy().reshape(round(rows.height**0.5), -1)
        image = axes.imshow(square, cmap=SEQUENTIAL, vmin=0, vmax=1, interpolation="nearest")
        axes.set_title(f"{rows['rank'][0]} clusters")
    for axes in panels.flat:
        axes.set_axis_off()
    figure.colorbar(image, ax=panels, label="Share of runs together", shrink=0.8)
