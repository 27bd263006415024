"""Fit a list's genes or pairs in one Cox model, with no penalty, and freeze it as a signature.

A term that repeats others, or whose coefficient is infinite, is named and the rest fitted again.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from vesica.analysis import Result, analysis
from vesica.blocks import Block, Run
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica_plugins.methods.survival.cox import fit_cox
from vesica_plugins.methods.survival.screen import cox_screen
from vesica_plugins.selection.candidates import read_candidates
from vesica_plugins.selection.figures import forest
from vesica_plugins.selection.freezing import ModelOptions, frozen_models
from vesica_plugins.selection.hazards import FEATURE_HAZARDS, hazard_rows
from vesica_plugins.selection.lists import LIST_TABLES, Name, list_tables, named
from vesica_plugins.validation.settings import settings_of

EVENTS_PER_TERM = 10


class Options(ModelOptions):
    name: Name = "cox-refit"
    """The signature's name."""


def figures(run: Run) -> Iterator[Block]:
    yield forest(run, "Each term alone", where="model = 'univariable'")
    yield forest(run, "The terms in one model", where="model = 'multivariable'")


@analysis(tables=[*LIST_TABLES, FEATURE_HAZARDS], figures=figures)
def cox_refit(cohort: Cohort, options: Options) -> Result:
    found = read_candidates(cohort.analysable(options.endpoint), options.wanted(cohort)).complete()
    days, event, _ = found.cohort.outcome(options.endpoint)
    if len(found) >= event.sum():
        raise NotApplicableError(
            f"{len(found):,} terms cannot be fitted to {event.sum()} events without a penalty:"
            " use `lasso`, or fewer terms."
        )
    strata, coefficients, errors = settings_of(found.cohort), np.empty(0), np.empty(0)
    alone = cox_screen(found.values, days, event, strata)
    univariable = hazard_rows(found.features, alone.log_hr, alone.se)
    while len(found):
        fit = fit_cox(found.values.T, days, event, strata)
        if (estimable := np.isfinite(fit.coef)).all():
            coefficients, errors = fit.coef, fit.se
            break
        found = found.keep(estimable, "estimable", "as infinite, or a repeat of others")
    together = hazard_rows(found.features, coefficients, errors, "multivariable")
    tables = list_tables(found.features, found.stages)
    tables[FEATURE_HAZARDS] = pl.concat([univariable, together])
    weights = dict(zip(found.features, coefficients, strict=True))
    summary = f"{options.name} has {len(weights)} terms, fitted to {event.sum()} events"
    is_crowded = len(weights) * EVENTS_PER_TERM > event.sum()
    summary += f": under {EVENTS_PER_TERM} a term, so it is overfitted." if is_crowded else "."
    return Result(
        named(options.name, tables),
        name=options.name,
        summary=found.said(summary),
        models=frozen_models(options.name, "Multivariable Cox", found.cohort, weights, options),
    )
