"""Pair a list's genes, and keep the pairs that vary and are tied to an endpoint.

A pair is 1 where its first gene, by the alphabet, is strictly higher. Each pair that varies gets a
Cox model with Efron's ties, within settings. Pairs are streamed, so millions need no memory.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from pydantic import Field

from vesica.analysis import Result, analysis
from vesica.blocks import Block, Run
from vesica.cohort import Cohort
from vesica.vocabulary import Endpoint
from vesica_plugins.methods.pairs import screen_pairs
from vesica_plugins.selection.candidates import (
    Candidates,
    read_candidates,
    require_comparable_genes,
)
from vesica_plugins.selection.figures import forest, funnel
from vesica_plugins.selection.hazards import FEATURE_HAZARDS, hazard_rows
from vesica_plugins.selection.lists import (
    LIST_TABLES,
    Feature,
    Name,
    NothingKeptError,
    Source,
    list_tables,
    named,
)
from vesica_plugins.validation.settings import settings_of

MOST_GENES = 6000


class Options(Source):
    endpoint: Endpoint = "os"
    """The endpoint."""
    biotype: str | None = None
    """Leave out the genes that the catalogue gives another biotype than this."""
    most_variable: int = Field(0, ge=0)
    """Pair only this many genes, those with the largest median absolute deviation; 0 is all."""
    min_share: float = Field(0.2, ge=0, le=0.5)
    """A pair must be 1 in this share of the patients, and 0 in as many."""
    max_p: float = Field(0.05, gt=0, le=1)
    """Keep a pair whose Wald p-value is below this."""
    name: Name = "pairs"
    """The name of the list that is kept."""


def figures(run: Run) -> Iterator[Block]:
    yield funnel(run)
    yield forest(run, "The pairs most strongly tied to the endpoint")


@analysis(tables=[*LIST_TABLES, FEATURE_HAZARDS], figures=figures)
def gene_pairs(cohort: Cohort, options: Options) -> Result:
    cohort = cohort.analysable(options.endpoint)
    require_comparable_genes(cohort)
    genes = _genes(cohort, options)
    if len(genes) < 2:
        raise NothingKeptError(f"Pairs need two genes, and {len(genes)} of these are left.")
    order = np.argsort([feature.gene for feature in genes.features])
    names = [genes.features[row].gene for row in order]
    days, event, _ = genes.cohort.outcome(options.endpoint)
    screen = screen_pairs(
        genes.values[order],
        days,
        event,
        options.min_share,
        options.max_p,
        settings_of(genes.cohort),
    )
    kept = [Feature(names[a], names[b]) for a, b in zip(screen.first, screen.second, strict=True)]
    stages = genes.stages | {
        "pairs": screen.possible,
        "pairs that vary": screen.varying,
        "pairs with a finite hazard ratio": screen.varying - screen.unestimable,
    }
    hazards = hazard_rows(kept, screen.log_hr, screen.se).with_columns(
        share=pl.Series(screen.share)
    )
    tables = list_tables(kept, stages) | {FEATURE_HAZARDS: hazards}
    summary = (
        f"{len(genes):,} genes make {screen.possible:,} pairs; {screen.varying:,} vary, and"
        f" {len(kept):,} of those have p < {options.max_p:g}."
    )
    return Result(named(options.name, tables), name=options.name, summary=genes.said(summary))


def _genes(cohort: Cohort, options: Options) -> Candidates:
    genes = read_candidates(cohort, options.wanted(cohort)).single_genes().complete()
    if options.biotype:
        catalogue = cohort.library.catalogue.genes
        others = set(catalogue.filter(pl.col("biotype") != options.biotype)["symbol"])
        genes = genes.keep(
            np.array([f.gene not in others for f in genes.features]), options.biotype
        )
    if 0 < options.most_variable < len(genes):
        deviations = np.abs(genes.values - np.median(genes.values, axis=1, keepdims=True))
        rank = np.argsort(np.argsort(-np.median(deviations, axis=1), kind="stable"))
        genes = genes.keep(rank < options.most_variable, "most variable")
    return genes.at_most(MOST_GENES, "lower --most-variable")
