"""Immune cell types compared between groups, with a radar plot per estimator.

It takes the scores that are there already; `vesica run immune` computes them first.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from pydantic import Field

from vesica.analysis import BaseOptions, Result, analysis
from vesica.blocks import Block, Chart, Listing, Run, literal
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.tables import Table, integer, number, text
from vesica_plugins.explain.variables import classes, codes
from vesica_plugins.figures.radar import MOST_SPOKES, draw_radar
from vesica_plugins.methods.multiple_testing import benjamini_hochberg
from vesica_plugins.methods.row_tests import kruskal_wallis, rank_sum_test

CELL_FAMILIES = (
    *("immune-ssgsea", "mcp-counter", "quantiseq", "xcell"),
    *("cibersort", "cibersort-abs", "epic", "timer"),
)
IMMUNE_GROUPS = Table(
    "immune_groups",
    "One row per grouping, immune score and group.",
    groups=text("The grouping."),
    family=text("The estimator: the score's name up to its last colon."),
    name=text("The score."),
    label=text("The group."),
    position=integer("The group's place in the grouping; 0 is the reference."),
    n=integer("Its patients with a value."),
    mean=number("Their mean."),
    median=number("Their median."),
    percentile=number("Their mean percentile among the patients of all groups; 50 is even."),
    p_value=number("Wilcoxon's test of two groups, or Kruskal–Wallis of more; one per score."),
    fdr=number("Benjamini–Hochberg, within the family."),
)


class Options(BaseOptions):
    groups: str
    """A grouping, or a score to split at its median."""
    family: list[str] = Field(default_factory=list)
    """Scores called FAMILY:…, such as `cibersort` or `imported:timer`; by default every estimator
    of cell types that has been run."""


def figures(run: Run) -> Iterator[Block]:
    # A run that was stored before the table had `percentile` has nothing to draw.
    families = run.select(IMMUNE_GROUPS, "distinct family", where="percentile is not null")
    for family in run.query(families)["family"].sort():
        columns, chosen = "name, label, position, n, percentile, fdr", f"family = {literal(family)}"
        yield Chart(
            f"{family} by {run.name}",
            run.select(IMMUNE_GROUPS, columns, where=chosen, order_by="name, position"),
            draw_radar,
            "Each group's mean percentile in the cohort. A star marks FDR < 0.05."
            f" At most the {MOST_SPOKES} cell types that differ most are drawn.",
            inches=(7.0, 5.6),
        )
    order = "percentile desc nulls last, median desc nulls last"
    highest = f"(array_agg(label order by {order}))[1] as highest_in"
    yield Listing(
        f"Immune cells that differ by {run.name}",
        run.select(IMMUNE_GROUPS, f"name, {highest}, p_value, fdr", where="fdr < 0.05")
        + "\ngroup by name, p_value, fdr\norder by p_value, name\nlimit 20",
    )


@analysis(tables=[IMMUNE_GROUPS], figures=figures)
def immune_groups(cohort: Cohort, options: Options) -> Result:
    groups = classes(cohort, options.groups)
    if groups.drop_nulls().n_unique() < 2:
        raise NotApplicableError(f"The patients of {cohort.name} are not in two groups.")
    known = cohort.names("score")
    members = {
        family: [name for name in known if name.rpartition(":")[0] == family]
        for family in options.family or CELL_FAMILIES
    }
    absent = [family for family, names in members.items() if not names]
    if absent and (options.family or len(absent) == len(members)):
        raise NotApplicableError(
            f"{cohort.name} has no scores of {', '.join(absent)}: `vesica run immune` computes"
            " them, and `vesica scores` loads published ones."
        )
    rows = pl.concat(
        _compare(cohort, names, groups).with_columns(family=pl.lit(family))
        for family, names in members.items()
        if names
    ).with_columns(groups=pl.lit(options.groups))
    differing = rows.filter(pl.col("fdr") < 0.05)["name"].n_unique()
    return Result(
        {IMMUNE_GROUPS: rows},
        name=options.groups,
        variant=", ".join(sorted(set(options.family))),
        summary=f"{differing} of {rows['name'].n_unique()} immune scores differ at FDR < 0.05.",
    )


def _compare(cohort: Cohort, names: list[str], groups: pl.Series) -> pl.DataFrame:
    values = np.array([cohort.score(f"score:{name}") for name in names])
    code = codes(groups)
    p_values = (rank_sum_test if code.max() == 1 else kruskal_wallis)(values, code).p_value
    tests = pl.DataFrame({"name": names, "p_value": p_values, "fdr": benjamini_hochberg(p_values)})
    wide = pl.DataFrame(
        {**dict(zip(names, values, strict=True)), "label": groups, "position": code}
    )
    long = wide.drop_nulls("label").unpivot(index=["label", "position"], variable_name="name")
    value = pl.col("value").fill_nan(None)
    scaled = long.with_columns(percentile=(100 * (value.rank() - 0.5) / value.count()).over("name"))
    summaries = scaled.group_by("name", "label", "position").agg(
        pl.col("percentile").mean(), n=value.count(), mean=value.mean(), median=value.median()
    )
    scored = summaries.filter(pl.col("n").sum().over("name") > 0)
    return scored.join(tests, on="name").sort("name", "position")
