"""The kernel behind `lasso`: proximal Newton steps on the Cox likelihood, with Breslow's ties.

Features are rows. Patients are columns, longest follow-up first, so that a risk set is a prefix.
With strata that holds within each, and `bounds` says where each begins and the last ends.
A fit leaves patients out by a weight of 0, so that every fold reads the same matrix.
"""

import numpy as np
from numpy.typing import NDArray

from vesica_plugins.methods.kernels import compiled

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

_kernel = compiled(fastmath=True, error_model="numpy")

MAX_STEPS = 500
MAX_SWEEPS = 1000
# The curvature changes by at most exp(spread of the change in the linear predictor). So a step of
# this spread always descends, and the curvature need only be renewed after that much drift.
MAX_SPREAD = 1.0
STALE_DRIFT = 0.5
MOST_ROWS_TILED = 200


@_kernel
def martingale_residuals(
    predictor: Floats, weight: Floats, died: Floats, deaths: Floats, bounds: Indices, work: Floats
) -> None:
    """Fill `work` with each patient's risk, risk set's total, hazard and martingale residual."""
    top = predictor[0]
    for i in range(len(predictor)):
        top = max(top, predictor[i])
    for s in range(len(bounds) - 1):
        total, hazard = 1e-300, 0.0
        for i in range(bounds[s], bounds[s + 1]):
            work[0, i] = weight[i] * np.exp(predictor[i] - top)
            total += work[0, i]
            work[1, i] = total
        for i in range(bounds[s + 1] - 1, bounds[s] - 1, -1):
            hazard += deaths[i] / work[1, i]
            work[2, i] = hazard
            work[3, i] = died[i] - work[0, i] * hazard


@_kernel
def _curvature(x: Floats, working: Indices, bounds: Indices, work: Floats) -> Floats:
    """The exact Hessian. Nested risk sets make it one Gram matrix, by Welford's recurrence."""
    n = x.shape[1]
    root, inverse = np.zeros(n), np.zeros(n)
    for s in range(len(bounds) - 1):
        for i in range(bounds[s] + 1, bounds[s + 1]):
            inverse[i] = 1.0 / work[1, i - 1]
            root[i] = np.sqrt(work[0, i] * work[2, i] * work[1, i - 1] / work[1, i])
    deviations = _sums_before(x, working, bounds, work[0])
    for a in range(len(working)):
        row, deviation = x[working[a]], deviations[a]
        for i in range(n):
            deviation[i] = root[i] * (row[i] - deviation[i] * inverse[i])
    return _gram(deviations)


@_kernel
def _sums_before(x: Floats, working: Indices, bounds: Indices, risk: Floats) -> Floats:
    """Each feature's sum, weighted by risk, over the earlier patients of the stratum.

    Four features go together, since each addition has to wait for the one before it.
    """
    sums, last = np.empty((len(working) + 3, len(risk))), len(working) - 1
    for a in range(0, len(working), 4):
        p, q = x[working[a]], x[working[min(a + 1, last)]]
        r, s = x[working[min(a + 2, last)]], x[working[min(a + 3, last)]]
        of_p, of_q, of_r, of_s = sums[a], sums[a + 1], sums[a + 2], sums[a + 3]
        for stratum in range(len(bounds) - 1):
            t = u = v = w = 0.0
            # Unsigned, an index needs no test for counting from the end.
            for i in range(np.uint64(bounds[stratum]), np.uint64(bounds[stratum + 1])):
                of_p[i], of_q[i], of_r[i], of_s[i] = t, u, v, w
                by = risk[i]
                t, u, v, w = t + by * p[i], u + by * q[i], v + by * r[i], w + by * s[i]
    return sums[: len(working)]


@_kernel
def _gram(rows: Floats) -> Floats:
    """The rows' inner products, in tiles of 2 × 4 of one triangle: for few rows that beats BLAS."""
    size = len(rows)
    if size > MOST_ROWS_TILED:
        return np.dot(rows, rows.T)
    products, last = np.empty((size + 3, size + 3)), size - 1
    for a in range(0, size, 2):
        p, q = rows[a], rows[min(a + 1, last)]
        for b in range(0, a + 1, 4):
            r, s = rows[b], rows[min(b + 1, last)]
            t, u = rows[min(b + 2, last)], rows[min(b + 3, last)]
            pr = ps = pt = pu = qr = qs = qt = qu = 0.0
            for i in range(len(p)):
                pr, ps, qr, qs = (
                    pr + p[i] * r[i],
                    ps + p[i] * s[i],
                    qr + q[i] * r[i],
                    qs + q[i] * s[i],
                )
                pt, pu, qt, qu = (
                    pt + p[i] * t[i],
                    pu + p[i] * u[i],
                    qt + q[i] * t[i],
                    qu + q[i] * u[i],
                )
            for c, (upper, lower) in enumerate(((pr, qr), (ps, qs), (pt, qt), (pu, qu))):
                products[a, b + c] = products[b + c, a] = upper
                products[a + 1, b + c] = products[b + c, a + 1] = lower
    return products[:size, :size].copy()


@_kernel
def _violation(gradient: float, beta: float, l1: float, l2: float) -> float:
    """How far one coefficient is from its condition for the optimum."""
    if beta == 0.0:
        return abs(gradient) - l1
    return abs(gradient - l2 * beta - (l1 if beta > 0 else -l1))


