"""Where the table is in the first rows of a file: its separator, its header and its names."""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from vesica_etl.formats.numbers import NO_NUMBER

Row = list[str]

SEPARATORS = "\t;|,"  # in order of preference: a comma is the likeliest to be part of a cell
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")

csv.field_size_limit(1 << 30)


def split_rows(lines: Iterable[str], separator: str) -> Any:
    """A csv reader, whose `line_num` counts the lines read."""
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def find_separator(lines: Sequence[str]) -> str:
    """The one that splits the most lines, and into the same number of cells."""
    if declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0]):
        return declared[1]
    content = [line for line in lines if line.strip()]
    content = [line for line in content if not line.startswith("#")] or content

    def regularity(separator: str) -> float:
        widths = Counter(len(row) for row in split_rows(content, separator))
        split = [count for width, count in widths.items() if width > 1]
        return (sum(split) + max(split, default=0)) / (2 * max(widths.total(), 1))

    best = max(SEPARATORS, key=regularity)
    # Spaces are R's default, but a column of names has them too.
    if regularity(best) < 0.5 and regularity(" ") >= 0.75 and len(content) > 1:
        return " "
    return best


def find_header(rows: Sequence[Row]) -> int:
    """The index of the first row that is no title, comment or blank."""
    content = [i for i, row in enumerate(rows) if _filled(row)]
    table = [i for i in content if not _is_comment(rows[i])] or content
    counts = sorted(_filled(rows[i]) for i in table)
    usual = counts[len(counts) * 3 // 4]
    # Sparse data may fill fewer cells than a title does, but the header fills the most.
    width = max([usual, *(_filled(rows[i]) for i in table if _is_words(rows[i]))])
    found = next(i for n, i in enumerate(table) if not _is_title(rows, table[n:], width))
    above = rows[found - 1] if found else []
    is_data = _is_data(rows[found], [rows[i] for i in table if i > found])
    if _filled(above) >= width and _is_comment(above) and is_data:
        return found - 1  # "#id  gene  chrom": the header itself is marked as a comment
    return found


def header_cells(header: Row, body: Sequence[Row]) -> Row:
    """One tidy name per column of the body; empty where the file gives none."""
    names = [" ".join(unicodedata.normalize("NFC", cell).split()) for cell in header]
    names[0] = names[0].removeprefix("#").strip() or names[0]
    rows = [row for row in body if _filled(row) and not _is_comment(row)]
    one_longer = rows and all(len(row) == len(names) + 1 for row in rows)
    if one_longer and any(row[-1].strip() for row in rows):
        return ["", *names]  # R writes no cell above the row names
    widest = max((len(row) for row in rows if not _filled(row[len(names) :])), default=0)
    return names + [""] * (widest - len(names))


def unique_names(header: Row) -> Row:
    """Unnamed columns become column_1…, and a repeat of age becomes "age (2)"."""
    names: dict[str, None] = {}
    repeats: Counter[str] = Counter()
    for position, cell in enumerate(header, start=1):
        name = base = cell or f"column_{position}"
        while name in names:
            repeats[base] += 1
            name = f"{base} ({repeats[base] + 1})"
        names[name] = None
    return list(names)


def _is_title(rows: Sequence[Row], rest: Sequence[int], width: int) -> bool:
    """Whether the first of the remaining rows stands above the header."""
    if len(rest) == 1:
        return False
    row, following, *later = (rows[i] for i in rest)
    filled, label = _filled(row), row[0].strip()
    if filled <= 2 and label.endswith(":") and not "".join(row[1:]).strip().endswith(":"):
        return True  # "Exported:, 2024-01-31"
    is_set_apart = not _filled(rows[rest[0] + 1])
    names_follow = not _is_data(following, later) and _filled(following) >= max(filled, width - 1)
    numbers_follow = any(map(_has_number, later))
    if names_follow and numbers_follow and is_set_apart:
        return True
    if filled >= width:
        return False
    if filled == 1 and label:  # unless it is R's header over a single column
        return width > 2 or not _has_number(following) or " " in label
    if filled == width - 1:  # unless the cell above the row names is absent or empty
        return names_follow and numbers_follow and bool(label)
    if _is_words(row) and not is_set_apart and _filled(following) >= width - 1:
        return names_follow  # or else a header that leaves some columns unnamed
    return filled * 2 <= width or names_follow


def _is_data(row: Row, later: Sequence[Row]) -> bool:
    """Names are words that do not come again below, and ids are numbered alike."""
    if not _is_words(row):
        return True
    if not later:
        return False
    shapes = {re.sub(r"\d+", "0", cells[0].strip()) for cells in (row, later[0])}
    pairs = (pair for other in later[:5] for pair in zip(row, other, strict=False))
    repeats = sum(bool(ours.strip()) and ours == theirs for ours, theirs in pairs)
    return (len(shapes) == 1 and "0" in shapes.pop()) or repeats > len(row)


def _filled(row: Row) -> int:
    return sum(1 for cell in row if cell.strip())


def _is_comment(row: Row) -> bool:
    return row[0].startswith(("#", "```", "sep="))


def _has_number(row: Row) -> bool:
    return any(_NUMBER.fullmatch(cell.strip()) for cell in row)


def _is_words(row: Row) -> bool:
    cells = (cell.strip() for cell in row)
    return not any(_NUMBER.fullmatch(cell) or cell.lower() in NO_NUMBER for cell in cells if cell)
