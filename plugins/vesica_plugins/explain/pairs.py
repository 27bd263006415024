"""One variable against many, each pair by the test that fits its two kinds."""

from collections.abc import Iterator, Mapping
from typing import Any, Literal

import numpy as np
import polars as pl

from vesica_plugins.explain.variables import codes, levels
from vesica_plugins.methods.binary_roc import auc
from vesica_plugins.methods.contingency import cross_table, independence
from vesica_plugins.methods.row_tests import RowTests, correlate, kruskal_wallis, rank_sum_test

Row = dict[str, Any]
Variables = Mapping[str, pl.Series]

NO_TEST = "Too few patients have both, or one of the two does not vary among them."


def is_number(values: pl.Series) -> bool:
    return values.dtype.is_numeric()


def compare(
    values: pl.Series, others: Variables, method: Literal["spearman", "pearson"], seed: int
) -> Iterator[Row]:
    """A row of `associations` for each of the others, without the FDR."""
    numbers = {name: other for name, other in others.items() if is_number(other)}
    tested: dict[str, Row] = {}
    if numbers:
        rows = np.array([other.to_numpy() for other in numbers.values()])
        many = _correlations(rows, values, method) if is_number(values) else _by_class(rows, values)
        tested = dict(zip(numbers, many, strict=True))
    for name, other in others.items():
        if name in tested:
            row = tested[name]
        elif is_number(values):
            (row,) = _by_class(values.to_numpy()[None], other)
        else:
            row = _two_groupings(values, other, seed)
        yield {"other": name, **row, "reason": NO_TEST if np.isnan(row["p_value"]) else None}


def _rows(tests: RowTests, **constants: str) -> list[Row]:
    return [
        {**constants, "effect": effect, "p_value": p_value, "n": n}
        for effect, p_value, n in zip(tests.effect, tests.p_value, tests.n.tolist(), strict=True)
    ]


def _correlations(
    rows: np.ndarray, values: pl.Series, method: Literal["spearman", "pearson"]
) -> list[Row]:
    return _rows(correlate(rows, values.to_numpy(), method), test=method, effect_name="correlation")


def _by_class(rows: np.ndarray, classes: pl.Series) -> list[Row]:
    code = codes(classes)
    if len(levels(classes)) != 2:
        tests = kruskal_wallis(rows, code)
        return _rows(tests, test="kruskal-wallis", effect_name="epsilon squared")
    comparison = " vs ".join(reversed(levels(classes)))
    tests = rank_sum_test(rows, code)
    found = _rows(tests, test="wilcoxon", effect_name="rank-biserial", comparison=comparison)
    for result, row in zip(found, rows, strict=True):
        area = auc(*(row[(code == k) & ~np.isnan(row)] for k in (1, 0)))
        low, high = np.clip(area.interval, 0, 1)
        result |= {"auc": area.value, "auc_low": low, "auc_high": high}
    return found


def _two_groupings(first: pl.Series, second: pl.Series, seed: int) -> Row:
    counts = cross_table(codes(first), codes(second))
    found = independence(counts, seed)
    return {
        "test": found.test,
        "effect_name": "Cramér's V",
        "effect": found.cramers_v,
        "p_value": found.p_value,
        "n": int(counts.sum()),
    }
