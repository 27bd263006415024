"""Making samples from several platforms comparable. Matrices are features by samples."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vesica_plugins.methods.row_tests import ranks

Floats = NDArray[np.float64]

TOLERANCE = 1e-8
MAX_ITERATIONS = 1_000


@dataclass(frozen=True)
class Corrected:
    values: Floats
    # Rows left as they were: in some batch they are constant, or have too few values to tell.
    unadjusted: NDArray[np.bool_]


def combat(values: ArrayLike, batches: ArrayLike, reference: object = None) -> Corrected:
    """Parametric ComBat (Johnson 2007), as `sva::ComBat` without covariates. NaN stays NaN.

    `batches` has one label per sample. A `reference` batch stays as it is, and the others move to
    it. Where a batch has one sample, only means are adjusted.
    """
    result = np.array(values, dtype=np.float64)
    labels = np.asarray(batches)
    members = {label: labels == label for label in np.unique(labels).tolist()}
    unadjusted = np.any([_lacks_spread(result[:, batch]) for batch in members.values()], axis=0)
    if len(members) < 2 or (~unadjusted).sum() < 2:
        return Corrected(result, np.ones(len(result), dtype=bool))
    rows = result[~unadjusted]
    anchors = list(members.values()) if reference is None else [members[reference]]
    centre, spread = _pooled_moments([rows[:, batch] for batch in anchors], np.isnan(rows).any())
    means_only = any(batch.sum() == 1 for batch in members.values())
    for label, batch in members.items():
        if label != reference:
            standard = (rows[:, batch] - centre) / spread
            shift, variance = _batch_effects(standard, means_only)
            standard = (standard - shift[:, None]) / np.sqrt(variance[:, None])
            rows[:, batch] = standard * spread + centre
    result[~unadjusted] = rows
    return Corrected(result, unadjusted)


def quantile_normalize(values: ArrayLike) -> Floats:
    """Give every sample the samples' mean distribution, as `limma::normalizeQuantiles`."""
    samples = np.array(np.asarray(values).T, dtype=np.float64, order="C")
    grid = np.linspace(0, 1, samples.shape[1])
    sizes = (~np.isnan(samples)).sum(axis=1)
    measured = np.flatnonzero(sizes > 1)
    target = np.zeros(len(grid))
    for i in measured:
        quantiles = np.sort(samples[i])[: sizes[i]]
        target += np.interp(grid, np.linspace(0, 1, sizes[i]), quantiles) / len(measured)
    for i in measured:
        position = (ranks(samples[i])[0] - 1) * (len(grid) - 1) / (sizes[i] - 1)
        samples[i] = np.interp(position, np.arange(len(grid)), target)
    return samples.T


def _lacks_spread(batch: Floats) -> NDArray[np.bool_]:
    if batch.shape[1] == 1:
        return np.isnan(batch[:, 0])
    return ~(np.fmax.reduce(batch, axis=1) > np.fmin.reduce(batch, axis=1))


def _pooled_moments(batches: list[Floats], has_missing: np.bool_) -> tuple[Floats, Floats]:
    """Each row's mean, and its standard deviation within batches, as columns."""
    means = [np.nanmean(batch, axis=1, keepdims=True) for batch in batches]
    centre = np.average(means, axis=0, weights=[batch.shape[1] for batch in batches])
    residuals = np.hstack([batch - mean for batch, mean in zip(batches, means, strict=True)])
    # sva divides by n − 1 when any value is missing, and by n otherwise.
    return centre, np.nanstd(residuals, axis=1, keepdims=True, ddof=int(has_missing))


def _batch_effects(standard: Floats, means_only: bool) -> tuple[Floats, Floats]:
    """One batch's shift and variance for each row, shrunk towards those of all rows."""
    mean = np.nanmean(standard, axis=1)
    prior_mean, prior_variance = mean.mean(), mean.var(ddof=1)
    if means_only:
        return (prior_variance * mean + prior_mean) / (prior_variance + 1), np.ones(len(mean))
    n = (~np.isnan(standard)).sum(axis=1)
    variance = np.nanvar(standard, axis=1, ddof=1)
    squares = (n - 1) * variance
    # The inverse-gamma prior of the variances, by the method of moments.
    shape = 2 + variance.mean() ** 2 / max(variance.var(ddof=1), 1e-300)
    scale = variance.mean() * (shape - 1)
    for _ in range(MAX_ITERATIONS):
        weight = n * prior_variance
        shift = (weight * mean + variance * prior_mean) / (weight + variance)
        previous = variance
        variance = ((squares + n * (mean - shift) ** 2) / 2 + scale) / (n / 2 + shape - 1)
        if np.abs(variance / previous - 1).max() < TOLERANCE:
            break
    return shift, variance
