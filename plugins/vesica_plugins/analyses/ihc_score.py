"""Score immunohistochemistry from a table of staining proportion and strength, from 0 to 9.

Load the table as a cohort of clinical data alone. The proportion scores 0 for none, and 1 to 5 for
up to 20, 40, 60, 80 and 100%. The strength scores 0 to 4, and is written so, or as -, +, ++, +++,
++++, or 1+ to 4+. The score is their sum.
"""

from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vesica.analysis import BaseOptions, Result, analysis
from vesica.cohort import Cohort
from vesica.errors import VesicaError
from vesica.tables import SAMPLE_SCORES, score_rows

STRENGTHS = dict.fromkeys(("-", "−", "–", "negative"), 0) | {
    spelling: level
    for level in range(5)
    for spelling in ("+" * level or "0", f"{level}", f"{level}.0", f"{level}+")
}
BAND = 20


class Options(BaseOptions):
    proportion: str = "proportion"
    """The column with the share of cells that stain."""
    unit: Literal["percent", "fraction"] | None = None
    """Whether that share runs to 100 or to 1; needed only where no value is above 1."""
    strength: str = "strength"
    """The column with the strength of the staining."""
    name: str = "ihc"
    """The score's name."""


@analysis(tables=[SAMPLE_SCORES])
def ihc_score(cohort: Cohort, options: Options) -> Result:
    # Rounded, since 0.6 × 100 is a hair above 60 and would fall into the next band.
    bands = np.ceil(np.round(_percentages(cohort, options), 6) / BAND)
    written = _as_text(cohort, options.strength).str.to_lowercase()
    strengths = written.replace_strict(STRENGTHS, default=None, return_dtype=pl.Float64)
    _refuse_unread(cohort, written, strengths, "-, + to ++++, or 0 to 4")
    scores = bands + strengths.to_numpy()
    summary = f"{np.isfinite(scores).sum()} of {len(cohort)} samples scored."
    rows = score_rows(cohort.samples, {options.name: scores})
    return Result({SAMPLE_SCORES: rows}, name=options.name, summary=summary)


def _percentages(cohort: Cohort, options: Options) -> NDArray[np.float64]:
    written = _as_text(cohort, options.proportion)
    values = written.str.strip_suffix("%").cast(pl.Float64, strict=False)
    has_sign = written.str.ends_with("%").fill_null(False)
    if options.unit is None and not has_sign.any() and (values <= 1).all() and (values > 0).any():
        raise VesicaError(
            f"No value of {options.proportion!r} is above 1, so it may hold fractions: say"
            " --unit fraction or --unit percent."
        )
    if options.unit == "fraction":
        values = values.zip_with(has_sign, values * 100)
    values = values.set(~values.is_between(0, 100).fill_null(False), None)
    _refuse_unread(cohort, written, values, "one share between none and all of the cells")
    return values.to_numpy()


def _as_text(cohort: Cohort, column: str) -> pl.Series:
    return (
        cohort.variable(f"column:{column}").cast(pl.String).str.replace_all(r"\s", "").alias(column)
    )


def _refuse_unread(cohort: Cohort, written: pl.Series, read: pl.Series, expected: str) -> None:
    if len(unread := (written.is_not_null() & read.is_null()).arg_true()):
        raise VesicaError(
            f"{written.name!r} is {written[unread[0]]!r} for {cohort.samples[unread[0]]}:"
            f" write {expected}."
        )
