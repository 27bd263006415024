"""Consensus clustering (Monti 2003), with the conventions of ConsensusClusterPlus."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from vesica.workers import spread
from vesica_plugins.methods.agreement import co_clustering, consensus_cdf
from vesica_plugins.methods.partitions import (
    Linkage,
    cut_tree,
    draw_starts,
    k_means_from,
    number_by_size,
)

Distance = Literal["pearson", "euclidean"]
Algorithm = Literal["hierarchical", "k-means"]
CDF_GRID = np.arange(101) / 100
# From one start, local optima would pass for disagreement between subsamples.
K_MEANS_STARTS = 3
SUBSAMPLES_PER_TASK = 50


@dataclass(frozen=True)
class Solution:
    """The consensus for one number of clusters. Cluster 0 is the largest."""

    k: int
    consensus: NDArray[np.float64]
    labels: NDArray[np.intp]

    def cdf(self) -> NDArray[np.float64]:
        return consensus_cdf(self.consensus, CDF_GRID)

    def area(self) -> float:
        """The area under the CDF, in a hundred steps."""
        return float(self.cdf()[1:].mean())

    def order(self) -> NDArray[np.intp]:
        """The leaves of the tree that the clusters were cut from."""
        from scipy.cluster.hierarchy import average, leaves_list

        return leaves_list(average(1 - self.consensus[np.triu_indices_from(self.consensus, k=1)]))

    def membership(self) -> NDArray[np.float64]:
        """Each sample's mean consensus with the others of its cluster; 0 where it is alone."""
        fellows = (self.labels[:, None] == self.labels) & ~np.eye(len(self.labels), dtype=bool)
        return (self.consensus * fellows).sum(axis=1) / np.maximum(fellows.sum(axis=1), 1)


def inner_products(values: NDArray[np.floating], distance: Distance) -> NDArray[np.float64]:
    """Between the columns of a genes-by-samples matrix; for Pearson, their correlations."""
    points = values.astype(np.float64)
    if distance == "pearson":
        points -= points.mean(axis=0)
        points /= np.maximum(np.linalg.norm(points, axis=0), np.finfo(float).tiny)
    return points.T @ points


def distances(gram: NDArray[np.float64], distance: Distance) -> NDArray[np.float64]:
    """One minus the correlation, or the Euclidean distance."""
    squared = np.maximum(np.add.outer(np.diag(gram), np.diag(gram)) - 2 * gram, 0)
    return squared / 2 if distance == "pearson" else np.sqrt(squared)


def draw_subsamples(
    n: int, resamples: int, share: float, rng: np.random.Generator
) -> list[NDArray[np.intp]]:
    return [np.sort(rng.choice(n, int(n * share), replace=False)) for _ in range(resamples)]


def consensus_clusters(
    gram: NDArray[np.float64],
    subsamples: Iterable[NDArray[np.intp]],
    ks: Sequence[int],
    rng: np.random.Generator,
    *,
    algorithm: Algorithm = "hierarchical",
    distance: Distance = "pearson",
    linkage: Linkage = "average",
) -> list[Solution]:
    """Cluster each subsample, then cut an average-linkage tree of one minus the consensus."""
    is_tree = algorithm == "hierarchical"
    between = distances(gram, distance) if is_tree else gram
    plan = [
        (drawn, [] if is_tree else [draw_starts(len(drawn), k, rng, K_MEANS_STARTS) for k in ks])
        for drawn in subsamples
    ]
    shares = (plan[i : i + SUBSAMPLES_PER_TASK] for i in range(0, len(plan), SUBSAMPLES_PER_TASK))
    tasks = ((between, share, ks, linkage) for share in shares)
    runs = np.concatenate(spread(_cluster_subsamples, tasks, "Clustering subsamples"), axis=1)
    solutions, everyone = [], np.arange(len(gram))
    for k, labels in zip(ks, runs, strict=True):
        consensus = co_clustering(labels)
        final = cut_tree(1 - consensus, everyone, [k], "average")[0]
        solutions.append(Solution(k, consensus, number_by_size(final)))
    return solutions


def _cluster_subsamples(
    between: NDArray[np.float64],
    plan: Sequence[tuple[NDArray[np.intp], list[NDArray[np.intp]]]],
    ks: Sequence[int],
    linkage: Linkage,
) -> NDArray[np.int8]:
    """ks by subsamples by samples: k-means on inner products where there are starts, else trees."""
    labels = np.full((len(ks), len(plan), len(between)), -1, dtype=np.int8)
    for run, (drawn, starts) in enumerate(plan):
        if starts:
            within = between[np.ix_(drawn, drawn)]
            labels[:, run, drawn] = [k_means_from(within, of_k) for of_k in starts]
        else:
            labels[:, run, drawn] = cut_tree(between, drawn, ks, linkage)
    return labels


def delta_areas(areas: Sequence[float]) -> NDArray[np.float64]:
    """The first area, then the relative gain of each over the one before."""
    return np.concatenate([areas[:1], np.diff(areas) / np.maximum(areas[:-1], 1e-12)])
