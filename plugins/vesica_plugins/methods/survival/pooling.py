"""Random-effects meta-analysis, as metafor's `rma(method = "REML", test = "knha")`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc, stdtr, stdtrit

from .arrays import Estimate, Floats


@dataclass(frozen=True)
class Pooled:
    """One study stands for itself, with its own interval and no heterogeneity (NaN)."""

    value: float
    se: float
    interval: tuple[float, float]
    p_value: float
    unadjusted: Estimate  # the same mean, with its standard error before Hartung and Knapp
    weights: Floats  # sum to 1
    tau_squared: float = np.nan
    i_squared: float = np.nan  # in percent
    heterogeneity_p: float = np.nan
    prediction: tuple[float, float] = (np.nan, np.nan)  # for the true effect in a new study


def random_effects(estimates: ArrayLike, standard_errors: ArrayLike) -> Pooled:
    y, variance = np.asarray(estimates, np.float64), np.asarray(standard_errors, np.float64) ** 2
    df = len(y) - 1
    if df == 0:
        only = Estimate(float(y[0]), float(np.sqrt(variance[0])))
        return Pooled(*only, only.interval, only.p_value(), only, np.ones(1))
    tau_squared = _reml(y, variance)
    weights, fixed = 1 / (variance + tau_squared), 1 / variance
    mean = float(np.average(y, weights=weights))
    se = float(np.sqrt(weights @ (y - mean) ** 2 / df / weights.sum()))
    quantile = float(stdtrit(df, 0.975))
    spread = quantile * float(np.sqrt(se**2 + tau_squared))
    typical_variance = df / (fixed.sum() - fixed @ fixed / fixed.sum())
    return Pooled(
        mean,
        se,
        (mean - quantile * se, mean + quantile * se),
        float(2 * stdtr(df, -abs(mean) / max(se, 1e-300))),
        Estimate(mean, float(weights.sum() ** -0.5)),
        weights / weights.sum(),
        tau_squared,
        100 * tau_squared / (tau_squared + typical_variance),
        float(chdtrc(df, fixed @ (y - np.average(y, weights=fixed)) ** 2)),
        (mean - spread, mean + spread),
    )


def _reml(y: Floats, variance: Floats) -> float:
    """Zoom a grid in on the maximum: unlike Fisher scoring, that cannot fail to converge."""
    low, high = 0.0, float(np.ptp(y))
    for _ in range(6):
        tau = np.linspace(low, high, 65)
        weights = 1 / (variance + tau[:, None] ** 2)
        total = weights.sum(axis=1)
        residuals = y - (weights @ y / total)[:, None]
        deviance = np.log(total) + (weights * residuals**2 - np.log(weights)).sum(axis=1)
        best = int(np.argmax(deviance <= deviance.min() + 1e-14))
        low, high = tau[max(best - 1, 0)], tau[min(best + 1, 64)]
    return float(tau[best] ** 2)
