"""The weighted Kolmogorov–Smirnov walk down a ranking of genes, shared by GSEA and GSVA."""

from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import ArrayLike, NDArray

from vesica_plugins.methods.gene_set_index import Indices, flatten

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


@njit(cache=True, nogil=True, error_model="numpy")
def _walk(
    order: Indices, weights: Floats, sets: NDArray[np.uint32], bounds: Indices, extremes: Floats
) -> None:
    n_sets = extremes.shape[1]
    rise, fall, gained, hits = np.zeros((4, n_sets))
    for place in range(len(order)):
        for entry in range(bounds[order[place]], bounds[order[place] + 1]):
            rise[sets[entry]] += weights[place]
            fall[sets[entry]] += 1
    for gene_set in range(n_sets):
        rise[gene_set] = 1 / rise[gene_set]
        fall[gene_set] = 1 / (len(order) - fall[gene_set])
    # The sum is lowest just before a member and highest just after one.
    for place in range(len(order)):
        for entry in range(bounds[order[place]], bounds[order[place] + 1]):
            gene_set = sets[entry]
            lost = (place - hits[gene_set]) * fall[gene_set]
            extremes[1, gene_set] = min(extremes[1, gene_set], gained[gene_set] - lost)
            gained[gene_set] += weights[place] * rise[gene_set]
            hits[gene_set] += 1
            extremes[0, gene_set] = max(extremes[0, gene_set], gained[gene_set] - lost)
    for gene_set in range(n_sets):
        if np.isinf(rise[gene_set]) or np.isinf(fall[gene_set]):
            extremes[0, gene_set] = extremes[1, gene_set] = np.nan
