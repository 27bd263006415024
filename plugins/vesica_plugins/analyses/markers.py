"""Select each class's marker genes: significant against the rest, and with the largest change.

The test is Welch's t-test on log expression. Where the classes are clusters of these same genes,
its p-values serve to rank genes and are no evidence that the clusters are real.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from pydantic import Field

from vesica.analysis import BaseOptions, Result, analysis
from vesica.blocks import Block, Listing, Run
from vesica.cohort import Cohort
from vesica.tables import Table, flag, integer, number, text
from vesica_plugins.classifiers.features import Features, classes_of, read_layers
from vesica_plugins.explain.heat import HEATMAP_CELLS, MOST_ROWS, heatmap_chart, heatmap_rows
from vesica_plugins.methods.row_tests import welch_test

MARKER_GENES = Table(
    "marker_genes",
    "One row per grouping, class and gene that differs significantly from the other classes.",
    groups=text("The grouping."),
    label=text("The class."),
    symbol=text("The gene."),
    log_fc=number("Its mean in the class, less that in the rest."),
    p_value=number("Welch's t-test."),
    direction=text("up or down."),
    rank=integer("By the size of the change, within the class and direction, from 1."),
    is_marker=flag("Whether the rank is within --top."),
)
FEWEST_IN_CLASS = 3


class Thresholds(BaseOptions):
    max_p: float = Field(0.001, gt=0, le=1)
    """A marker's p-value is below this."""
    top: int = Field(200, ge=1)
    """How many markers to take for each class, up and again down."""


class Options(Thresholds):
    groups: str
    """The grouping."""


def figures(run: Run) -> Iterator[Block]:
    counts = """label, count(*) as significant,
  count(*) filter (where is_marker and direction = 'up') as markers_up,
  count(*) filter (where is_marker and direction = 'down') as markers_down"""
    yield Listing(
        "Markers of each class", run.select(MARKER_GENES, counts) + "\ngroup by 1 order by 1"
    )
    yield heatmap_chart(run, f"{run.name}: the leading markers")


@analysis(tables=[MARKER_GENES, HEATMAP_CELLS], figures=figures)
def markers(cohort: Cohort, options: Options) -> Result:
    cohort, features = read_layers(cohort, ["expression"], drop_undetected=False)
    genes = marker_rows(cohort, features, options.groups, options)
    chosen = genes.filter("is_marker")
    tables = {MARKER_GENES: genes.with_columns(groups=pl.lit(options.groups))}
    leading = (
        chosen.filter(direction="up").sort("rank", "label")["symbol"].unique(maintain_order=True)
    )
    if shown := leading.head(MOST_ROWS).to_list():
        values = cohort.matrix(features=shown).values
        tables[HEATMAP_CELLS] = heatmap_rows(
            shown, cohort.samples, values, cohort.groups(options.groups)
        )
    summary = f"{chosen.height:,} markers, which are {chosen['symbol'].n_unique():,} genes."
    return Result(tables, name=options.groups, summary=summary)


def marker_rows(
    cohort: Cohort, features: Features, groups: str, limits: Thresholds
) -> pl.DataFrame:
    classes, codes = classes_of(cohort, groups, FEWEST_IN_CLASS)
    tests = []
    for code, label in enumerate(classes):
        test = welch_test(features.values.T, np.where(codes < 0, -1, codes == code))
        columns = {"symbol": features.names, "log_fc": test.effect, "p_value": test.p_value}
        tests.append(pl.DataFrame({"label": label, **columns}).filter(test.p_value < limits.max_p))
    change = pl.col("log_fc")
    return (
        pl.concat(tests)
        .with_columns(direction=pl.when(change > 0).then(pl.lit("up")).otherwise(pl.lit("down")))
        .with_columns(rank=change.abs().rank("ordinal", descending=True).over("label", "direction"))
        .with_columns(is_marker=pl.col("rank") <= limits.top)
    )
