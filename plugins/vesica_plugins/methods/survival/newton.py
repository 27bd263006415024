"""The kernel behind every Cox fit: Newton's method on Efron's partial likelihood.

Designs are terms by patients, in the order of the risk sets.
"""

import numpy as np
from numpy.typing import NDArray

from vesica_plugins.methods.kernels import compiled

from .arrays import Floats
from .risk_sets import RiskSets

FITTED, ALIASED, INFINITE = 0, 1, 2
_ITERATIONS = 80
_SINGULAR = 1e-11

# Sums may be reordered, so that they vectorize; NaN and infinity keep their meaning.
kernel = compiled(error_model="numpy", fastmath={"reassoc", "contract"})


@kernel
def fit_designs(
    designs: Floats,
    sets: RiskSets,
    ridge: float,
    coefficients: Floats,
    covariances: Floats,
    status: NDArray[np.int8],
    log_likelihoods: Floats,
) -> None:
    """Fit each standardized design. The last four arguments come as zeros and are filled."""
    terms, patients = designs.shape[1:]
    gradient, step = np.empty(terms), np.empty(terms)
    work, means = np.empty((4, patients)), np.empty((terms, len(sets.position)))
    for model in range(len(designs)):
        x, beta, inverse = designs[model], coefficients[model], covariances[model]
        best, settled = -np.inf, False
        for iteration in range(_ITERATIONS):
            likelihood = objective = _likelihood(x, beta, sets, work)
            for j in range(terms):
                objective -= ridge * beta[j] ** 2 / 2
            if iteration == 0:
                log_likelihoods[model, 0] = likelihood
            elif not best - 1e-9 <= objective < np.inf:
                for j in range(terms):
                    step[j] /= 2
                    beta[j] -= step[j]
                continue
            best, log_likelihoods[model, 1] = objective, likelihood
            _derivatives(x, sets, work, means, gradient, inverse)
            for j in range(terms):
                gradient[j] -= ridge * beta[j]
                inverse[j, j] += ridge
            _invert(inverse, status[model], INFINITE if iteration else ALIASED)
            gain = 0.0
            for j in range(terms):
                step[j] = _dot(inverse[j], gradient)
                gain += step[j] * gradient[j]
                beta[j] += step[j]
            settled = gain < 1e-10
            if settled:
                break
        for j in range(terms):
            # The likelihood has stopped rising, yet the coefficient still moves.
            if abs(step[j]) > 1e-3 * max(1.0, abs(beta[j])) or (not settled and abs(beta[j]) > 10):
                status[model, j] = INFINITE


@kernel
def _dot(left: Floats, right: Floats) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@kernel
def _risk_set_sums(values: Floats, sets: RiskSets, sums: Floats) -> None:
    """RiskSets.sums for one row, which is overwritten by its running total."""
    total = 0.0
    for i in range(len(values)):
        total = values[i] if sets.opens_stratum[i] else total + values[i]
        values[i] = total
    for k in range(len(sets.position)):
        first, removed = sets.first_tied[k], sets.removed[k]
        survivors = 0.0 if sets.opens_stratum[first] else values[first - 1]
        sums[k] = (1 - removed) * values[sets.last_tied[k]] + removed * survivors


@kernel
def _likelihood(x: Floats, beta: Floats, sets: RiskSets, work: Floats) -> float:
    """Leaves each patient's relative hazard and each event's denominator in `work`."""
    hazard, denominator, scratch = work[0], work[1], work[2]
    for i in range(len(hazard)):
        hazard[i] = 0.0
    for j in range(len(beta)):
        for i in range(len(hazard)):
            hazard[i] += beta[j] * x[j, i]
    for i in range(len(hazard)):
        scratch[i] = hazard[i] = np.exp(hazard[i])
    _risk_set_sums(scratch, sets, denominator)
    likelihood = 0.0
    for k in range(len(sets.position)):
        likelihood += np.log(hazard[sets.position[k]] / denominator[k])
    return likelihood


@kernel
def _derivatives(
    x: Floats, sets: RiskSets, work: Floats, means: Floats, gradient: Floats, information: Floats
) -> None:
    hazard, denominator, scratch, expected = work[0], work[1], work[2], work[3]
    for i in range(len(hazard)):
        expected[i] = 0.0
    for k in range(len(sets.position)):
        denominator[k] = 1 / denominator[k]
        expected[sets.last_tied[k]] += (1 - sets.removed[k]) * denominator[k]
        if not sets.opens_stratum[sets.first_tied[k]]:
            expected[sets.first_tied[k] - 1] += sets.removed[k] * denominator[k]
    cumulative = 0.0
    for i in range(len(hazard) - 1, -1, -1):
        cumulative += expected[i]
        expected[i] = cumulative * hazard[i]
        if sets.opens_stratum[i]:
            cumulative = 0.0
    for j in range(len(x)):
        for i in range(len(hazard)):
            scratch[i] = hazard[i] * x[j, i]
        _risk_set_sums(scratch, sets, means[j])
        gradient[j] = 0.0
        for k in range(len(sets.position)):
            means[j, k] *= denominator[k]
            gradient[j] += x[j, sets.position[k]] - means[j, k]
        for i in range(len(hazard)):
            scratch[i] = expected[i] * x[j, i]
        for m in range(j + 1):
            information[j, m] = information[m, j] = _dot(scratch, x[m]) - _dot(means[j], means[m])


@kernel
def _invert(matrix: Floats, status: NDArray[np.int8], verdict: int) -> None:
    """Invert in place by sweeping. A term without information gets zeros, and the verdict."""
    for k in range(len(matrix)):
        pivot = matrix[k, k]
        if status[k] == FITTED and not pivot > (_SINGULAR if verdict == INFINITE else 1e-8):
            status[k] = verdict
        scale = 1 / pivot if status[k] == FITTED else 0.0
        matrix[k, k] = 1.0
        for j in range(len(matrix)):
            matrix[k, j] *= scale
        for i in range(len(matrix)):
            if i != k:
                factor, matrix[i, k] = matrix[i, k], 0.0
                for j in range(len(matrix)):
                    matrix[i, j] -= factor * matrix[k, j]
