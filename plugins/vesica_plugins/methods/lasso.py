"""The LASSO and elastic-net Cox model: its path, cross-validation, and repeats of that.

The conventions are glmnet's: features standardised within each fit, Breslow's ties, 100 penalties,
and a fold's deviance as what its patients add to that of the whole, per death.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vesica_plugins.methods.lasso_solver import Floats, Indices, held_out_likelihoods, solve_each
from vesica_plugins.methods.places import follow_up_places

Rule = Literal["min", "1se"]

PENALTIES = 100
# Largest violation of the conditions for the optimum, per patient, on standardised features.
MODEL_TOLERANCE = 1e-8
FOLD_TOLERANCE = 2e-5
# The search ends once the deviance has been rising for some steps, and is either these standard
# errors above its lowest or at this share of that penalty. A small rise is no reason to stop: with
# features that were filtered on the outcome, a lower dip often follows it.
RISING_STEPS = 3
ERRORS_ABOVE = 2
PENALTY_SHARE = 0.1
# Even the whole path ends at this multiple of the first deviance, where fits have no stable end.
RUINED = 2


@dataclass(frozen=True)
class Curve:
    """The cross-validated deviance at the first penalties of the path."""

    deviance: Floats
    se: Floats

    def best(self, rule: Rule) -> int:
        """The step of the lowest deviance, or the first within one standard error of it."""
        lowest = int(np.argmin(self.deviance))
        if rule == "min":
            return lowest
        return int(np.argmax(self.deviance <= self.deviance[lowest] + self.se[lowest]))


@dataclass
class Lasso:
    """Penalised Cox models of one data set, fitted only as far along the path as is asked for.

    `features` is features by patients, with no missing value. `alpha` is the share of the penalty
    on absolute values: 1 is the LASSO. Patients are compared within their `strata`.
    """

    features: NDArray[np.floating]
    days: NDArray[np.floating]
    event: NDArray[np.bool_]
    alpha: float = 1.0
    strata: ArrayLike | None = None
    penalties: Floats = field(init=False)

    def __post_init__(self) -> None:
        place = follow_up_places(self.days, self.strata)
        self._order = np.argsort(place, kind="stable")
        place, n = place[self._order], len(place)
        self._bounds = np.searchsorted(place, np.arange(place[-1] // n + 2) * n)
        self._last_tied = np.searchsorted(place, place, side="right") - 1
        x = np.ascontiguousarray(self.features[:, self._order], dtype=np.float64)
        spread = np.where(np.ptp(x, axis=1) > 0, x.std(axis=1), np.inf)
        self._x = (x - x.mean(axis=1, keepdims=True)) / spread[:, None]
        self._spread, self._squares = spread, self._x**2
        self._event = self.event[self._order].astype(np.float64)

        everyone = np.ones((1, len(self.days)))
        largest = np.abs(self._null_gradients(everyone)).max() / len(self.days) / self.alpha
        smallest = 0.01 if len(self.days) < len(x) else 1e-4
        self.penalties = largest * np.geomspace(1, smallest, PENALTIES)

    def path(self, steps: int) -> Floats:
        """Coefficients per unit of each feature, steps by features; fewer steps if it saturates."""
        models = islice(self._walk(np.ones((1, len(self.days))), MODEL_TOLERANCE), steps)
        return np.array([betas[0] / self._spread for betas, _ in models])

    def cross_validate(self, folds: Indices, whole_path: bool = False) -> Curve:
        """`folds` numbers each patient's fold from 0. Every fold must hold a death."""
        weights = (folds[self._order] != np.arange(folds.max() + 1)[:, None]).astype(np.float64)
        held_out = (1 - weights) @ self._event
        shares = held_out / held_out.sum()
        deaths, trained = self._deaths(np.ones_like(weights[:1])), self._deaths(weights)
        outcomes = weights, self._event, deaths[0], trained, self._bounds
        saturated = _saturated(deaths) - _saturated(trained)
        means, errors = [], []
        for _, predictors in self._walk(weights, FOLD_TOLERANCE):
            rows = 2 * (saturated - held_out_likelihoods(predictors, *outcomes)) / held_out
            means.append(rows @ shares)
            errors.append(np.sqrt((rows - means[-1]) ** 2 @ shares / (len(shares) - 1)))
            if means[-1] > RUINED * means[0] or (not whole_path and self._is_past(means, errors)):
                break
        return Curve(np.array(means), np.array(errors))

    def _is_past(self, means: list[float], errors: list[float]) -> bool:
        lowest, last = means.index(min(means)), len(means) - 1
        recent = pairwise(means[-RISING_STEPS - 1 :])
        if last - lowest < RISING_STEPS or any(after <= before for before, after in recent):
            return False
        is_high = means[last] > means[lowest] + ERRORS_ABOVE * errors[lowest]
        return bool(is_high or self.penalties[last] <= PENALTY_SHARE * self.penalties[lowest])

    def _running(self, values: Floats, step: int = 1) -> Floats:
        """Each row's running sums within each stratum; with a step of -1, from its end."""
        sums = np.empty_like(values)
        for start, end in pairwise(self._bounds):
            values[:, start:end][:, ::step].cumsum(axis=1, out=sums[:, start:end][:, ::step])
        return sums

    def _deaths(self, weights: Floats) -> Floats:
        n = len(self._event)
        return np.array([np.bincount(self._last_tied, row * self._event, n) for row in weights])

    def _null_gradients(self, weights: Floats) -> Floats:
        jumps = self._deaths(weights) / np.maximum(self._running(weights), 1)
        hazards = self._running(jumps, step=-1)
        return (weights * (self._event - hazards)) @ self._x.T

    def _walk(self, weights: Floats, tolerance: float) -> Iterator[tuple[Floats, Floats]]:
        """Each fit's coefficients and linear predictor, penalty by penalty, while all converge."""
        sizes = weights.sum(axis=1, keepdims=True)
        variance = weights @ self._squares.T / sizes - (weights @ self._x.T / sizes) ** 2
        # Standardising within a fit only rescales its penalties. A constant has no gradient.
        variance[variance < 1e-10] = 1.0
        l1, l2 = sizes * self.alpha * np.sqrt(variance), sizes * (1 - self.alpha) * variance
        died, deaths = weights * self._event, self._deaths(weights)
        betas, predictors = np.zeros_like(variance), np.zeros_like(weights)
        gradients, slack = self._null_gradients(weights), tolerance * float(sizes.min())
        for penalty in self.penalties:
            fits = weights, died, deaths, penalty * l1, penalty * l2
            if not solve_each(self._x, self._bounds, *fits, slack, betas, predictors, gradients):
                return
            yield betas, predictors


def _saturated(deaths: Floats) -> Floats:
    """The highest log likelihood that tied deaths allow, for each fit."""
    return -(deaths * np.log(np.maximum(deaths, 1))).sum(axis=1)


def chosen_steps(
    model: Lasso, folds: Sequence[Indices], rule: Rule, whole_path: bool = False
) -> list[int]:
    """The step of the path that each draw of folds chooses."""
    return [model.cross_validate(draw, whole_path).best(rule) for draw in folds]
