"""Gene pairs: 1 where the first gene is strictly higher, and a Cox screen that streams them."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vesica_plugins.methods.kernels import compiled
from vesica_plugins.methods.places import follow_up_places

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]

_kernel = compiled(fastmath=True, error_model="numpy")


@dataclass(frozen=True)
class PairScreen:
    """How many pairs reached each stage, and the pairs that passed the last."""

    possible: int
    varying: int
    # Of those that vary, the ones whose hazard ratio runs to 0 or infinity.
    unestimable: int
    first: Indices
    second: Indices
    share: Floats
    log_hr: Floats
    se: Floats


@_kernel
def _fit(ones: Floats, zeros: Floats, deaths: float) -> tuple[float, float]:
    """Newton's method for a 0/1 covariate, given how many of each are at risk at every death.

    Returns the log hazard ratio and its standard error, which is 0 if there is no maximum.
    """
    fewest = most = 0
    for e in range(len(ones)):
        fewest += zeros[e] < 1e-9
        most += ones[e] > 1e-9
    if not fewest < deaths < most:
        return 0.0, 0.0
    log_hr = information = 0.0
    for _ in range(50):
        ratio, expected, information = np.exp(log_hr), 0.0, 0.0
        for e in range(len(ones)):
            chance = ones[e] * ratio / (ones[e] * ratio + zeros[e])
            expected += chance
            information += chance * (1 - chance)
        step = (deaths - expected) / information
        log_hr += min(1.0, max(-1.0, step))
        if abs(step) < 1e-7:
            break
    return log_hr, 1 / np.sqrt(information)


@_kernel
def _screen_gene(
    values: NDArray[np.float32],
    gene: int,
    fewest: int,
    risk_sets: Indices,
    gone: Floats,
    out: Floats,
) -> int:
    """Fit one gene's pairs with every later gene into the rows of `out`; return how many."""
    patients, found = values.shape[1], 0
    higher = np.zeros(patients + 1, np.int64)
    ones, zeros = np.empty(len(gone)), np.empty(len(gone))
    for other in range(gene + 1, len(values)):
        count = 0
        for i in range(patients):
            count += values[gene, i] > values[other, i]
        if count < fewest or patients - count < fewest:
            continue
        running = 0
        for i in range(patients):
            running += values[gene, i] > values[other, i]
            higher[i + 1] = running
        deaths = 0
        for e in range(len(gone)):
            start, own, end = risk_sets[e, 0], risk_sets[e, 1], risk_sets[e, 2]
            first = risk_sets[e, 3]
            deaths += higher[own + 1] - higher[own]
            ones[e] = higher[end] - higher[first] - gone[e] * (higher[end] - higher[start])
            zeros[e] = end - first - gone[e] * (end - start) - ones[e]
        out[found, 0], out[found, 1] = other, count / patients
        out[found, 2], out[found, 3] = _fit(ones, zeros, float(deaths))
        found += 1
    return found


def _risk_sets(place: Indices, event: NDArray[np.bool_]) -> tuple[Indices, Indices, Floats]:
    """The patients' order; each death's place, its ties' bounds and its stratum's start; and
    Efron's shares."""
    order = np.lexsort((event, place))
    own = np.flatnonzero(event[order])
    times = place[order][own]
    first = np.searchsorted(place[order], times - times % len(place))
    start = own[np.searchsorted(times, times, side="left")]
    end = own[np.searchsorted(times, times, side="right") - 1] + 1
    return order, np.column_stack([start, own, end, first]), (own - start) / (end - start)


def screen_pairs(
    values: NDArray[np.float32],
    days: Floats,
    event: NDArray[np.bool_],
    min_share: float,
    max_p: float,
    strata: ArrayLike | None = None,
) -> PairScreen:
    """Pairs that are 1, and 0, in at least `min_share` of patients, with a Wald p below `max_p`.

    `values` is genes by patients, with no missing value. Only one gene's pairs are held at a time.
    """
    order, risk_sets, gone = _risk_sets(follow_up_places(days, strata), event)
    ordered = np.ascontiguousarray(values[:, order], dtype=np.float32)
    fewest = max(1, int(np.ceil(min_share * len(days) - 1e-9)))
    critical = -NormalDist().inv_cdf(max_p / 2)
    out, passed, varying, unestimable = np.empty((len(values), 4)), [np.empty((0, 5))], 0, 0
    for gene in range(len(values) - 1):
        fits = out[: _screen_gene(ordered, gene, fewest, risk_sets, gone, out)]
        estimable = fits[:, 3] > 0
        varying, unestimable = varying + len(fits), unestimable + int((~estimable).sum())
        kept = fits[estimable & (np.abs(fits[:, 2]) >= critical * fits[:, 3])]
        passed.append(np.column_stack([np.full(len(kept), gene), kept]))
    first, second, share, log_hr, se = np.vstack(passed).T
    possible = len(values) * (len(values) - 1) // 2
    indices = first.astype(np.int64), second.astype(np.int64)
    return PairScreen(possible, varying, unestimable, *indices, share, log_hr, se)
