"""The Kruskal–Wallis statistic of every feature in every training fold, from one sort.

With two classes it orders features as Wilcoxon's rank-sum test does.
"""

import numpy as np
from numpy.typing import NDArray

from vesica_plugins.methods.kernels import compiled


def kruskal_by_fold(
    values: NDArray[np.float32], labels: NDArray[np.intp], folds: NDArray[np.bool_]
) -> NDArray[np.float64]:
    """Features by folds. `values` is features by samples, complete; `folds` is folds by samples.

    Samples outside a fold have no part in its column. A feature constant in a fold gets 0.
    """
    inside = np.ascontiguousarray(folds.T, dtype=np.float64)
    sizes = np.eye(labels.max() + 1)[:, labels] @ inside
    values = np.ascontiguousarray(values, dtype=np.float32)
    sums, ties = _rank_sums(values, np.argsort(values, axis=1), labels, inside, len(sizes))
    n = sizes.sum(axis=0)
    between = (np.square(sums - sizes * (n + 1) / 2) / np.maximum(sizes, 1)).sum(axis=1)
    total = (n**3 - n - ties) / 12
    return np.divide((n - 1) * between, total, out=np.zeros_like(total), where=total > 0)


@compiled()
def _rank_sums(
    values: NDArray[np.float32],
    order: NDArray[np.intp],
    labels: NDArray[np.intp],
    inside: NDArray[np.float64],
    classes: int,
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Sums of mid-ranks by feature, class and fold; and the sum of t³ − t over runs of t ties."""
    n, folds = inside.shape
    sums, ties = np.zeros((len(values), classes, folds)), np.zeros((len(values), folds))
    run = np.zeros(folds)
    for feature in range(len(values)):
        row, rising, seen, start = values[feature], order[feature], np.zeros(folds), 0
        for end in range(n):
            for fold in range(folds):
                run[fold] += inside[rising[end], fold]
            if end + 1 < n and row[rising[end + 1]] == row[rising[end]]:
                continue
            for position in range(start, end + 1):
                own, counted = sums[feature, labels[rising[position]]], inside[rising[position]]
                for fold in range(folds):
                    own[fold] += counted[fold] * (seen[fold] + (run[fold] + 1) / 2)
            for fold in range(folds):
                ties[feature, fold] += run[fold] * (run[fold] * run[fold] - 1)
                seen[fold] += run[fold]
                run[fold] = 0
            start = end + 1
    return sums, ties
