"""How an analysis declares a result table, and the two tables that all analyses share."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import ArrayLike

_POLARS_TYPES: dict[str, pl.DataType] = {
    "text": pl.String(),
    "double precision": pl.Float64(),
    "bigint": pl.Int64(),
    "boolean": pl.Boolean(),
}


@dataclass(frozen=True)
class Column:
    sql_type: str
    description: str


def text(description: str) -> Column:
    return Column("text", description)


def number(description: str) -> Column:
    return Column("double precision", description)


def integer(description: str) -> Column:
    return Column("bigint", description)


def flag(description: str) -> Column:
    return Column("boolean", description)


COHORT = text("The cohort; NULL where the row is about several.")
VARIANT = text("Empty by default; else the subset, partial score or other cut-off that was used.")
RUN_ID = integer("The run that wrote the row: see `runs`.")


class Table:
    """A result table. The description says what one row is.

    The runner adds `cohort`, `variant` and `run_id`, and fills `endpoint`, where the table has one,
    from the option of that name. A frame may carry its own `cohort`, `variant` or `endpoint`.
    """

    def __init__(self, name: str, description: str, /, **columns: Column) -> None:
        for identifier in (name, *columns):
            if not re.fullmatch(r"[a-z][a-z0-9_]{0,50}", identifier):
                raise ValueError(f"{identifier!r} is not a short lower-case SQL name")
        self.name = name
        self.description = description
        self.columns = {"cohort": COHORT, **columns, "variant": VARIANT, "run_id": RUN_ID}
        self._types = {name: _POLARS_TYPES[c.sql_type] for name, c in self.columns.items()}

    def __repr__(self) -> str:
        return f"Table({self.name!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and other.name == self.name

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def schema(self) -> pl.Schema:
        return pl.Schema(self._types, check_dtypes=False)

    def conform(self, rows: pl.DataFrame, **defaults: str | int | None) -> pl.DataFrame:
        """The rows with exactly this table's columns. Absent ones, NaN and infinity are NULL."""
        given = set(rows.columns)
        if unknown := given - set(self.columns):
            raise ValueError(f"{self.name} has no column {', '.join(sorted(unknown))}")
        if rows.is_empty():
            return pl.DataFrame(schema=self.schema)
        absent = [pl.lit(defaults.get(c)).alias(c) for c in self.columns if c not in given]
        typed = rows.lazy().with_columns(absent).select(list(self.columns)).cast(self.schema)
        floats = pl.col(pl.Float64)
        return typed.with_columns(pl.when(floats.is_finite()).then(floats)).collect()


SAMPLE_SCORES = Table(
    "sample_scores",
    "One row per sample and score: a risk score, a cell fraction, a mutation burden.",
    sample=text("The sample."),
    name=text("The score's name, by which any analysis takes it."),
    value=number("The score; NULL where it could not be computed."),
    is_cohort_scaled=flag("Whether the value depends on the other samples that were scored."),
)
SAMPLE_GROUPS = Table(
    "sample_groups",
    "One row per sample and grouping: a risk group, a cluster, a subtype.",
    sample=text("The sample."),
    name=text("The grouping's name, by which any analysis takes it."),
    label=text("The sample's class; `unclassified` for a weak call."),
    confidence=number("How sure the call is, where the method says."),
)
UNCLASSIFIED = "unclassified"


def score_rows(
    samples: Sequence[str], scores: Mapping[str, ArrayLike], *, is_cohort_scaled: bool = False
) -> pl.DataFrame:
    """Rows of `sample_scores`, from one array per score."""
    return pl.DataFrame(
        {
            "sample": list(samples) * len(scores),
            "name": pl.Series([name for name in scores for _ in samples], dtype=pl.String),
            "value": np.array([np.asarray(v, dtype=float) for v in scores.values()]).ravel(),
        }
    ).with_columns(is_cohort_scaled=is_cohort_scaled)


def group_rows(
    samples: Sequence[str],
    name: str,
    labels: Sequence[str | None],
    confidence: ArrayLike | None = None,
) -> pl.DataFrame:
    """Rows of `sample_groups`."""
    frame = pl.DataFrame({"sample": list(samples), "label": pl.Series(labels, dtype=pl.String)})
    if confidence is not None:
        frame = frame.with_columns(confidence=pl.Series(np.asarray(confidence, dtype=float)))
    return frame.with_columns(name=pl.lit(name))
