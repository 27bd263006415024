"""Gene sets as row numbers, and rankings of genes, in the forms that the kernels read."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Indices = NDArray[np.int64]


def index_sets(
    sets: Mapping[str, Iterable[str]],
    row_of: Mapping[str, int],
    min_size: int = 1,
    max_size: int | None = None,
) -> dict[str, Indices]:
    """Each set's measured genes as distinct rows, for the sets with an allowed number of them."""
    indexed = {}
    for name, genes in sets.items():
        rows = sorted({row_of[gene] for gene in genes if gene in row_of})
        if min_size <= len(rows) <= (max_size or len(rows)):
            indexed[name] = np.array(rows, dtype=np.int64)
    return indexed


def flatten(sets: Sequence[ArrayLike]) -> tuple[Indices, Indices]:
    """All the sets' rows end to end, and the bounds of each set among them."""
    members = [np.asarray(rows, dtype=np.int64) for rows in sets]
    bounds = np.cumsum([0, *map(len, members)], dtype=np.int64)
    return np.concatenate([np.empty(0, dtype=np.int64), *members]), bounds


def ranking_keys(profiles: ArrayLike) -> Indices:
    """Each row's genes from the highest value down: ties in the genes' order, NaN last.

    A key holds the value's single-precision bits above the gene's number, `key & 0xFFFFFFFF`.
    Sorting such integers is several times faster than a stable argsort.
    """
    negated = np.subtract(np.float32(0), profiles, dtype=np.float32, order="C")
    bits = negated.view(np.int32)
    missing = np.isnan(negated)
    bits ^= (bits >> 31) & 0x7FFFFFFF
    bits[missing] = 0x7FFFFFFF
    keys = bits.astype(np.int64)
    keys <<= 32
    keys |= np.arange(keys.shape[1])
    keys.sort(axis=1)
    return keys
