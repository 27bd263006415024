"""Two-sided tests of every row of a matrix, features by samples.

Groups are integer codes: 0 is the reference, and a negative code leaves the sample out. NaN is
missing, row by row. What cannot be estimated is NaN.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import wraps
from typing import Concatenate, Literal, ParamSpec

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

Floats = NDArray[np.float64]
More = ParamSpec("More")

# Below this size of both groups, and without ties, the rank-sum test is exact, as in R.
EXACT_BELOW = 50
# Few enough that a block's working copies stay in the cache.
VALUES_PER_BLOCK = 1 << 15


@dataclass(frozen=True)
class RowTests:
    """One value per row. Each test says what its effect is."""

    effect: Floats
    p_value: Floats
    n: NDArray[np.int64]


def row_blocks(rows: NDArray[np.generic]) -> Iterator[slice]:
    """At least one, so that a matrix with no rows gives results with none."""
    size = max(VALUES_PER_BLOCK // max(rows.shape[1], 1), 1)
    return (slice(start, start + size) for start in range(0, max(len(rows), 1), size))


def _in_blocks(
    test: Callable[Concatenate[ArrayLike, More], RowTests],
) -> Callable[Concatenate[ArrayLike, More], RowTests]:
    @wraps(test)
    def of_all(values: ArrayLike, /, *more: More.args, **named: More.kwargs) -> RowTests:
        rows = np.atleast_2d(values)
        parts = (vars(test(rows[block], *more, **named)).values() for block in row_blocks(rows))
        return RowTests(*map(np.concatenate, zip(*parts, strict=True)))

    return of_all


def ranks(values: ArrayLike) -> Floats:
    """Ranks within each row, from 1. Ties share their mean rank, and NaN stays NaN."""
    rows = np.atleast_2d(values)
    result = np.empty(rows.shape)
    for block in row_blocks(rows):
        _rank(np.ascontiguousarray(rows[block], dtype=np.float64), result[block])
    return result


def _rank(rows: Floats, result: Floats) -> None:
    order = np.argsort(rows, axis=1)
    order += rows.shape[1] * np.arange(len(rows))[:, None]
    ordered = rows.take(order)
    starts_run = np.ones(rows.shape, dtype=bool)
    starts_run[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    places = np.tile(np.arange(1.0, rows.shape[1] + 1), len(rows))
    # Each run of ties is a stretch of repeats with the value before them.
    repeats = np.flatnonzero(~starts_run)
    firsts = np.flatnonzero(np.diff(repeats, prepend=-2) > 1)
    lengths = np.diff(firsts, append=len(repeats))
    places[repeats[firsts] - 1] += lengths / 2
    places[repeats] = np.repeat(places[repeats[firsts] - 1], lengths)
    result.reshape(-1)[order.reshape(-1)] = places
    result[np.isnan(rows)] = np.nan


@_in_blocks
def rank_sum_test(values: ArrayLike, groups: ArrayLike) -> RowTests:
    """Wilcoxon's test of group 1 against group 0, as R's `wilcox.test`.

    The effect is the rank-biserial correlation, 2 AUC − 1: positive where group 1 is higher.
    """
    rows, members = _grouped(values, groups, n_groups=2)
    sizes, sums, squares = _rank_sums(rows, members)
    n, pairs = sizes.sum(axis=1), sizes.prod(axis=1)
    shift = sums[:, 1]
    with np.errstate(divide="ignore", invalid="ignore"):
        deviation = np.sqrt(pairs * squares / (n * (n - 1)))
        p = 2 * special.ndtr(-np.maximum(np.abs(shift) - 0.5, 0) / deviation)
        effect = 2 * shift / pairs
    is_small_and_untied = (sizes.max(axis=1) < EXACT_BELOW) & (12 * squares == n**3 - n)
    exact = np.flatnonzero(is_small_and_untied & (pairs > 0))
    if len(exact):
        p[exact] = _exact_rank_sum(rows[exact], members)
    return RowTests(effect, p, n.astype(np.int64))


@_in_blocks
def kruskal_wallis(values: ArrayLike, groups: ArrayLike) -> RowTests:
    """Any number of groups. The effect is ε², the share of the ranks' variance between groups."""
    sizes, sums, squares = _rank_sums(*_grouped(values, groups))
    n, df = sizes.sum(axis=1), (sizes > 0).sum(axis=1) - 1
    with np.errstate(divide="ignore", invalid="ignore"):
        share = (sums**2 / np.maximum(sizes, 1)).sum(axis=1) / squares
    share[df < 1] = np.nan
    return RowTests(share, special.chdtrc(df, share * (n - 1)), n.astype(np.int64))


