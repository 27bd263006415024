"""Rules that split a score in two. The high group is always "score > cut-off"."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from .arrays import two_sided_p
from .roc import ipcw_roc, km_roc


def median_cutoff(score: ArrayLike) -> float:
    return float(np.median(np.asarray(score, np.float64)))


def youden_cutoff(
    score: ArrayLike,
    time: ArrayLike,
    event: ArrayLike,
    horizon: float,
    *,
    estimator: Literal["ipcw", "km"] = "ipcw",
    smallest_share: float = 0.0,
) -> float:
    """The cut-off with the most sensitivity plus specificity at the horizon; NaN if none exists.

    It lies midway between two observed scores, so that rounding cannot move a patient.
    """
    roc = (ipcw_roc if estimator == "ipcw" else km_roc)(score, time, event, horizon)
    ordered = np.sort(np.asarray(score, np.float64))
    low = np.searchsorted(ordered, roc.thresholds, side="right") / len(ordered)
    allowed = np.flatnonzero(np.minimum(low, 1 - low) >= max(smallest_share - 1e-12, 1e-12))
    if not len(allowed):
        return np.nan
    best = allowed[np.argmax((roc.sensitivity + roc.specificity)[allowed])]
    return float(roc.thresholds[best : best + 2].mean())


def corrected_p(chi_square: float, smallest_share: float) -> float:
    """The p of a log-rank statistic whose cut-off was chosen on the outcome.

    This is the chance that the best of all splits reaches it (Lausen and Schumacher, 1992),
    so it is safe for any rule that leaves `smallest_share` of the patients on each side.
    """
    z = np.sqrt(chi_square)
    if z < 1:
        return 1.0
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    span = 2 * np.log((1 - smallest_share) / smallest_share)
    return float(np.clip(density * ((z - 1 / z) * span + 4 / z), two_sided_p(z), 1))
