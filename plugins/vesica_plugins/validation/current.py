"""The stored validations that a verdict or a comparison rests on."""

import polars as pl

from vesica.cohort import Cohort

from .options import without_cutoff
from .tables import VALIDATION_EVIDENCE


def current_evidence(cohort: Cohort, **equal_to: str) -> pl.DataFrame:
    """One run for each signature and variant, and none of a signature that has changed since."""
    rows = cohort.results(VALIDATION_EVIDENCE, **equal_to)
    models = cohort.library.models
    checksums = {
        name: models[name].checksum for name in rows["signature"].unique() if name in models
    }
    now = pl.col("signature").replace_strict(
        checksums, default=pl.col("basis"), return_dtype=pl.String
    )
    variant = pl.Series([without_cutoff(label) for label in rows["variant"]], dtype=pl.String)
    rows = rows.with_columns(variant=variant).filter(pl.col("basis") == now)
    return rows.filter(pl.col("run_id") == pl.col("run_id").max().over("signature", "variant"))
