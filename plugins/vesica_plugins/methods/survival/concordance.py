"""Harrell's and Uno's C, as R's `concordance(reverse = TRUE)`. A reversed score is below 0.5.

An event is compared with all who outlive it in its stratum, those censored at its time included.
Tied scores count a half. Standard errors are the infinitesimal jackknife's.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Estimate, Floats, Ints, in_threads
from .kaplan_meier import censoring_curve
from .newton import kernel
from .risk_sets import RiskSets


@dataclass(frozen=True)
class Concordance:
    """NaN when no two patients can be compared."""

    value: float
    influence: Floats  # per patient

    @property
    def se(self) -> float:
        return float(np.linalg.norm(self.influence))

    @property
    def estimate(self) -> Estimate:
        return Estimate(self.value, self.se)

    def minus(self, other: "Concordance") -> Estimate:
        """The paired difference from another score of the same patients."""
        se = np.linalg.norm(self.influence - other.influence)
        return Estimate(self.value - other.value, float(se))


def harrell_c(
    score: ArrayLike, time: ArrayLike, event: ArrayLike, strata: ArrayLike | None = None
) -> Concordance:
    sets = RiskSets.of(time, event, strata)
    return _concordance(score, sets, sets.event.astype(np.float64))


def uno_c(
    score: ArrayLike,
    time: ArrayLike,
    event: ArrayLike,
    strata: ArrayLike | None = None,
    *,
    horizon: float = np.inf,
) -> Concordance:
    """Events up to the horizon, weighted by the inverse squared chance of being uncensored."""
    sets = RiskSets.of(time, event, strata)
    weights = (sets.event & (sets.time <= horizon)).astype(np.float64)
    for part in sets.strata():
        censoring = censoring_curve(sets.time[part], sets.event[part])
        weights[part] /= censoring.at(sets.time[part], just_before=True) ** 2
    return _concordance(score, sets, weights)


def harrell_c_many(scores: Floats, sets: RiskSets) -> Floats:
    """Harrell's C of each row of scores by patients."""
    values, weights = np.empty(len(scores)), sets.event.astype(np.float64)

    def work(part: slice) -> None:
        balance, pairs = _count(scores[part], sets, weights, both_roles=False)
        with np.errstate(invalid="ignore"):
            values[part] = (1 + balance.sum(axis=1) / pairs.sum()) / 2

    in_threads(work, len(scores), chunk=128)
    return values


def _concordance(score: ArrayLike, sets: RiskSets, weights: Floats) -> Concordance:
    (balance,), pairs = _count(np.asarray(score, np.float64)[None], sets, weights, both_roles=True)
    influence = np.full(len(weights), np.nan)
    if not pairs.any():
        return Concordance(np.nan, influence)
    somers_d = balance.sum() / pairs.sum()
    influence[sets.order] = (balance - somers_d * pairs) / pairs.sum()
    return Concordance(float(1 + somers_d) / 2, influence)


def _count(
    scores: Floats, sets: RiskSets, weights: Floats, *, both_roles: bool
) -> tuple[Floats, Floats]:
    """Per patient: concordant less discordant pairs for each score, and comparable pairs."""
    if scores.shape[1] != len(weights) or np.isnan(scores).any():
        raise ValueError("Each patient needs a score")
    ordered = np.ascontiguousarray(scores.take(sets.order, axis=1), dtype=np.float64)
    balance, pairs = np.zeros(ordered.shape), np.zeros(len(weights))
    outlivers_end = np.zeros(len(weights), np.intp)
    outlivers_end[sets.position] = sets.first_tied
    for part in sets.strata():
        block = np.ascontiguousarray(ordered[:, part])
        ends, weight = np.maximum(outlivers_end[part] - part.start, 0), weights[part]
        balance[:, part] = _balance(block, block.argsort(axis=1), ends, weight, both_roles)
        pairs[part] = weight * ends
        if both_roles:
            pairs[part] += np.bincount(ends, weight, len(ends) + 1)[::-1].cumsum()[::-1][1:]
    return balance, pairs


@kernel
def _balance(
    scores: Floats, ascending: Ints, ends: Ints, weights: Floats, both_roles: bool
) -> Floats:
    """Patient i is outlived by patients 0 to ends[i]. Counted with a Fenwick tree over ranks."""
    n = len(ends)
    balance, rank, tree = np.zeros(scores.shape), np.zeros(n, np.intp), np.zeros(n + 1)
    for row in range(len(scores)):
        level, previous = 0, np.nan
        for i in ascending[row]:
            level += scores[row, i] != previous
            rank[i], previous = level, scores[row, i]
        tree[:] = 0.0
        entered = 0
        for i in range(n):
            if weights[i]:
                while entered < ends[i]:
                    _add(tree, rank[entered], 1.0)
                    entered += 1
                balance[row, i] = weights[i] * _below_less_above(tree, rank[i], entered * 1.0)
        if both_roles:
            tree[:] = 0.0
            entered, total = n - 1, 0.0
            for i in range(n - 1, -1, -1):
                while entered > i and (ends[entered] > i or not weights[entered]):
                    _add(tree, rank[entered], weights[entered])
                    total += weights[entered]
                    entered -= 1
                balance[row, i] -= _below_less_above(tree, rank[i], total)
    return balance


@kernel
def _add(tree: Floats, rank: int, weight: float) -> None:
    while rank < len(tree):
        tree[rank] += weight
        rank += rank & -rank


@kernel
def _below_less_above(tree: Floats, rank: int, total: float) -> float:
    result = -total
    for end in (rank - 1, rank):
        while end > 0:
            result += tree[end]
            end -= end & -end
    return result
