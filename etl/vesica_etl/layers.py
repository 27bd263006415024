"""A matrix as the source measured it, under the cohort's sample names."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
import polars as pl

from vesica.dataset import Measured
from vesica.errors import VesicaError
from vesica.gene_names import ensembl_id
from vesica.matrix import Matrix
from vesica_etl.descriptor import Layer
from vesica_etl.formats.contents import Contents
from vesica_etl.formats.matrix import check_size
from vesica_etl.harmonize.scales import GENOME_WIDE, LOG_CEILING, check_scale, unlog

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