@_in_blocks
def welch_test(values: ArrayLike, groups: ArrayLike) -> RowTests:
    """Welch's t-test. The effect is the mean of group 1 minus that of group 0."""
    rows, members = _grouped(values, groups, n_groups=2)
    rows = centred(rows)
    sizes = ~np.isnan(rows) @ members
    rows = zeroed(rows)
    with np.errstate(divide="ignore", invalid="ignore"):
        means = rows @ members / sizes
        errors = np.maximum(rows**2 @ members / sizes - means**2, 0) / (sizes - 1)
        df = errors.sum(axis=1) ** 2 / (errors**2 / (sizes - 1)).sum(axis=1)
        difference = means[:, 1] - means[:, 0]
        p = 2 * special.stdtr(df, -np.abs(difference) / np.sqrt(errors.sum(axis=1)))
    return RowTests(difference, p, sizes.sum(axis=1).astype(np.int64))


@_in_blocks
def correlate(
    values: ArrayLike, other: ArrayLike, method: Literal["spearman", "pearson"] = "spearman"
) -> RowTests:
    """Each row against the vector `other`, over the samples that both have. The effect is r."""
    rows = np.atleast_2d(np.asarray(values, dtype=np.float64))
    vector = np.asarray(other, dtype=np.float64)
    rows, partner = _columns(rows, ~np.isnan(vector)), vector[None, ~np.isnan(vector)]
    missing = np.isnan(rows)
    if missing.any():
        partner = np.where(missing, np.nan, partner)
    if method == "spearman":
        rows, partner = ranks(rows), ranks(partner)
    rows, partner, n = zeroed(centred(rows)), zeroed(centred(partner)), _present(rows)
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = np.sqrt(np.vecdot(rows, rows) * np.vecdot(partner, partner))
        r = np.where(n > 2, np.clip(np.vecdot(rows, partner) / scale, -1, 1), np.nan)
    return RowTests(r, special.betainc((n - 2) / 2, 0.5, 1 - r**2), n)


def _grouped(
    values: ArrayLike, groups: ArrayLike, n_groups: int | None = None
) -> tuple[Floats, Floats]:
    """The grouped samples' values, and their indicators, samples by groups."""
    codes = np.asarray(groups, dtype=np.intp)
    kept = codes >= 0
    members = np.eye(n_groups or codes.max(initial=0) + 1)[codes[kept]]
    return _columns(np.asarray(values, dtype=np.float64), kept), members


def _columns(rows: Floats, kept: NDArray[np.bool_]) -> Floats:
    return rows if kept.all() else rows.compress(kept, axis=1)


def _present(rows: Floats) -> NDArray[np.int64]:
    missing = np.isnan(rows)
    return rows.shape[1] - (missing.sum(axis=1) if missing.any() else np.zeros(len(rows), int))


def zeroed(rows: Floats) -> Floats:
    """With 0 for NaN, in place."""
    rows[np.isnan(rows)] = 0
    return rows


def centred(rows: Floats) -> Floats:
    """Each row minus its mean."""
    # Shifting by a value of the row first leaves a constant row exactly zero.
    shifted = rows - np.fmax.reduce(rows, axis=1, keepdims=True, initial=-np.inf)
    totals = shifted.sum(axis=1)
    if (gaps := np.isnan(totals)).any():
        totals[gaps] = np.nansum(shifted[gaps], axis=1)
    shifted -= (totals / np.maximum(_present(rows), 1))[:, None]
    return shifted


def z_scores(values: ArrayLike) -> Floats:
    """Each row in standard deviations from its mean. A constant row is zero."""
    rows = centred(np.atleast_2d(np.asarray(values, dtype=np.float64)))
    df = np.maximum((~np.isnan(rows)).sum(axis=1, keepdims=True) - 1, 1)
    deviation = np.sqrt(np.nansum(rows**2, axis=1, keepdims=True) / df)
    return rows / np.where(deviation > 0, deviation, 1)


def _rank_sums(rows: Floats, members: Floats) -> tuple[Floats, Floats, Floats]:
    """Each group's size and sum of centred ranks, and each row's sum of their squares."""
    sizes, offsets = ~np.isnan(rows) @ members, ranks(rows)
    offsets -= (sizes.sum(axis=1, keepdims=True) + 1) / 2
    return sizes, zeroed(offsets) @ members, np.vecdot(offsets, offsets)


def _exact_rank_sum(rows: Floats, members: Floats) -> Floats:
    from scipy.stats import mannwhitneyu

    first, second = (rows[:, member > 0] for member in members.T)
    return mannwhitneyu(first, second, axis=1, method="exact", nan_policy="omit").pvalue
