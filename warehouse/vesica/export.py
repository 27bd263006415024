"""Writes a query's rows for other programs. Text stays text, also in a spreadsheet."""

import csv
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, TextIO

_FORMULA = re.compile(r"[\t\r]|\s*[=@]|\s*[+-](?![+-]*$|\d*\.?\d+(e[+-]?\d+)?$)", re.IGNORECASE)


def write_csv(file: TextIO, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(map(_csv_cell, header))
    writer.writerows(map(_csv_cell, row) for row in rows)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        # CSV has no types, and a spreadsheet would run such a cell. An apostrophe stops it.
        return f"'{value}" if _FORMULA.match(value) else value
    if isinstance(value, bool):
        return str(value).lower()
    return json.dumps(value, default=str) if isinstance(value, dict | list) else value
