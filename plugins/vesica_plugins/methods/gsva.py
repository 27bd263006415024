"""Gene set variation analysis (Hänzelmann 2013) with the Gaussian kernel, as R's GSVA 1.46."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from vesica_plugins.methods.kernels import compiled
from vesica_plugins.methods.running_sum import RunningSums
from vesica_plugins.methods.survival.arrays import in_threads

Floats = NDArray[np.float64]

# GSVA reads the normal distribution from a table, in thousandths of a bandwidth, up to ten.
STEPS_PER_BANDWIDTH = 1_000
TABLE_END = 10 * STEPS_PER_BANDWIDTH
# All pairs of samples cost n². Past this many, values are binned and the result interpolated.
MOST_EXACT_SAMPLES = 1_000
STEPS_PER_BIN = 50
GENES_PER_BLOCK = 256
SAMPLES_PER_BLOCK = 32
GENE_BITS = 22


def gsva(values: ArrayLike, sets: Sequence[ArrayLike]) -> Floats:
    """Scores, sets by samples, from log expression, genes by samples, and each set's rows.

    Each gene is placed within the cohort, so a score depends on the other samples. Constant genes
    and missing values are passed over.
    """
    matrix = np.asarray(values)
    walks = RunningSums(sets, len(matrix))
    table = special.ndtr(np.arange(TABLE_END + 1) / STEPS_PER_BANDWIDTH)
    levels = np.empty(matrix.shape[::-1])
    scores = np.empty((len(sets), len(levels)))

    def place_genes(genes: slice) -> None:
        levels[:, genes] = _levels_in_cohort(matrix[genes], table).T

    def score_samples(samples: slice) -> None:
        for sample in range(samples.start, samples.stop):
            order = _highest_first(levels[sample])
            weights = np.abs(len(order) / 2 - np.arange(len(order)))
            scores[:, sample] = np.add(*walks.extremes(order, weights))

    in_threads(place_genes, len(matrix), GENES_PER_BLOCK)
    in_threads(score_samples, len(levels), SAMPLES_PER_BLOCK)
    return scores


def _highest_first(level: Floats) -> NDArray[np.int64]:
    # Two quick sorts, the second to put tied genes in their order, beat one stable sort.
    order = np.argsort(-level)[: np.count_nonzero(~np.isnan(level))]
    distinct_above = np.cumsum(np.diff(level[order], prepend=np.inf) != 0)
    keys = distinct_above << GENE_BITS | order
    keys.sort()
    return keys & (1 << GENE_BITS) - 1


def _levels_in_cohort(block: NDArray[np.floating], table: Floats) -> Floats:
    """Each value's place, from 0 to 1, in its gene's smoothed distribution."""
    rows = np.ascontiguousarray(block, dtype=np.float64)
    levels = np.full(rows.shape, np.nan)
    is_binned = rows.shape[1] > MOST_EXACT_SAMPLES
    _place(rows, np.argsort(rows, axis=1), table, STEPS_PER_BIN if is_binned else 0, levels)
    return levels


@compiled()
def _place(
    rows: Floats, order: NDArray[np.int64], table: Floats, bin_width: int, levels: Floats
) -> None:
    steps, knots, counts, below = np.empty((4, rows.shape[1]))
    for gene in range(len(rows)):
        n = _in_table_steps(rows[gene], order[gene], steps)
        last = -1
        for i in range(n):
            knot = np.rint(steps[i] / bin_width) * bin_width if bin_width else steps[i]
            if last < 0 or knot != knots[last]:
                last += 1
                knots[last], counts[last] = knot, 0.0
            counts[last] += 1
        _smoothed_counts(knots[: last + 1], counts, table, below)
        k = 0
        for i in range(n):
            while k < last and knots[k + 1] <= steps[i]:
                k += 1
            slope = (below[k + 1] - below[k]) / (knots[k + 1] - knots[k]) if k < last else 0.0
            levels[gene, order[gene, i]] = (below[k] + slope * (steps[i] - knots[k])) / n


@compiled()
def _in_table_steps(row: Floats, order: NDArray[np.int64], steps: Floats) -> int:
    """Fill `steps` with the sorted values above the lowest, and count them; none if constant."""
    n, total, squares = 0, 0.0, 0.0
    while n < len(row) and not np.isnan(row[order[n]]):
        steps[n] = row[order[n]] - row[order[0]]
        total += steps[n]
        squares += steps[n] ** 2
        n += 1
    deviation = np.sqrt((squares - total**2 / n) / (n - 1)) if n > 1 else 0.0
    if not deviation > 1e-10:
        return 0
    for i in range(n):
        steps[i] *= STEPS_PER_BANDWIDTH / (deviation / 4)
    return n


@compiled(fastmath=True)
def _smoothed_counts(knots: Floats, counts: Floats, table: Floats, below: Floats) -> None:
    """How many values lie below each knot. The kernel is symmetric, so a pair is looked up once."""
    end = 0
    for i in range(len(knots)):
        below[i] = 0.0
    passed = 0.0
    for i in range(len(knots)):
        while knots[i] - knots[end] >= TABLE_END:
            passed += counts[end]
            end += 1
        near, near_counts, near_below = knots[end:i], counts[end:i], below[end:i]
        knot, count, total = knots[i], counts[i], 0.0
        for j in range(len(near)):
            share = table[np.uint32(np.int32(knot - near[j]))]
            total += near_counts[j] * share
            near_below[j] += count * (1 - share)
        below[i] = passed + total + count / 2
