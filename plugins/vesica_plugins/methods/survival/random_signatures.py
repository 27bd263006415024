"""Signatures of randomly drawn features: what chance alone achieves."""

import numpy as np
from numpy.typing import NDArray

from vesica.workers import spread

from .arrays import Floats, Ints
from .cox import fit_many
from .risk_sets import RiskSets
from .screen import cox_screen

Features = NDArray[np.float32]  # features by patients

MOST_JOINT_TERMS, FEWEST_EVENTS_PER_TERM = 50, 3
_VALUES_AT_ONCE = 4_000_000
# Up to this many are one task, which stays here: they take less time to fit than to send.
_SIGNATURES_PER_TASK = 1000


def draw_terms(features: int, terms: int, signatures: int, random: np.random.Generator) -> Ints:
    return np.array([random.choice(features, terms, replace=False) for _ in range(signatures)])


def is_fitted_jointly(terms: int, events: int) -> bool:
    return terms <= min(MOST_JOINT_TERMS, events / FEWEST_EVENTS_PER_TERM)


def fitted_weights(features: Features, chosen: Ints, sets: RiskSets) -> Floats:
    """One Cox model for each signature or, where that would overfit, one for each feature."""
    if not is_fitted_jointly(chosen.shape[1], len(sets.position)):
        outcome = sets.time, sets.event, sets.opens_stratum.cumsum()
        return np.nan_to_num(cox_screen(features[:, sets.order], *outcome).log_hr)[chosen]
    starts = range(0, len(chosen), _SIGNATURES_PER_TASK)
    tasks = [(features, chosen[i : i + _SIGNATURES_PER_TASK], sets) for i in starts]
    return np.concatenate(spread(_joint_weights, tasks, "Fitting random signatures"))


def _joint_weights(features: Features, chosen: Ints, sets: RiskSets) -> Floats:
    batch = max(2, _VALUES_AT_ONCE // (chosen.shape[1] * features.shape[1]))
    starts = range(0, len(chosen), batch)
    return np.concatenate([fit_many(features[chosen[i : i + batch]], sets) for i in starts])


def weighted_sums(features: Features, chosen: Ints, weights: Floats) -> Floats:
    """Signatures by patients."""
    scores = np.zeros((len(chosen), features.shape[1]))
    for rows, weight in zip(chosen.T, weights.T, strict=True):
        scores += features[rows] * weight[:, None]
    return scores


def varying_pairs(genes: Features, wanted: int, random: np.random.Generator) -> Ints:
    """Up to so many different pairs of rows, in which the first is higher in 20–80% of patients."""
    pairs = np.empty((0, 2), np.intp)
    for _ in range(20):
        drawn = np.sort(random.integers(len(genes), size=(wanted, 2)), axis=1)
        share = (genes[drawn[:, 0]] > genes[drawn[:, 1]]).mean(axis=1)
        pairs = np.unique(np.vstack([pairs, drawn[(share >= 0.2) & (share <= 0.8)]]), axis=0)
        if len(pairs) >= wanted:
            break
    pairs = random.permutation(pairs)[:wanted]
    return random.permuted(pairs, axis=1)
