"""A header and blocks of rows, from delimited text, a workbook or Parquet alike."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import polars as pl

from vesica.errors import VesicaError
from vesica_etl.formats.blocks import LINE, Block, FrameBlock, text_blocks
from vesica_etl.formats.files import incomplete, open_bytes, open_text, unpacked_size
from vesica_etl.formats.layout import (
    Row,
    find_header,
    find_separator,
    header_cells,
    split_rows,
    unique_names,
)
from vesica_etl.formats.workbook import read_sheet

MAX_COLUMNS = 100_000
_HEAD_LINES = 100
_HEAD_CHARACTERS = 200_000
_MAX_LINE_CHARACTERS = 16 << 20
_PARQUET_BLOCK_CELLS = 8_000_000


@dataclass(frozen=True)
class Grid:
    source: str
    header: Row  # as typed: a name may be empty or repeated. Blocks use `unique_names` of it.
    first_rows: list[Row]
    expected_rows: int  # an estimate, so that a file past a limit is refused before it is read
    blocks: Iterator[Block]

    def __post_init__(self) -> None:
        if len(self.header) > MAX_COLUMNS:
            raise VesicaError(
                f"{self.source} has {len(self.header):,} columns, and the limit is"
                f" {MAX_COLUMNS:,}; split it."
            )


@contextmanager
def open_grid(
    path: Path, *, sheet: str | None = None, header: bool = True, errors: str = "strict"
) -> Iterator[Grid]:
    """The kind of file is told by its content: many an ".xls" is tab-separated text."""
    with open_bytes(path) as stream:
        start = stream.read(512)
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        yield _sheet_grid(path, sheet, header)
    elif sheet is not None:
        raise VesicaError(f"{path.name} is not a workbook, so leave out the sheet '{sheet}'.")
    elif start.startswith(b"PAR1") and not start[4:5].isalnum() and b"\0" in start:
        try:
            yield _parquet_grid(path)
        except pl.exceptions.ComputeError as error:
            raise incomplete(path, "it is not a whole Parquet file") from error
    elif start.lstrip().lower().startswith((b"<!doctype html", b"<html", b"<?xml")):
        raise VesicaError(f"{path.name} is a web page, not a table; download the file itself.")
    elif start.startswith(b"version https://git-lfs"):
        raise VesicaError(f"{path.name} is a Git LFS pointer; download the file itself.")
    else:
        with open_text(path, errors=errors) as text:
            yield text_grid(path, text, header=header)


def text_grid(path: Path, stream: TextIO, *, header: bool = True, first_line: int = 1) -> Grid:
    """The table that starts where the stream stands."""
    lines = _head(path, stream)
    separator = find_separator(lines)
    reader = split_rows(lines, separator)
    rows, ends = [], [0]
    for row in reader:
        rows.append(row)
        ends.append(reader.line_num)
    cells, start = _locate(path.name, rows, header)
    body = "".join(lines[ends[start] :])
    expected = unpacked_size(path) * len(rows[start:]) // max(len(body), 1)
    line = first_line + ends[start]
    blocks = text_blocks(body, stream, path.name, line, separator, unique_names(cells))
    return Grid(path.name, cells, rows[start:], expected, blocks)


def _head(path: Path, stream: TextIO) -> list[str]:
    """Enough lines to see the layout, however many comments come first."""
    lines: list[str] = []
    content = characters = 0
    while content < 12 or (content < _HEAD_LINES and characters < _HEAD_CHARACTERS):
        if not (line := stream.readline(_MAX_LINE_CHARACTERS)):
            break
        if len(line) == _MAX_LINE_CHARACTERS or line.count("\0") > len(line) // 3:
            raise VesicaError(
                f"{path.name} is not a table in UTF-8; save it as 'CSV UTF-8' or as a workbook."
            )
        lines.append(line)
        content += bool(line.strip()) and not line.startswith("#")
        characters += len(line)
    return lines or [""]


def _locate(source: str, rows: list[Row], header: bool) -> tuple[Row, int]:
    """The header's cells, and the index of the first row of data."""
    if not any(cell.strip() for row in rows for cell in row):
        raise VesicaError(f"{source} is empty; export or download it again.")
    if not header:
        widths = [len(row) for row in rows if row and not row[0].startswith("#")]
        return [""] * max(widths, default=1), 0
    found = find_header(rows)
    return header_cells(rows[found], rows[found + 1 :]), found + 1


def _sheet_grid(path: Path, sheet: str | None, header: bool) -> Grid:
    frame = read_sheet(path, sheet)
    rows = [list(row) for row in frame.head(_HEAD_LINES).fill_null("").iter_rows()]
    cells, start = _locate(path.name, rows, header)
    frame.columns = unique_names(cells)
    body = frame.with_columns(pl.int_range(1, pl.len() + 1).alias(LINE)).slice(start)
    return Grid(path.name, cells, rows[start:], body.height, iter([FrameBlock(body)]))


def _parquet_grid(path: Path) -> Grid:
    with open_bytes(path) as stream:
        scan = pl.scan_parquet(
            path if isinstance(stream, io.BufferedReader) else stream.read(), glob=False
        )
    schema = scan.collect_schema()
    # pandas writes the row names last
    order = sorted(schema, key=lambda name: not name.startswith("__index_level_"))
    scan = scan.select(pl.selectors.by_name([n for n in order if not schema[n].is_nested()]))
    height = scan.select(pl.len()).collect().item()
    head = scan.head(20).collect().cast(pl.String).fill_null("")
    cells = ["" if name.startswith("__index_level_") else name.strip() for name in head.columns]

    def blocks() -> Iterator[Block]:
        step = max(_PARQUET_BLOCK_CELLS // len(cells), 1)
        for start in range(0, height, step):
            frame = scan.slice(start, step).collect()
            frame.columns = unique_names(cells)
            lines = pl.int_range(start + 1, start + frame.height + 1)
            yield FrameBlock(frame.with_columns(lines.alias(LINE)))

    return Grid(path.name, cells, [list(row) for row in head.iter_rows()], height, blocks())
