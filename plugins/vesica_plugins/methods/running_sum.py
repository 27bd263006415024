"""The weighted Kolmogorov–Smirnov walk down a ranking of genes, shared by GSEA and GSVA."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vesica_plugins.methods.gene_set_index import Indices, flatten
from vesica_plugins.methods.kernels import compiled

Floats = NDArray[np.float64]


class RunningSums:
    """Walks all the sets at once, so a ranking costs one pass and no sort per set."""

    def __init__(self, sets: Sequence[ArrayLike], n_genes: int) -> None:
        members, bounds = flatten(sets)
        self._n_sets = len(sets)
        owners = np.repeat(np.arange(len(sets)), np.diff(bounds))
        self._sets_by_gene = owners[np.argsort(members, kind="stable")].astype(np.uint32)
        self._bounds = np.append(0, np.bincount(members, minlength=n_genes).cumsum())

    def extremes(self, order: ArrayLike, weights: ArrayLike) -> tuple[Floats, Floats]:
        """Each set's highest and lowest running sum. `weights` belong to the places in `order`.

        Genes that `order` lacks are not walked. A set with no weight or no outsider gives NaN.
        """
        extremes = np.zeros((2, self._n_sets))
        _walk(
            np.ascontiguousarray(order, dtype=np.int64),
            np.ascontiguousarray(weights, dtype=np.float64),
            self._sets_by_gene,
            self._bounds,
            extremes,
        )
        return extremes[0], extremes[1]


@compiled(error_model="numpy")
def _walk(
    order: Indices, weights: Floats, sets: NDArray[np.uint32], bounds: Indices, extremes: Floats
) -> None:
    # One row a set, so that a step touches one line of the cache.
    walks = np.zeros((extremes.shape[1], 6))
    rise, fall, gained, hits, highest, lowest = 0, 1, 2, 3, 4, 5
    for place in range(len(order)):
        gene, weight = order[place], weights[place]
        for entry in range(np.uint64(bounds[gene]), np.uint64(bounds[gene + 1])):
            walks[sets[entry], rise] += weight
            walks[sets[entry], fall] += 1
    for walk in walks:
        walk[rise], walk[fall] = 1 / walk[rise], 1 / (len(order) - walk[fall])
    # The sum is lowest just before a member and highest just after one.
    for place in range(len(order)):
        gene, weight = order[place], weights[place]
        for entry in range(np.uint64(bounds[gene]), np.uint64(bounds[gene + 1])):
            at = sets[entry]
            lost, before = (place - walks[at, hits]) * walks[at, fall], walks[at, gained]
            after = before + weight * walks[at, rise]
            walks[at, gained], walks[at, hits] = after, walks[at, hits] + 1
            walks[at, highest] = max(walks[at, highest], after - lost)
            walks[at, lowest] = min(walks[at, lowest], before - lost)
    for row, walk in enumerate(walks):
        is_empty = np.isinf(walk[rise]) or np.isinf(walk[fall])
        extremes[0, row] = np.nan if is_empty else walk[highest]
        extremes[1, row] = np.nan if is_empty else walk[lowest]
