"""One sheet of an Excel or OpenDocument workbook, as text."""

from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from vesica.errors import VesicaError
from vesica_etl.formats.files import open_bytes, unpacked_size

if TYPE_CHECKING:
    from fastexcel import ExcelReader

MAX_WORKBOOK_BYTES = 200_000_000


def read_sheet(path: Path, sheet: str | None) -> pl.DataFrame:
    """Every row from the sheet's first on. A date reads 2024-01-31."""
    import fastexcel

    if unpacked_size(path) > MAX_WORKBOOK_BYTES:
        raise VesicaError(
            f"{path.name} is over the limit of {MAX_WORKBOOK_BYTES // 10**6} MB for a workbook;"
            " save the sheet as CSV."
        )
    with open_bytes(path) as stream:
        content = stream.read()
    try:
        book = fastexcel.read_excel(content)
        name = _only_table(book, path) if sheet is None else _named(book, path, sheet)
        return _cells(book, name)
    except fastexcel.FastExcelError as error:
        raise VesicaError(
            f"{path.name} cannot be read as a workbook (it may be cut, protected by a password,"
            " or a zip archive); unpack it, or save it again as .xlsx or CSV."
        ) from error


def _cells(book: "ExcelReader", name: str) -> pl.DataFrame:
    text = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
    exact = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
    # The library rounds to nine decimals when it writes a number as text.
    return text.select(
        pl.when(pl.col(column).cast(pl.Float64, strict=False) != exact[column])
        .then(exact[column].cast(pl.String))
        .otherwise(pl.col(column).str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "${1}"))
        .alias(column)
        for column in text.columns
    )


def _named(book: "ExcelReader", path: Path, sheet: str) -> str:
    for name in book.sheet_names:
        if name.strip().casefold() == sheet.strip().casefold():
            return name
    if sheet.isdecimal() and 1 <= int(sheet) <= len(book.sheet_names):
        return book.sheet_names[int(sheet) - 1]
    raise VesicaError(f"{path.name} has no sheet '{sheet}'; choose from {_list(book.sheet_names)}.")


def _only_table(book: "ExcelReader", path: Path) -> str:
    """Hidden and empty sheets, and notes of one column, leave no doubt about which is meant."""
    if len(book.sheet_names) == 1:
        return book.sheet_names[0]
    sheets = (book.load_sheet(name, header_row=None, dtypes="string") for name in book.sheet_names)
    widths = {s.name: s.width for s in sheets if s.visible == "visible" and s.height}
    tables = [name for name, width in widths.items() if width > 1] or list(widths)
    if len(tables) > 1:
        raise VesicaError(
            f"{path.name} has several sheets; name one of {_list(tables)} with --sheet, or with"
            " --expression-sheet if it holds the expression."
        )
    return (tables or book.sheet_names)[0]


def _list(names: list[str]) -> str:
    return ", ".join(f"'{name}'" for name in names)
