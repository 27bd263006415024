"""Published matrices with a known flaw, which their descriptors declare."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from vesica_etl.formats.blocks import Block, TextBlock
from vesica_etl.formats.contents import Contents
from vesica_etl.formats.files import incomplete
from vesica_etl.formats.grid import open_grid
from vesica_etl.formats.labels import find_columns
from vesica_etl.formats.layout import unique_names
from vesica_etl.formats.matrix import collect_matrix


def read_without(
    omit: Collection[str], path: Path, *, sheet: str | None, id_column: str | None
) -> Contents:
    """A sample that is omitted may occur twice, which is one reason to omit it."""
    with open_grid(path, sheet=sheet) as grid:
        names = list(zip(grid.header, unique_names(grid.header), strict=True))
        omitted = {unique for typed, unique in names if typed in omit}
        header = [unique if unique in omitted else typed for typed, unique in names]
        columns = find_columns(replace(grid, header=header), id_column)
        kept = [name for name in columns.samples if name not in omitted]
        return Contents(*collect_matrix(grid, replace(columns, samples=kept or columns.samples)))


def read_whole_rows(
    path: Path, fewest: int, *, sheet: str | None, id_column: str | None
) -> Contents:
    """Ragged rows are left out, where enough whole ones show that the file is not cut."""
    ragged: list[str] = []

    def whole(block: Block) -> Block:
        if not isinstance(block, TextBlock):
            return block
        lines = block.text.split("\n")
        for n, line in enumerate(lines):
            if line.strip() and line.count(block.separator) != len(block.names) - 1:
                ragged.append(f"{path.name}, line {block.first_line + n}")
                lines[n] = ""
        return replace(block, text="\n".join(lines))

    with open_grid(path, sheet=sheet) as grid:
        columns = find_columns(grid, id_column)
        matrix, labels = collect_matrix(replace(grid, blocks=map(whole, grid.blocks)), columns)
    if ragged and labels.height < fewest:
        raise incomplete(path, f"it has a ragged row, and only {labels.height:,} whole ones")
    return Contents(matrix, labels, left_out=[(row, "not one cell a column") for row in ragged])
