"""Firehose's merged miRNA files: two header rows, and three columns for each aliquot."""

from pathlib import Path

from vesica.errors import VesicaError
from vesica.matrix import Matrix
from vesica_etl.formats.blocks import text_blocks
from vesica_etl.formats.files import open_text
from vesica_etl.formats.grid import Grid
from vesica_etl.formats.labels import Columns
from vesica_etl.formats.layout import unique_names
from vesica_etl.formats.matrix import collect_matrix


def read_mirna(path: Path, *, measure: str = "reads_per_million_miRNA_mapped") -> Matrix:
    """Reads per million, or with `measure="read_count"` the counts."""
    with open_text(path) as stream:
        aliquots, measures = (stream.readline().rstrip().split("\t") for _ in range(2))
        if len(aliquots) != len(measures) or measure not in measures:
            raise VesicaError(
                f"{path.name} is not in Firehose's layout, whose second row names {measure};"
                " load it as a plain matrix."
            )
        names = unique_names(aliquots)
        wanted = [position for position, name in enumerate(measures) if name == measure]
        grid = Grid(path.name, names, [], 0, text_blocks("", stream, path.name, 3, "\t", names))
        matrix, _ = collect_matrix(grid, Columns(names[0], [], [names[i] for i in wanted]))
    return Matrix(matrix.features, [aliquots[i] for i in wanted], matrix.values)