@_kernel
def _direction(
    hessian: Floats,
    slope: Floats,
    working: Indices,
    beta: Floats,
    l1: Floats,
    l2: Floats,
    goal: float,
) -> Floats:
    """Coordinate descent on the penalised quadratic. Uses up `slope`."""
    step = np.zeros(len(working))
    for _ in range(MAX_SWEEPS):
        settled = True
        for a in range(len(working)):
            j = working[a]
            now = beta[j] + step[a]
            if _violation(slope[a], now, l1[j], l2[j]) <= goal:
                continue
            settled = False
            pull = slope[a] + hessian[a, a] * now
            size = max(abs(pull) - l1[j], 0.0) / (hessian[a, a] + l2[j] + 1e-12)
            target = size if pull > 0 else -size
            step[a] = target - beta[j]
            for b in range(len(working)):
                slope[b] -= (target - now) * hessian[a, b]
        if settled:
            break
    return step


@_kernel
def _move(x: Floats, working: Indices, step: Floats, beta: Floats, predictor: Floats) -> float:
    """Take the step, or as much of it as is safe. Returns the spread of what it changed."""
    change = np.zeros(len(predictor))
    for a in range(len(working)):
        if step[a] != 0.0:
            j, amount = working[a], step[a]
            for i in range(len(change)):
                change[i] += amount * x[j, i]
    low = high = change[0]
    for i in range(len(change)):
        low, high = min(low, change[i]), max(high, change[i])
    share = 1.0 if high - low <= MAX_SPREAD else MAX_SPREAD / (high - low)
    for a in range(len(working)):
        beta[working[a]] += share * step[a]
    for i in range(len(change)):
        predictor[i] += share * change[i]
    return share * (high - low)


@_kernel
def _admit(
    gradient: Floats, beta: Floats, l1: Floats, l2: Floats, tolerance: float, working: Indices
) -> int:
    """List the features in the model and those that ask to enter. -1 if this is the optimum."""
    size, optimal = 0, True
    for j in range(len(beta)):
        violated = _violation(gradient[j], beta[j], l1[j], l2[j]) > tolerance
        optimal = optimal and not violated
        if violated or beta[j] != 0.0:
            working[size] = j
            size += 1
    return -1 if optimal else size


@_kernel
def solve(
    x: Floats,
    bounds: Indices,
    weight: Floats,
    died: Floats,
    deaths: Floats,
    l1: Floats,
    l2: Floats,
    tolerance: float,
    beta: Floats,
    predictor: Floats,
    gradient: Floats,
) -> bool:
    """Move `beta`, `predictor` and `gradient` to the optimum; False if it was not reached.

    `deaths` counts the fit's deaths at each time, at the last patient of that time.
    """
    work, listed = np.empty((4, len(weight))), np.empty(len(beta), np.int64)
    steps = 0
    while steps < MAX_STEPS:
        size = _admit(gradient, beta, l1, l2, tolerance, listed)
        if size < 0:
            return True
        if steps == 0:
            martingale_residuals(predictor, weight, died, deaths, bounds, work)
        working, slope = listed[:size], np.empty(size)
        hessian, drift = _curvature(x, working, bounds, work), 0.0
        while drift < STALE_DRIFT and steps < MAX_STEPS:
            steps += 1
            worst = 0.0
            for a in range(size):
                j, total = working[a], 0.0
                for i in range(len(weight)):
                    total += x[j, i] * work[3, i]
                slope[a] = total
                worst = max(worst, _violation(total, beta[j], l1[j], l2[j]))
            if worst <= tolerance:
                break
            goal = max(0.5 * tolerance, 0.01 * worst)
            step = _direction(hessian, slope, working, beta, l1, l2, goal)
            drift += _move(x, working, step, beta, predictor)
            martingale_residuals(predictor, weight, died, deaths, bounds, work)
        np.dot(x, work[3], gradient)
    return False


@_kernel
def solve_each(
    x: Floats,
    bounds: Indices,
    weights: Floats,
    died: Floats,
    deaths: Floats,
    l1: Floats,
    l2: Floats,
    tolerance: float,
    betas: Floats,
    predictors: Floats,
    gradients: Floats,
) -> bool:
    """`solve`, for a fit in each row. False as soon as one fails."""
    for k in range(len(weights)):
        fit, state = (weights[k], died[k], deaths[k]), (betas[k], predictors[k], gradients[k])
        if not solve(x, bounds, *fit, l1[k], l2[k], tolerance, *state):
            return False
    return True


@_kernel
def held_out_likelihoods(
    predictors: Floats,
    weights: Floats,
    event: Floats,
    deaths: Floats,
    trained_deaths: Floats,
    bounds: Indices,
) -> Floats:
    """For each fit, the log likelihood of all patients less that of those it was trained on."""
    added = np.zeros(len(weights))
    for k in range(len(weights)):
        for s in range(len(bounds) - 1):
            everyone = trained = 1e-300
            for i in range(bounds[s], bounds[s + 1]):
                risk = np.exp(predictors[k, i])
                everyone, trained = everyone + risk, trained + weights[k, i] * risk
                added[k] += event[i] * (1 - weights[k, i]) * predictors[k, i]
                if deaths[i]:
                    added[k] += trained_deaths[k, i] * np.log(trained)
                    added[k] -= deaths[i] * np.log(everyone)
    return added
