"""A clinical table with one row per id."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from vesica.errors import VesicaError
from vesica_etl.descriptor import Clinical
from vesica_etl.formats.numbers import try_numbers
from vesica_etl.formats.table import find_column
from vesica_etl.harmonize.remarks import Remarks
from vesica_etl.harmonize.sample_ids import PATIENT_LENGTH, barcode, match_samples
from vesica_etl.harmonize.words import known, require_column, rows_where

ID = "\0id"  # no column of a file can have this name


@dataclass(frozen=True)
class Records:
    source: str
    id_column: str
    is_of_patients: bool
    table: pl.DataFrame  # ID, then the file's own columns
    # column -> an id whose rows disagree in it
    conflicts: Mapping[str, str] = field(default_factory=dict)

    @property
    def ids(self) -> list[str]:
        return self.table[ID].to_list()

    @property
    def columns(self) -> list[str]:
        return self.table.columns[1:]

    def under_names(self, names: Mapping[str, str]) -> "Records":
        """With ids respelled. Rows of one id become one, which keeps all their values."""
        table = self.table.with_columns(pl.col(ID).replace(dict(names)))
        if table[ID].is_unique().all():
            return replace(self, table=table)
        values = table.group_by(ID).agg(pl.all().drop_nulls().unique().sort()).sort(ID)
        differing = {name: values[ID].filter(values[name].list.len() > 1) for name in self.columns}
        conflicts = {name: ids[0] for name, ids in differing.items() if ids.len()}
        joined = values.with_columns(pl.exclude(ID).list.join(" | ").replace("", None))
        return replace(self, table=joined, conflicts=conflicts)

    def rows_for(self, ids: pl.Series) -> pl.DataFrame:
        """The file's own columns, row for row with these ids."""
        return ids.to_frame(ID).join(self.table, on=ID, how="left", maintain_order="left").drop(ID)

    def check_agreement(self, columns: list[str]) -> None:
        for name in filter(self.conflicts.__contains__, columns):
            twice = self.conflicts[name]
            values = self.table.filter(pl.col(ID) == twice)[name].item()
            raise VesicaError(
                f"{self.source} has several rows for {twice!r} that differ in {name!r} ({values});"
                " keep one, or name the column that tells samples apart with --id."
            )


def make_records(
    table: pl.DataFrame, source: str, spec: Clinical, omit: Mapping[str, str], remarks: Remarks
) -> Records:
    if table.is_empty():
        raise VesicaError(f"{source} has a header but no rows; export it again.")
    table = table.filter(rows_where(table, spec.where, source))
    id_column = require_column(spec.id, table.columns, source) if spec.id else _first(table)
    ids = table[id_column]
    if not ids.count():
        raise VesicaError(f"{source} has no ids in {id_column!r}; name their column with --id.")
    nameless = (ids.is_null().arg_true() + 1).to_list()
    remarks.leave_out([f"{source}, row {row}" for row in nameless], "the row has no id")
    table = (
        table.select(ids.alias(ID), pl.all()).drop_nulls(ID).filter(~pl.col(ID).is_in(list(omit)))
    )
    barcodes = [barcode(name) or "" for name in table[ID]]
    name_patients = sum(len(code) == PATIENT_LENGTH for code in barcodes) > len(barcodes) / 2
    return Records(source, id_column, spec.level == "patient" or name_patients, table)


def column_naming(samples: Sequence[str], table: pl.DataFrame) -> str | None:
    """The column that lists most of these samples, where the first column lists none.

    Bare numbers are no evidence: any column of numbers may happen to hold them.
    """

    def matches(column: pl.Series) -> int:
        names = set(column.drop_nulls())
        return sum(sample in names for sample in match_samples(samples, names).values())

    first = table[:, 0].drop_nulls()
    if all(map(str.isdecimal, samples)) or any(map(barcode, first)) or matches(first):
        return None
    return next((column.name for column in table if matches(column) > len(samples) / 2), None)


def describe_fields(table: pl.DataFrame) -> list[str]:
    """A line for each column: its range, or its commonest values."""
    lines = []
    for column in table:
        counts = (
            column.drop_nulls()
            .alias("value")
            .value_counts()
            .sort("count", "value", descending=[True, False])
        )
        numbers = try_numbers(known(column))
        if numbers is not None and counts.height > 5:
            present = numbers.drop_nulls().to_list()
            summary = f"{len(present)} numbers from {min(present):g} to {max(present):g}"
        else:
            summary = ", ".join(f"{value[:40]} ({n})" for value, n in counts.head(6).iter_rows())
            summary += f" and {counts.height - 6} more" if counts.height > 6 else ""
        if summary:
            lines.append(f"  {column.name}: {summary}")
    return lines


def _first(table: pl.DataFrame) -> str:
    """The first column, unless it repeats beside one of samples, or only numbers the rows."""
    first = table[:, 0]
    if first.drop_nulls().is_duplicated().any():
        return find_column(table.columns, "sample", "sample id") or first.name
    numbers = first.cast(pl.Int64, strict=False).to_list()
    counts_rows = any(numbers == list(range(start, start + first.len())) for start in (0, 1))
    is_index = first.name == "column_1" and counts_rows and table.width > 1
    return table.columns[1] if is_index and table[:, 1].is_unique().all() else first.name
