"""The mutation calls that count: non-synonymous ones, each once."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError

# The classes that maftools counts, and what a waterfall calls them.
KIND_OF = {
    "missense_mutation": "missense",
    "nonsense_mutation": "nonsense",
    "frame_shift_del": "frameshift",
    "frame_shift_ins": "frameshift",
    "in_frame_del": "in-frame indel",
    "in_frame_ins": "in-frame indel",
    "splice_site": "splice site",
    "translation_start_site": "start or stop lost",
    "nonstop_mutation": "start or stop lost",
}
MOST_UNCLASSIFIED = 0.2


def non_synonymous(cohort: Cohort) -> tuple[Cohort, pl.DataFrame]:
    """The sequenced patients, and their calls: patient, symbol, kind, site.

    A change that falls in two genes has two rows with one `site`.
    """
    sequenced, calls = cohort.assay("mutations")
    classification = pl.col("classification").fill_null("unknown").str.to_lowercase()
    unknown = calls.filter(classification == "unknown").height
    if unknown > MOST_UNCLASSIFIED * calls.height:
        raise NotApplicableError(
            f"{unknown:,} of the {calls.height:,} mutations of {cohort.name} have no class, so the"
            " non-synonymous cannot be counted: load them with their Variant_Classification."
        )
    by_position = ("chromosome", "start_position", "reference_allele", "tumour_allele")
    site = (
        pl.when(pl.col("start_position").is_not_null())
        .then(pl.concat_str(by_position, separator=" ", ignore_nulls=True))
        .otherwise(
            pl.concat_str(
                "symbol", "protein_change", classification, separator=" ", ignore_nulls=True
            )
        )
    )
    kind = classification.replace_strict(KIND_OF, default=None, return_dtype=pl.String)
    kept = calls.select("patient", "symbol", kind=kind, site=site).drop_nulls("kind")
    call = ["patient", "symbol", "site"]
    return sequenced, kept.sort(pl.all()).unique(call, keep="first", maintain_order=True)


def count_per_patient(sequenced: Cohort, calls: pl.DataFrame) -> NDArray[np.int64]:
    counts = dict(calls.group_by("patient").agg(pl.col("site").n_unique()).iter_rows())
    return np.array([counts.get(patient, 0) for patient in sequenced.patients["patient"]])
