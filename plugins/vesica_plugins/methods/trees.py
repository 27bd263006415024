"""Random forests and boosted stumps as flat arrays. Samples are rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

STUMPS = 50
LEAF = -1


def fit_forest(
    x: NDArray[np.float32], labels: NDArray[np.intp], seed: int
) -> dict[str, NDArray[Any]]:
    """scikit-learn grows the trees. Their nodes are laid end to end, and a leaf leads to itself."""
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(random_state=seed).fit(x, labels)
    grown = [tree.tree_ for tree in forest.estimators_]
    sizes = [tree.node_count for tree in grown]
    roots = np.cumsum([0, *sizes[:-1]])
    children = np.hstack([[tree.children_left, tree.children_right] for tree in grown])
    nodes = np.arange(sum(sizes))
    return {
        "roots": roots,
        "children": np.where(children == LEAF, nodes, children + np.repeat(roots, sizes)),
        "feature": np.maximum(np.concatenate([tree.feature for tree in grown]), 0),
        "threshold": np.concatenate([tree.threshold for tree in grown]),
        "shares": np.concatenate([tree.value[:, 0] for tree in grown]),
    }


def forest_probabilities(
    forest: Mapping[str, NDArray[Any]], x: NDArray[np.float32]
) -> NDArray[np.float64]:
    nodes = np.tile(forest["roots"], (len(x), 1))
    # No path is longer than this, and the bound keeps a damaged file from looping for ever.
    for _ in range(len(forest["feature"])):
        values = np.take_along_axis(x, forest["feature"][nodes], axis=1)
        below = forest["children"][(values > forest["threshold"][nodes]).astype(np.intp), nodes]
        if np.array_equal(below, nodes):
            break
        nodes = below
    return forest["shares"][nodes].mean(axis=1)


def fit_stumps(x: NDArray[np.float32], labels: NDArray[np.intp]) -> dict[str, NDArray[Any]]:
    """AdaBoost (SAMME) on Gini stumps. Sorting once makes it several times scikit-learn's speed."""
    classes = labels.max() + 1
    order = np.argsort(x, axis=0)
    ordered = np.take_along_axis(x, order, axis=0).astype(np.float64)
    tied = ordered[1:] == ordered[:-1]
    members = np.eye(classes)[:, labels]
    weights = np.full(len(x), 1 / len(x))
    stumps: list[tuple[Any, ...]] = []
    for _ in range(STUMPS):
        running = np.take(members * weights, order, axis=1).cumsum(axis=1)
        left = running[:, :-1]
        right = running[:, -1:] - left
        purity = _purity(left) + _purity(right)
        purity[tied] = -1
        row, feature = np.unravel_index(purity.argmax(), purity.shape)
        threshold = ordered[row : row + 2, feature].mean()
        calls = np.array([left[:, row, feature].argmax(), right[:, row, feature].argmax()])
        wrong = calls[(x[:, feature] > threshold).astype(np.intp)] != labels
        error = weights[wrong].sum()
        decisive = error == 0 or error >= 1 - 1 / classes
        say = 1.0 if decisive else np.log((1 - error) / error * (classes - 1))
        if error < 1 - 1 / classes or not stumps:
            stumps.append((feature, threshold, np.eye(classes)[calls] * say))
        if decisive:
            break
        weights = weights * np.exp(say * wrong)
        weights /= weights.sum()
    features, thresholds, votes = map(np.array, zip(*stumps, strict=True))
    return {"feature": features, "threshold": thresholds, "votes": votes}


def _purity(side: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.einsum("cij,cij->ij", side, side) / np.maximum(side.sum(axis=0), 1e-300)


def stump_scores(stumps: Mapping[str, NDArray[Any]], x: NDArray[np.float32]) -> NDArray[np.float64]:
    """Each class's share of the vote, scaled so that its softmax is SAMME's probability."""
    sides = (x[:, stumps["feature"]] > stumps["threshold"]).astype(np.intp)
    votes = stumps["votes"][np.arange(sides.shape[1]), sides].sum(axis=1)
    classes = votes.shape[1]
    return votes / votes.sum(axis=1, keepdims=True) * classes / (classes - 1) ** 2
