"""What a score adds to a clinical model, measured on patients that neither model has seen."""

import numpy as np

from vesica_plugins.methods.stratified_folds import stratified_folds

from .arrays import Bools, Estimate, Floats, Ints
from .concordance import harrell_c
from .cox import fit_cox

FOLDS, REPEATS = 5, 10


def draw_folds(event: Bools, seed: int) -> Ints:
    """A fold for each patient, in each repeat. The folds share the events evenly."""
    random = np.random.default_rng(seed)
    return np.array([stratified_folds(event, FOLDS, random) for _ in range(REPEATS)])


def cross_validated_gain(
    score: Floats, clinical: Floats, time: Floats, event: Bools, strata: Ints, folds: Ints
) -> Estimate:
    """C with the score, less C without it, among the held-out patients of a fold.

    A fold that would give the score a negative weight leaves it out: otherwise a reversed
    signature would gain as much as the true one. The standard error is that of the paired
    difference, averaged over the repeats before it is squared.
    """
    both = np.column_stack([clinical, score])
    gains, influences = [], []
    for fold in folds:
        without, with_score = np.empty(len(score)), np.empty(len(score))
        for index in np.unique(fold):
            held, seen = fold == index, fold != index
            outcome = time[seen], event[seen], strata[seen]
            without[held] = fit_cox(clinical[seen], *outcome).predict(clinical[held])
            fit = fit_cox(both[seen], *outcome)
            with_score[held] = fit.predict(both[held]) if fit.weights[-1] > 0 else without[held]
        comparable = strata * (fold.max() + 1) + fold
        larger, smaller = (harrell_c(x, time, event, comparable) for x in (with_score, without))
        gains.append(larger.value - smaller.value)
        influences.append(larger.influence - smaller.influence)
    return Estimate(float(np.mean(gains)), float(np.linalg.norm(np.mean(influences, axis=0))))
