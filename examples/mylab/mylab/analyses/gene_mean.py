"""The mean expression of some genes, as a score."""

from collections.abc import Iterator

import polars as pl

from vesica.analysis import BaseOptions, Result, analysis
from vesica.blocks import Block, Listing, Run
from vesica.cohort import Cohort
from vesica.tables import SAMPLE_SCORES, Table, number, score_rows, text

GENE_MEANS = Table(
    "gene_means",
    "One row per score and gene that went into it.",
    name=text("The score."),
    symbol=text("The gene."),
    mean=number("Its mean over the patients."),
)


class Options(BaseOptions):
    gene: list[str]
    """A gene to average; repeat the flag for more."""
    name: str = "gene-mean"
    """The score's name."""


def figures(run: Run) -> Iterator[Block]:
    yield Listing(f"The genes of {run.name}", run.select(GENE_MEANS, "symbol, mean"))


@analysis(tables=[SAMPLE_SCORES, GENE_MEANS], figures=figures)
def gene_mean(cohort: Cohort, options: Options) -> Result:
    values = cohort.genes(options.gene).values
    scores = score_rows(cohort.samples, {options.name: values.mean(axis=0)})
    genes = pl.DataFrame({"name": options.name, "symbol": options.gene, "mean": values.mean(1)})
    summary = f"{len(cohort)} patients scored."
    return Result({SAMPLE_SCORES: scores, GENE_MEANS: genes}, name=options.name, summary=summary)
