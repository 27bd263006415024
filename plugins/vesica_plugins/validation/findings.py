"""Collects what a validation finds, as rows of its tables."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
import polars as pl

from vesica.tables import Table
from vesica_plugins.methods.survival.arrays import Estimate

Row = dict[str, Any]


def plain(estimate: Estimate, null: float | None = 0.0, *, is_share: bool = False) -> Row:
    """An estimate with its Wald interval. A standard error of zero gives none."""
    low, high = estimate.interval if estimate.se > 0 else (math.nan, math.nan)
    if is_share:
        low, high = np.clip([low, high], 0, 1)
    p_value = None if null is None else estimate.p_value(null)
    row = {"estimate": estimate.value, "ci_low": low, "ci_high": high, "p_value": p_value}
    return row | {"se": estimate.se}


def ratio(log_ratio: Estimate, column: str = "hazard_ratio") -> Row:
    with np.errstate(over="ignore"):
        value, low, high = np.exp([log_ratio.value, *log_ratio.interval])
    return {column: value, "ci_low": low, "ci_high": high, "p_value": log_ratio.p_value()}


def ratio_metric(log_ratio: Estimate) -> Row:
    return ratio(log_ratio, "estimate") | {"se": log_ratio.se}


class Findings:
    """`constants` go into every row of every table."""

    def __init__(self, **constants: str) -> None:
        self.metrics: list[Row] = []
        self.notes: list[str] = []
        self._constants = constants
        self._columns: dict[Table, dict[str, list[Any]]] = defaultdict(dict)
        self._heights: dict[Table, int] = defaultdict(int)

    def metric(self, name: str, values: Row | None = None, **more: Any) -> None:
        """A row of `validation`. Its `reason` is kept only where there is no estimate."""
        row = {"metric": name, **(values or {}), **more}
        if math.isfinite(row.get("estimate", math.nan)):
            row["reason"] = None
        else:
            kept = {
                key: row[key] for key in ("metric", "horizon_days", "n", "events") if key in row
            }
            row = kept | {"reason": row.get("reason") or "these patients do not allow an estimate"}
        self.metrics.append(row)

    def row(self, table: Table, values: Row | None = None, **more: Any) -> None:
        self.columns(table, **{**(values or {}), **more})

    def columns(self, table: Table, **columns: Any) -> None:
        """Many rows at once: arrays, and single values that hold for all."""
        given = {name: _python(value) for name, value in (self._constants | columns).items()}
        height = next((len(value) for value in given.values() if isinstance(value, list)), 1)
        stored = self._columns[table]
        for name in given.keys() - stored.keys():
            stored[name] = [None] * self._heights[table]
        for name, column in stored.items():
            value = given.get(name)
            column += value if isinstance(value, list) else [value] * height
        self._heights[table] += height

    def frames(self, *tables: Table) -> dict[Table, pl.DataFrame]:
        """Only the columns that were given, so that the runner fills in the rest."""
        frames = {}
        for table in tables:
            columns = self._columns[table]
            schema = {name: kind for name, kind in table.schema.items() if name in columns}
            frames[table] = pl.DataFrame(columns, schema)
        return frames


def _python(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value
