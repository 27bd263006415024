"""Time-dependent ROC curves: events by a horizon, against those who outlive it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Bools, Estimate, Floats, Ints
from .censoring import AtHorizon
from .newton import kernel


@dataclass(frozen=True)
class Roc:
    """A point for "score > threshold" at each threshold, from -inf upwards."""

    thresholds: Floats
    sensitivity: Floats
    specificity: Floats
    auc: Estimate


def _undefined() -> Roc:
    return Roc(np.empty(0), np.empty(0), np.empty(0), Estimate(np.nan, np.nan))


def _area(sensitivity: Floats, specificity: Floats) -> float:
    return float(np.trapezoid(sensitivity, specificity))


def ipcw_roc(score: ArrayLike, time: ArrayLike, event: ArrayLike, horizon: float) -> Roc:
    """As riskRegression's `Score` with Kaplan–Meier weights. Empty without a case and a control."""
    state = AtHorizon(time, event, horizon)
    if state.why_not():
        return _undefined()
    values, level = np.unique(np.asarray(score, np.float64), return_inverse=True)
    case, control = (state.weights * is_in for is_in in (state.cases, state.controls))
    case, control = case / case.sum(), control / control.sum()
    sensitivity = np.append(np.bincount(level, case)[::-1].cumsum()[::-1], 0.0)
    specificity = np.append(0.0, np.bincount(level, control).cumsum())
    auc = _area(sensitivity, specificity)
    controls_below = (specificity[level] + specificity[level + 1]) / 2
    cases_above = (sensitivity[level] + sensitivity[level + 1]) / 2
    terms = case * (controls_below - auc) + control * (cases_above - auc)
    influence = terms + state.censoring_influence(terms)
    se = float(influence.std(ddof=1) * np.sqrt(len(influence)))
    return Roc(np.append(-np.inf, values), sensitivity, specificity, Estimate(auc, se))


def km_roc(
    score: ArrayLike,
    time: ArrayLike,
    event: ArrayLike,
    horizon: float,
    *,
    resamples: int = 0,
    seed: int = 0,
) -> Roc:
    """Heagerty's estimator, as `survivalROC(method = "KM")`. Its curve may leave the unit square.

    The standard error is the bootstrap's, and NaN without resamples.
    """
    state = AtHorizon(time, event, horizon)
    if state.why_not():
        return _undefined()
    values, level = np.unique(np.asarray(score, np.float64), return_inverse=True)
    order = np.argsort(-level)
    event_times = np.unique(state.time[state.cases])
    reached = np.searchsorted(event_times, state.time[order], side="right")

    def curve(weights: Floats) -> tuple[Floats, Floats]:
        free, share = _event_free_above(level[order], reached, state.cases[order], weights)
        with np.errstate(invalid="ignore", divide="ignore"):
            return (share - free) / (1 - free[0]), 1 - free / free[0]

    n, random = len(order), np.random.default_rng(seed)
    sensitivity, specificity = curve(np.ones(n))
    draws = (
        np.bincount(random.integers(n, size=n), minlength=n).astype(np.float64)
        for _ in range(resamples)
    )
    areas = [area for weights in draws if np.isfinite(area := _area(*curve(weights)))]
    auc = Estimate(
        _area(sensitivity, specificity), float(np.std(areas, ddof=1)) if areas[1:] else np.nan
    )
    return Roc(np.append(-np.inf, values), sensitivity, specificity, auc)


@kernel
def _event_free_above(
    level: Ints, reached: Ints, is_case: Bools, weights: Floats
) -> tuple[Floats, Floats]:
    """For patients in falling order: the share at or above each level, event-free and in all."""
    free, share = np.zeros(level[0] + 2), np.zeros(level[0] + 2)
    at_risk, events = np.zeros(len(level)), np.zeros(len(level))
    entered, times = 0.0, 0
    for i in range(len(level)):
        entered += weights[i] / len(level)
        times = max(times, reached[i])
        for k in range(reached[i]):
            at_risk[k] += weights[i]
        if is_case[i]:
            events[reached[i] - 1] += weights[i]
        if i + 1 == len(level) or level[i + 1] != level[i]:
            survival = 1.0
            for k in range(times):
                survival *= 1 - events[k] / max(at_risk[k], 1.0)
            free[level[i]], share[level[i]] = survival * entered, entered
    return free, share
