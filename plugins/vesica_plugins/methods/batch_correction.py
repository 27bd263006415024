"""Making samples from several platforms comparable. Matrices are features by samples."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vesica_plugins.methods.row_tests import ranks

Floats = NDArray[np.float64]

TOLERANCE = 1e-8
MAX_ITERATIONS = 1_000
VALUES_PER_BLOCK = 100_000


@dataclass(frozen=True)
class Corrected:
    values: Floats
    # Rows left as they were: in some batch they are constant, or have too few values to tell.
    unadjusted: NDArray[np.bool_]


class _Moments(NamedTuple):
    """All that ComBat needs of a batch: each row's count, mean and sum of squared deviations."""

    n: NDArray[np.int64]
    mean: Floats
    squares: Floats

    @classmethod
    def of(
        cls, blocks: list[Floats], left_out: list[NDArray[np.bool_]], columns: NDArray[np.intp]
    ) -> "_Moments":
        parts = []
        for block, skipped in zip(blocks, left_out, strict=True):
            rows = block[~skipped].take(columns, axis=1)
            mean = np.nanmean(rows, axis=1)
            squares = np.nansum((rows - mean[:, None]) ** 2, axis=1)
            parts.append(((~np.isnan(rows)).sum(axis=1), mean, squares))
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def combat(values: ArrayLike, batches: ArrayLike, reference: object = None) -> Corrected:
    """Parametric ComBat (Johnson 2007), as `sva::ComBat` without covariates. NaN stays NaN.

    `batches` has one label per sample. A `reference` batch stays as it is, and the others move to
    it. Where a batch has one sample, only means are adjusted.
    """
    result = np.array(values, dtype=np.float64, order="C")
    labels = np.asarray(batches)
    members = {label: np.flatnonzero(labels == label) for label in np.unique(labels).tolist()}
    blocks = np.array_split(result, max(result.size // VALUES_PER_BLOCK, 1))
    lacking = [
        np.any([_lacks_spread(block.take(batch, axis=1)) for batch in members.values()], axis=0)
        for block in blocks
    ]
    unadjusted = np.concatenate(lacking)
    if len(members) < 2 or (~unadjusted).sum() < 2:
        return Corrected(result, np.ones(len(result), dtype=bool))
    moments = {label: _Moments.of(blocks, lacking, batch) for label, batch in members.items()}
    anchors = list(members) if reference is None else [reference]
    centre = np.average(
        [moments[a].mean for a in anchors], axis=0, weights=[len(members[a]) for a in anchors]
    )
    # sva divides by n − 1 when any value is missing, and by n otherwise.
    has_missing = any((moments[label].n < len(batch)).any() for label, batch in members.items())
    freedom = sum(moments[a].n for a in anchors) - has_missing
    spread = np.sqrt(sum(moments[a].squares for a in anchors) / freedom)
    means_only = any(len(batch) == 1 for batch in members.values())
    for label in members:
        if label != reference:
            n, mean, squares = moments[label]
            standard = _Moments(n, (mean - centre) / spread, squares / spread**2)
            shift, variance = _batch_effects(standard, means_only)
            slope, offset = np.ones(len(result)), np.zeros(len(result))
            slope[~unadjusted] = 1 / np.sqrt(variance)
            offset[~unadjusted] = centre - (centre + shift * spread) / np.sqrt(variance)
            in_batch = labels == label
            np.multiply(result, slope[:, None], out=result, where=in_batch)
            np.add(result, offset[:, None], out=result, where=in_batch)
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


def _batch_effects(standard: _Moments, means_only: bool) -> tuple[Floats, Floats]:
    """One batch's shift and variance for each row, shrunk towards those of all rows."""
    n, mean, squares = standard
    prior_mean, prior_variance = mean.mean(), mean.var(ddof=1)
    if means_only:
        return (prior_variance * mean + prior_mean) / (prior_variance + 1), np.ones(len(mean))
    variance = squares / (n - 1)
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
