"""Selecting features and comparing algorithms, with nothing learned outside a fold."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vesica.workers import spread
from vesica_plugins.classifiers.features import Features, Scaling, Standard
from vesica_plugins.classifiers.frozen import unscaled
from vesica_plugins.methods import classifiers
from vesica_plugins.methods.fold_ranks import kruskal_by_fold
from vesica_plugins.methods.row_tests import rank_sum_test

Mask = NDArray[np.bool_]
Indices = NDArray[np.intp]
# Features are ranked in blocks of this many, to bound the memory.
BLOCK = 20_000


def rank_statistics(features: Features, labels: Indices, folds: Mask) -> NDArray[np.float32]:
    """Features by folds. A missing value stands at its feature's mean."""
    blocks = []
    for start in range(0, len(features.names), BLOCK):
        values = features.values[:, start : start + BLOCK]
        filled = np.where(np.isnan(values), Standard.of(values).mean, values)
        blocks.append(kruskal_by_fold(filled.T, labels, folds).astype(np.float32))
    return np.vstack(blocks)


def strongest(
    statistics: NDArray[np.float32], layers: Mapping[str, Indices], top: Mapping[str, int]
) -> Indices:
    """The columns of each layer's top features, layer after layer."""
    return np.concatenate(
        [
            columns[np.argsort(-statistics[columns], kind="stable")[: top[layer]]]
            for layer, columns in layers.items()
        ]
    )


def performance(probabilities: NDArray[np.float64], labels: Indices) -> dict[str, Any]:
    effects = [
        rank_sum_test(column, labels == label).effect[0]
        for label, column in enumerate(probabilities.T)
    ]
    accuracy = np.mean(probabilities.argmax(axis=1) == labels)
    return {"auc": float(np.mean(effects) + 1) / 2, "accuracy": float(accuracy)}


def cross_validate(
    features: Features,
    labels: Indices,
    folds: Mask,
    selections: Sequence[Indices],
    algorithms: Sequence[classifiers.Supervised],
    scaling: Scaling,
    seed: int,
) -> pl.DataFrame:
    """One row per algorithm, the best first. `folds` marks the training patients of each."""
    tasks = (
        (unscaled(features.columns(columns), scaling), labels, seen, algorithms, seed)
        for seen, columns in zip(folds, selections, strict=True)
        if len(columns)
    )
    by_fold = spread(_assess_fold, tasks, "Cross-validating", on_threads=False)
    rows = [row for of_fold in by_fold for row in of_fold]
    by_algorithm = pl.DataFrame(rows).fill_nan(None).group_by("algorithm", maintain_order=True)
    means = by_algorithm.agg(pl.mean("auc", "accuracy"), auc_sd=pl.std("auc"))
    return means.sort("auc", "accuracy", descending=True, nulls_last=True, maintain_order=True)


def _assess_fold(
    values: NDArray[Any],
    labels: Indices,
    seen: Mask,
    algorithms: Sequence[classifiers.Supervised],
    seed: int,
) -> list[dict[str, Any]]:
    x, rows = Standard.of(values[seen])(values), []
    for algorithm in algorithms:
        arrays = classifiers.fit(algorithm, x[seen], labels[seen], seed)
        predicted = classifiers.probabilities(algorithm, arrays, x[~seen])
        rows.append({"algorithm": algorithm} | performance(predicted, labels[~seen]))
    return rows
