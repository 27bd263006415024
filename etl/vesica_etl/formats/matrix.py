"""A table of features by samples, read in blocks straight into one float32 array."""

from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vesica.errors import VesicaError
from vesica.matrix import Matrix
from vesica_etl.formats.blocks import LINE, Block, tidy
from vesica_etl.formats.grid import Grid, open_grid
from vesica_etl.formats.labels import Columns, find_columns
from vesica_etl.formats.layout import unique_names
from vesica_etl.formats.numbers import parse_numbers
from vesica_etl.formats.table import TOTAL

MAX_VALUES = 500_000_000
MAX_FEATURES = 2_000_000

Values = NDArray[np.float32]


def read_matrix(
    path: Path | str, *, sheet: str | None = None, id_column: str | None = None
) -> Matrix:
    """Feature ids and sample names are as the file has them, and an id may repeat."""
    return read_labelled(path, sheet=sheet, id_column=id_column)[0]


def read_labelled(
    path: Path | str, *, sheet: str | None = None, id_column: str | None = None
) -> tuple[Matrix, pl.DataFrame]:
    """The matrix, and its label columns as text (the id first), one row for each of its rows."""
    with open_grid(Path(path), sheet=sheet) as grid:
        return collect_matrix(grid, find_columns(grid, id_column))


def collect_matrix(grid: Grid, columns: Columns) -> tuple[Matrix, pl.DataFrame]:
    width = len(columns.samples)
    check_size(grid.source, grid.expected_rows // 2, width)
    # A bytearray grows in place, where joining blocks would hold the matrix twice.
    buffer, parts, height = bytearray(), [], 0
    for block in grid.blocks:
        labels, values = _read_block(grid, block, columns)
        height += labels.height
        check_size(grid.source, height, width)
        buffer += values.data if values.size else b""
        parts.append(labels)
    if not height:
        raise VesicaError(f"{grid.source} has a header but no rows; export it again.")
    labels = pl.concat(parts)
    if labels[columns.feature].tail(1).str.contains(TOTAL).item():
        labels = labels.head(-1)
    values = np.frombuffer(buffer, np.float32).reshape(height, width)[: labels.height]
    features = labels[columns.feature].fill_null("").to_list()
    return Matrix(features, columns.samples, values), labels


def check_size(source: str, features: int, samples: int) -> None:
    if features > MAX_FEATURES or features * samples > MAX_VALUES:
        raise VesicaError(
            f"{source} is over the limit of {MAX_VALUES:,} values or {MAX_FEATURES:,} features"
            " for a matrix; keep only the features or samples that are needed."
        )


def _read_block(grid: Grid, block: Block, columns: Columns) -> tuple[pl.DataFrame, Values]:
    names = unique_names(grid.header)
    schema: dict[str, pl.DataType] = dict.fromkeys(names, pl.String())
    schema.update(dict.fromkeys(columns.samples, pl.Float32()))
    frame = block.typed(schema)
    values = None if frame is None else frame[columns.samples].to_numpy(order="c")
    if frame is None or values is None or np.isinf(values).any():
        frame = block.cells(at_least=names.index(columns.samples[-1]) + 1)
        values = _typed_by_hand(grid.source, frame, columns.samples)
    labels = frame[[columns.feature, *columns.labels]].select(tidy(pl.all()))
    blank = np.array(labels.select(pl.all_horizontal(pl.all().is_null())).to_series())
    if blank.any():
        blank[blank] = np.isnan(values[blank]).all(axis=1)
        labels, values = labels.filter(~blank), values[~blank]
    return labels, np.ascontiguousarray(values)


def _typed_by_hand(source: str, cells: pl.DataFrame, samples: list[str]) -> Values:
    """For numbers in another notation, and to name the cell that is none."""

    def place(index: int) -> str:
        column, row = divmod(index, cells.height)
        return f"{source}, line {cells[LINE][row]}, column '{samples[column]}'"

    stacked = pl.concat([cells[name] for name in samples], rechunk=True)
    numbers = parse_numbers(stacked, place)
    too_large = (numbers.abs() > float(np.finfo(np.float32).max)).arg_true()
    if too_large.len():
        raise VesicaError(
            f"{place(too_large[0])}: {stacked[too_large[0]]} is too large; correct it."
        )
    return numbers.cast(pl.Float32).to_numpy().reshape(len(samples), cells.height).T
