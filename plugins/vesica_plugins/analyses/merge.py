"""Several cohorts in one picture, before and after ComBat or quantile normalization.

The genes that all the cohorts measure are used, and each cohort is a batch. Correction also removes
real differences between cohorts, and lets each patient's values depend on all the others. So it
serves pictures and descriptions; no signature is built or validated on merged values.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import Field

from vesica.analysis import BaseOptions, Result, pooled_analysis
from vesica.blocks import Block, Chart, Run
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.matrix import Matrix
from vesica.tables import SAMPLE_SCORES, Table, number, score_rows, text
from vesica_plugins.explain.options import Names
from vesica_plugins.explain.pooling import each_cohort
from vesica_plugins.explain.variables import classes
from vesica_plugins.figures.scatter import draw_points
from vesica_plugins.methods.batch_correction import Corrected, combat, quantile_normalize
from vesica_plugins.methods.projection import most_variable, pca

FEWEST_GENES = 20
MAPPED_GENES = 2000

MERGED_MAP = Table(
    "merged_map",
    "One row per sample of merged cohorts, before and after correction: its principal components.",
    name=text("The merge."),
    stage=text("before or after."),
    sample=text("The sample."),
    x=number("The first component."),
    y=number("The second component."),
    x_title=text("The first component, with its share of the variance."),
    y_title=text("The second, likewise."),
    label=text("The sample's class, where the run was given a grouping."),
)
MERGED_UNADJUSTED = Table(
    "merged_unadjusted",
    "One row per gene that ComBat left as it was, being constant or unmeasured in some cohort.",
    name=text("The merge."),
    symbol=text("The gene."),
)


class Options(BaseOptions):
    correction: Literal["combat", "quantile", "both"] = "combat"
    """`both` is quantile normalization, then ComBat."""
    reference: str | None = None
    """A cohort that ComBat leaves as it is, and moves the others to."""
    groups: str | None = None
    """A grouping to colour by as well; it has no part in the correction."""
    gene: Names = Field(default_factory=list)
    """A gene whose corrected values to store as the score `NAME:GENE`; repeat the flag for more."""
    name: str = "merged"
    """The merge's name."""


def figures(run: Run) -> Iterator[Block]:
    views = [("before", "cohort", "cohort"), ("after", "cohort", "cohort")]
    views += [("after", "label", run.options["groups"])] if run.options.get("groups") else []
    for stage, column, legend in views:
        yield Chart(
            f"{run.name}, {stage} correction ({run.options['correction']}), by {legend}",
            run.select(
                MERGED_MAP,
                f"x, y, x_title, y_title, {column} as label",
                where=f"stage = '{stage}'",
                order_by="5, sample",
            ),
            partial(draw_points, legend=legend),
            inches=(5.4, 4.2),
        )


@pooled_analysis(tables=[MERGED_MAP, MERGED_UNADJUSTED, SAMPLE_SCORES], figures=figures)
def merge(cohorts: list[Cohort], options: Options) -> Result:
    parts, notes = each_cohort(cohorts, partial(_measured, groups=options.groups))
    merged = _common_genes([matrix for matrix, _ in parts.values()])
    samples = pl.concat(rows for _, rows in parts.values())
    count = len(parts)
    del parts  # whole matrices, where ComBat needs the room
    if options.groups and samples["label"].is_null().all():
        raise NotApplicableError(f"None of these cohorts has a grouping {options.groups!r}.")
    corrected = _corrected(merged.values, samples["cohort"].to_numpy(), options)
    # A gene that was left as it was still tells the cohorts apart, so neither map has it.
    adjusted = ~corrected.unadjusted
    if adjusted.sum() < 2:
        raise NotApplicableError(
            "Fewer than two genes vary within every one of these cohorts: name fewer with --cohort."
        )
    before = _map(samples, "before", merged.values[adjusted])
    mapped = before.vstack(_map(samples, "after", corrected.values[adjusted]))
    unadjusted = pl.Series("symbol", merged.features).filter(corrected.unadjusted).to_frame()
    summary = (
        f"{samples.height} samples of {count} cohorts on {len(merged.features):,} genes;"
        f" {unadjusted.height} left as they were."
    )
    return Result(
        {
            MERGED_MAP: mapped.with_columns(name=pl.lit(options.name)),
            MERGED_UNADJUSTED: unadjusted.with_columns(name=pl.lit(options.name)),
            SAMPLE_SCORES: _scores(cohorts[0], merged, corrected, samples, options),
        },
        name=options.name,
        summary="\n".join([summary, *notes]),
    )


def _measured(cohort: Cohort, groups: str | None) -> tuple[Matrix, pl.DataFrame]:
    matrix = cohort.matrix()
    cohort = cohort.take(~np.isnan(matrix.values).all(axis=0))
    if not len(cohort):
        raise NotApplicableError("None of these patients has expression data.")
    rows = cohort.patients.select(
        "sample", cohort=pl.lit(cohort.name), label=pl.lit(None, pl.String)
    )
    # The grouping only colours the map, so a cohort without it is merged all the same.
    with suppress(NotApplicableError):
        rows = rows.with_columns(label=classes(cohort, groups).cast(str)) if groups else rows
    return matrix if len(cohort) == len(matrix.samples) else matrix.columns(cohort.samples), rows


def _common_genes(matrices: list[Matrix]) -> Matrix:
    seen = Counter(gene for matrix in matrices for gene in matrix.features)
    genes = sorted(gene for gene, count in seen.items() if count == len(matrices))
    if len(genes) < FEWEST_GENES:
        raise NotApplicableError(
            f"These cohorts have {len(genes)} genes in common, and merging needs {FEWEST_GENES}:"
            " name fewer with --cohort."
        )
    samples = [sample for matrix in matrices for sample in matrix.samples]
    return Matrix(genes, samples, np.hstack([matrix.rows(genes).values for matrix in matrices]))


def _corrected(values: NDArray[np.floating], batches: NDArray, options: Options) -> Corrected:
    if options.reference is not None and options.reference not in batches:
        raise NotApplicableError(f"--reference {options.reference!r} is not among those merged.")
    if options.correction == "combat":
        return combat(values, batches, options.reference)
    normalized = quantile_normalize(values)
    if options.correction == "both":
        return combat(normalized, batches, options.reference)
    return Corrected(normalized, np.zeros(len(values), dtype=bool))


def _map(samples: pl.DataFrame, stage: str, values: NDArray[np.floating]) -> pl.DataFrame:
    found = pca(values[most_variable(values, MAPPED_GENES)])
    x_title, y_title = map(pl.lit, found.titles)
    x, y = found.scores.T
    return samples.with_columns(stage=pl.lit(stage), x=x, y=y, x_title=x_title, y_title=y_title)


def _scores(
    cohort: Cohort, merged: Matrix, corrected: Corrected, samples: pl.DataFrame, options: Options
) -> pl.DataFrame:
    symbols = dict.fromkeys(cohort.library.catalogue.symbols(options.gene))
    if absent := [symbol for symbol in symbols if symbol not in merged.row_of]:
        raise NotApplicableError(f"Not every cohort has {', '.join(absent)}.")
    scores = {f"{options.name}:{s}": corrected.values[merged.row_of[s]] for s in symbols}
    rows = score_rows(merged.samples, scores, is_cohort_scaled=True)
    return rows.with_columns(
        cohort=pl.Series(list(samples["cohort"]) * len(scores), dtype=pl.String)
    )
