"""The pathways that mark each class, as a network in which shared genes join two pathways.

The pathways are the best of `over-representation` for each class against the rest.
"""

from collections.abc import Iterator
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
import polars as pl
from pydantic import Field

from vesica.analysis import Result, analysis
from vesica.blocks import Block, Chart, Run
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.tables import Table, integer, number, text
from vesica_plugins.analyses.over_representation import OVER_REPRESENTATION, over_representation
from vesica_plugins.explain.options import CallOptions, Names
from vesica_plugins.figures.lettering import short_names

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GROUPS = text("The grouping.")
PATHWAY_NODES = Table(
    "pathway_nodes",
    "One row per grouping, pathway of its network, contrast and direction that enrich the pathway.",
    groups=GROUPS,
    gene_set=text("The pathway."),
    position=integer("Its place in the network, from 0."),
    contrast=text("The class against the others."),
    direction=text("Whether the genes are up or down in the class."),
    overlap=integer("The differing genes in the pathway."),
    fdr=number("Of the over-representation."),
)
PATHWAY_LINKS = Table(
    "pathway_links",
    "One row per grouping and pair of its network's pathways that share differing genes.",
    groups=GROUPS,
    position=integer("One pathway's place: see `pathway_nodes`."),
    other_position=integer("The other's."),
    shared=integer("The differing genes that are in both."),
)


class Options(CallOptions):
    sets: Names = Field(default=["hallmark"], min_length=1)
    """A collection of gene sets; may be repeated."""
    top: int = Field(4, ge=1, le=10)
    """The most pathways for each class and direction."""


def figures(run: Run) -> Iterator[Block]:
    nodes = run.select(
        PATHWAY_NODES, "gene_set, position, contrast, direction, overlap", order_by="contrast"
    )
    yield Chart(
        f"Pathways of {run.options['groups']}",
        [nodes, run.select(PATHWAY_LINKS, "position, other_position, shared")],
        _draw,
        "▲ and ▼: enriched among the genes that are up or down in the class. The thicker an arc,"
        " the more of those genes two pathways share.",
        inches=(8.0, 1.6 + 0.22 * run.query(nodes)["position"].n_unique()),
    )


def _draw(figure: "Figure", nodes: pl.DataFrame, links: pl.DataFrame) -> None:
    contrasts = nodes["contrast"].unique(maintain_order=True).to_list()
    names = short_names(nodes.unique("position").sort("position")["gene_set"].to_list())
    grid, arcs = figure.subplots(1, 2, sharey=True, width_ratios=[len(contrasts), 5])
    for (contrast, direction), found in nodes.group_by(
        "contrast", "direction", maintain_order=True
    ):
        column, is_up = contrasts.index(contrast), direction == "up"
        x, size = (
            np.full(found.height, column + (-0.13 if is_up else 0.13)),
            30 + found["overlap"].clip(0, 90),
        )
        grid.scatter(x, found["position"], size, f"C{column}", marker="^" if is_up else "v")
    grid.set_xticks(range(len(contrasts)), contrasts, rotation=30, ha="right")
    grid.set_yticks(range(len(names)), names, fontsize=8)
    grid.set(xlim=(-0.6, len(contrasts) - 0.4), ylim=(len(names) - 0.4, -0.6))
    turn, most = np.linspace(0, np.pi, 40), links["shared"].to_numpy().max(initial=1)
    for first, second, shared in links.iter_rows():
        radius = (second - first) / 2
        x, y = radius * np.sin(turn), first + radius * (1 - np.cos(turn))
        arcs.plot(x, y, color="0.3", alpha=0.45, linewidth=0.3 + 4 * shared / most)
    arcs.plot(np.zeros(len(names)), range(len(names)), "o", color="0.3", markersize=4)
    arcs.set_axis_off()


@analysis(tables=[PATHWAY_NODES, PATHWAY_LINKS], figures=figures)
def pathway_network(cohort: Cohort, options: Options) -> Result:
    tested = over_representation(cohort, **options.model_dump(exclude={"top"}))
    enriched = tested.tables[OVER_REPRESENTATION].filter(
        pl.col("fdr") <= options.fdr, pl.col("direction") != "both"
    )
    ordered = enriched.sort("contrast", "direction", "p_value", "gene_set")
    best = ordered.filter(pl.int_range(pl.len()).over("contrast", "direction") < options.top)
    if best.is_empty():
        raise NotApplicableError(f"No pathway is enriched in a class of {options.groups}.")
    places = best.select("gene_set").unique(maintain_order=True).with_row_index("position")
    nodes = places.join(enriched, on="gene_set", maintain_order="left_right")
    genes = nodes.group_by("position", maintain_order=True).agg(pl.col("genes").str.join(" "))
    members = [set(listed.split()) for listed in genes["genes"]]
    links = [
        (first, second, len(shared))
        for first, second in combinations(range(len(members)), 2)
        if (shared := members[first] & members[second])
    ]
    tables = {
        PATHWAY_NODES: nodes.select(
            "gene_set", "position", "contrast", "direction", "overlap", "fdr"
        ),
        PATHWAY_LINKS: pl.DataFrame(links, ["position", "other_position", "shared"], orient="row"),
    }
    return Result(
        {table: rows.with_columns(groups=pl.lit(options.groups)) for table, rows in tables.items()},
        name=tested.name,
        variant=tested.variant,
        summary=f"{len(members)} pathways, of which {len(links)} pairs share genes.",
    )
