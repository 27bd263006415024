"""Tables on the terminal."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import polars as pl

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def print_table(frame: "pl.DataFrame", title: str = "") -> None:
    print_rows(frame.columns, frame.rows(), title)


def print_rows(header: Sequence[str], rows: Iterable[Sequence[Any]], title: str = "") -> None:
    """One line a row, however wide, so that the output can be searched and piped."""
    rows = list(rows)
    cells = [[_cell(value) for value in row] for row in (header, *rows)]
    columns = range(len(header))
    widths = [max(len(row[i]) for row in cells) for i in columns]
    is_number = [any(type(row[i]) in (int, float, Decimal) for row in rows) for i in columns]
    cells.insert(1, ["-" * min(width, 60) for width in widths])
    lines = [
        "  ".join(
            cell.rjust(width) if right else cell.ljust(width)
            for cell, width, right in zip(row, widths, is_number, strict=True)
        ).rstrip()
        for row in cells
    ]
    sys.stdout.write("\n".join([title, *lines] if title else lines) + "\n")


def _cell(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.6g}" if abs(value) < 1e6 else f"{value:.0f}"
    text = json.dumps(value, default=str) if isinstance(value, dict | list) else str(value)
    return _CONTROL_CHARACTERS.sub(" ", text)
