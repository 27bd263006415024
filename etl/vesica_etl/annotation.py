"""The gene and the length of each row of a matrix, from its own labels or a platform's table."""

from pathlib import Path

import polars as pl

from vesica.errors import VesicaError
from vesica.matrix import Matrix
from vesica_etl.descriptor import Annotation
from vesica_etl.formats.numbers import to_numbers, try_numbers
from vesica_etl.formats.soft import read_platform
from vesica_etl.formats.table import find_column, read_table
from vesica_etl.harmonize.words import listed, require_column

SYMBOL_COLUMNS = ("gene symbol", "symbol", "hugo symbol", "hgnc symbol", "gene name", "gene")
LENGTH_COLUMNS = ("length", "gene length", "exon length")


def own_annotation(labels: pl.DataFrame | None) -> pl.DataFrame | None:
    """The symbols and lengths that a matrix file gives beside its ids."""
    if labels is None:
        return None
    columns = []
    symbols = find_column(labels.columns[1:], *SYMBOL_COLUMNS)
    # A "gene name" may also be the name written out: "tumor protein p53".
    if symbols and labels[symbols].str.contains(r"[^/] [^/]").sum() < labels[symbols].count() / 2:
        columns.append(labels[symbols].alias("gene"))
    lengths = find_column(labels.columns[1:], *LENGTH_COLUMNS)
    if lengths and (numbers := try_numbers(labels[lengths])) is not None:
        columns.append(numbers.alias("length"))
    return pl.DataFrame(columns) if columns else None


def annotation_from(path: Path, spec: Annotation, matrix: Matrix) -> pl.DataFrame:
    table = read_platform(path, gene_column=spec.gene, platform=spec.sheet)
    if spec.length:
        plain = read_table(path)
        lengths = to_numbers(
            plain[require_column(spec.length, plain.columns, path.name)], source=path.name
        )
        table = table.join(
            pl.select(probe=plain[:, 0], length=lengths).unique("probe", keep="first"),
            "probe",
            "left",
        )
    features = pl.DataFrame({"probe": matrix.features})
    rows = features.join(table, "probe", "left", maintain_order="left")
    if rows["gene"].count() < rows.height / 20:
        if not spec.optional:
            raise VesicaError(
                f"{path.name} describes {listed(table['probe'], 3)}, not the matrix's"
                f" {listed(matrix.features, 3)}; give the table of its own platform."
            )
        return rows.select(gene=pl.lit(None, pl.String))
    # A probe that its platform's table omits has no gene.
    return rows.drop("probe").with_columns(pl.col("gene").fill_null(""))
