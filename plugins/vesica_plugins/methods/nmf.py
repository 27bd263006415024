"""Consensus clustering by non-negative matrix factorisation (Brunet et al. 2004).

The updates, the start and the stopping rule are those of the `brunet` method in R's NMF package.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vesica_plugins.methods.agreement import co_clustering, silhouette_widths
from vesica_plugins.methods.kernels import compiled

Floats = NDArray[np.float64]
Labels = NDArray[np.int64]

MAX_ITERATIONS = 2000
CHECK_EVERY = 10
STABLE_CHECKS = 40
FLOOR = float(np.finfo(np.float64).eps)

_kernel = compiled(fastmath=True, error_model="numpy")


@dataclass(frozen=True)
class Consensus:
    rank: int
    # The share of runs in which two samples fell together.
    matrix: Floats
    # Clusters of that matrix by average linkage, from 0, the largest first.
    labels: Labels
    # The samples in the order of its dendrogram.
    order: Labels
    widths: Floats
    cophenetic: float
    dispersion: float

    @property
    def silhouette(self) -> float:
        return float(self.widths.mean())

    @property
    def membership(self) -> Floats:
        """Each sample's mean consensus with its own cluster."""
        together = np.equal.outer(self.labels, self.labels)
        return (self.matrix * together).sum(axis=1) / together.sum(axis=1)


@_kernel
def _ratios(values: Floats, basis: Floats, mixture: Floats, gene: int, ratios: Floats) -> None:
    """One gene's observed values over its fitted ones."""
    for j in range(len(ratios)):
        ratios[j] = 1e-300
    for a in range(len(mixture)):
        loading = basis[gene, a]
        for j in range(len(ratios)):
            ratios[j] += loading * mixture[a, j]
    for j in range(len(ratios)):
        ratios[j] = values[gene, j] / ratios[j]


@_kernel
def _update(values: Floats, basis: Floats, mixture: Floats) -> None:
    """One multiplicative update of both factors, which lowers the Kullback–Leibler divergence."""
    (genes, samples), rank = values.shape, len(mixture)
    ratios, factors = np.empty(samples), np.zeros((rank, samples))
    loadings, totals = np.zeros(rank), np.zeros(rank)
    for gene in range(genes):
        _ratios(values, basis, mixture, gene, ratios)
        for a in range(rank):
            loading = basis[gene, a]
            loadings[a] += loading
            for j in range(samples):
                factors[a, j] += loading * ratios[j]
    for a in range(rank):
        scale, total = 1.0 / loadings[a], 0.0
        for j in range(samples):
            mixture[a, j] *= factors[a, j] * scale
            total += mixture[a, j]
        totals[a] = total
    for gene in range(genes):
        _ratios(values, basis, mixture, gene, ratios)
        for a in range(rank):
            total = 0.0
            for j in range(samples):
                total += mixture[a, j] * ratios[j]
            basis[gene, a] *= total / totals[a]


@_kernel
def factorise(values: Floats, basis: Floats, mixture: Floats, iterations: int) -> Labels:
    """Improve both factors in place until the clusters stand still; return those clusters."""
    labels, stable = np.full(values.shape[1], -1, np.int64), 0
    for iteration in range(1, iterations + 1):
        _update(values, basis, mixture)
        if iteration % CHECK_EVERY:
            continue
        stable += 1
        for a in range(len(mixture)):
            for gene in range(len(basis)):
                basis[gene, a] = max(basis[gene, a], FLOOR)
        for j in range(len(labels)):
            best = 0
            for a in range(len(mixture)):
                mixture[a, j] = max(mixture[a, j], FLOOR)
                if mixture[a, j] > mixture[best, j]:
                    best = a
            if best != labels[j]:
                labels[j], stable = best, 0
        if stable > STABLE_CHECKS:
            break
    return labels


def consensus_nmf(values: NDArray[np.floating], rank: int, runs: int, seed: int) -> Consensus:
    """`values` is genes by samples, non-negative, with no row that is all zero."""
    data = np.ascontiguousarray(values, dtype=np.float64)
    rng = np.random.default_rng([seed, rank])
    memberships = []
    for _ in range(runs):
        basis = rng.uniform(0, data.max(), (len(data), rank))
        mixture = rng.uniform(0, data.max(), (rank, data.shape[1]))
        memberships.append(factorise(data, basis, mixture, MAX_ITERATIONS))
    return summarise(co_clustering(np.array(memberships)), rank)


def summarise(matrix: Floats, rank: int) -> Consensus:
    """The clusters of a consensus matrix, and how cleanly it falls into them."""
    from scipy.cluster import hierarchy
    from scipy.spatial.distance import squareform

    distances = squareform(1 - matrix, checks=False)
    tree = hierarchy.linkage(distances, "average")
    found = hierarchy.fcluster(tree, rank, "maxclust") - 1
    labels = np.argsort(np.argsort(-np.bincount(found), kind="stable"))[found]
    heights = hierarchy.cophenet(tree)
    is_flat = np.ptp(heights) == 0
    return Consensus(
        rank=rank,
        matrix=matrix,
        labels=labels,
        order=hierarchy.leaves_list(tree).astype(np.int64),
        widths=silhouette_widths(1 - matrix, labels),
        cophenetic=np.nan if is_flat else float(np.corrcoef(distances, heights)[0, 1]),
        dispersion=float(np.mean(4 * (matrix - 0.5) ** 2)),
    )
