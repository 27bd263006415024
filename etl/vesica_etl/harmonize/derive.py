"""From a layer as it was measured to the one that analyses read: a row per gene, on a log scale.

Everything here depends on its arguments alone, so a cohort comes out the same whether the gene
catalogue is loaded before it or after.
"""

from dataclasses import replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vesica.catalogue import Catalogue
from vesica.dataset import Derived, Measured
from vesica.matrix import Matrix
from vesica.vocabulary import LOG2_CPM, LOG2_LINEAR, LOG2_TPM
from vesica_etl.harmonize.genes import (
    MAPPING_COLUMNS,
    SUMMARY_ROW,
    gene_lengths,
    is_summary,
    map_genes,
)
from vesica_etl.harmonize.scales import GENOME_WIDE

_SUMMED_SCALES = ("counts", "tpm", "fpkm")
_READS_WITH_LENGTHS = 0.9
# The FPKM of a whole library add up to 10^9 over the mean transcript length: well above this.
_WHOLE_LIBRARY_FPKM = 1e5


def derive(layer: str, measured: Measured, catalogue: Catalogue) -> Derived:
    """Abundances are summed per gene, then logged; other values are logged, then averaged."""
    mapping = _mapping(layer, measured, catalogue)
    matrix, symbols = measured.matrix, mapping["symbol"].to_list()
    if measured.scale in _SUMMED_SCALES:
        abundance, unit = _abundance(layer, measured, mapping, catalogue)
        genes = abundance.grouped(symbols, "sum")
        np.log2(np.add(genes.values, 1, out=genes.values), out=genes.values)
        return Derived(genes, unit, mapping)
    unit = measured.scale
    if unit == "linear" and layer in ("expression", "mirna"):
        values = np.maximum(matrix.values, 0)  # an intensity below the background is none
        np.log2(np.add(values, 1, out=values), out=values)
        matrix, unit = replace(matrix, values=values), LOG2_LINEAR
    if symbols != list(matrix.features) or not mapping["symbol"].is_unique().all():
        matrix = matrix.grouped(symbols, "mean")
    return Derived(matrix, unit, mapping)


def expression_notes(measured: Measured, catalogue: Catalogue) -> list[str]:
    """What a user should know about how `derive` treats this expression matrix."""
    mapping = _mapping("expression", measured, catalogue)
    found = []
    if catalogue.is_empty:
        found.append("Gene names stay as typed until `vesica load reference`.")
    elif unknown := len(set(mapping["symbol"].drop_nulls()) - set(catalogue.genes["symbol"])):
        found.append(f"{unknown:,} names match no single gene of the catalogue and stay as typed.")
    if measured.scale == "fpkm" and not _is_whole_library(measured.matrix, mapping):
        found.append("FPKM of part of the genes cannot give TPM, and are kept as log2(FPKM+1).")
    if measured.scale == "counts":
        lengths = gene_lengths(measured, mapping["symbol"], catalogue)
        if not _has_lengths(measured.matrix, mapping, lengths):
            found.append("With no gene lengths at hand, counts become log2(CPM+1), not TPM.")
        elif lacking := (lengths.is_null() & mapping["symbol"].is_not_null()).sum():
            found.append(f"{lacking:,} rows have no known length; their TPM uses the median one.")
        if mapping.height < GENOME_WIDE:
            found.append(
                f"Counts are scaled to the total of these {mapping.height:,} rows alone; if they"
                " were cut from a larger matrix, load that one, or its TPM."
            )
    return found


def _mapping(layer: str, measured: Measured, catalogue: Catalogue) -> pl.DataFrame:
    if layer in ("expression", "copy_number"):
        return map_genes(measured, catalogue, is_summed=measured.scale in _SUMMED_SCALES)
    # miRNAs and methylation probes go by their own names.
    features = measured.matrix.features
    reasons = [SUMMARY_ROW if is_summary(name) else None for name in features]
    symbols = [None if reason else name for name, reason in zip(features, reasons, strict=True)]
    return pl.DataFrame({"symbol": symbols, "reason": reasons}, schema=MAPPING_COLUMNS)


def _abundance(
    layer: str, measured: Measured, mapping: pl.DataFrame, catalogue: Catalogue
) -> tuple[Matrix, str]:
    """The values before the logarithm, and the unit after it."""
    matrix, weights = measured.matrix, _in_library(mapping)
    if measured.scale == "tpm":
        return matrix, LOG2_TPM
    if measured.scale == "fpkm":
        if _is_whole_library(matrix, mapping):
            return _per_million(matrix, weights), LOG2_TPM
        # Scaling a few genes to a million would make each depend on which others were kept.
        return matrix, LOG2_LINEAR
    if layer == "expression":
        lengths = gene_lengths(measured, mapping["symbol"], catalogue)
        if _has_lengths(matrix, mapping, lengths):
            weights /= lengths.fill_null(lengths.median()).to_numpy()
            return _per_million(matrix, weights), LOG2_TPM
    return _per_million(matrix, weights), LOG2_CPM


def _in_library(mapping: pl.DataFrame) -> NDArray[np.float64]:
    """1 for a row whose reads belong in a sample's total, even if it names no single gene."""
    return mapping["reason"].ne_missing(SUMMARY_ROW).to_numpy().astype(np.float64)


def _per_million(matrix: Matrix, weights: NDArray[np.float64]) -> Matrix:
    values = matrix.values * weights.astype(np.float32)[:, None]
    totals = _sums(values, axis=0)
    values *= (1e6 / np.where(totals > 0, totals, np.nan)).astype(np.float32)
    return replace(matrix, values=values)


def _sums(values: NDArray[np.float32], axis: int) -> NDArray[np.float64]:
    sums = np.asarray(values.sum(axis=axis, dtype=np.float64))
    return np.asarray(np.nansum(values, axis, np.float64)) if np.isnan(sums).any() else sums


def _has_lengths(matrix: Matrix, mapping: pl.DataFrame, lengths: pl.Series) -> bool:
    is_known = lengths.is_not_null().to_numpy()
    if is_known.all() or not is_known.any():
        return bool(is_known.any())
    reads = _sums(matrix.values, axis=1) * _in_library(mapping)
    return bool(reads[is_known].sum() >= _READS_WITH_LENGTHS * reads.sum())


def _is_whole_library(fpkm: Matrix, mapping: pl.DataFrame) -> bool:
    if mapping.height >= GENOME_WIDE:
        return True
    totals = _sums(fpkm.values[_in_library(mapping) > 0], axis=0)
    return bool(np.median(totals) >= _WHOLE_LIBRARY_FPKM)
