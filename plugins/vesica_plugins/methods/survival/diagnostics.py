"""Checks of a fitted Cox model: proportional hazards and collinearity."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from .arrays import Floats
from .cox import CoxFit
from .kaplan_meier import kaplan_meier
from .risk_sets import RiskSets


def proportional_hazards(
    score: ArrayLike,
    log_hr: float,
    time: ArrayLike,
    event: ArrayLike,
    strata: ArrayLike | None = None,
) -> tuple[float, float]:
    """Chi-square and p of the score test for an effect that drifts, as R's `cox.zph`."""
    sets = RiskSets.of(time, event, strata)
    x = np.asarray(score, np.float64)[sets.order]
    x = x - x.mean()
    sums = sets.sums(np.exp(log_hr * x)[:, None] * x[:, None] ** np.arange(3))
    mean = sums[:, 1] / sums[:, 0]
    variance = sums[:, 2] / sums[:, 0] - mean**2
    clock = 1 - kaplan_meier(time, event).at(sets.time[sets.position], just_before=True)
    clock -= np.average(clock, weights=variance)
    information = variance @ clock**2
    if not information > 1e-12 * variance.sum():
        return np.nan, np.nan
    statistic = float((clock @ (x[sets.position] - mean)) ** 2 / information)
    return statistic, float(chdtrc(1, statistic))


def variance_inflation(fit: CoxFit) -> Floats:
    """From the correlations between the coefficients, as `rms::vif`."""
    known = ~np.isnan(fit.se)
    correlation = fit.covariance[np.ix_(known, known)] / np.outer(fit.se[known], fit.se[known])
    factors = np.full(len(known), np.nan)
    factors[known] = np.diag(np.linalg.inv(correlation))
    return factors
