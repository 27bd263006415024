"""One univariate Cox model per feature, for a whole genome at a time.

Features advance side by side in the processor's vector lanes. The few that do not settle
there go to the general fitter, which also tells an infinite coefficient from a large one.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import Bools, Floats, in_threads, two_sided_p
from .cox import fit_cox
from .newton import kernel
from .risk_sets import RiskSets

_LANES = 64
_ITERATIONS = 14
_EXP_RANGE = 40.0
_UNSETTLED = -1.0


@dataclass(frozen=True)
class Screen:
    """Per unit of each feature. NaN where it is constant, or its coefficient infinite."""

    log_hr: Floats
    se: Floats
    infinite: Bools

    @property
    def z(self) -> Floats:
        return self.log_hr / self.se

    @property
    def p_value(self) -> Floats:
        return two_sided_p(self.z)


def cox_screen(
    values: NDArray[np.generic], time: ArrayLike, event: ArrayLike, strata: ArrayLike | None = None
) -> Screen:
    """Fit each row of features by patients. NaN leaves a patient out of that feature's model."""
    sets = RiskSets.of(time, event, strata)
    if values.shape[1] != len(sets.order):
        raise ValueError(f"{values.shape[1]} columns for {len(sets.order)} patients")
    log_hr, se = np.full(len(values), np.nan), np.full(len(values), np.nan)

    def work(part: slice) -> None:
        _screen(np.array(values[part], dtype=np.float64, order="C"), sets, log_hr[part], se[part])

    in_threads(work, len(values), chunk=4 * _LANES)
    infinite = np.zeros(len(values), dtype=np.bool_)
    stratum = sets.opens_stratum.cumsum()
    for row in np.flatnonzero(se == _UNSETTLED):
        x = values[row, sets.order].astype(np.float64)
        seen = ~np.isnan(x)
        fit = fit_cox(x[seen], sets.time[seen], sets.event[seen], stratum[seen])
        log_hr[row], se[row], infinite[row] = fit.coef[0], fit.se[0], fit.infinite[0]
    return Screen(log_hr, se, infinite)


@kernel
def _screen(values: Floats, sets: RiskSets, log_hr: Floats, se: Floats) -> None:
    x, seen = np.zeros((values.shape[1], _LANES)), np.zeros((values.shape[1], _LANES))
    for start in range(0, len(values), _LANES):
        lanes = min(_LANES, len(values) - start)
        beta, reach = np.zeros(_LANES), np.zeros(_LANES)
        for lane in range(lanes):
            reach[lane] = _centre(values[start + lane], sets, x, seen, lane)
            se[start + lane] = _UNSETTLED if reach[lane] > 0 else np.nan
        for _ in range(_ITERATIONS):
            gradient, information = _slopes(x, seen, beta, sets)
            moving = False
            for lane in range(lanes):
                if (
                    se[start + lane] != _UNSETTLED
                    or not information[lane] > 1e-8 * reach[lane] ** 2
                ):
                    continue
                step, limit = gradient[lane] / information[lane], 3 / reach[lane]
                beta[lane] += min(max(step, -limit), limit)
                if abs(beta[lane]) * reach[lane] > _EXP_RANGE:
                    reach[lane] = np.inf
                elif abs(step) * reach[lane] < 1e-6:
                    log_hr[start + lane], se[start + lane] = beta[lane], information[lane] ** -0.5
                else:
                    moving = True
            if not moving:
                break


@kernel
def _centre(row: Floats, sets: RiskSets, x: Floats, seen: Floats, lane: int) -> float:
    """Put a centred feature into its lane, and return its largest distance from the mean."""
    total, count = 0.0, 0
    for i in range(len(row)):
        total += row[i] if row[i] == row[i] else 0.0
        count += row[i] == row[i]
    mean, reach = total / count, 0.0
    for i in range(len(row)):
        value = row[sets.order[i]] - mean
        seen[i, lane] = value == value
        value = value if value == value else 0.0
        x[i, lane] = value
        reach = max(reach, abs(value))
    return reach if reach > 1e-12 * abs(mean) else 0.0


@kernel
def _exp(x: float) -> float:
    """exp to 1e-12 within _EXP_RANGE. Unlike the C library's, it vectorizes."""
    x *= 1 / 256
    y = 1 / 720 + x * (1 / 5040 + x * (1 / 40320 + x * (1 / 362880)))
    y = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120 + x * y)))))
    for _ in range(8):
        y *= y
    return y


@kernel
def _slopes(x: Floats, seen: Floats, beta: Floats, sets: RiskSets) -> tuple[Floats, Floats]:
    gradient, information, weight = np.zeros(_LANES), np.zeros(_LANES), np.zeros(_LANES)
    at_risk, tied = np.zeros(3 * _LANES), np.zeros(4 * _LANES)
    first, second, count = _LANES, 2 * _LANES, 3 * _LANES  # moments, after the plain sum
    k = 0
    for i in range(len(x)):
        if sets.opens_stratum[i]:
            at_risk[:] = 0.0
        for j in range(_LANES):
            weight[j] = seen[i, j] * _exp(beta[j] * x[i, j])
        sums = tied if sets.event[i] else at_risk
        for j in range(_LANES):
            sums[j] += weight[j]
            sums[first + j] += weight[j] * x[i, j]
            sums[second + j] += weight[j] * x[i, j] ** 2
        if not sets.event[i]:
            continue
        for j in range(_LANES):
            gradient[j] += x[i, j]
            tied[count + j] += seen[i, j]
        if i == sets.last_tied[k]:
            for rank in range(1, i - sets.first_tied[k] + 2):
                for j in range(_LANES):
                    share = rank / tied[count + j]
                    scale = 1 / (at_risk[j] + share * tied[j])
                    mean = (at_risk[first + j] + share * tied[first + j]) * scale
                    square = (at_risk[second + j] + share * tied[second + j]) * scale
                    gradient[j] -= mean if rank <= tied[count + j] else 0.0
                    information[j] += square - mean**2 if rank <= tied[count + j] else 0.0
            for j in range(3 * _LANES):
                at_risk[j] += tied[j]
            tied[:] = 0.0
        k += 1
    return gradient, information
