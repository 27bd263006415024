"""Cox regression with Efron's ties and optional strata."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import chdtrc

from .arrays import Bools, Estimate, Floats, in_threads, two_sided_p
from .newton import ALIASED, FITTED, INFINITE, fit_designs
from .risk_sets import RiskSets


@dataclass(frozen=True)
class CoxFit:
    """A fitted model. `coef` and `se` are NaN for a term that is infinite or aliased."""

    weights: Floats  # finite, for prediction: 0 if aliased, the last iterate if infinite
    covariance: Floats
    infinite: Bools  # the likelihood rises without end, as when a group has no event
    aliased: Bools  # constant, or a combination of earlier terms
    log_likelihood: float
    null_log_likelihood: float

    @property
    def coef(self) -> Floats:
        return np.where(self.infinite | self.aliased, np.nan, self.weights)

    @property
    def se(self) -> Floats:
        return np.sqrt(np.where(self.infinite | self.aliased, np.nan, np.diag(self.covariance)))

    @property
    def p_value(self) -> Floats:
        """Wald's test of each term."""
        return two_sided_p(self.coef / self.se)

    @property
    def degrees_of_freedom(self) -> int:
        return int((~self.aliased).sum())

    def predict(self, x: Floats) -> Floats:
        """The linear predictor. Not by BLAS, which may round equal rows apart and break ties."""
        return (x * self.weights).sum(axis=1)

    def term(self, index: int) -> Estimate:
        return Estimate(float(self.coef[index]), float(self.se[index]))

    def why_not(self, index: int) -> str | None:
        """Why a term has no estimate, or None if it has one."""
        if self.infinite[index]:
            return "the coefficient is infinite: the events are completely separated"
        if self.aliased[index]:
            return "it does not vary among the patients at risk, or repeats another term"
        return None

    def likelihood_ratio(self, smaller: "CoxFit | None" = None) -> tuple[float, int, float]:
        """Chi-square, degrees of freedom and p against a nested model, or against no term."""
        base = smaller.log_likelihood if smaller else self.null_log_likelihood
        df = self.degrees_of_freedom - (smaller.degrees_of_freedom if smaller else 0)
        statistic = max(2 * (self.log_likelihood - base), 0.0)
        return statistic, df, float(chdtrc(df, statistic)) if df > 0 else np.nan


def fit_cox(
    x: ArrayLike,
    time: ArrayLike,
    event: ArrayLike,
    strata: ArrayLike | None = None,
    *,
    ridge: float = 0.0,
) -> CoxFit:
    """Fit patients by terms (or one vector), with no missing value.

    `ridge` subtracts ridge/2 times the squared coefficients per SD from the log-likelihood.
    """
    sets = RiskSets.of(time, event, strata)
    design = np.asarray(x, dtype=np.float64)
    design = design[None, :] if design.ndim == 1 else design.T
    weights, covariance, status, likelihood = (
        result[0] for result in _fit(design[None], sets, ridge)
    )
    return CoxFit(
        weights, covariance, status == INFINITE, status == ALIASED, likelihood[1], likelihood[0]
    )


def fit_many(designs: NDArray[np.generic], sets: RiskSets, *, ridge: float = 0.0) -> Floats:
    """The coefficients of many models (models by terms by patients); 0 where there is none."""
    coefficients = np.empty(designs.shape[:2])

    def work(part: slice) -> None:
        weights, _, status, _ = _fit(designs[part], sets, ridge)
        coefficients[part] = np.where(status == FITTED, weights, 0.0)

    in_threads(work, len(designs), chunk=max(1, 200_000 // max(1, designs[0].size)))
    return coefficients


def _fit(
    designs: NDArray[np.generic], sets: RiskSets, ridge: float
) -> tuple[Floats, Floats, NDArray[np.int8], Floats]:
    models, terms, patients = designs.shape
    if patients != len(sets.order) or not patients:
        raise ValueError(f"{patients} rows of covariates for {len(sets.order)} patients")
    x = np.ascontiguousarray(designs.take(sets.order, axis=2), dtype=np.float64)
    x -= x[:, :, :1].copy()  # a constant becomes exactly zero
    x -= x.mean(axis=2, keepdims=True)
    sd = np.sqrt(np.einsum("mtp,mtp->mt", x, x) / patients)
    if not np.isfinite(sd).all():
        raise ValueError("Covariates must not be missing")
    sd[sd == 0] = 1.0
    x /= sd[:, :, None]
    weights, covariances = np.zeros((models, terms)), np.zeros((models, terms, terms))
    status, likelihoods = np.zeros((models, terms), np.int8), np.zeros((models, 2))
    fit_designs(x, sets, float(ridge), weights, covariances, status, likelihoods)
    return weights / sd, covariances / sd[:, :, None] / sd[:, None, :], status, likelihoods


@dataclass(frozen=True)
class Baseline:
    """The cumulative hazard of a patient whose linear predictor is zero."""

    time: Floats
    hazard: Floats

    def at(self, time: ArrayLike) -> Floats:
        return np.append(0.0, self.hazard)[np.searchsorted(self.time, time, side="right")]

    def survival(self, linear_predictor: ArrayLike, time: float) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(-self.at(time) * np.exp(np.minimum(linear_predictor, 700)))


def baseline_hazard(linear_predictor: ArrayLike, time: ArrayLike, event: ArrayLike) -> Baseline:
    """Breslow's estimator with Efron's correction, as R's `survfit.coxph`. Centre the predictor."""
    sets = RiskSets.of(time, event)
    increments = 1 / sets.sums(np.exp(np.asarray(linear_predictor, np.float64)[sets.order]))
    times, tie = np.unique(sets.time[sets.position], return_inverse=True)
    return Baseline(times, np.bincount(tie, increments).cumsum())
