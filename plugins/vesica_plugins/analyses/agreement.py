"""How far a grouping agrees with others, whatever their classes are called.

It gives the cross table, the adjusted Rand index, the share of patients on whom they agree once
their classes are paired as well as possible, and the χ² or Fisher's test.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl
from pydantic import Field

from vesica.analysis import BaseOptions, Result, analysis
from vesica.blocks import Block, Chart, Listing, Run, literal
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.tables import Table, integer, number, text
from vesica_plugins.methods.agreement import adjusted_rand
from vesica_plugins.methods.contingency import cross_table, independence

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GROUPS, OTHER = (
    text("The grouping."),
    text("The grouping or clinical column that it is set against."),
)
AGREEMENTS = Table(
    "agreements",
    "One row per pair of groupings that was compared.",
    groups=GROUPS,
    other=OTHER,
    n=integer("Patients with a class in both."),
    adjusted_rand=number("1 for the same partition, near 0 by chance."),
    matched_share=number("The share who agree under the best one-to-one pairing of classes."),
    cramers_v=number("Cramér's V."),
    test=text("chi-square, or fisher where a cell expects under 5."),
    p_value=number("The test of independence."),
    reason=text("Why they could not be compared."),
)
AGREEMENT_COUNTS = Table(
    "agreement_counts",
    "One row per pair of groupings and cell of their cross table.",
    groups=GROUPS,
    other=OTHER,
    label=text("The class in the grouping."),
    other_label=text("The class in the other."),
    position=integer("The cell's place, row by row, from 0."),
    n=integer("Patients."),
)
MOST_CLASSES = 30


class Options(BaseOptions):
    groups: str
    """The grouping."""
    against: list[str] = Field(min_length=1)
    """Another grouping, or a clinical column; may be repeated."""


def figures(run: Run) -> Iterator[Block]:
    columns = "other, n, adjusted_rand, matched_share, cramers_v, test, p_value, reason"
    yield Listing(
        f"Agreement with {run.options['groups']}", run.select(AGREEMENTS, columns, order_by="other")
    )
    for other in run.query(run.select(AGREEMENT_COUNTS, "distinct other", order_by="1"))["other"]:
        cells = run.select(
            AGREEMENT_COUNTS,
            "groups, other, label, other_label, n",
            where=f"other = {literal(other)}",
            order_by="position",
        )
        title = f"{run.options['groups']} against {other}"
        yield Chart(title, cells, _draw, "Patients in each cell, shaded by their share of the row.")


def _draw(figure: "Figure", cells: pl.DataFrame) -> None:
    rows, columns = (cells[name].unique(maintain_order=True) for name in ("label", "other_label"))
    counts = cells["n"].to_numpy().reshape(len(rows), len(columns))
    shares = counts / counts.sum(axis=1, keepdims=True)
    axes = figure.subplots()
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    for (row, column), count in np.ndenumerate(counts):
        colour = "white" if shares[row, column] > 0.6 else "black"
        axes.text(column, row, str(count), ha="center", va="center", color=colour)
    axes.set_xticks(range(len(columns)), columns, rotation=30, ha="right")
    axes.set_yticks(range(len(rows)), rows)
    axes.set(xlabel=cells["other"][0], ylabel=cells["groups"][0])
    axes.grid(False)


@analysis(tables=[AGREEMENTS, AGREEMENT_COUNTS], figures=figures)
def agreement(cohort: Cohort, options: Options) -> Result:
    own, cells = cohort.groups(options.groups), []
    rows: list[dict[str, Any]] = []
    for other in dict.fromkeys(options.against):
        key = {"groups": options.groups, "other": other}
        try:
            row, counts = _compare(own, cohort.groups(other))
        except NotApplicableError as error:
            rows.append(key | {"reason": str(error)})
        else:
            rows.append(key | row)
            cells.append(pl.DataFrame(key).join(counts, how="cross"))
    if not cells:
        raise NotApplicableError(rows[0]["reason"])
    summary = " ".join(
        row.get("reason")
        or "{other}: adjusted Rand {adjusted_rand:.2f}, {matched_share:.0%} of {n} agree.".format(
            **row
        )
        for row in rows
    )
    tables = {AGREEMENTS: pl.DataFrame(rows), AGREEMENT_COUNTS: pl.concat(cells)}
    return Result(
        tables, name=f"{options.groups} against {', '.join(options.against)}", summary=summary
    )


def _compare(own: pl.Series, other: pl.Series) -> tuple[dict[str, Any], pl.DataFrame]:
    from scipy.optimize import linear_sum_assignment

    both = own.is_not_null() & other.is_not_null()
    first, second = own.filter(both), other.filter(both)
    if (
        not 2
        <= min(first.n_unique(), second.n_unique())
        <= max(first.n_unique(), second.n_unique())
        <= MOST_CLASSES
    ):
        raise NotApplicableError(
            f"{own.name} and {other.name} must each have 2 to {MOST_CLASSES} classes among the"
            f" {len(first)} patients who have both."
        )
    codes = [labels.rank("dense").to_numpy() - 1 for labels in (first, second)]
    table = cross_table(*codes)
    test = independence(table)
    row = {
        "n": len(first),
        "adjusted_rand": adjusted_rand(*codes),
        "matched_share": table[linear_sum_assignment(table, maximize=True)].sum() / len(first),
        "cramers_v": test.cramers_v,
        "test": test.test,
        "p_value": test.p_value,
    }
    labels, others = (side.unique().sort().cast(pl.String).to_list() for side in (first, second))
    cells = {
        "label": np.repeat(labels, len(others)),
        "other_label": others * len(labels),
        "n": table.ravel(),
    }
    return row, pl.DataFrame(cells).with_row_index("position")
