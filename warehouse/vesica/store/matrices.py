"""Stores a layer as measured and as derived, and derives it again for a new gene catalogue."""

import warnings
from collections.abc import Callable

import numpy as np
import polars as pl

from vesica.catalogue import Catalogue
from vesica.dataset import Derived, Measured
from vesica.db import arrays
from vesica.db.connection import Connection, scalar
from vesica.db.frames import copy_frame, read_frame
from vesica.matrix import Matrix
from vesica.store import checksums

Derive = Callable[[str, Measured, Catalogue], Derived]

# The other layers' features are not genes, so no catalogue changes them.
_GENE_LAYERS = ["expression", "copy_number"]
_SAMPLES_A_STEP = 256


def write_layer(
    db: Connection, cohort: str, layer: str, measured: Measured, derived: Derived, checksum: str
) -> None:
    if derived.matrix is measured.matrix and layer not in _GENE_LAYERS:
        write_matrix(db, cohort, layer, derived.matrix, checksum, measured.scale, derived.unit)
        return
    measured_id = write_matrix(db, cohort, layer, measured.matrix, checksum, scale=measured.scale)
    _write_derived(db, cohort, layer, measured_id, measured, derived)


def write_matrix(
    db: Connection,
    cohort: str,
    layer: str,
    matrix: Matrix,
    checksum: str,
    scale: str | None = None,
    unit: str | None = None,
) -> int:
    matrix_id: int = scalar(
        db,
        """insert into core.matrices (cohort, layer, scale, unit, features, checksum)
        values (%s, %s, %s, %s, %s, %s) returning matrix_id""",
        [cohort, layer, scale, unit, len(matrix.features), checksum],
    )
    arrays.write_values(db, matrix_id, matrix)
    return matrix_id


def read_matrix(db: Connection, matrix_id: int) -> Matrix:
    features, samples = arrays.read_features(db, matrix_id), arrays.read_samples(db, matrix_id)
    return Matrix(features, samples, arrays.read_values(db, matrix_id, features, len(samples)))


def derive_again(db: Connection, catalogue: Catalogue, derive: Derive) -> None:
    layers = db.execute(
        "select matrix_id, cohort, layer, scale from core.matrices"
        " where scale is not null and layer = any(%s) order by matrix_id",
        [_GENE_LAYERS],
    )
    for matrix_id, cohort, layer, scale in layers.fetchall():
        annotation = read_frame(
            db,
            "select gene, length from core.feature_genes where matrix_id = %s order by position",
            [matrix_id],
        )
        measured = Measured(read_matrix(db, matrix_id), scale, annotation)
        db.execute("delete from core.feature_genes where matrix_id = %s", [matrix_id])
        db.execute(
            "delete from core.matrices where cohort = %s and layer = %s and scale is null",
            [cohort, layer],
        )
        _write_derived(db, cohort, layer, matrix_id, measured, derive(layer, measured, catalogue))


def _write_derived(
    db: Connection, cohort: str, layer: str, measured_id: int, measured: Measured, derived: Derived
) -> None:
    features = derived.mapping.select("symbol", "reason").with_columns(
        matrix_id=measured_id,
        position=pl.int_range(pl.len()),
        feature=pl.Series(measured.matrix.features, dtype=pl.String),
    )
    if measured.annotation is not None:
        features = features.with_columns(measured.annotation.select(pl.col("^(gene|length)$")))
    copy_frame(db, "core", "feature_genes", features)
    checksum = checksums.of_matrix(derived.matrix)
    matrix_id = write_matrix(db, cohort, layer, derived.matrix, checksum, unit=derived.unit)
    if layer == "expression" and derived.matrix.features:
        summary = _distributions(derived.matrix).with_columns(matrix_id=matrix_id)
        copy_frame(db, "core", "sample_distributions", summary)


def _distributions(matrix: Matrix) -> pl.DataFrame:
    """Each sample's quartiles, and its correlation with the mean of the samples."""
    parts = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # a sample or gene with no value at all
        typical = np.concatenate(
            [np.nanmean(rows, axis=1) for rows in np.array_split(matrix.values, 16)]
        )
        for first in range(0, len(matrix.samples), _SAMPLES_A_STEP):
            block = np.ascontiguousarray(matrix.values[:, first : first + _SAMPLES_A_STEP].T)
            parts += [_distribution(values, typical) for values in block]
    names = ["missing_share", "minimum", "lower_quartile", "median", "upper_quartile", "maximum"]
    summary = pl.DataFrame(np.array(parts), schema=[*names, "mean", "correlation"], orient="row")
    return summary.with_columns(sample=pl.Series(matrix.samples))


def _distribution(values: np.ndarray, typical: np.ndarray) -> list[float]:
    present = ~np.isnan(values)
    if not present.any():
        return [1.0, *[np.nan] * 7]
    kept = values[present]
    # Sorting is vectorized, and several times faster than the selection behind np.quantile.
    ordered = np.sort(kept)
    ranks = np.linspace(0, len(kept) - 1, 5)
    low, high = ordered[np.floor(ranks).astype(int)], ordered[np.ceil(ranks).astype(int)]
    quartiles = low + (high - low) * (ranks % 1)
    correlation = np.corrcoef(kept, typical[present])[0, 1]
    return [1 - present.mean(), *quartiles, kept.mean(dtype=float), correlation]
