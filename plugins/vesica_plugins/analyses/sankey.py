"""How patients flow from the classes of one grouping to those of the next.

A number is split at its median. Patients who lack any of the groupings are left out.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl
from pydantic import Field

from vesica.analysis import BaseOptions, Result, analysis
from vesica.blocks import Block, Chart, Run
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.tables import Table, integer, text
from vesica_plugins.explain.options import Names
from vesica_plugins.explain.variables import classes, codes, levels, plain
from vesica_plugins.figures.sankey import draw_sankey
from vesica_plugins.methods.contingency import cross_table

GROUP_FLOWS = Table(
    "group_flows",
    "One row per class of a grouping and class of the next: the patients who are in both.",
    step=integer("0 from the first grouping to the second, and so on."),
    source_groups=text("The grouping on the left."),
    source=text("Its class."),
    source_order=integer("That class's place, from 0."),
    target_groups=text("The grouping on the right."),
    target=text("Its class."),
    target_order=integer("That class's place, from 0."),
    n=integer("Patients."),
)


class Options(BaseOptions):
    groups: Names = Field(min_length=2, max_length=8)
    """A grouping, a score or `event:os`; repeat the flag, from left to right."""


def figures(run: Run) -> Iterator[Block]:
    yield Chart(run.name, run.select(GROUP_FLOWS), draw_sankey, inches=(8.0, 4.4))


@analysis(tables=[GROUP_FLOWS], figures=figures)
def sankey(cohort: Cohort, options: Options) -> Result:
    columns = [classes(cohort, name).alias(plain(name)) for name in options.groups]
    complete = np.all([codes(column) >= 0 for column in columns], axis=0)
    if not complete.any():
        raise NotApplicableError(f"No patient of {cohort.name} is in all of these groupings.")
    flows = []
    for step, (left, right) in enumerate(pairwise(columns)):
        counts = cross_table(codes(left)[complete], codes(right)[complete])
        for i, j in np.argwhere(counts).tolist():
            source = {"source_groups": left.name, "source": levels(left)[i], "source_order": i}
            target = {"target_groups": right.name, "target": levels(right)[j], "target_order": j}
            flows.append({"step": step, **source, **target, "n": int(counts[i, j])})
    return Result(
        {GROUP_FLOWS: pl.DataFrame(flows)},
        name=" → ".join(column.name for column in columns),
        summary=f"{complete.sum()} of {len(cohort)} patients are in every grouping.",
    )
