"""Putting a cohort's expression beside a reference's: the scale, the genes and the samples."""

from collections.abc import Collection, Iterable, Sequence
from itertools import compress

import numpy as np
import polars as pl
import polars.selectors as cs

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.library import Library
from vesica.matrix import Matrix
from vesica.vocabulary import GENE_CENTRED_UNITS, LOG2_CPM, LOG2_LINEAR, LOG2_TPM

TPM = (LOG2_TPM,)
# Within a sample, one gene's value can be compared with another's.
ABUNDANCE = (*TPM, LOG2_LINEAR, "log2")
LOGARITHMIC = (*ABUNDANCE, LOG2_CPM, "log-ratio")

FEWEST_SAMPLES_TO_SCALE_BY = 10


def expression_for(
    method: str, cohort: Cohort, units: Collection[str], only: Iterable[str] = ()
) -> Matrix:
    """The samples that have expression, by the genes that were measured in all of them.

    Reading takes longer than most methods do, so one that needs `only` some genes names them.
    """
    unit = cohort.layer().unit
    if unit not in units:
        raise NotApplicableError(
            f"{method} cannot take {cohort.name}, whose expression is in {unit}:"
            f" {_way_out(unit, units)}."
        )
    genes = genes_to_read(cohort, only)
    matrix = cohort.matrix(features=genes if len(genes) < len(cohort.layer().features) else None)
    measured = np.asarray(~np.isnan(matrix.values).all(axis=0))
    if not measured.any():
        raise NotApplicableError(f"None of these patients of {cohort.name} has expression data.")
    if not measured.all():
        matrix = matrix.columns(list(compress(matrix.samples, measured)))
    return without_gaps(matrix)


def genes_to_read(cohort: Cohort, only: Iterable[str]) -> Sequence[str]:
    """In the cohort's order. All, where it has none of them."""
    wanted, features = set(only), cohort.layer().features
    return [gene for gene in features if gene in wanted] or features


def without_gaps(matrix: Matrix) -> Matrix:
    has_gap = np.asarray(np.isnan(matrix.values).any(axis=1))
    return matrix.keep(~has_gap) if has_gap.any() else matrix


def _way_out(unit: str, units: Collection[str]) -> str:
    if unit == LOG2_CPM:
        return "it needs TPM, and `vesica load reference` brings the gene lengths for that"
    if units == TPM:
        return "it needs RNA-seq, loaded as counts, TPM or FPKM"
    assert unit in GENE_CENTRED_UNITS
    return "each gene has its own zero there, so load the values from before that step"


def reference_matrix(library: Library, name: str, where_to_get: str | None = None) -> Matrix:
    """A table of `gene` and numeric columns, by current symbol. Repeated genes are averaged."""
    table = library.table(name, where_to_get).filter(pl.col("gene").is_not_null())
    values = table.select(cs.numeric())
    matrix = Matrix(table["gene"].to_list(), values.columns, values.to_numpy().astype(np.float32))
    return matrix.grouped(library.catalogue.symbols(matrix.features), "mean")


def reference_genes(library: Library, name: str, where_to_get: str | None = None) -> list[str]:
    """A table's `gene` column as current symbols, without repeats."""
    genes = library.table(name, where_to_get)["gene"].drop_nulls()
    return list(dict.fromkeys(library.catalogue.symbols(genes)))


def shared_genes(
    method: str, expression: Matrix, genes: Iterable[str], at_least: int | None = None
) -> list[str]:
    """Those of the genes that were measured: at least half of them, unless a number is given."""
    wanted = list(genes)
    found = [gene for gene in wanted if gene in expression.row_of]
    needed = at_least or max(-(-len(wanted) // 2), 1)
    if len(found) < needed:
        raise NotApplicableError(
            f"{method} needs at least {needed:,} genes, and only {len(found):,} of the"
            f" {len(wanted):,} that it could use have a value in every sample: it is for"
            " genome-wide data, with the gene names that `vesica load reference` knows."
        )
    return found


def require_company(method: str, samples: Sequence[str]) -> None:
    if len(samples) < FEWEST_SAMPLES_TO_SCALE_BY:
        raise NotApplicableError(
            f"{method} scores each sample against the others, so it needs at least"
            f" {FEWEST_SAMPLES_TO_SCALE_BY} with expression data, and there are {len(samples)}."
        )
