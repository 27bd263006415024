"""Keep the genes that rise with any gene of a set, such as lncRNAs with immune genes.

The correlation is Pearson's, over the patients' tumours. A gene of the set is no candidate itself.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from pydantic import Field

from vesica.analysis import Result, analysis
from vesica.blocks import Block, Listing, Run
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.tables import Table, integer, number, text
from vesica_plugins.methods.coexpression import find_partners
from vesica_plugins.selection.candidates import read_candidates
from vesica_plugins.selection.figures import funnel
from vesica_plugins.selection.lists import (
    GENE,
    LIST_NAME,
    LIST_TABLES,
    Name,
    Source,
    find_list,
    list_tables,
    named,
)

COEXPRESSION = Table(
    "coexpression",
    "One row per gene that a co-expression filter kept.",
    name=LIST_NAME,
    gene=GENE,
    closest=text("The gene of the set that it follows most closely."),
    r=number("Pearson's correlation with that gene."),
    p_value=number("Its two-sided p-value, not adjusted."),
    partners=integer("Genes of the set with which it passes both thresholds."),
)


class Options(Source):
    against: str
    """The set: anything that --genes takes."""
    min_r: float = Field(0.4, ge=0, lt=1)
    """Keep a gene whose correlation with a gene of the set is above this."""
    max_p: float = Field(0.001, gt=0, le=1)
    """And whose p-value is below this."""
    name: Name = "coexpressed"
    """The name of the list that is kept."""


def figures(run: Run) -> Iterator[Block]:
    yield funnel(run)
    columns = "gene, closest, r, partners"
    yield Listing(
        "The closest ties", run.select(COEXPRESSION, columns, order_by="r desc", limit=10)
    )


@analysis(tables=[*LIST_TABLES, COEXPRESSION], figures=figures)
def coexpression(cohort: Cohort, options: Options) -> Result:
    targets = read_candidates(cohort, find_list(cohort, options.against)).single_genes().complete()
    found = read_candidates(targets.cohort, options.wanted(cohort)).single_genes().complete()
    if not 4 <= len(found.cohort) == len(targets.cohort):
        raise NotApplicableError(
            f"A correlation needs four patients or more, each with these genes, in {cohort.name}."
        )
    in_set = set(targets.features)
    found = found.keep(np.array([f not in in_set for f in found.features]), "outside the set")
    partners = find_partners(found.values, targets.values, options.min_r, options.max_p)
    kept = found.at(partners.passing > 0)
    rows = pl.DataFrame(
        {
            "gene": [feature.gene for feature in found.features],
            "closest": [targets.features[row].gene for row in partners.closest],
            "r": partners.r,
            "p_value": partners.p_value,
            "partners": partners.passing,
        }
    ).filter(pl.col("partners") > 0)
    tables = list_tables(kept, found.stages) | {COEXPRESSION: rows}
    summary = f"{len(kept):,} of {len(found):,} genes follow one of {len(targets):,} of the set."
    return Result(named(options.name, tables), name=options.name, summary=found.said(summary))
