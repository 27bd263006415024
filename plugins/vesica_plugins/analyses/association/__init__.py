"""Any score or grouping against clinical columns, response, genes, scores or groupings.

Two numbers are correlated. A number in two classes gets Wilcoxon's test and an AUC, in more classes
Kruskal–Wallis. Two groupings get χ² or, where counts are small, Fisher's test. The false discovery
rate is over all the pairs of the run.

Beside any variable's name, --of and --against take: `clinical`; a pattern over scores and
groupings, such as `cibersort:*`; `set:checkpoints`, for the genes of a collection; `responder`
(CR or PR, against SD or PD); and `event:os`. Where a score and a grouping share a name, the score
is meant: write `groups:NAME` for the other.
"""

from typing import Literal

import polars as pl
from pydantic import Field

from vesica.analysis import BaseOptions, Result, analysis
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica_plugins.analyses.association import tables
from vesica_plugins.analyses.association.charts import figures
from vesica_plugins.analyses.association.summaries import summaries
from vesica_plugins.analyses.association.tables import ASSOCIATIONS
from vesica_plugins.explain.heat import HEATMAP_CELLS
from vesica_plugins.explain.options import Names
from vesica_plugins.explain.pairs import NO_TEST, Row, Variables, compare
from vesica_plugins.explain.variables import RESPONDER, expand, variable
from vesica_plugins.methods.multiple_testing import benjamini_hochberg

MOST_PAIRS = 250_000
TABLES = [
    ASSOCIATIONS,
    tables.ASSOCIATION_BOXES,
    tables.ASSOCIATION_COUNTS,
    tables.ASSOCIATION_POINTS,
    tables.ASSOCIATION_ROC,
    HEATMAP_CELLS,
]


class Options(BaseOptions):
    of: Names = Field(min_length=1)
    """The score or grouping to explain; repeat the flag for more."""
    against: Names = Field(default=["clinical"], min_length=1)
    """What to compare it with; repeat the flag for more."""
    method: Literal["spearman", "pearson"] = "spearman"
    """The correlation of two numbers."""
    roc: bool = False
    """Draw ROC curves for any two classes, not only for `responder`."""
    seed: int = Field(default=0, ge=0)
    """For Fisher's test beyond 2 × 2."""


@analysis(tables=TABLES, figures=figures)
def association(cohort: Cohort, options: Options) -> Result:
    subjects, absent_subjects = expand(cohort, options.of)
    others, absent_others = expand(cohort, options.against)
    if "response" in others and not {"response", RESPONDER} & subjects.keys():
        others[RESPONDER] = variable(cohort, RESPONDER)
    if len(subjects) * len(others) > MOST_PAIRS:
        raise NotApplicableError(
            f"{len(subjects):,} × {len(others):,} pairs are more than {MOST_PAIRS:,}: name fewer."
        )
    rows = _compared(subjects, others, options)
    for absent, column, partners in (
        (absent_others, "other", [{"variable": name} for name in subjects]),
        (absent_subjects, "variable", [{"other": name} for name in others]),
    ):
        rows += [
            p | {column: name, "reason": why} for name, why in absent.items() for p in partners
        ]
    if not rows:
        raise NotApplicableError("--of and --against name the same variable: name another.")
    tests = pl.DataFrame(rows, schema=ASSOCIATIONS.schema).drop("cohort", "variant", "run_id")
    tests = tests.with_columns(fdr=benjamini_hochberg(tests["p_value"].to_numpy())).fill_nan(None)
    drawn = summaries(tests, others | subjects, cohort.samples, every_roc=options.roc)
    return Result(
        {ASSOCIATIONS: tests, **drawn},
        name=f"{', '.join(options.of)} against {', '.join(options.against)}",
        variant="" if options.method == "spearman" else options.method,
        summary=_summary(tests, [*absent_subjects, *absent_others]),
    )


def _compared(subjects: Variables, others: Variables, options: Options) -> list[Row]:
    """Each pair once, whichever sides its two variables were named on."""
    rows, done = [], set()
    for name, values in subjects.items():
        done.add(name)
        partners = {n: v for n, v in others.items() if not (n in done and name in others)}
        found = compare(values, partners, options.method, options.seed)
        rows += [{"variable": name, **row} for row in found]
    return rows


def _summary(tests: pl.DataFrame, absent: list[str]) -> str:
    tested = tests.drop_nulls("p_value").sort("p_value", maintain_order=True)
    lines = [
        f"{(tested['fdr'] <= 0.05).sum()} of {tested.height} pairs are associated at FDR 0.05."
    ]
    for row in tested.head(4).iter_rows(named=True):
        comparison = f", {row['comparison']}" if row["comparison"] else ""
        lines.append(
            f"  {row['variable']} and {row['other']}: {row['effect_name']} {row['effect']:.2f}"
            f" ({row['test']}{comparison}), FDR {row['fdr']:.2g}, n = {row['n']}"
        )
    if untested := tests.filter(pl.col("reason") == NO_TEST).height:
        lines.append(f"  {untested} could not be tested. {NO_TEST}")
    if absent:
        lines.append(f"Not found: {', '.join(absent[:10])}{', …' * (len(absent) > 10)}.")
    return "\n".join(lines)
