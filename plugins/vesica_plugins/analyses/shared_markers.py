"""The genes that differ the same way between the same classes in several cohorts.

Each cohort is tested on its own by limma, so no values are merged. A marker is shared where every
cohort calls it, in one direction. Cohorts without the grouping are named and left out.
"""

from collections.abc import Iterator
from functools import partial

import polars as pl
from pydantic import Field

from vesica.analysis import Result, pooled_analysis
from vesica.blocks import Block, Chart, Listing, Run, literal
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.tables import Table, flag, integer, number, text
from vesica_plugins.explain.calls import call_features
from vesica_plugins.explain.design import design
from vesica_plugins.explain.options import CallOptions
from vesica_plugins.explain.pooling import each_cohort
from vesica_plugins.figures.bars import draw_overlaps

SHARED_MARKERS = Table(
    "shared_markers",
    "One row per contrast, gene and direction in which some cohort calls it.",
    groups=text("The grouping or score."),
    contrast=text("`A vs B`, where up means higher in A; or `per SD` of a score."),
    feature=text("The gene."),
    direction=text("up or down."),
    called_in=text("The cohorts that call it so, separated by commas."),
    n_called=integer("How many those are."),
    n_measured=integer("The cohorts in which it was tested."),
    is_shared=flag("Whether enough cohorts call it so, and none the other way."),
    log_fc=number("The mean change over the cohorts that tested it."),
    p_value=number("The largest p-value among those cohorts."),
)


class Options(CallOptions):
    min_cohorts: int | None = Field(default=None, ge=2)
    """How many cohorts must call a gene. By default, all that have the contrast."""


def figures(run: Run) -> Iterator[Block]:
    contrasts = run.query(run.select(SHARED_MARKERS, "distinct contrast", order_by="1"))
    for contrast in contrasts["contrast"]:
        calls = run.select(SHARED_MARKERS, "called_in", where=f"contrast = {literal(contrast)}")
        yield Chart(
            f"{run.name}: {contrast}",
            f"select called_in as members, count(*) as n from ({calls}) calls"
            " group by 1 order by 2 desc, 1",
            partial(draw_overlaps, y_title="Genes"),
            "Genes called in the same direction by exactly the marked cohorts.",
            inches=(6.5, 4.2),
        )
    yield Listing(
        "Shared markers",
        run.select(
            SHARED_MARKERS,
            "contrast, feature, direction, log_fc, p_value as largest_p, n_called",
            where="is_shared",
            order_by="p_value, feature",
            limit=30,
        ),
    )


@pooled_analysis(tables=[SHARED_MARKERS], figures=figures)
def shared_markers(cohorts: list[Cohort], options: Options) -> Result:
    tested, notes = each_cohort(cohorts, lambda one: call_features(design(one, options), options))
    calls = pl.concat(rows.with_columns(cohort=pl.lit(name)) for name, rows in tested.items())
    calls = calls.with_columns(n_cohorts=pl.col("cohort").n_unique().over("contrast"))
    calls = calls.filter(pl.col("n_cohorts") > 1).drop_nulls("p_value")
    if calls.is_empty():
        raise NotApplicableError(
            f"The classes of {options.groups!r} differ between the cohorts: see --level and"
            " --reference."
        )
    rows = _markers(calls, options.min_cohorts).with_columns(groups=pl.lit(options.groups))
    shared = rows.filter("is_shared")["feature"].unique(maintain_order=True)
    first = f": {', '.join(shared.head(10))}{', …' * (len(shared) > 10)}" if len(shared) else ""
    return Result(
        {SHARED_MARKERS: rows},
        name=f"{options.groups} in {', '.join(tested)}",
        variant=options.variant,
        summary="\n".join(
            [f"{len(shared)} markers shared by {len(tested)} cohorts{first}.", *notes]
        ),
    )


def _markers(calls: pl.DataFrame, min_cohorts: int | None) -> pl.DataFrame:
    gene = ["contrast", "feature"]
    overall = calls.group_by(gene).agg(
        pl.col("log_fc").mean(),
        pl.col("p_value").max(),
        n_measured=pl.len(),
        needed=pl.col("n_cohorts").first() if min_cohorts is None else pl.lit(min_cohorts),
        is_one_way=pl.col("direction").drop_nulls().n_unique() == 1,
    )
    return (
        calls.drop_nulls("direction")
        .group_by(*gene, "direction")
        .agg(called_in=pl.col("cohort").sort().str.join(", "), n_called=pl.len())
        .join(overall, on=gene)
        .with_columns(is_shared=pl.col("is_one_way") & (pl.col("n_called") >= pl.col("needed")))
        .drop("needed", "is_one_way")
        .sort("p_value", *gene, "direction")
    )
