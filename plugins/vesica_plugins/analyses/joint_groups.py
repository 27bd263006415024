"""Cross two or more groupings into one, such as mutation burden by risk.

A number is split at its median. Classes are numbered so that the one made of every grouping's
reference class comes first, and is the reference.
"""

from itertools import product

import polars as pl
from pydantic import Field

from vesica.analysis import BaseOptions, Result, analysis
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.tables import SAMPLE_GROUPS, group_rows
from vesica.variables import as_levels
from vesica_plugins.explain.options import Names
from vesica_plugins.explain.variables import class_sizes, classes, levels, plain


class Options(BaseOptions):
    groups: Names = Field(min_length=2, max_length=4)
    """A grouping or score; give the flag two to four times."""
    name: str | None = None
    """The new grouping's name: by default the others', joined by `-x-`."""


@analysis(tables=[SAMPLE_GROUPS])
def joint_groups(cohort: Cohort, options: Options) -> Result:
    parts = [classes(cohort, name) for name in options.groups]
    names = [plain(name) for name in options.groups]
    memberships = list(zip(*parts, strict=True))
    occurring = set(memberships)
    combinations = [each for each in product(*map(levels, parts)) if each in occurring]
    if not combinations:
        raise NotApplicableError(f"No patient of {cohort.name} has all of {', '.join(names)}.")
    label_of = {
        combination: f"{place}: " + ", ".join(map(" ".join, zip(names, combination, strict=True)))
        for place, combination in enumerate(combinations, 1)
    }
    labels = [label_of.get(membership) for membership in memberships]
    name = options.name or "-x-".join(names)
    return Result(
        {SAMPLE_GROUPS: group_rows(cohort.samples, name, labels)},
        name=name,
        summary=f"{name}: {class_sizes(as_levels(pl.Series(labels)))}.",
    )
