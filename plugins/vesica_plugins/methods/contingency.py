"""Tests of independence in tables of counts."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

SMALLEST_EXPECTED_COUNT = 5
RANDOM_TABLES = 9_999


@dataclass(frozen=True)
class Independence:
    test: str
    p_value: float
    cramers_v: float


def cross_table(first: ArrayLike, second: ArrayLike) -> NDArray[np.int64]:
    """Counts of each pair of integer codes. A negative code leaves the sample out."""
    rows, columns = np.asarray(first, dtype=np.intp), np.asarray(second, dtype=np.intp)
    both = (rows >= 0) & (columns >= 0)
    counts = np.zeros((rows.max(initial=0) + 1, columns.max(initial=0) + 1), dtype=np.int64)
    np.add.at(counts, (rows[both], columns[both]), 1)
    return counts


def independence(table: ArrayLike, seed: int = 0) -> Independence:
    """Pearson's χ² without continuity correction, or Fisher's test where a cell expects under 5.

    Beyond 2 × 2, Fisher's p comes from random tables with the same margins. A table with one
    filled row or column gives NaN.
    """
    counts = _filled(table)
    if min(counts.shape) < 2:
        return Independence("chi-square", np.nan, np.nan)
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    chi_square = ((counts - expected) ** 2 / expected).sum()
    cramers_v = float(np.sqrt(chi_square / counts.sum() / (min(counts.shape) - 1)))
    if expected.min() < SMALLEST_EXPECTED_COUNT:
        return Independence("fisher", _fisher(counts, seed), cramers_v)
    df = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return Independence("chi-square", float(special.chdtrc(df, chi_square)), cramers_v)


def _filled(table: ArrayLike) -> NDArray[np.int64]:
    counts = np.asarray(table, dtype=np.int64)
    return counts[counts.any(axis=1)][:, counts.any(axis=0)]


def _fisher(counts: NDArray[np.int64], seed: int) -> float:
    from scipy import stats

    if counts.shape == (2, 2):
        return float(stats.fisher_exact(counts).pvalue)
    margins = stats.random_table(counts.sum(axis=1), counts.sum(axis=0))
    tables = margins.rvs(RANDOM_TABLES, random_state=np.random.default_rng(seed))
    # With the margins fixed, a table is the less likely the larger its cells' factorials.
    rarity = special.gammaln(tables + 1).sum(axis=(1, 2))
    as_rare = rarity >= special.gammaln(counts + 1).sum() - 1e-7
    return float((as_rare.sum() + 1) / (RANDOM_TABLES + 1))
