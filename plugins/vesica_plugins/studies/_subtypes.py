"""What the two subtyping studies have in common, and the tables that their claims read."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import polars as pl

from vesica.analysis import BaseOptions, Step
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica_plugins.recipes.study import Study


def on(study: Study, cohort: str | Sequence[str], where: str, *needs: Step) -> Callable[..., Step]:
    """`Study.step` for these patients of one cohort, after the steps that it needs."""
    # A grouping of everyone is then found by its plain name, with no `--where`.
    subset = None if isinstance(cohort, str) and _keeps_everyone(study, cohort, where) else where

    def step(label: str, /, analysis: str, *more: Step, **options: Any) -> Step:
        return study.step(label, analysis, cohort, [*needs, *more], where=subset, **options)

    return step


def _keeps_everyone(study: Study, name: str, where: str) -> bool:
    try:
        cohort = study.steps.library.cohort(name)
        return len(cohort.where(where)) == len(cohort)
    except NotApplicableError:
        return False


def picked(options: BaseOptions, *names: str) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names}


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
