"""How well partitions of the same samples hold together, and how far they agree."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vesica_plugins.methods.contingency import cross_table


def co_clustering(labels: NDArray[np.integer]) -> NDArray[np.float64]:
    """The consensus matrix: of the runs that drew two samples, the share that joined them.

    `labels` is runs by samples, with -1 for a sample that a run did not draw.
    """
    together = np.zeros((labels.shape[1], labels.shape[1]))
    for cluster in range(int(labels.max()) + 1):
        members = (labels == cluster).astype(np.float32)
        together += members.T @ members
    drawn = (labels >= 0).astype(np.float32)
    consensus = together / np.maximum(drawn.T @ drawn, 1)
    np.fill_diagonal(consensus, 1.0)
    return consensus


def consensus_cdf(consensus: NDArray[np.float64], grid: ArrayLike) -> NDArray[np.float64]:
    """The share of pairs whose consensus is at most each value of the grid."""
    pairs = np.sort(consensus[np.triu_indices_from(consensus, k=1)])
    return np.searchsorted(pairs, np.asarray(grid), side="right") / len(pairs)


def ambiguous_share(consensus: NDArray[np.float64]) -> float:
    """PAC (Șenbabaoğlu 2014): the share of pairs whose consensus lies in (0.1, 0.9]."""
    low, high = consensus_cdf(consensus, [0.1, 0.9])
    return float(high - low)


def silhouette_widths(distance: NDArray[np.floating], labels: ArrayLike) -> NDArray[np.float64]:
    """Rousseeuw's width of each sample. It is 0 for a sample alone, or with a single cluster."""
    clusters, own = np.unique(np.asarray(labels), return_inverse=True)
    if len(clusters) < 2:
        return np.zeros(len(own))
    members = np.eye(len(clusters))[own]
    sizes, totals, rows = members.sum(axis=0), distance @ members, np.arange(len(own))
    within = totals[rows, own] / np.maximum(sizes[own] - 1, 1)
    nearest = np.where(members == 1, np.inf, totals / sizes).min(axis=1)
    widest = np.maximum(within, nearest)
    defined = (sizes[own] > 1) & (widest > 0)
    return np.divide(nearest - within, widest, out=np.zeros(len(own)), where=defined)


def adjusted_rand(first: ArrayLike, second: ArrayLike) -> float:
    """Hubert and Arabie's index: 1 for the same partition under any names, near 0 by chance."""
    table = cross_table(*(np.unique(labels, return_inverse=True)[1] for labels in (first, second)))
    both, in_first, in_second, total = (
        float(np.sum(counts * (counts - 1) / 2))
        for counts in (table, table.sum(axis=1), table.sum(axis=0), table.sum())
    )
    expected = in_first * in_second / total if total else 0.0
    highest = (in_first + in_second) / 2
    return 1.0 if highest == expected else (both - expected) / (highest - expected)
