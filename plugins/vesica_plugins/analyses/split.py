"""Split a score, gene or clinical number into a grouping.

A value that equals a cut-off goes below it. No cut-off here looks at an outcome.
"""

import numpy as np
import polars as pl

from vesica.analysis import BaseOptions, Result, analysis
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError, VesicaError
from vesica.tables import SAMPLE_GROUPS, group_rows
from vesica_plugins.explain.variables import class_sizes, cut, levels

QUANTILE_LABELS = {
    "median": ["low", "high"],
    "tertiles": ["low", "intermediate", "high"],
    "quartiles": ["Q1", "Q2", "Q3", "Q4"],
}


class Options(BaseOptions):
    score: str
    """The score, gene or clinical column."""
    at: str = "median"
    """Where to cut: `median`, `tertiles`, `quartiles` or a number."""
    name: str | None = None
    """The grouping's name: by default the score's, a hyphen and --at."""


@analysis(tables=[SAMPLE_GROUPS])
def split(cohort: Cohort, options: Options) -> Result:
    values = cohort.score(options.score)
    if np.isnan(values).all():
        raise NotApplicableError(f"No patient of {cohort.name} has {options.score!r}.")
    labels = QUANTILE_LABELS.get(options.at, ["low", "high"])
    if options.at in QUANTILE_LABELS:
        cutoffs = np.nanquantile(values, np.arange(1, len(labels)) / len(labels)).tolist()
    else:
        cutoffs = [_number(options.at)]
    groups = cut(pl.Series(values), cutoffs, labels)
    shown = ", ".join(f"{cutoff:.4g}" for cutoff in cutoffs)
    if len(levels(groups)) < 2:
        raise NotApplicableError(
            f"Cutting {options.score!r} at {shown} leaves all of {cohort.name} in one class:"
            " give another number with --at."
        )
    name = options.name or f"{options.score}-{options.at}"
    return Result(
        {SAMPLE_GROUPS: group_rows(cohort.samples, name, groups.to_list())},
        name=name,
        summary=f"{name}, cut at {shown}: {class_sizes(groups)}.",
    )


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise VesicaError(
            f"--at is {text!r}: give {', '.join(QUANTILE_LABELS)} or a number."
        ) from None
