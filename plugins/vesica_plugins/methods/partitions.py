"""Hierarchical clustering and k-means, fast enough to repeat on thousands of resamples.

Both work from a samples-by-samples matrix, so a resample costs the same with any number of genes.
"""

from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from vesica_plugins.methods.kernels import compiled

Linkage = Literal["average", "complete", "ward"]
AVERAGE, COMPLETE, WARD = range(3)
MAX_SWEEPS = 100


def cut_tree(
    distance: NDArray[np.float64], drawn: NDArray[np.intp], ks: Sequence[int], linkage: Linkage
) -> NDArray[np.intp]:
    """Clusters of the drawn samples, one row per k. Ward's linkage is R's `ward.D2`."""
    absorbed, kept, heights = _agglomerate(distance, drawn, get_args(Linkage).index(linkage))
    merges = np.argsort(heights, kind="stable")
    rows = []
    for k in ks:
        done = merges[: len(drawn) - k]
        root = np.arange(len(drawn))
        root[absorbed[done]] = kept[done]
        while not np.array_equal(higher := root[root], root):
            root = higher
        rows.append((np.cumsum(root == np.arange(len(drawn))) - 1)[root])
    return np.array(rows)


@compiled()
def _agglomerate(
    distance: NDArray[np.float64], drawn: NDArray[np.intp], linkage: int
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]:
    """The nearest-neighbour chain (Müllner 2011). Merges come in no order of height."""
    n = len(drawn)
    gap = np.empty((n, n))
    for i in range(n):
        for j in range(n):
            value = distance[drawn[i], drawn[j]]
            gap[i, j] = value * value if linkage == WARD else value
    size, formed_at = np.ones(n), np.zeros(n)
    alive, chain, depth = np.arange(n), np.empty(n, np.int64), 0
    absorbed, kept, heights = np.empty(n - 1, np.int64), np.empty(n - 1, np.int64), np.empty(n - 1)
    for merge in range(n - 1):
        if depth == 0:
            chain[0], depth = alive[0], 1
        while True:
            a, previous = chain[depth - 1], chain[depth - 2] if depth > 1 else -1
            b, least = previous, gap[a, previous] if depth > 1 else np.inf
            for slot in range(n - merge):
                if gap[a, alive[slot]] < least and alive[slot] != a:
                    b, least = alive[slot], gap[a, alive[slot]]
            if b == previous:
                break
            chain[depth], depth = b, depth + 1
        depth -= 2
        # Rounding must not sort a merge before the merges that made its two sides.
        formed_at[b] = max(least, formed_at[a], formed_at[b])
        absorbed[merge], kept[merge], heights[merge] = a, b, formed_at[b]
        left = 0
        for slot in range(n - merge):
            c = alive[slot]
            if c == a:
                continue
            alive[left], left = c, left + 1
            if linkage == AVERAGE:
                value = (size[a] * gap[a, c] + size[b] * gap[b, c]) / (size[a] + size[b])
            elif linkage == COMPLETE:
                value = max(gap[a, c], gap[b, c])
            else:
                value = (size[a] + size[c]) * gap[a, c] + (size[b] + size[c]) * gap[b, c]
                value = (value - size[c] * least) / (size[a] + size[b] + size[c])
            gap[b, c] = gap[c, b] = value
        size[b] += size[a]
    return absorbed, kept, heights


def k_means(
    gram: NDArray[np.float64], k: int, rng: np.random.Generator, starts: int = 1
) -> NDArray[np.intp]:
    """Hartigan's k-means on the samples' inner products: the tightest of several random starts."""
    return k_means_from(gram, draw_starts(len(gram), k, rng, starts))


def draw_starts(n: int, k: int, rng: np.random.Generator, starts: int) -> NDArray[np.intp]:
    """Starts by clusters: the sample that each cluster grows from."""
    return np.array([rng.choice(n, k, replace=False) for _ in range(starts)])


def k_means_from(gram: NDArray[np.float64], starts: NDArray[np.intp]) -> NDArray[np.intp]:
    best, best_spread, k = np.zeros(len(gram), dtype=np.intp), -np.inf, starts.shape[1]
    for seeds in starts:
        labels = np.argmin(np.diag(gram)[seeds, None] - 2 * gram[seeds], axis=0)
        labels[seeds] = np.arange(k)
        spread = _move_until_settled(gram, labels, k)
        if spread > best_spread:
            best, best_spread = labels, spread
    return best


@compiled()
def _move_until_settled(gram: NDArray[np.float64], labels: NDArray[np.intp], k: int) -> float:
    """Move single samples, in place, while that helps. Returns the between-cluster squares."""
    n = len(labels)
    toward, inner, size = np.zeros((k, n)), np.zeros(k), np.zeros(k)
    for i in range(n):
        size[labels[i]] += 1
        for j in range(n):
            toward[labels[i], j] += gram[i, j]
    for i in range(n):
        inner[labels[i]] += toward[labels[i], i]
    for _ in range(MAX_SWEEPS):
        moved = False
        for i in range(n):
            home = best = labels[i]
            if size[home] == 1:
                continue
            least = np.inf
            for c in range(k):
                squared = gram[i, i] - 2 * toward[c, i] / size[c] + inner[c] / (size[c] * size[c])
                cost = squared * size[c] / (size[c] - 1 if c == home else size[c] + 1)
                if cost < least or (cost == least and c == home):
                    best, least = c, cost
            if best != home:
                inner[home] += gram[i, i] - 2 * toward[home, i]
                inner[best] += gram[i, i] + 2 * toward[best, i]
                for j in range(n):
                    toward[home, j] -= gram[i, j]
                    toward[best, j] += gram[i, j]
                size[home], size[best] = size[home] - 1, size[best] + 1
                labels[i], moved = best, True
        if not moved:
            break
    spread = 0.0
    for c in range(k):
        spread += inner[c] / size[c]
    return spread


def number_by_size(labels: NDArray[np.intp]) -> NDArray[np.intp]:
    """The same partition, with 0 the largest cluster. Ties go to the one that comes first."""
    _, first, own, sizes = np.unique(
        labels, return_index=True, return_inverse=True, return_counts=True
    )
    return np.argsort(np.lexsort((first, -sizes)))[own]
