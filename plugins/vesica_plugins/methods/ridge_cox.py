"""Ridge Cox regression, solved among the principal components: its cost follows the patients."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vesica_plugins.methods.lasso_solver import Floats, solve

TOLERANCE = 1e-4
# Rounding leaves components of about this share of the first, where there are none.
NEGLIGIBLE = 1e-9


def ridge_path(
    features: NDArray[np.floating],
    days: Floats,
    event: NDArray[np.bool_],
    penalties: Sequence[float],
) -> Floats:
    """Coefficients per unit, penalties by features, with Breslow's ties. Features are rows.

    Each penalty takes half of it times the squared coefficients per SD from the log-likelihood.
    """
    order = np.argsort(-days, kind="stable")
    x = features.take(order, axis=1).astype(np.float64)
    x -= x.mean(axis=1, keepdims=True)
    spread = np.where(np.ptp(x, axis=1) > 0, x.std(axis=1), np.inf)
    x /= spread[:, None]
    is_wide = len(x) > len(days)
    variances, axes = np.linalg.eigh(x.T @ x if is_wide else x @ x.T)
    kept = variances > NEGLIGIBLE * max(variances[-1], 1)
    if not kept.any():
        return np.zeros((len(penalties), len(x)))
    lengths, axes = np.sqrt(variances[kept]), axes[:, kept].T
    components = np.ascontiguousarray(lengths[:, None] * axes if is_wide else axes @ x)
    betas = _fit(components, days[order], event[order].astype(np.float64), penalties)
    return ((betas / lengths) @ axes @ x.T if is_wide else betas @ axes) / spread


def _fit(x: Floats, days: Floats, died: Floats, penalties: Sequence[float]) -> Floats:
    last_tied = np.searchsorted(-days, -days, side="right") - 1
    deaths = np.asarray(np.bincount(last_tied, died, len(days)), np.float64)
    everyone = np.ones(len(days))
    beta, predictor, no_l1, betas = np.zeros(len(x)), np.zeros(len(days)), np.zeros(len(x)), []
    bounds = np.array([0, len(days)])
    for penalty in penalties:
        l2 = np.full(len(x), float(penalty))
        # A gradient that is off the optimum everywhere admits every component.
        gradient = l2 * beta + 1
        solve(x, bounds, everyone, died, deaths, no_l1, l2, TOLERANCE, beta, predictor, gradient)
        betas.append(beta.copy())
    return np.array(betas)
