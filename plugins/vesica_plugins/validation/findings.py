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


def frame_of(table: Table, rows: list[Row]) -> pl.DataFrame:
    """Only the columns that the rows name, so that the runner fills in the rest."""
    schema, names = table.schema, dict.fromkeys(name for row in rows for name in row)
    columns = {name: [_python(row.get(name)) for row in rows] for name in names}
    return pl.DataFrame(columns, {name: schema[name] for name in names}, strict=False)


def _python(value: Any) -> Any:
    return value.item() if isinstance(value, np.generic) else value


class Findings:
    def __init__(self) -> None:
        self.metrics: list[Row] = []
        self.notes: list[str] = []
        self._rows: dict[Table, list[Row]] = defaultdict(list)
        self._frames: dict[Table, list[pl.DataFrame]] = defaultdict(list)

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
        self._rows[table].append({**(values or {}), **more})

    def columns(self, table: Table, **columns: Any) -> None:
        """Many rows at once: arrays, and single values that hold for all."""
        frame = pl.DataFrame({name: _python(values) for name, values in columns.items()})
        self._frames[table].append(frame)

    def frame(self, table: Table) -> pl.DataFrame:
        frames = self._frames[table]
        return (
            pl.concat(frames, how="vertical_relaxed")
            if frames
            else frame_of(table, self._rows[table])
        )
