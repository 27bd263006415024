"""Gene set enrichment analysis (Subramanian 2005), with genes ranked by their t statistic."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vesica.workers import Task, spread
from vesica_plugins.methods.gene_set_index import Indices, ranking_keys
from vesica_plugins.methods.row_tests import centred, row_blocks, zeroed
from vesica_plugins.methods.running_sum import RunningSums

Floats = NDArray[np.float64]

PERMUTATIONS_PER_BLOCK = 50
# Unit vectors on this grid multiply exactly in double precision, in any order. So a ranking does
# not depend on a worker's processor or number of threads.
GRID = 2.0**-24


@dataclass(frozen=True)
class Enrichment:
    """One value per set, then the ranking: the genes from first to last, and their statistics."""

    es: Floats
    nes: Floats
    p_value: Floats
    fdr: Floats
    order: Indices
    statistics: Floats

    @cached_property
    def _place_of(self) -> Indices:
        return np.argsort(self.order)

    def curve(self, members: Indices) -> tuple[Indices, Floats, Floats]:
        """A set's places in the ranking, and the running sum just before and just after each."""
        places = np.sort(self._place_of[members])
        steps = np.abs(self.statistics[places])
        steps /= steps.sum() or 1
        lost = (places - np.arange(len(places))) / max(len(self.order) - len(places), 1)
        after = steps.cumsum() - lost
        return places, after - steps, after

    def leading_edge(self, members: Indices) -> Indices:
        """The members that come before the peak, or after the trough; the most extreme first."""
        places, before, after = self.curve(members)
        if after.max() > -before.min():
            return self.order[places[: after.argmax() + 1]]
        return self.order[places[before.argmin() :][::-1]]


def gsea(
    values: ArrayLike,
    contrast: ArrayLike,
    sets: Sequence[ArrayLike],
    covariates: ArrayLike | None = None,
    *,
    permutations: int = 1000,
    permute: Literal["samples", "genes"] = "samples",
    seed: int = 0,
) -> Enrichment:
    """Test sets of rows of `values`, genes by samples, for going with `contrast`.

    Permuting samples keeps the correlation between genes; permuting genes ignores it, and gives
    p-values that are too small for co-expressed sets. A missing value counts as its gene's mean.
    """
    rows = _unit_residuals(values, covariates)
    direction = _unit_residuals(contrast, covariates)[0]
    df = len(direction) - 2 - (0 if covariates is None else np.shape(covariates)[1])
    walks = RunningSums(sets, len(rows))
    (order,), (statistics,) = _rankings(rows, direction[None], df)
    draw: Callable[..., Floats]
    data: Task
    if permute == "samples":
        draw, data = _permuted_samples, (walks, rows, direction, df)
    else:
        draw, data = _permuted_genes, (walks, order, statistics)
    tasks = [
        (np.random.default_rng([seed, at]), min(PERMUTATIONS_PER_BLOCK, permutations - at), *data)
        for at in range(0, permutations, PERMUTATIONS_PER_BLOCK)
    ]
    null = np.concatenate(spread(draw, tasks, f"Permuting the {permute}"))
    es = _peaks(walks, order, statistics)
    nes, p_value, fdr = _significance(es, null)
    return Enrichment(es, nes, p_value, fdr, order, statistics)


def _permuted_samples(
    rng: np.random.Generator,
    count: int,
    walks: RunningSums,
    rows: NDArray[np.float32],
    direction: NDArray[np.float32],
    df: int,
) -> Floats:
    shuffled = np.array([rng.permutation(direction) for _ in range(count)])
    rankings = zip(*_rankings(rows, shuffled, df), strict=True)
    return np.array([_peaks(walks, *ranking) for ranking in rankings])


def _permuted_genes(
    rng: np.random.Generator, count: int, walks: RunningSums, order: Indices, statistics: Floats
) -> Floats:
    return np.array([_peaks(walks, rng.permutation(order), statistics) for _ in range(count)])


def _unit_residuals(values: ArrayLike, covariates: ArrayLike | None) -> NDArray[np.float32]:
    matrix = np.atleast_2d(values)
    residuals = np.empty(matrix.shape, dtype=np.float32)
    if covariates is not None:
        others = centred(np.asarray(covariates, dtype=np.float64).T)
        inverse = np.linalg.pinv(others)
    for block in row_blocks(matrix):
        rows = zeroed(centred(matrix[block].astype(np.float64)))
        if covariates is not None:
            rows -= rows @ inverse @ others
        length = np.linalg.norm(rows, axis=1, keepdims=True)
        residuals[block] = np.rint(rows / (np.where(length > 0, length, 1) * GRID)) * GRID
    return residuals


def _rankings(rows: NDArray[np.float32], directions: ArrayLike, df: int) -> tuple[Indices, Floats]:
    exact = np.asarray(directions, dtype=np.float64)
    r = np.hstack([exact @ rows[block].astype(np.float64).T for block in row_blocks(rows)])
    order = ranking_keys(r) & 0xFFFFFFFF
    ordered = np.array([row.take(places) for row, places in zip(r, order, strict=True)])
    return order, ordered * np.sqrt(max(df, 1) / np.maximum(1 - ordered**2, 1e-6))


def _peaks(walks: RunningSums, order: Indices, statistics: Floats) -> Floats:
    highest, lowest = walks.extremes(order, np.abs(statistics))
    return np.where(highest > -lowest, highest, lowest)


def _significance(es: Floats, null: Floats) -> Floats:
    """NES, p and FDR. Each sign is set against the null scores of that sign."""
    result = np.full((3, len(es)), np.nan)
    for sign in (1, -1):
        alike = sign * null > 0
        counts = alike.sum(axis=0)
        typical = np.where(alike, sign * null, 0).sum(axis=0) / np.where(counts, counts, np.nan)
        these = (sign * es > 0) & (counts > 0)
        result[0, these] = (es / typical)[these]
        result[1, these] = (((sign * null >= sign * es).sum(axis=0) + 1) / (counts + 1))[these]
        result[2, these] = _fdr(sign * result[0, these], np.sort((sign * null / typical)[alike]))
    return result


def _fdr(observed: Floats, sorted_null: Floats) -> Floats:
    """The share of all null scores that are as large, over the share of observed ones."""
    order = np.argsort(observed)
    as_large = len(sorted_null) - np.searchsorted(sorted_null, observed[order])
    ratio = (as_large + 1) / (len(sorted_null) + 1) * len(order) / np.arange(len(order), 0, -1)
    fdr = np.empty(len(order))
    fdr[order] = np.minimum.accumulate(ratio)
    return fdr
