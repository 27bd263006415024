"""GEO's series matrix, and the sample table that GEOquery makes of it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TextIO

import polars as pl

from vesica.errors import VesicaError
from vesica.matrix import Matrix
from vesica_etl.formats.blocks import TextBlock, text_blocks
from vesica_etl.formats.characteristics import sample_frame
from vesica_etl.formats.contents import Contents
from vesica_etl.formats.files import incomplete, open_text
from vesica_etl.formats.grid import Grid
from vesica_etl.formats.labels import Columns
from vesica_etl.formats.layout import Row, unique_names
from vesica_etl.formats.matrix import collect_matrix
from vesica_etl.formats.table import read_table

_BEGIN, _END = "!series_matrix_table_begin", "!series_matrix_table_end"


def read_series_matrix(path: Path) -> Contents:
    """There is no matrix where the values are in a supplementary file, as for RNA-seq."""
    # Submitters' descriptions come in any encoding, and no one can save GEO's file again.
    with open_text(path, errors="replace") as stream:
        rows = _preamble(path, stream)
        series = {row[0]: row[1] for row in reversed(rows) if len(row) > 1}
        samples = _samples(path, rows)
        declared = series.get("!sample_data_row_count", "")
        expected = int(declared) if declared.isdecimal() else 0
        matrix = _matrix(path, stream, len(rows) + 3, expected)
    title = series.get("!series_title", series.get("!series_geo_accession", ""))
    platform = series.get("!sample_platform_id")
    return Contents(matrix, samples=samples, platform=platform, title=title)


def read_sample_table(path: Path) -> pl.DataFrame:
    """An export of GEOquery's `pData`, in the form of a series matrix's samples."""
    table = read_table(path)
    names = table["geo_accession" if "geo_accession" in table.columns else table.columns[0]]
    fields = [re.sub(r"\.\d+$", "", column) for column in table.columns]
    rows = (zip(fields, row, strict=True) for row in table.iter_rows())
    return sample_frame(dict(zip(names, rows, strict=True)))


def _preamble(path: Path, stream: TextIO) -> list[Row]:
    rows: list[Row] = []
    while line := stream.readline():
        if line.lower().startswith(_BEGIN):
            return rows
        if not rows and not line.lstrip('"').startswith("!"):
            raise VesicaError(
                f"{path.name} is not a GEO series matrix, which begins with !Series_title;"
                " download the file that ends in _series_matrix.txt.gz."
            )
        name, *cells = _cells(line)
        rows.append([name.lower(), *cells])
    raise incomplete(path, "it ends before its table begins")


def _cells(line: str) -> Row:
    # GEO puts quotes round a cell and does not escape those inside it.
    return [cell.removeprefix('"').removesuffix('"') for cell in line.rstrip().split("\t")]


def _samples(path: Path, rows: list[Row]) -> pl.DataFrame:
    fields = [row for row in rows if row[0].startswith("!sample_")]
    names = next((row[1:] for row in fields if row[0] == "!sample_geo_accession"), None)
    if not names:
        raise VesicaError(f"{path.name} has no line !Sample_geo_accession; download it again.")
    return sample_frame(
        {
            name: [(row[0].removeprefix("!sample_"), row[i]) for row in fields if i < len(row)]
            for i, name in enumerate(names, start=1)
        }
    )


def _matrix(path: Path, stream: TextIO, first_line: int, expected_rows: int) -> Matrix | None:
    header = stream.readline()
    if header.lower().startswith(_END):
        return None
    names = unique_names(_cells(header))
    first_row = stream.readline()
    if first_row.lower().startswith(_END):
        return None
    blocks = text_blocks(first_row, stream, path.name, first_line, "\t", names)
    grid = Grid(path.name, names, [], expected_rows, _up_to_end_marker(path, blocks))
    return collect_matrix(grid, Columns(names[0], [], names[1:]))[0]


def _up_to_end_marker(path: Path, blocks: Iterator[TextBlock]) -> Iterator[TextBlock]:
    """A block is passed on only once the next is seen, so a cut row is reported as a cut file."""
    held = None
    for block in blocks:
        if held is not None:
            yield held
        if _END in block.text:
            yield replace(block, text=block.text.partition(_END)[0])
            for _ in blocks:  # gzip checks its sum only at the very end
                pass
            return
        held = block
    raise incomplete(path, f"it lacks the closing line {_END}")
