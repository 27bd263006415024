"""Writes a query's rows for other programs. Text stays text, also in a spreadsheet."""

import csv
import json
import math
import re
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from vesica.errors import VesicaError
from vesica.files import check_destination, drafting

if TYPE_CHECKING:
    from psycopg import Cursor

    from vesica.db.connection import Connection

_FORMULA = re.compile(r"[\t\r]|\s*[=@]|\s*[+-](?![+-]*$|\d*\.?\d+(e[+-]?\d+)?$)", re.IGNORECASE)
_NO_TABLE = "This statement gives no table to write: leave out --output."
EXCEL_ROWS, EXCEL_CHARACTERS, EXCEL_WHOLE_NUMBERS = 1_048_575, 32_767, 10**15


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_csv_cell, header))
    writer.writerows(map(_csv_cell, row) for row in rows)


def write_file(path: Path, replace: bool, db: "Connection", query: str) -> None:
    """In the format of its suffix."""
    if path.suffix.lower() not in _WRITERS:
        raise VesicaError(f"{path} names no format: end it in one of {', '.join(_WRITERS)}.")
    check_destination(path, replace)
    with drafting(path) as draft:
        _WRITERS[path.suffix.lower()](draft, db, query)


def header_of(cursor: "Cursor[Any]") -> list[str]:
    if not cursor.description:
        raise VesicaError(_NO_TABLE)
    return [column.name for column in cursor.description]


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        # CSV has no types, and a spreadsheet would run such a cell. An apostrophe stops it.
        return f"'{value}" if _FORMULA.match(value) else value
    if isinstance(value, bool):
        return str(value).lower()
    return _as_text(value) if isinstance(value, dict | list) else value


def _as_text(value: Any) -> str:
    return json.dumps(value, default=str) if isinstance(value, dict | list) else str(value)


def _write_csv_file(path: Path, db: "Connection", query: str) -> None:
    cursor = db.execute(query)
    with path.open("w", encoding="utf-8", newline="") as file:
        write_csv(file, header_of(cursor), cursor)


def _write_parquet(path: Path, db: "Connection", query: str) -> None:
    from vesica.db.frames import read_frame

    try:
        rows = read_frame(db, query)
    except TypeError:
        raise VesicaError(
            "A column has no Parquet type, such as an array of arrays: cast it with ::text."
        ) from None
    if not rows.width:
        raise VesicaError(_NO_TABLE)
    rows.write_parquet(path)


def _write_excel(path: Path, db: "Connection", query: str) -> None:
    import xlsxwriter

    cursor = db.execute(query)
    header = header_of(cursor)
    if cursor.rowcount > EXCEL_ROWS:
        raise VesicaError(
            f"A sheet holds {EXCEL_ROWS:,} rows, and the query gives {cursor.rowcount:,}: write"
            " .parquet or .csv."
        )
    with xlsxwriter.Workbook(path, {"constant_memory": True, "tmpdir": path.parent}) as book:
        sheet = book.add_worksheet()
        # Excel reads a cell afresh when it is edited, unless its format is Text.
        text = book.add_format({"num_format": "@"})
        day = book.add_format({"num_format": "yyyy-mm-dd"})
        moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        bold = book.add_format({"num_format": "@", "bold": True})
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(header) - 1, 19)
        for column, name in enumerate(header):
            _write_text(sheet, 0, column, name, bold)
        for row, values in enumerate(cursor, start=1):
            for column, value in enumerate(map(_excel_cell, values)):
                if isinstance(value, str):
                    _write_text(sheet, row, column, value, text)
                elif isinstance(value, date):
                    sheet.write(row, column, value, moment if isinstance(value, datetime) else day)
                elif value is not None:
                    sheet.write(row, column, value)


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    if text.startswith("<r>"):  # XlsxWriter would pass it on as the XML of a rich string
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], style)
    else:
        sheet.write_string(row, column, text, style)


def _excel_cell(value: Any) -> Any:
    """What Excel would round or cannot hold becomes text."""
    if isinstance(value, datetime) and value.tzinfo:
        value = value.astimezone(UTC).replace(tzinfo=None)
    if value is None or (isinstance(value, date) and value.year > 1900):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    if isinstance(value, int | Decimal) and abs(float(value)) < EXCEL_WHOLE_NUMBERS:
        return value
    if len(text := _as_text(value)) > EXCEL_CHARACTERS:
        raise VesicaError(
            f"A cell holds {EXCEL_CHARACTERS:,} characters, and the query gives one of"
            f" {len(text):,}: write .parquet or .csv."
        )
    return text


_WRITERS = {".csv": _write_csv_file, ".parquet": _write_parquet, ".xlsx": _write_excel}
