"""Linear ν-support-vector regression, for many responses on one narrow design.

libsvm works on the dual, with one unknown per gene. A signature matrix has few columns, so an
interior-point method on the primal needs only a dozen or two small linear systems a fit:

    minimize ½|w|² + ν·n·ε + Σξ   subject to   ±(y − Xw − b) ≤ ε + ξ,  ξ ≥ 0

which is libsvm's problem at its default cost of 1.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

BATCH = 32  # responses solved together; their work arrays stay in the processor's cache
GAP = 1e-9
MAX_STEPS = 100
TO_BOUNDARY = 0.99


def nu_svr(design: Floats, responses: Floats, nu: float) -> Floats:
    """Weights (columns of the design × responses), for responses of about unit variance."""
    tube = _Tube(design)
    batches = [
        tube.solve(responses[:, first : first + BATCH].T, nu)
        for first in range(0, responses.shape[1], BATCH)
    ]
    return np.concatenate(batches)[:, : design.shape[1]].T


class _Tube:
    """The unknowns are (w, b, ε); each gene gives a constraint on either side of the tube."""

    def __init__(self, design: Floats) -> None:
        self.genes, columns = design.shape
        one = np.ones((self.genes, 1))
        self.constraints = np.block([[design, one, one], [-design, -one, one]])
        self.fitted = self.constraints[: self.genes, :-1]
        self.penalty = np.r_[np.ones(columns), 0.0, 0.0]

    def solve(self, responses: Floats, nu: float) -> Floats:
        """Start at a feasible point, and set each response aside as soon as it has converged."""
        bounds = np.hstack([responses, -responses])
        excess = np.maximum(bounds, 0) + 1
        # primal: slack and excess (ξ) of each constraint; dual: their multipliers, which sum to 1
        primal = np.stack([excess - bounds, excess], axis=1)
        dual = np.broadcast_to([[nu / 2], [1 - nu / 2]], primal.shape).copy()
        unknowns = np.zeros((len(responses), len(self.penalty)))
        active = np.arange(len(responses))
        for _ in range(MAX_STEPS):
            going_on = (primal * dual).mean(axis=(1, 2)) > GAP
            if not going_on.any():
                return unknowns
            if not going_on.all():
                active, primal, dual = active[going_on], primal[going_on], dual[going_on]
            unknowns[active] += self._advance(primal, dual)
        raise ArithmeticError(f"ν-SVR did not converge in {MAX_STEPS} steps")

    def _advance(self, primal: Floats, dual: Floats) -> Floats:
        """One predictor-corrector step (Mehrotra), in place. Returns the change in the unknowns."""
        ratio = primal / dual
        weights = 1 / (ratio[:, 0] + ratio[:, 1])
        system = self._system(weights)

        def direction(target: Floats) -> tuple[Floats, Floats, Floats, Floats]:
            pull = weights * (target[:, 0] - target[:, 1])
            change = np.linalg.solve(system, (pull @ self.constraints)[..., None])[..., 0]
            shift = pull - weights * (change @ self.constraints.T)
            d_dual = np.stack([shift, -shift], axis=1)
            d_primal = target - ratio * d_dual
            steepest = np.minimum(
                (d_primal / primal).min(axis=(1, 2)), (d_dual / dual).min(axis=(1, 2))
            )
            step = TO_BOUNDARY / np.maximum(-steepest, TO_BOUNDARY)
            return change, d_primal, d_dual, step[:, None, None]

        _, d_primal, d_dual, step = direction(-primal)
        gap = (primal * dual).mean(axis=(1, 2), keepdims=True)
        second_order = d_primal * d_dual
        shrinkage = 1 - step + step**2 * second_order.mean(axis=(1, 2), keepdims=True) / gap
        change, d_primal, d_dual, step = direction(
            (gap * shrinkage**3 - step * second_order) / dual - primal
        )
        primal += step * d_primal
        dual += step * d_dual
        return step[:, 0] * change

    def _system(self, weights: Floats) -> Floats:
        """Penalty + AᵀWA for each response, using the symmetry of the tube's two sides."""
        above, below = weights[:, : self.genes], weights[:, self.genes :]
        both = above + below
        system = np.empty((len(weights), len(self.penalty), len(self.penalty)))
        system[:, :-1, :-1] = (self.fitted.T * both[:, None, :]) @ self.fitted
        system[:, :-1, -1] = system[:, -1, :-1] = (above - below) @ self.fitted
        system[:, -1, -1] = both.sum(axis=1)
        # b and ε need not be unique; a heavier diagonal keeps the system regular when they are not.
        return system * (1 + 1e-13 * np.eye(len(self.penalty))) + np.diag(self.penalty)
