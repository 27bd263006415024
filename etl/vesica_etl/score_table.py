"""Values per sample that were computed elsewhere, read from a table."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from vesica.cohort import Cohort
from vesica.errors import VesicaError
from vesica_etl.formats.numbers import parse_numbers
from vesica_etl.formats.table import LINE, read_table
from vesica_etl.harmonize.sample_ids import (
    barcode,
)
from vesica_etl.harmonize.words import require_column
from vesica_etl.sample_rows import is_numbers, one_row_a_sample, rows_of_samples

MAX_SCORES = 500


@dataclass(frozen=True)
class ScoreTable:
    ids: pl.Series  # of the file's rows
    values: pl.DataFrame  # row for row
    pairs: pl.DataFrame  # sample, row
    skipped: list[str]  # the columns that were asked to be left out
    words: list[str]  # those that hold no numbers


def read_scores(
    path: Path,
    cohort: Cohort,
    *,
    columns: Sequence[str],
    skip: Sequence[str],
    id_column: str | None,
    sheet: str | None,
) -> ScoreTable:
    table = read_table(path, sheet=sheet, numbered=True)
    table, id_column = one_row_a_sample(table, cohort, id_column, path.name)
    header = table.drop(LINE, strict=False).columns
    skipped = [require_column(name, header, path.name) for name in skip]
    values, words = _numbers(table.drop(id_column, *skipped), columns, path.name)
    ids = table[id_column].fill_null("")
    pairs = rows_of_samples(ids.to_list(), cohort)
    _refuse_contradictions(ids, values, pairs, path.name)
    return ScoreTable(ids, values, pairs, skipped, words)


def _numbers(
    table: pl.DataFrame, asked: Sequence[str], source: str
) -> tuple[pl.DataFrame, list[str]]:
    """The columns to load, and the names of those that were passed over as text."""
    header = [column for column in table.columns if column != LINE]
    chosen = list(dict.fromkeys(require_column(name, header, source) for name in asked))
    # R and pandas write their row numbers as a first column without a name.
    named = [column for column in header if column != "column_1"]
    words = [] if chosen else [column for column in named if not is_numbers(table[column])]
    chosen = chosen or [column for column in named if column not in words]
    if not 0 < len(chosen) <= MAX_SCORES:
        raise VesicaError(
            f"{source} has {len(chosen):,} columns of numbers, and 1 to {MAX_SCORES} can be loaded"
            " as scores: check the file, or choose with --column."
        )

    def place(cell: int) -> str:
        column, row = divmod(cell, table.height)
        line = f"line {table[LINE][row]}" if LINE in table else f"sample {row + 1}"
        return f"{source}, {line}, column {chosen[column]!r}"

    # Read together, so that one column's "0,5" tells what another's "1.250" means.
    numbers = parse_numbers(pl.concat([table[column] for column in chosen]), place)
    parts = {name: numbers.slice(i * table.height, table.height) for i, name in enumerate(chosen)}
    return pl.DataFrame(parts), words


def _refuse_contradictions(
    ids: pl.Series, values: pl.DataFrame, pairs: pl.DataFrame, source: str
) -> None:
    """TCGA measured some tumours twice; any other name with two sets of values is a mistake."""
    for _, rows in pairs.group_by("sample", maintain_order=True).agg("row").iter_rows():
        if len(rows) > 1 and not barcode(ids[rows[0]]) and values[rows].n_unique() > 1:
            raise VesicaError(
                f"{source} has {len(rows)} rows for {ids[rows[0]]!r}, with different values:"
                " keep one, or name a column of samples with --id."
            )
