"""Classifiers as plain arrays, so that they are stored without pickle and applied with NumPy.

Samples are rows, and classes are 0, 1, …, all of which occur in training.
"""

from collections.abc import Callable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from vesica_plugins.methods import networks, trees
from vesica_plugins.methods.networks import Floats

Arrays = Mapping[str, NDArray[Any]]
Labels = NDArray[np.intp]
Supervised = Literal["random-forest", "naive-bayes", "knn", "adaboost"]

NEIGHBOURS = 5
VARIANCE_FLOOR = 1e-9


def fit(algorithm: Supervised, x: Floats, labels: Labels, seed: int) -> Arrays:
    """With scikit-learn's default settings: 100 trees, Gaussian Bayes, 5 neighbours, 50 stumps."""
    if algorithm == "random-forest":
        return trees.fit_forest(x, labels, seed)
    if algorithm == "adaboost":
        return trees.fit_stumps(x, labels)
    if algorithm == "knn":
        return {"points": x, "labels": labels}
    members = [x[labels == label].astype(np.float64) for label in range(labels.max() + 1)]
    floor = max(VARIANCE_FLOOR * float(x.var(axis=0).max()), np.finfo(np.float32).tiny)
    return {
        "means": np.array([rows.mean(axis=0) for rows in members]),
        "variances": np.array([rows.var(axis=0) for rows in members]) + floor,
        "priors": np.bincount(labels) / len(labels),
    }


def probabilities(algorithm: str, arrays: Arrays, x: Floats) -> NDArray[np.float64]:
    """Samples by classes."""
    return _APPLY[algorithm](arrays, x)


def network_arrays(layers: networks.Layers) -> Arrays:
    weights = {f"weights_{depth}": layer[0] for depth, layer in enumerate(layers)}
    return weights | {f"bias_{depth}": layer[1] for depth, layer in enumerate(layers)}


def softmax(scores: NDArray[np.floating]) -> NDArray[np.float64]:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=np.float64)
    return odds / odds.sum(axis=1, keepdims=True)


def gaussian_probabilities(arrays: Arrays, x: NDArray[np.floating]) -> NDArray[np.float64]:
    """Bayes' rule with independent normal features: `means`, `variances` and `priors` by class."""
    misfit = [
        (np.square(x - mean) / variance + np.log(variance)).sum(axis=1)
        for mean, variance in zip(arrays["means"], arrays["variances"], strict=True)
    ]
    return softmax(np.log(arrays["priors"]) - np.column_stack(misfit) / 2)


def _neighbours(arrays: Arrays, x: Floats) -> NDArray[np.float64]:
    points, labels = arrays["points"].astype(np.float64), arrays["labels"]
    remoteness = np.square(points).sum(axis=1) - 2 * x @ points.T
    nearest = np.argsort(remoteness, axis=1, kind="stable")[:, :NEIGHBOURS]
    return np.eye(labels.max() + 1)[labels[nearest]].mean(axis=1)


def _network(arrays: Arrays, x: Floats) -> NDArray[np.float64]:
    depths = range(sum(name.startswith("weights_") for name in arrays))
    layers = [(arrays[f"weights_{depth}"], arrays[f"bias_{depth}"]) for depth in depths]
    return softmax(networks.outputs(layers, x))


_APPLY: dict[str, Callable[[Arrays, Floats], NDArray[np.float64]]] = {
    "random-forest": trees.forest_probabilities,
    "adaboost": lambda arrays, x: softmax(trees.stump_scores(arrays, x)),
    "naive-bayes": gaussian_probabilities,
    "knn": _neighbours,
    "network": _network,
}
