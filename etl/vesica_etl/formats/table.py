"""Any table as text: CSV, TSV, Excel or Parquet, gzipped or not, as people save them."""

import re
from pathlib import Path

import polars as pl

from vesica.errors import VesicaError
from vesica_etl.formats.blocks import LINE, tidy
from vesica_etl.formats.grid import Grid, open_grid
from vesica_etl.formats.layout import unique_names

__all__ = ["LINE", "TOTAL", "collect_table", "find_column", "read_table"]

MAX_CELLS = 50_000_000
_SENTENCE = re.compile(r"^[*†]|: |\S+ \S+ \S")
TOTAL = r"(?i)^(grand )?(totals?|sum)\s*:?$"


def read_table(
    path: Path | str,
    *,
    sheet: str | None = None,
    header: bool = True,
    numbered: bool = False,
    errors: str = "strict",
) -> pl.DataFrame:
    """Every column is text, and null is missing. `numbered` adds LINE, each row's line in the file.

    Titles, comments, empty rows, unnamed empty columns, units, totals and footnotes are left out.
    """
    with open_grid(Path(path), sheet=sheet, header=header, errors=errors) as grid:
        table = collect_table(grid)
    return table if numbered else table.drop(LINE)


def collect_table(grid: Grid) -> pl.DataFrame:
    names = unique_names(grid.header)
    _check_size(grid, grid.expected_rows // 2)
    parts = [pl.DataFrame(schema={**dict.fromkeys(names, pl.String), LINE: pl.Int64})]
    for block in grid.blocks:
        parts.append(block.cells().with_columns(tidy(pl.exclude(LINE))))
        _check_size(grid, sum(part.height for part in parts))
    table = pl.concat(parts).filter(pl.any_horizontal(pl.exclude(LINE).is_not_null()))
    # Files joined end to end repeat their header.
    cells = (pl.nth(i).eq_missing(name or None) for i, name in enumerate(grid.header[:20]))
    table = table.filter(~pl.all_horizontal(cells)) if any(grid.header[1:20]) else table
    table = table.head(_rows_above_footer(table))
    if grid.header[0] and table.height > 1 and _gives_units(table.drop(LINE)):
        table = table.slice(1)
    named = zip(names, grid.header, strict=True)
    return table.drop(name for name, typed in named if not typed and not table[name].count())


def find_column(columns: list[str], *candidates: str) -> str | None:
    """The first candidate that is a column, whatever its case, spaces and punctuation."""

    def key(name: str) -> str:
        return "".join(filter(str.isalnum, name.casefold()))

    by_key = {key(column): column for column in reversed(columns)}
    return next((by_key[key(name)] for name in candidates if key(name) in by_key), None)


def _check_size(grid: Grid, rows: int) -> None:
    if rows * len(grid.header) > MAX_CELLS:
        raise VesicaError(
            f"{grid.source} is over the limit of {MAX_CELLS:,} cells for a table;"
            " keep only the rows and columns that are needed."
        )


def _gives_units(cells: pl.DataFrame) -> bool:
    """Whether the first row alone has neither an id nor a digit."""
    first, *others = cells.row(0)
    has_digit = any(map(str.isdigit, "".join(filter(None, others))))
    return first is None and cells[:, 0].null_count() == 1 and not has_digit


def _rows_above_footer(table: pl.DataFrame) -> int:
    """A footer is a totals row, or sentences in the first column that a blank row sets apart."""
    cells, lines = table.drop(LINE), table[LINE]
    end = start = table.height
    while cells.width > 1 and start > 1:
        first, *others = cells.row(start - 1)
        if any(others) or not _SENTENCE.search(first or ""):
            break
        start -= 1
        if lines[start] - lines[start - 1] > 1:
            end = start
    if end > 1 and cells.slice(end - 1, 1).select(pl.coalesce(pl.all()).str.contains(TOTAL)).item():
        end -= 1
    return end
