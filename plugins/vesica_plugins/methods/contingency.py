"""Tests of independence in tables of counts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

SMALLEST_EXPECTED_COUNT = 5
RANDOM_TABLES = 9_999
# Tables whose chances differ by less, on the log scale, are equally likely.
ALIKE = 1e-7

Counts = NDArray[np.int64]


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


def at_least(hits: Counts, total: int, drawn: Counts, marked: int) -> NDArray[np.float64]:
    """The hypergeometric chance of so many marked among the drawn, or more."""
    # Summed away from the mean, where the terms fall; below it, that is the unmarked ones' tail.
    is_high = hits * total > drawn * marked
    k = np.where(is_high, hits, drawn - hits + 1).astype(np.float64)
    kind = np.where(is_high, marked, total - marked)
    term = np.exp(_log_chance(k, total, drawn, kind))
    tail = term.copy()
    while (term > 1e-17 * tail).any():
        term *= (kind - k) * (drawn - k) / np.maximum((k + 1) * (total - kind - drawn + k + 1), 1)
        tail += term
        k += 1
    return np.where(is_high, tail, 1 - tail)


def _log_chance(hits: Any, total: int, drawn: Any, marked: Any) -> NDArray[np.float64]:
    """Of one 2 × 2 table, given its margins; minus infinity where it cannot occur."""
    margins = marked, total - marked, drawn, total - drawn
    cells = total, hits, marked - hits, drawn - hits, total - marked - drawn + hits
    above, below = (sum(special.gammaln(n + 1) for n in side) for side in (margins, cells))
    return np.asarray(above - below)


def _filled(table: ArrayLike) -> NDArray[np.int64]:
    counts = np.asarray(table, dtype=np.int64)
    return counts[counts.any(axis=1)][:, counts.any(axis=0)]


def _fisher(counts: NDArray[np.int64], seed: int) -> float:
    if counts.shape == (2, 2):
        drawn, marked = counts[0].sum(), counts[:, 0].sum()
        chances = _log_chance(np.arange(min(drawn, marked) + 1), int(counts.sum()), drawn, marked)
        as_likely = np.exp(chances[chances <= chances[counts[0, 0]] + ALIKE])
        return float(as_likely.sum() / np.exp(chances).sum())
    from scipy import stats

    margins = stats.random_table(counts.sum(axis=1), counts.sum(axis=0))
    tables = margins.rvs(RANDOM_TABLES, random_state=np.random.default_rng(seed))
    # With the margins fixed, a table is the less likely the larger its cells' factorials.
    rarity = special.gammaln(tables + 1).sum(axis=(1, 2))
    as_rare = rarity >= special.gammaln(counts + 1).sum() - ALIKE
    return float((as_rare.sum() + 1) / (RANDOM_TABLES + 1))
