"""The regulators whose targets differ between classes, and whether they look active.

The overlap p-value is Fisher's, for the genes that limma calls up or down. The z-score compares the
targets' directions with the signs of the regulon. A regulator is called activated or inhibited at
|z| ≥ 2 with an overlap FDR of at most 0.05.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl
from pydantic import Field

from vesica.analysis import Result, analysis
from vesica.blocks import Block, Chart, Run, literal
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.matrix import Matrix
from vesica.tables import Table, integer, number, text
from vesica_plugins.explain.calls import call_features
from vesica_plugins.explain.design import design
from vesica_plugins.explain.options import CallOptions
from vesica_plugins.figures.dots import draw_dots, height_for
from vesica_plugins.methods.multiple_testing import benjamini_hochberg
from vesica_plugins.methods.overlap import activation_z, over_representation

REGULON_ACTIVITY = Table(
    "regulon_activity",
    "One row per contrast and regulator.",
    groups=text("The grouping or score."),
    contrast=text("`A vs B`, where activated means more active in A; or `per SD` of a score."),
    collection=text("The collection of regulons."),
    regulator=text("The transcription factor."),
    overlap=integer("Its targets that were called up or down."),
    set_size=integer("Its targets that were tested."),
    fold_enrichment=number("The overlap over that expected among all regulators' tested targets."),
    p_value=number("Of the overlap; one-sided, hypergeometric."),
    fdr=number("Benjamini–Hochberg, within the contrast."),
    z_score=number("Agreeing less disagreeing targets, over the root of their number."),
    state=text("activated, inhibited or NULL."),
)


class Options(CallOptions):
    sets: str = "trrust"
    """A collection of signed regulons."""
    min_size: int = Field(default=5, ge=1)
    """Regulators with fewer tested targets are left out."""


def figures(run: Run) -> Iterator[Block]:
    contrasts = run.query(run.select(REGULON_ACTIVITY, "distinct contrast", order_by="1"))
    for contrast in contrasts["contrast"]:
        best = run.select(
            REGULON_ACTIVITY,
            "regulator as name, z_score as x, overlap as size, fdr",
            where=f"contrast = {literal(contrast)} and z_score is not null",
            order_by="p_value, regulator",
            limit=20,
        )
        yield Chart(
            f"{run.name}: {contrast}",
            f"select * from ({best}) best order by x desc, name",
            partial(draw_dots, x_title="Activation z-score", size_title="Targets"),
            "The regulators with the smallest overlap p-values.",
            inches=(5.5, height_for(run.query(best).height)),
        )


@analysis(tables=[REGULON_ACTIVITY], figures=figures)
def regulons(cohort: Cohort, options: Options) -> Result:
    compared = design(cohort, options)
    targets, regulators = _regulons(cohort, compared.matrix, options)
    called = call_features(compared, options).group_by("contrast", maintain_order=True)
    rows = pl.concat(_activity(genes[targets], regulators) for _, genes in called)
    z = pl.col("z_score").fill_nan(None)
    state = pl.when(z >= 2).then(pl.lit("activated")).when(z <= -2).then(pl.lit("inhibited"))
    rows = rows.with_columns(
        groups=pl.lit(options.groups),
        collection=pl.lit(options.sets),
        state=pl.when(pl.col("fdr") <= 0.05).then(state),
    )
    summary = (
        f"{contrast}: {(found['state'] == 'activated').sum()} activated and"
        f" {(found['state'] == 'inhibited').sum()} inhibited of {found.height} regulators."
        for (contrast,), found in rows.group_by("contrast", maintain_order=True)
    )
    return Result(
        {REGULON_ACTIVITY: rows},
        name=f"{options.groups} in {options.sets}",
        variant=options.variant,
        summary="\n".join([*summary, *compared.notes]),
    )


def _regulons(cohort: Cohort, matrix: Matrix, options: Options) -> tuple[pl.Series, pl.DataFrame]:
    """The matrix's rows that are targets; and per regulator, places among them and their signs."""
    edges = cohort.library.table(options.sets)
    if "weight" not in edges.columns or not edges["weight"].fill_null(0).ne(0).any():
        raise NotApplicableError(
            f"{options.sets!r} has no signs: use trrust or dorothea, or run over-representation."
        )
    rows = [matrix.row_of.get(gene) for gene in cohort.library.catalogue.symbols(edges["gene"])]
    edges = edges.with_columns(row=pl.Series(rows, dtype=pl.Int64)).drop_nulls("row")
    regulators = (
        edges.group_by("gene_set", place=pl.col("row").rank("dense") - 1)
        .agg(pl.col("weight").sign().sum())
        .sort("gene_set", "place")
        .group_by("gene_set", maintain_order=True)
        .all()
        .filter(pl.col("place").list.len() >= options.min_size)
    )
    if regulators.is_empty():
        raise NotApplicableError(
            f"No regulator of {options.sets!r} has {options.min_size} targets in {cohort.name}."
        )
    return edges["row"].unique().sort(), regulators


def _activity(targets: pl.DataFrame, regulators: pl.DataFrame) -> pl.DataFrame:
    changes = targets["direction"].replace_strict({"up": 1, "down": -1}, default=0).to_numpy()
    places, signs = regulators["place"].to_list(), regulators["weight"].to_list()
    found = over_representation(changes != 0, places)
    return pl.DataFrame(
        {
            "contrast": targets["contrast"][0],
            "regulator": regulators["gene_set"],
            **vars(found),
            "fdr": benjamini_hochberg(found.p_value),
            "z_score": np.array(list(map(activation_z, (changes[p] for p in places), signs))),
        }
    )
