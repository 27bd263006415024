"""A search in the report."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import polars as pl

from vesica.blocks import Block, Chart, Listing, Run
from vesica_plugins.discovery.search import DISCOVERED

from .tables import DISCOVERY, DISCOVERY_SHUFFLES

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def figures(run: Run) -> Iterator[Block]:
    columns, order = "candidate, c_index, ci_low, ci_high", "c_index desc"
    ranked = run.select(DISCOVERY, columns, where="c_index is not null", order_by=order)
    yield Chart(
        f"The search for {run.name}",
        [ranked, run.select(DISCOVERY_SHUFFLES, "c_index")],
        _draw,
        "Expect the C of `discovered` in new patients of this kind. It includes the choice of a"
        " learner; the best single row was picked with hindsight.",
        inches=(5.5, 1.2 + 0.2 * run.query(ranked).height),
    )
    more = "behind, behind_low, behind_high, folds_won, frozen_as"
    yield Listing("The candidates", run.select(DISCOVERY, f"{columns}, {more}", order_by=order))


def _draw(figure: "Figure", ranked: pl.DataFrame, shuffles: pl.DataFrame) -> None:
    axes, labels = figure.subplots(), ranked["candidate"].to_list()
    axes.axvline(0.5, color="0.6", linestyle=":")
    for row, (name, c, low, high) in enumerate(ranked.iter_rows()):
        colour = "C1" if name.startswith(DISCOVERED) else "C0"
        axes.plot([low, high], [row, row], color=colour)
        axes.plot(c, row, "o", color=colour, markersize=4)
    if shuffles.height:
        axes.plot(shuffles["c_index"], [len(labels)] * shuffles.height, "|", color="0.3")
        labels.append("discovered, shuffled outcomes")
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel="Harrell's C in the outer folds (95% interval)", ylim=(len(labels), -1))
