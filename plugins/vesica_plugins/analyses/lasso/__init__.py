"""Build a signature from a list's genes or pairs, by cross-validated LASSO-Cox.

It follows glmnet, but deals the events evenly among the folds, and stops well past the lowest
deviance. With --repeats the folds are drawn again and again: the list then holds what was selected
often enough, for `cox-refit`, and the signature is that of the median penalty. A model with no
term is a finding, and no other penalty is tried.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from pydantic import Field

from vesica.analysis import Result, analysis
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.workers import spread
from vesica_plugins.methods.lasso import Curve, Lasso, Rule, chosen_steps
from vesica_plugins.methods.lasso_solver import Floats, Indices
from vesica_plugins.methods.stratified_folds import stratified_folds
from vesica_plugins.selection.candidates import read_candidates
from vesica_plugins.selection.freezing import ModelOptions, frozen_models
from vesica_plugins.selection.lists import LIST_TABLES, Name, feature_rows, list_tables, named
from vesica_plugins.validation.settings import settings_of

from .report import figures
from .tables import LASSO_CURVES, LASSO_FREQUENCIES, LASSO_PATHS

MOST_FEATURES = 100_000
REPEATS_PER_TASK = 25


class Options(ModelOptions):
    name: Name = "lasso"
    """The name of the signature, and of the list of its terms."""
    rule: Rule = "min"
    """The penalty: that of the lowest deviance, or the largest within one standard error of it."""
    alpha: float = Field(1.0, ge=0.1, le=1)
    """The elastic net's mix; 1 is the LASSO."""
    folds: int = Field(10, ge=3, le=50)
    """The folds of the cross-validation."""
    repeats: int = Field(1, ge=1, le=10_000)
    """How often the cross-validation is run, each time with new folds."""
    min_frequency: float = Field(0.1, ge=0, lt=1)
    """List what more than this share of the repeats selected."""
    whole_path: bool = False
    """Go on past the lowest deviance, to the last of 100 penalties or until it has doubled."""
    seed: int = Field(0, ge=0)
    """The seed of the folds."""


@analysis(tables=[*LIST_TABLES, LASSO_CURVES, LASSO_PATHS, LASSO_FREQUENCIES], figures=figures)
def lasso(cohort: Cohort, options: Options) -> Result:
    found = read_candidates(cohort.analysable(options.endpoint), options.wanted(cohort)).complete()
    days, event, _ = found.at_most(MOST_FEATURES, "filter them first").cohort.outcome(
        options.endpoint
    )
    if event.sum() < options.folds:
        raise NotApplicableError(
            f"{cohort.name} has {event.sum()} {options.endpoint} events, and each of"
            f" {options.folds} folds needs one: lower --folds."
        )
    rng = np.random.default_rng(options.seed)
    folds = [stratified_folds(event, options.folds, rng) for _ in range(options.repeats)]
    model = Lasso(found.values, days, event, options.alpha, settings_of(found.cohort))
    curve = model.cross_validate(folds[0], options.whole_path)
    steps = np.array([curve.best(options.rule), *_repeat(model, folds[1:], options)])
    path = model.path(max(len(curve.se), steps.max() + 1))
    chosen = np.bincount(np.minimum(steps, len(path) - 1), minlength=len(path))
    frozen = int(np.searchsorted(chosen.cumsum(), options.repeats / 2))
    times = chosen @ (path != 0)
    is_kept = times > options.min_frequency * options.repeats + 1e-9
    labels = feature_rows(found.features)
    tables = list_tables(found.at(is_kept), found.stages) | {
        LASSO_CURVES: _curve_rows(model, curve, path, chosen, frozen),
        LASSO_PATHS: _path_rows(model, path, labels),
        LASSO_FREQUENCIES: labels.with_columns(
            times=times, share=times / options.repeats, is_kept=is_kept, coefficient=path[frozen]
        ).filter(pl.col("times") > 0),
    }
    weights = {term: w for term, w in zip(found.features, path[frozen], strict=True) if w}
    summary = f"{len(weights)} of {len(found):,} terms at λ = {model.penalties[frozen]:.4g}"
    summary += "" if weights else ": the model is empty, as none beat it in cross-validation"
    if options.repeats > 1:
        summary += f"; {is_kept.sum()} in over {options.min_frequency:.0%} of the repeats"
    return Result(
        named(options.name, tables),
        name=options.name,
        summary=found.said(summary + "."),
        models=frozen_models(options.name, "LASSO-Cox", found.cohort, weights, options),
    )


def _repeat(model: Lasso, folds: Sequence[Indices], options: Options) -> list[int]:
    starts = range(0, len(folds), REPEATS_PER_TASK)
    shares = (folds[start : start + REPEATS_PER_TASK] for start in starts)
    tasks = ((model, part, options.rule, options.whole_path) for part in shares)
    return [step for steps in spread(chosen_steps, tasks, "Repeating the LASSO") for step in steps]


def _curve_rows(
    model: Lasso, curve: Curve, path: Floats, chosen: Indices, frozen: int
) -> pl.DataFrame:
    step = np.arange(len(path))
    deviance, se = (
        np.append(v, np.full(len(path), np.nan))[step] for v in (curve.deviance, curve.se)
    )
    return pl.DataFrame(
        {
            "penalty": model.penalties[step],
            "terms": np.count_nonzero(path, axis=1),
            "deviance": deviance,
            "se": se,
            "is_min": step == curve.best("min"),
            "is_1se": step == curve.best("1se"),
            "times_chosen": chosen,
            "is_frozen": step == frozen,
        }
    )


def _path_rows(model: Lasso, path: Floats, labels: pl.DataFrame) -> pl.DataFrame:
    step, row = np.nonzero(path)
    return labels[row].with_columns(penalty=model.penalties[step], coefficient=path[step, row])
