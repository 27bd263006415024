"""Which clinical columns and scores may enter a model, and how they are coded."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError, VesicaError
from vesica.vocabulary import CLINICAL_LEVELS, TREATMENTS
from vesica_plugins.methods.survival.arrays import Floats
from vesica_plugins.signatures.signature import Training
from vesica_plugins.signatures.terms import Covariate
from vesica_plugins.signatures.training import role_of
from vesica_plugins.validation.covariates import FOLLOW_UP, SMALLEST_LEVEL, is_follow_up

USUAL = ("age", "sex", "stage", "t_stage", "n_stage", "m_stage", "grade")
LEAST_KNOWN = 0.5
# Counts and burdens have a long tail, in which a few patients would decide the weight.
MOST_SKEW = 2


def baseline_columns(cohorts: Sequence[Cohort]) -> list[str]:
    """Those that every cohort declares, and records for half its patients."""

    def is_usable(cohort: Cohort, name: str) -> bool:
        if name not in (*cohort.patients.columns, *cohort.names("column")):
            return False
        known = cohort.variable(f"column:{name}").count()
        return known >= LEAST_KNOWN * len(cohort) and not is_follow_up(cohort, name)

    names = dict.fromkeys([*USUAL, *cohorts[0].names("column")])
    return [name for name in names if all(is_usable(cohort, name) for cohort in cohorts)]


def read_covariates(
    cohorts: Sequence[Cohort], columns: Sequence[str], scores: Sequence[str]
) -> pl.DataFrame:
    """The cohorts' patients, end to end. Columns are named `column:NAME` and `score:NAME`."""
    columns = [name.lower() if name.lower() in USUAL else name for name in columns]
    names = dict.fromkeys([*(f"column:{c}" for c in columns), *(f"score:{s}" for s in scores)])
    for cohort in cohorts:
        _refuse_leaks(cohort, columns, scores)
    return pl.DataFrame([_joined([cohort.variable(name) for cohort in cohorts]) for name in names])


def _joined(parts: list[pl.Series]) -> pl.Series:
    is_number = all(part.dtype.is_numeric() for part in parts)
    values = pl.concat([part.cast(pl.Float64 if is_number else pl.String) for part in parts])
    if not values.count():
        raise NotApplicableError(f"No patient has {values.name.partition(':')[2]}: leave it out.")
    return values


def _refuse_leaks(cohort: Cohort, columns: Sequence[str], scores: Sequence[str]) -> None:
    for name in columns:
        if name.lower() in (*TREATMENTS, "response"):
            raise VesicaError(f"--covariate {name} may date from follow-up: leave it out.")
        if is_follow_up(cohort, name):
            raise VesicaError(f"--covariate {name} in {cohort.name}: {FOLLOW_UP}.")
    models = {name.lower(): name for name in cohort.library.models}
    for name in scores:
        if model := models.get(name.lower().partition("@")[0]):
            record = cohort.library.models[model].document.get("training")
            if role_of(cohort, Training.model_validate(record) if record else None) != "external":
                raise VesicaError(
                    f"--score {name} may have been fitted to the outcomes of {cohort.name}, which"
                    " no fold can undo: leave it out."
                )


def encode(clinical: pl.DataFrame) -> list[Covariate]:
    """Terms of weight 0, from the training patients alone."""
    return [term for values in clinical for term in _terms(values.drop_nulls())]


def design(terms: Sequence[Covariate], clinical: pl.DataFrame) -> Floats:
    """Terms by patients."""
    return np.array([term.values(clinical[term.variable]) for term in terms])


def _terms(known: pl.Series) -> Iterator[Covariate]:
    source, _, name = known.name.partition(":")
    term = Covariate.model_validate(
        {"covariate": name, "source": source, "weight": 0, "unknown": 0}
    )
    if known.n_unique() < 2:
        return
    if known.dtype.is_numeric():
        is_logged = bool((known >= 0).all()) and (known.skew() or 0) > MOST_SKEW
        term = term.model_copy(update={"is_logged": is_logged})
        yield term.model_copy(update={"unknown": float(term.values(known).mean())})
        return
    present = sorted(known.unique())
    if graded := CLINICAL_LEVELS.get(name):
        # A step for each level or worse, so that the penalty draws neighbours together.
        classes = [graded[i:] for i, level in enumerate(graded) if level in present]
    else:
        classes = [(level,) for level in present[len(present) == 2 :]]
    for levels in classes:
        members = int(known.is_in(levels).sum())
        if SMALLEST_LEVEL <= members <= len(known) - SMALLEST_LEVEL:
            yield term.model_copy(update={"levels": levels, "unknown": members / len(known)})
