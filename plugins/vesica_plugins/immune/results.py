"""An estimator's scores as result tables."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vesica.analysis import Result
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.matrix import Matrix
from vesica.tables import SAMPLE_SCORES, Table, integer, score_rows, text
from vesica_plugins.reference_matrix import genes_to_read
from vesica_plugins.score_families import UNSCORED, unscored_rows

IMMUNE_MARKERS = Table(
    "immune_markers",
    "One row per immune estimator and list of marker genes: how much of it the cohort has.",
    method=text("The estimator."),
    markers=text("The list: a cell type's markers, or the whole signature."),
    found=integer("Its genes that have a value in every sample."),
    total=integer("All its genes."),
    missing=text("The others."),
)
TABLES = (SAMPLE_SCORES, IMMUNE_MARKERS, UNSCORED)

GENOME_WIDE = 10_000
TOO_FEW_MARKERS = "fewer than half of its marker genes were measured"


def measured_markers(
    method: str, expression: Matrix, markers: Mapping[str, Sequence[str]]
) -> dict[str, list[int]]:
    """The rows of each list's genes, for the lists of which at least half was measured."""
    rows = {
        name: [expression.row_of[gene] for gene in genes if gene in expression.row_of]
        for name, genes in markers.items()
    }
    enough = {name: found for name, found in rows.items() if 2 * len(found) >= len(markers[name])}
    if not enough:
        raise NotApplicableError(
            f"{method} finds half of the marker genes for none of its cell types:"
            " it needs more genes than this cohort has in every sample."
        )
    return enough


def immune_result(
    method: str,
    cohort: Cohort,
    expression: Matrix,
    scores: Mapping[str, NDArray[np.float64]],
    markers: Mapping[str, Sequence[str]],
    *,
    only: Iterable[str] = (),
    is_cohort_scaled: bool = False,
    why_null: str = TOO_FEW_MARKERS,
    note: str = "",
) -> Result:
    genes = {gene for listed in markers.values() for gene in listed}
    # A gap in one sample takes the gene from all of them, and so ties their scores together.
    is_cohort_scaled |= len(expression.features) < len(genes_to_read(cohort, only))
    unscored = unscored_rows(expression.samples, scores, why_null)
    filled = sum(bool(np.isfinite(values).any()) for values in scores.values())
    sentences = [
        f"{method}: {filled} scores for {len(expression.samples):,} samples, from"
        f" {len(genes & expression.row_of.keys()):,} of {len(genes):,} marker genes.",
        "They depend on the other samples in the cohort." if is_cohort_scaled else "",
        f"{unscored.height:,} values are NULL: {why_null}." if unscored.height else "",
        note,
    ]
    return Result(
        {
            SAMPLE_SCORES: score_rows(
                expression.samples, scores, is_cohort_scaled=is_cohort_scaled
            ),
            IMMUNE_MARKERS: _coverage(method, expression, markers),
            UNSCORED: unscored,
        },
        summary=" ".join(filter(None, sentences)),
    )


def _coverage(
    method: str, expression: Matrix, markers: Mapping[str, Sequence[str]]
) -> pl.DataFrame:
    rows = []
    for name, genes in markers.items():
        missing = sorted(gene for gene in genes if gene not in expression.row_of)
        rows.append((method, name, len(genes) - len(missing), len(genes), ", ".join(missing)))
    return pl.DataFrame(rows, ["method", "markers", "found", "total", "missing"], orient="row")
