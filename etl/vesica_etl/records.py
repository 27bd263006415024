"""A clinical table with one row per id."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from vesica.errors import VesicaError
from vesica_etl.descriptor import Clinical
from vesica_etl.formats.table import find_column
from vesica_etl.harmonize.remarks import Remarks
from vesica_etl.harmonize.sample_ids import PATIENT_LENGTH, barcode, match_names
from vesica_etl.harmonize.words import name_words, require_column, rows_where

ID = "\0id"  # no column of a file can have this name
SAMPLE_NAMES = ("sample", "sample id", "sample name")
ID_NAME = re.compile(r"\b(id|sample|specimen|tube|patient|case|subject|code)\b")


@dataclass(frozen=True)
class Records:
    source: str
    id_column: str
    is_of_patients: bool
    table: pl.DataFrame  # ID, then the file's own columns
    # column -> an id whose rows disagree in it
    conflicts: Mapping[str, str] = field(default_factory=dict)
    passed_over: frozenset[str] = frozenset()  # the ids of the rows that `where` did not keep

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

    def check_single(self, columns: list[str]) -> None:
        """Two endpoints side by side often have the same headings."""
        for name in columns:
            twin = f"{name} (2)"
            if {name, twin} <= set(self.columns) and not self.table[name].equals(self.table[twin]):
                raise VesicaError(
                    f"{self.source} has two columns named {name!r}; give each a name of its own."
                )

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
    whole, table = table, table.filter(rows_where(table, spec.where, source))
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
    passed_over = frozenset(whole[id_column].drop_nulls()) - set(ids)
    is_of_patients = spec.level == "patient" or name_patients
    return Records(source, id_column, is_of_patients, table, passed_over=passed_over)


def column_naming(samples: Sequence[str], table: pl.DataFrame, source: str) -> str | None:
    """The column that names these samples, if it is not the first. Two that may are refused."""

    def rows(column: pl.Series) -> dict[str, int]:
        row_of = {name: row for row, name in enumerate(column) if name is not None}
        return {ours: row_of[theirs] for ours, theirs in match_names(samples, row_of).items()}

    default = table[_first(table)]
    own, named = rows(default), find_column(table.columns, *SAMPLE_NAMES)
    are_numbers = all(map(str.isdecimal, samples))
    is_settled = default.name == named or (len(own) > len(samples) / 2 and not are_numbers)
    if any(map(barcode, default.drop_nulls())) or (own and is_settled):
        return None
    # Any column of numbers may happen to hold bare numbers, so then its name must agree.
    names = [name for name in table.columns if not are_numbers or ID_NAME.search(name_words(name))]
    others = {n: found for n in names if n != default.name and (found := rows(table[n]))}
    best = max(others, key=lambda name: (len(others[name]), name == named), default=None)
    if best is None or len(others[best]) <= len(samples) / 2 or len(others[best]) < len(own):
        return None
    rivals = {default.name: own} if own or best == named else others
    for name, found in rivals.items():
        if not found.items() <= others[best].items():
            raise VesicaError(
                f"In {source}, both {name!r} and {best!r} hold names of the matrix's samples;"
                " say which column names the sample with --id."
            )
    return None if len(own) == len(others[best]) else best


def _first(table: pl.DataFrame) -> str:
    """The first column, unless it repeats beside one of samples, or only numbers the rows."""
    first = table[:, 0]
    if first.drop_nulls().is_duplicated().any():
        return find_column(table.columns, *SAMPLE_NAMES) or first.name
    numbers = first.cast(pl.Int64, strict=False).to_list()
    counts_rows = any(numbers == list(range(start, start + first.len())) for start in (0, 1))
    is_index = first.name == "column_1" and counts_rows and table.width > 1
    return table.columns[1] if is_index and table[:, 1].is_unique().all() else first.name
