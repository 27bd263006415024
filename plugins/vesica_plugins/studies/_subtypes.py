"""What the two subtyping studies have in common, and the tables that their claims read."""

from collections.abc import Mapping, Sequence
from contextlib import suppress

import polars as pl

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica_plugins.classifiers.hazards import compare_two
from vesica_plugins.recipes.study import Study
from vesica_plugins.validation.settings import settings_of


def cohorts_with(study: Study, where: str) -> list[str]:
    """The cohorts that the user named; else those with expression and such patients."""
    found = []
    for name in study.others():
        with suppress(NotApplicableError):
            if name not in study.steps.cohorts:
                study.steps.library.cohort(name).where(where).layer()
            found.append(name)
    return found


def endpoints_of(study: Study, name: str) -> list[str]:
    cohorts = study.steps.library.cohorts
    return cohorts[name].endpoints if name in cohorts else []


def note_patients(
    study: Study, name: str, where: str, groups: str, columns: Mapping[str, Sequence[str]] = {}
) -> None:
    """The table `patients`: the classified ones, with `label`, `is_followed` and `progressed`.

    `columns` adds clinical columns, each from the first of its spellings that the cohort has.
    """
    with suppress(NotApplicableError):
        cohort = study.steps.library.cohort(name).where(where)
        added = {column: _either(cohort, spellings) for column, spellings in columns.items()}
        outcomes = cohort.frame("survival").filter(pl.col("days") > 0)
        progression = outcomes.filter(endpoint="pfs").select("patient", progressed="event")
        rows = (
            cohort.patients.with_columns(label=cohort.groups(groups), **added)
            .drop_nulls("label")
            .with_columns(
                is_followed=pl.col("patient").is_in(outcomes["patient"].implode()), n=pl.len()
            )
            .join(progression, on="patient", how="left")
        )
        study.note("patients", name, patients=rows.cast({pl.Enum: pl.String}))


def column_among(cohort: Cohort, spellings: Sequence[str]) -> str | None:
    known = {name.lower(): name for name in cohort.names("column")}
    return next((known[name.lower()] for name in spellings if name.lower() in known), None)


def _either(cohort: Cohort, spellings: Sequence[str]) -> pl.Series | pl.Expr:
    name = column_among(cohort, spellings)
    return cohort.variable(name).cast(pl.String) if name else pl.lit(None, pl.String)


def note_factors(
    study: Study, name: str, where: str, endpoint: str, factors: Mapping[str, tuple[str, str]]
) -> None:
    """The table `factors`: for each, the patients who meet one condition against another."""
    rows = []
    for factor, (exposed, reference) in factors.items():
        with suppress(NotApplicableError):
            cohort = study.steps.library.cohort(name).analysable(endpoint)
            both = cohort.where(f"({where}) and ({exposed} or {reference})")
            chosen = both.patients["patient"].is_in(
                both.where(exposed).patients["patient"].implode()
            )
            days, event, _ = both.outcome(endpoint)
            rows.append(
                {"factor": factor}
                | compare_two(chosen.to_numpy(), days, event, settings_of(both))[0]
            )
    if rows:
        study.note(f"{endpoint} factors", name, factors=pl.DataFrame(rows))
