"""A matrix as the source measured it, under the cohort's sample names."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
import polars as pl

from vesica.dataset import Measured
from vesica.errors import VesicaError
from vesica.gene_names import ensembl_id
from vesica.matrix import Matrix
from vesica_etl.contents import Contents
from vesica_etl.descriptor import Annotation, Layer
from vesica_etl.formats.matrix import check_size
from vesica_etl.formats.numbers import to_numbers, try_numbers
from vesica_etl.formats.soft import read_platform
from vesica_etl.formats.table import find_column, read_table
from vesica_etl.harmonize.scales import GENOME_WIDE, LOG_CEILING, check_scale, unlog
from vesica_etl.harmonize.words import listed, require_column

SYMBOL_COLUMNS = ("gene symbol", "symbol", "hugo symbol", "hgnc symbol", "gene name", "gene")
LENGTH_COLUMNS = ("length", "gene length", "exon length")
FAMILIAR_GENES = frozenset(
    {"ACTB", "GAPDH", "B2M", "TP53", "RB1", "FGFR3", "ERBB2", "EGFR", "MKI67", "CDKN2A"}
    | {"KRT5", "KRT14", "KRT20", "GATA3", "FOXA1", "UPK2", "PPARG", "CD8A", "CD274", "CASP1"}
)
BLOCK_VALUES = 4_000_000


def joined(parts: list[Contents], source: str) -> Contents:
    """Parts side by side. A feature that one lacks is missing in its samples."""
    matrices = [part.matrix for part in parts if part.matrix is not None]
    if len(matrices) < len(parts):
        raise VesicaError(
            f"{source} holds no values; they are in a supplementary file of the series,"
            " so fetch that and give it with --expression."
        )
    if len(parts) == 1:
        return parts[0]
    samples = [name for matrix in matrices for name in matrix.samples]
    features = list(matrices[0].features)
    if all(list(matrix.features) == features for matrix in matrices):
        check_size(source, len(features), len(samples))
        values = np.hstack([matrix.values for matrix in matrices])
        return replace(parts[0], matrix=Matrix(features, samples, values))
    if any(len(matrix.row_of) < len(matrix.features) for matrix in matrices):
        raise VesicaError(
            f"The parts of {source} repeat features and list different ones; merge them."
        )
    features = list(dict.fromkeys(name for matrix in matrices for name in matrix.features))
    check_size(source, len(features), len(samples))
    turned = [Matrix(m.samples, m.features, m.values.T).columns(features) for m in matrices]
    values = np.hstack([matrix.values.T for matrix in turned])
    return Contents(Matrix(features, samples, np.ascontiguousarray(values)))


def has_genes_in_columns(matrix: Matrix) -> bool:
    """Told from the names alone, where no clinical table shows it."""

    def are_genes(names: Sequence[str]) -> bool:
        return any(name in FAMILIAR_GENES or ensembl_id(name) for name in names)

    is_short = len(matrix.features) < max(len(matrix.samples), GENOME_WIDE)
    return is_short and are_genes(matrix.samples) and not are_genes(matrix.features)


def empty_samples(matrix: Matrix) -> set[str]:
    """Those with no value at all, beside others that have some."""
    is_empty = np.isnan(np.fmax.reduce(matrix.values, axis=0, initial=np.nan))
    return set() if is_empty.all() else set(compress(matrix.samples, is_empty))


def turned_over(matrix: Matrix) -> Matrix:
    return Matrix(matrix.samples, matrix.features, np.ascontiguousarray(matrix.values.T))


def under_names(matrix: Matrix, column_of: Mapping[str, int]) -> Matrix:
    """The chosen columns, sorted by name, so that the file's order leaves no trace."""
    names = sorted(column_of)
    order = [column_of[name] for name in names]
    values = matrix.values
    if len(order) < values.shape[1] or not values.flags.writeable:
        values = values.take(order, axis=1)
    elif order != sorted(order):
        # In place and in blocks: a second copy of a methylation matrix is most of a gigabyte.
        step = max(BLOCK_VALUES // len(order), 1)
        for start in range(0, len(values), step):
            values[start : start + step] = values[start : start + step].take(order, axis=1)
    return Matrix(matrix.features, names, values)


def measured(matrix: Matrix, layer: str, spec: Layer, annotation: pl.DataFrame | None) -> Measured:
    for sentinel in spec.missing:
        matrix.values[matrix.values == np.float32(sentinel)] = np.nan
    if spec.logged:
        if (highest := np.nanmax(matrix.values)) > LOG_CEILING:
            raise VesicaError(
                f"The {layer} values reach {highest:,.0f}, so they are not logs;"
                f" declare them as plain {spec.scale} (--scale {spec.scale}, without --logged)."
            )
        matrix = unlog(matrix)
        if spec.scale == "counts":
            np.rint(matrix.values, out=matrix.values)
    check_scale(matrix, spec.scale, layer)
    return Measured(matrix, spec.scale, annotation)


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
