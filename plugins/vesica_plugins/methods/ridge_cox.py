"""Ridge Cox regression, in a few dozen passes over the data however large they are.

The coefficients are sought among a few orthonormal directions, which leave the penalty as it is.
What remains of the gradients there gives the next directions, until nothing remains.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vesica_plugins.methods.lasso_solver import Floats, martingale_residuals, solve

# The length of the gradient that may remain.
TOLERANCE = 1e-3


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
    spread = np.where(np.ptp(x, axis=1) > 0, np.sqrt(np.vecdot(x, x) / len(days)), np.inf)
    x /= spread[:, None]
    fits = _Fits(days[order], event[order], penalties)
    directions, along = np.empty((0, len(x))), np.empty((0, len(days)))
    while len(new := _beyond(directions, fits.residuals() @ x.T)):
        directions, along = np.vstack([directions, new]), np.vstack([along, new @ x])
        fits.solve(along)
    return fits.betas @ directions / spread


def _beyond(directions: Floats, gradients: Floats) -> Floats:
    """Orthonormal directions for what of the gradients lies outside those given."""
    for _ in range(2):  # once more, for what rounding left
        gradients = gradients - gradients @ directions.T @ directions
    _, lengths, axes = np.linalg.svd(gradients, full_matrices=False)
    return np.asarray(axes[lengths > TOLERANCE])


class _Fits:
    """A model for each penalty, of patients in order of follow-up, the longest first."""

    def __init__(self, days: Floats, event: NDArray[np.bool_], penalties: Sequence[float]) -> None:
        died, last_tied = event.astype(np.float64), np.searchsorted(-days, -days, side="right") - 1
        deaths = np.asarray(np.bincount(last_tied, died, len(days)), np.float64)
        self._outcomes = np.ones(len(days)), died, deaths
        self._bounds, self._penalties = np.array([0, len(days)]), penalties
        self.betas = np.zeros((len(penalties), 0))
        self._predictors = np.zeros((len(penalties), len(days)))

    def residuals(self) -> Floats:
        work = np.empty((len(self._penalties), 4, self._bounds[-1]))
        for predictor, own in zip(self._predictors, work, strict=True):
            martingale_residuals(predictor, *self._outcomes, self._bounds, own)
        return work[:, 3]

    def solve(self, x: Floats) -> None:
        """`x` has the rows that it had last time, and more."""
        self.betas = np.pad(self.betas, ((0, 0), (0, len(x) - self.betas.shape[1])))
        states = zip(self.betas, self._predictors, self.residuals() @ x.T, strict=True)
        for penalty, state in zip(self._penalties, states, strict=True):
            no_l1, l2 = np.zeros(len(x)), np.full(len(x), float(penalty))
            solve(x, self._bounds, *self._outcomes, no_l1, l2, TOLERANCE / 10, *state)
