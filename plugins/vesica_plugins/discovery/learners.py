"""The built-in learners. All but ridge start from the genes that are strongest one by one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vesica_plugins.methods.lasso import Lasso
from vesica_plugins.methods.ridge_cox import ridge_path
from vesica_plugins.methods.survival.arrays import Floats, Ints
from vesica_plugins.methods.trees import LEAF

from .learner import Forest, Linear, Task, Values, centred_within

# Per feature, so that a penalty expects the same signal in all, however many there are.
RIDGE_PENALTIES = (30, 10, 3, 1)
LASSO_STEPS = (4, 8, 12, 16, 20)
GENES_FOR_LASSO, GENES_FOR_PAIRS, GENES_FOR_TREES = 500, 50, 30
LEAST_PAIR_SHARE = 0.2
TREES, SMALLEST_LEAF, BOOSTING_STAGES = 50, 15, (15, 30, 50)
# The forest's log-rank splits cost in proportion to the distinct times.
TIME_BANDS = 20


def ridge(task: Task) -> list[Linear]:
    rows = np.arange(len(task.values))
    penalties = [len(rows) * penalty for penalty in RIDGE_PENALTIES]
    return [Linear(rows, w) for w in ridge_path(task.centred, task.time, task.event, penalties)]


def lasso(task: Task, alpha: float = 1.0) -> list[Linear]:
    rows = task.ranked[:GENES_FOR_LASSO]
    return [Linear(rows[w != 0], w[w != 0]) for w in _sparse_path(task.centred[rows], task, alpha)]


def elastic_net(task: Task) -> list[Linear]:
    return lasso(task, alpha=0.5)


def pairs(task: Task) -> list[Linear]:
    if not task.can_pair:
        return []
    rows = task.ranked[:GENES_FOR_PAIRS]
    first, second = (rows[side] for side in np.triu_indices(len(rows), 1))
    above = (task.values[first] > task.values[second]).astype(np.float32)
    varies = np.abs(above.mean(axis=1) - 0.5) <= 0.5 - LEAST_PAIR_SHARE
    first, second = first[varies], second[varies]
    path = _sparse_path(centred_within(above[varies], task.strata), task, alpha=1.0)
    return [Linear(first[w != 0], w[w != 0], second[w != 0]) for w in path]


def forest(task: Task) -> list[Forest]:
    if not task.can_split:
        return []
    from sksurv.ensemble import RandomSurvivalForest

    rows = task.ranked[:GENES_FOR_TREES]
    edges = np.quantile(task.time[task.event], np.linspace(0, 1, TIME_BANDS + 1)[1:-1])
    banded = replace(task, time=np.searchsorted(edges, task.time).astype(np.float64))
    model = RandomSurvivalForest(
        TREES, min_samples_leaf=SMALLEST_LEAF, low_memory=True, n_jobs=1, random_state=task.seed
    )
    _fit(model, task.values[rows], banded)
    return [Forest(rows, flat_trees(model.estimators_))]


def boosting(task: Task) -> list[Forest]:
    if not task.can_split:
        return []
    from sksurv.ensemble import GradientBoostingSurvivalAnalysis

    rows = task.ranked[:GENES_FOR_TREES]
    model = GradientBoostingSurvivalAnalysis(
        n_estimators=BOOSTING_STAGES[-1],
        max_depth=2,
        min_samples_leaf=SMALLEST_LEAF,
        max_features="sqrt",
        random_state=task.seed,
    )
    _fit(model, task.values[rows], task)
    return [Forest(rows, flat_trees(model.estimators_[:stages, 0])) for stages in BOOSTING_STAGES]


def panel(task: Task, size: int) -> Ints:
    """The first genes to enter the elastic net, which repeat each other less than the strongest."""
    rows = task.ranked[: max(GENES_FOR_LASSO, size)]
    path = Lasso(task.centred[rows], task.time, task.event, 0.5).path(LASSO_STEPS[-1] + 1)
    return rows[np.argsort(-np.count_nonzero(path, axis=0), kind="stable")[:size]]


def flat_trees(estimators: Sequence[Any]) -> dict[str, NDArray[Any]]:
    """Trees in scikit-learn's layout, with one value a node, as the arrays of a `Forest`."""
    grown = [estimator.tree_ for estimator in estimators]
    sizes = [tree.node_count for tree in grown]
    roots = np.cumsum([0, *sizes[:-1]])
    children = np.hstack([[tree.children_left, tree.children_right] for tree in grown])
    is_leaf = children == LEAF
    return {
        "roots": roots,
        "children": np.where(is_leaf, np.arange(sum(sizes)), children + np.repeat(roots, sizes)),
        "feature": np.maximum(np.concatenate([tree.feature for tree in grown]), 0),
        "threshold": np.concatenate([tree.threshold for tree in grown]),
        "shares": np.concatenate([tree.value.ravel() for tree in grown]) * is_leaf[0],
    }


def _sparse_path(features: Values, task: Task, alpha: float) -> list[Floats]:
    if not features.any():
        return [np.zeros(len(features))] * len(LASSO_STEPS)
    path = Lasso(features, task.time, task.event, alpha).path(LASSO_STEPS[-1] + 1)
    return [path[min(step, len(path) - 1)] for step in LASSO_STEPS]


def _fit(model: Any, values: Values, task: Task) -> None:
    from sklearn import config_context

    outcome = np.rec.fromarrays([task.event, task.time], dtype=[("event", bool), ("time", float)])
    # Checking the same settings and values for every small tree takes longer than growing it.
    with config_context(assume_finite=True, skip_parameter_validation=True):
        model.fit(values.T, outcome)
