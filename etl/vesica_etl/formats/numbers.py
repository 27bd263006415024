"""Text to numbers, as they are typed in any country. What could mean two things is refused."""

from collections.abc import Callable

import polars as pl

from vesica.errors import VesicaError

# Words for "no value" in any column, in lower case. "None" is absent: it is a kind of therapy.
MISSING = (
    *("", "na", "n/a", "#n/a", "<na>", "nan", "null", ".", "--", "'--"),
    *("[not available]", "[not applicable]", "[unknown]", "[not evaluated]"),
    *("[not reported]", "[discrepancy]"),
)
# Where a number is due, these say the same.
NO_NUMBER = (
    *MISSING,
    *("-", "–", "—", "?", "nd", "n.d.", "n.a.", "none", "missing", "unknown", "unk"),
    *("not available", "not applicable", "not reported", "not specified"),
)

_GROUPING = {".": ",", ",": "."}


def to_numbers(column: pl.Series, *, source: str, lines: pl.Series | None = None) -> pl.Series:
    """The column as Float64. `source` names the file, and `lines` gives each row's line in it."""

    def place(row: int) -> str:
        where = f"row {row + 1}" if lines is None else f"line {lines[row]}"
        return f"{source}, {where}, column '{column.name}'"

    return parse_numbers(column, place)


def try_numbers(column: pl.Series) -> pl.Series | None:
    """The column as Float64, or None if it holds anything else, or no number at all."""
    try:
        numbers = parse_numbers(column, str)
    except VesicaError:
        return None
    return numbers if numbers.count() else None


def parse_numbers(cells: pl.Series, place: Callable[[int], str]) -> pl.Series:
    """Cells that share one way of writing numbers. `place` says where the nth cell stands."""
    plain = cells.cast(pl.Float64, strict=False).fill_nan(None)
    others = cells.filter(plain.is_null() & cells.is_not_null()).cast(pl.String)
    if not _tidy(others).count() and not plain.is_infinite().any():
        return plain
    text = _tidy(cells.cast(pl.String))
    point, comma = _read(text, "."), _read(text, ",")
    if point.null_count() == comma.null_count() == text.null_count():
        if text.str.contains(",", literal=True).any():
            row = (point != comma).arg_true()[0]
            raise VesicaError(
                f"{place(row)}: '{cells[row]}' may be {comma[row]:g} or {point[row]:.0f};"
                " save the numbers with a decimal point and no thousands separator."
            )
        return point
    numbers = point if point.null_count() <= comma.null_count() else comma
    unread = (numbers.is_null() & text.is_not_null()).arg_true()
    if unread.len():
        row = unread[0]
        raise VesicaError(f"{place(row)}: '{cells[row]}' {_fault(text.slice(row, 1))}.")
    return numbers


def _tidy(cells: pl.Series) -> pl.Series:
    text = pl.first().str.normalize("NFKC").str.strip_chars()
    number = text.str.replace(r"^[−–]", "-")
    absent = text.str.to_lowercase().is_in(NO_NUMBER)
    return cells.to_frame().select(pl.when(~absent).then(number)).to_series()


def _read(text: pl.Series, decimal: str) -> pl.Series:
    """The finite numbers that are well formed under this decimal mark; null elsewhere."""
    grouping = f"[{_GROUPING[decimal]} '’]"
    # Not \d: with every script's digits in it, the pattern takes longer to build than to run.
    whole = f"([0-9]*|[1-9][0-9]{{0,2}}({grouping}[0-9]{{3}})+)"
    pattern = f"^[+-]?{whole}([{decimal}][0-9]*)?([eE][+-]?[0-9]+)?$"
    well_formed = pl.first().str.contains(pattern)
    bare = pl.first().str.replace_all(grouping, "").str.replace(",", ".", literal=True)
    number = bare.cast(pl.Float64, strict=False)
    return text.to_frame().select(pl.when(well_formed & number.is_finite()).then(number))[:, 0]


def _fault(cell: pl.Series) -> str:
    if cell.cast(pl.Float64, strict=False).is_infinite().any():
        return "is infinite, as the log of zero is; correct it, or leave the cell empty"
    if _read(cell, ".").count() or _read(cell, ",").count():
        return "has another decimal mark than the other numbers; use a point throughout"
    return "is not a number; correct it, or leave the cell empty"
