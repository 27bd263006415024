"""The outer folds: a whole search in each, scored on the patients that it never saw."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from vesica.workers import spread
from vesica_plugins.methods.stratified_folds import stratified_folds
from vesica_plugins.methods.survival.arrays import Bools, Estimate, Floats
from vesica_plugins.methods.survival.concordance import Concordance, harrell_c
from vesica_plugins.methods.survival.cox import fit_cox

from .covariates import design, encode
from .learner import centred_within
from .patients import Patients
from .search import Plan, search

AGE_AND_STAGE = "age and stage"
# A patient is tested in one fold and trains the others. Where there is no signal, that doubles the
# variance which the test sets alone would suggest.
SE_INFLATION = np.sqrt(2)
SPLITS_AT_ONCE = 100


@dataclass(frozen=True)
class Split:
    """`shuffle` is 0 for the true outcomes."""

    patients: Patients
    test: Bools
    repetition: int
    fold: int
    shuffle: int = 0

    def concordance(self, scores: ArrayLike) -> Concordance:
        outcome = (getattr(self.patients, name)[self.test] for name in ("days", "event", "strata"))
        return harrell_c(scores, *outcome)


@dataclass(frozen=True)
class Tested:
    split: Split
    c: dict[str, Concordance]
    winners: Mapping[str, str]


def draw_splits(
    patients: Patients, folds: int, repeats: int, shuffles: int, seed: int
) -> list[Split]:
    """They depend on the seed and on who had an event, as the honest figure's do."""
    for_folds, for_shuffles = np.random.default_rng(seed).spawn(2)
    splits = list(_splits(patients, folds, repeats, for_folds))
    for shuffle in range(1, shuffles + 1):
        drawn = _splits(patients.shuffled(for_shuffles), folds, 1, for_shuffles)
        splits += [replace(split, shuffle=shuffle) for split in drawn]
    return splits


def _splits(
    patients: Patients, folds: int, repeats: int, random: np.random.Generator
) -> Iterator[Split]:
    by_cohort = patients.cohort.any()
    for repetition in range(1, 2 if by_cohort else repeats + 1):
        fold_of = patients.cohort if by_cohort else stratified_folds(patients.event, folds, random)
        for fold in np.unique(fold_of).tolist():
            yield Split(patients, fold_of == fold, repetition, fold + 1)


def run_splits(splits: Sequence[Split], plan: Plan) -> list[Tested]:
    everyone = splits[0].patients
    values = everyone.values[_ever_searched(splits, plan.most_variable)]
    tasks = [
        (replace(s, patients=replace(s.patients, genes=(), values=values)), plan) for s in splits
    ]
    results = spread(_test, tasks, "Searching in each outer fold", on_threads=False)
    return [Tested(split, *result) for split, result in zip(splits, results, strict=True)]


def _ever_searched(splits: Sequence[Split], most_variable: int) -> Bools:
    """The genes that some fold may find among its most variable. The rest need not be sent."""
    patients = splits[0].patients
    # Each fold still chooses its own; the margin is for rounding.
    count = most_variable + most_variable // 20 + 10
    kept = np.zeros(len(patients.values), np.bool_)
    if not most_variable or count >= len(kept):
        return ~kept
    values = centred_within(patients.values, patients.strata)
    squares = np.square(values)
    for start in range(0, len(splits), SPLITS_AT_ONCE):
        train = np.array([~split.test for split in splits[start : start + SPLITS_AT_ONCE]])
        spreads = train.astype(np.float32) @ squares.T
        for stratum in np.unique(patients.strata):
            own = (train & (patients.strata == stratum)).astype(np.float32)
            spreads -= np.square(own @ values.T) / np.maximum(own.sum(axis=1, keepdims=True), 1)
        kept[np.argpartition(-spreads, count, axis=1)[:, :count]] = True
    return kept


def _test(split: Split, plan: Plan) -> tuple[dict[str, Concordance], dict[str, str]]:
    train, test = split.patients.take(~split.test), split.patients.take(split.test)
    found = search(train, plan)
    scores = found.scores(test) | _age_and_stage(train, test)
    return {name: split.concordance(score) for name, score in scores.items()}, found.winners


def _age_and_stage(train: Patients, test: Patients) -> dict[str, Floats]:
    names = ["column:age", "column:stage"]
    if not set(names) <= set(train.clinical.columns) or not (
        terms := encode(train.clinical[names])
    ):
        return {}
    fit = fit_cox(design(terms, train.clinical).T, train.days, train.event, train.strata)
    return {AGE_AND_STAGE: fit.predict(design(terms, test.clinical).T)}


def overall(folds: Sequence[Tested], name: str) -> Concordance:
    """The mean over folds, weighted by events. A patient's influence adds up over the repeats."""
    scored = [fold for fold in folds if name in fold.c and np.isfinite(fold.c[name].value)]
    events = np.array([fold.split.patients.event[fold.split.test].sum() for fold in scored])
    value, influence = 0.0 if scored else np.nan, np.zeros(len(folds[0].split.test))
    for fold, share in zip(scored, events / max(events.sum(), 1), strict=True):
        value += share * fold.c[name].value
        influence[fold.split.test] += SE_INFLATION * share * fold.c[name].influence
    return Concordance(float(value), influence)


def beats_chance(c: Estimate) -> bool:
    return bool(c.interval[0] > 0.5)
