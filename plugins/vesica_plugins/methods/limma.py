"""The moderated t-test of Smyth (2004), as limma's `lmFit` and `eBayes` with their defaults."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Floats = NDArray[np.float64]

ROWS_PER_BLOCK = 256


@dataclass(frozen=True)
class RowEffects:
    """One value per feature; NaN where too many are missing to estimate the coefficient."""

    log_fold_change: Floats
    mean: Floats
    se: Floats
    t: Floats
    p_value: Floats


def moderated_t(
    values: ArrayLike, contrast: ArrayLike, covariates: ArrayLike | None = None
) -> RowEffects:
    """Regress each row of `values`, features by samples, on `contrast`, one number per sample.

    With a boolean contrast the coefficient is the true group's mean minus the false group's.
    `covariates`, samples by columns, are adjusted for; the intercept is added here.
    """
    rows = np.asarray(values)
    coefficient, unscaled, squares, df, mean = _fit(rows, design_matrix(contrast, covariates))
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = np.where(df > 0, squares / df, 0)
        prior_variance, prior_df = _variance_prior(variance[df > 0], df[df > 0])
        shrunk = prior_variance + (variance - prior_variance) * df / (df + prior_df)
        se = unscaled * np.sqrt(shrunk)
        t = coefficient / se
    p_value = 2 * special.stdtr(np.minimum(df + prior_df, df.sum()), -np.abs(t))
    return RowEffects(coefficient, mean, se, t, p_value)


def design_matrix(contrast: ArrayLike, covariates: ArrayLike | None) -> Floats:
    """Samples by terms: the intercept, the covariates, and last the contrast."""
    columns = [np.ones(np.shape(contrast)), *([] if covariates is None else [covariates]), contrast]
    return np.column_stack([np.asarray(column, dtype=np.float64) for column in columns])


def _fit(rows: NDArray[np.floating], design: Floats) -> Floats:
    """Per row: the last coefficient, its unscaled error, residual squares, their df, the mean."""
    fits = _least_squares(rows, design)
    rows_missing_alike: dict[bytes, list[int]] = {}
    for row in np.flatnonzero(np.isnan(fits[-1])).tolist():
        rows_missing_alike.setdefault(np.isnan(rows[row]).tobytes(), []).append(row)
    for alike in rows_missing_alike.values():
        present = ~np.isnan(rows[alike[0]])
        fits[:, alike] = _least_squares(rows[alike][:, present], design[present])
    return fits


def _least_squares(rows: NDArray[np.floating], design: Floats) -> Floats:
    fits = np.full((5, len(rows)), np.nan)
    fits[3] = 0
    if not len(design):
        return fits
    left, singular, _ = np.linalg.svd(design[:, :-1], full_matrices=False)
    basis = left[:, singular > 1e-9 * singular[0]]
    # What the contrast adds to the other columns; nothing, where it is confounded with them.
    own_part = design[:, -1] - basis @ (basis.T @ design[:, -1])
    length = np.linalg.norm(own_part)
    is_estimable = length > 1e-7 * np.linalg.norm(design[:, -1])
    if is_estimable:
        basis = np.column_stack([basis, own_part / length])
        fits[1] = 1 / length
    fits[3] = len(design) - basis.shape[1]
    for start in range(0, len(rows), ROWS_PER_BLOCK):
        span = slice(start, start + ROWS_PER_BLOCK)
        block = rows[span].astype(np.float64)
        fits[4, span] = block.mean(axis=1)
        block -= fits[4, span, None]
        effects = block @ basis
        fits[0, span] = effects[:, -1] * fits[1, span]
        fits[2, span] = np.maximum(np.vecdot(block, block) - np.vecdot(effects, effects), 0)
    return fits


def _variance_prior(variance: Floats, df: Floats) -> tuple[float, float]:
    """The scale and degrees of freedom of the variances' F distribution, by moments of the logs."""
    if len(variance) < 2:
        return 0.0, 0.0
    variance = np.maximum(variance, 1e-5 * (np.median(variance) or 1))
    halves, half_of = np.unique(df / 2, return_inverse=True)
    logs = np.log(variance) + (np.log(halves) - special.digamma(halves))[half_of]
    excess = logs.var(ddof=1) - special.polygamma(1, halves)[half_of].mean()
    if excess <= 0:
        return float(variance.mean()), np.inf
    half = _inverse_trigamma(excess)
    return float(np.exp(logs.mean() + special.digamma(half) - np.log(half))), 2 * half


def _inverse_trigamma(target: float) -> float:
    # Newton's method on 1 / trigamma, which is nearly linear, converges from this start.
    x = 0.5 + 1 / target
    for _ in range(50):
        trigamma = special.polygamma(1, x)
        step = float(trigamma * (1 - trigamma / target) / special.polygamma(2, x))
        x += step
        if abs(step) < 1e-10 * x:
            break
    return x
