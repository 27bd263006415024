"""A run of a table's rows. Large files are read a block at a time, so that memory stays flat."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TextIO

import polars as pl

from vesica.errors import VesicaError
from vesica_etl.formats.layout import Row, split_rows
from vesica_etl.formats.numbers import MISSING

LINE = "__line__"
BLOCK_CHARACTERS = 24 << 20


@dataclass(frozen=True)
class FrameBlock:
    """Rows that a library has already split into typed columns, and LINE."""

    frame: pl.DataFrame

    def cells(self, *, at_least: int = 0) -> pl.DataFrame:
        return self.frame.with_columns(pl.exclude(LINE).cast(pl.String))

    def typed(self, schema: dict[str, pl.DataType]) -> pl.DataFrame | None:
        found = self.frame.schema
        if any(kind != pl.String and not found[name].is_numeric() for name, kind in schema.items()):
            return None
        return self.frame.drop(LINE).cast(pl.Schema(schema))


@dataclass(frozen=True)
class TextBlock:
    source: str
    text: str
    first_line: int
    separator: str
    names: Sequence[str]

    def cells(self, *, at_least: int = 0) -> pl.DataFrame:
        """Every cell as text, and LINE. A row with under `at_least` cells is refused."""
        frame = self.typed(dict.fromkeys(self.names, pl.String())) if '"' not in self.text else None
        if frame is not None:
            lines = pl.int_range(self.first_line, self.first_line + frame.height)
            return frame.with_columns(lines.alias(LINE))
        numbered = list(self._rows(at_least))
        columns = zip(*(row for _, row in numbered), strict=True)
        data = dict(zip(self.names, columns, strict=False)) or None
        frame = pl.DataFrame(data, schema=dict.fromkeys(self.names, pl.String))
        return frame.with_columns(pl.Series(LINE, [line for line, _ in numbered], pl.Int64))

    def typed(self, schema: dict[str, pl.DataType]) -> pl.DataFrame | None:
        """The quick way, for a block whose every line is one full row; None for any other."""
        data = self.text.encode()
        if data.startswith(b"#") or (b"#" in data and b"\n#" in data):
            return None
        try:
            frame = pl.read_csv(
                data,
                has_header=False,
                separator=self.separator,
                schema=schema,
                null_values=["NA", "null"] if b"NA" in data or b"null" in data else None,
            )
        except pl.exceptions.PolarsError:
            return None
        is_full = data.count(self.separator.encode()) == frame.height * (len(schema) - 1)
        return frame if is_full else None

    def _rows(self, at_least: int) -> Iterator[tuple[int, Row]]:
        width = len(self.names)
        reader = split_rows(io.StringIO(self.text), self.separator)
        done = 0
        for row in reader:
            line, spans, done = self.first_line + done, reader.line_num - done, reader.line_num
            if not any(cell.strip() for cell in row) or _is_remark(row, width):
                continue
            runs_off_the_end = len(row) < width and row[-1].endswith("\n")
            if runs_off_the_end or (spans > 1 and any(map(self._swallows_rows, row))):
                raise VesicaError(
                    f"{self.source}, line {line}: a quotation mark is never closed; remove it."
                )
            if len(row) < at_least or any(cell.strip() for cell in row[width:]):
                raise VesicaError(
                    f"{self.source}, line {line}: {len(row)} cells under a header of {width};"
                    " check that the file is whole, and quote cells that hold the separator."
                )
            yield line, row[:width] + [""] * (width - len(row))

    def _swallows_rows(self, cell: str) -> bool:
        separators = max(len(self.names) - 1, 1)
        return any(line.count(self.separator) == separators for line in cell.split("\n")[1:])


Block = FrameBlock | TextBlock


def text_blocks(
    head: str, stream: TextIO, source: str, first_line: int, separator: str, names: Sequence[str]
) -> Iterator[TextBlock]:
    """Whole rows, from `head` and then from the rest of the stream."""
    while text := head + stream.read(BLOCK_CHARACTERS) + stream.readline():
        head = ""
        if '"' in text and text.count('"') % 2:
            text += _rest_of_quoted_cell(stream)
        yield TextBlock(source, text, first_line, separator, names)
        first_line += text.count("\n")


def tidy(columns: pl.Expr) -> pl.Expr:
    """Text without padding, in one Unicode form, and null where it says that there is no value."""
    text = columns.str.strip_chars().str.strip_chars("\0\ufeff\u200b").str.normalize("NFC")
    return pl.when(~text.str.to_lowercase().is_in(MISSING)).then(text)


def _rest_of_quoted_cell(stream: TextIO) -> str:
    lines: list[str] = []
    while len(lines) < 1000 and (line := stream.readline()):
        lines.append(line)
        if line.count('"') % 2:
            break
    return "".join(lines)


def _is_remark(row: Row, width: int) -> bool:
    """A comment among the rows. An id such as #12, with its values beside it, is none."""
    first = row[0].lstrip()
    if not first.startswith(("#", "```")):
        return False
    return len(row) != width or not any(row[1:]) or bool(re.match(r"#\s+\D", first))
