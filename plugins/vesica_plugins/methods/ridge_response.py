"""Drug response from expression by ridge regression, as in pRRophetic (Geeleher 2014).

There are far more genes than cell lines, so everything is done on the lines' inner products.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

EXPLAINED_VARIANCE = 0.9
POWER_BOUNDS = (-3.0, 3.0)


def inner_products(lines: Floats, tumours: Floats) -> tuple[Floats, Floats]:
    """Lines × lines and tumours × lines, with each gene (a row) standardized over the lines."""
    centre = lines.mean(axis=1, keepdims=True)
    scaled = lines - centre
    # A constant gene weighs nothing.
    varies = (lines != lines[:, :1]).any(axis=1)
    weight = 1 / np.where(varies, np.sqrt(np.vecdot(scaled, scaled)), np.inf)[:, None]
    scaled *= weight
    among_lines = scaled.T @ scaled
    scaled *= weight
    return among_lines, tumours.T @ scaled - centre.T @ scaled


def predict(among_lines: Floats, with_lines: Floats, response: Floats) -> Floats:
    """Fit on the Box–Cox scale and transform back. NaN where that has no inverse."""
    from scipy.optimize import minimize_scalar
    from scipy.special import boxcox, inv_boxcox

    offset = 1 - response.min() if response.min() <= 0 else 0.0
    positive = response + offset
    mean_log = np.log(positive).mean()
    power = minimize_scalar(
        lambda power: np.log(boxcox(positive, power).var()) / 2 - power * mean_log,
        bounds=POWER_BOUNDS,
        method="bounded",
    ).x
    return inv_boxcox(ridge(among_lines, with_lines, boxcox(positive, power)), power) - offset


def ridge(among_lines: Floats, with_lines: Floats, response: Floats) -> Floats:
    """Predictions of a ridge regression with an intercept and the automatic penalty."""
    means = among_lines.mean(axis=0)
    variances, axes = np.linalg.eigh(among_lines - means - means[:, None] + means.mean())
    real = np.flatnonzero(variances > variances[-1] * 1e-10)[::-1]
    variances, axes = variances[real], axes[:, real]
    centred = response - response.mean()
    along = axes.T @ centred
    duals = axes @ (along / (variances + _penalty(variances, along, centred)))
    return response.mean() + (with_lines - means) @ duals


def _penalty(variances: Floats, along: Floats, centred: Floats) -> float:
    """Cule and De Iorio (2013): of the penalties that the first r components suggest, the one
    whose degrees of freedom are closest to r."""
    most = int((np.cumsum(variances) < EXPLAINED_VARIANCE * variances.sum()).sum()) + 1
    r = np.arange(1, most + 1)
    residual = (centred @ centred - np.cumsum(along**2)[:most]) / (len(centred) - r)
    penalties = r * residual / np.cumsum(along**2 / variances)[:most]
    freedom = ((variances / (variances + penalties[:, None])) ** 2).sum(axis=1)
    return float(penalties[np.abs(freedom - r).argmin()])


def cross_validate(among_lines: Floats, response: Floats, folds: NDArray[np.intp]) -> Floats:
    """Each line's prediction by a model, transform and penalty that never saw its response."""
    predicted = np.full(len(response), np.nan)
    for fold in np.unique(folds):
        held, kept = folds == fold, folds != fold
        if np.ptp(response[kept]) > 0:
            predicted[held] = predict(
                among_lines[np.ix_(kept, kept)], among_lines[np.ix_(held, kept)], response[kept]
            )
    return predicted
