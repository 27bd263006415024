"""The stored validations that a verdict or a comparison rests on."""

import polars as pl

from vesica import variants
from vesica.cohort import Cohort

from .options import without_cutoff
from .tables import VALIDATION_EVIDENCE


def current_evidence(cohort: Cohort, **equal_to: str) -> pl.DataFrame:
    """One run for each signature and variant, on the cohort's own subset of patients.

    None is of a signature that has changed since.
    """
    rows = cohort.results(VALIDATION_EVIDENCE, **equal_to).to_dicts()
    latest: dict[tuple[str, str], int] = {}
    models, kept = cohort.library.models, []
    for row in rows:
        name, row["variant"] = row["signature"], without_cutoff(row["variant"])
        # NAME@VARIANT brings a subset of its own.
        is_of_subset = variants.subset_in(row["variant"]) == cohort.subset or "@" in name
        if is_of_subset and (name not in models or row["basis"].startswith(models[name].checksum)):
            key = name, row["variant"]
            latest[key] = max(latest.get(key, 0), row["run_id"])
            kept.append(row)
    kept = [row for row in kept if row["run_id"] in latest.values()]
    return pl.DataFrame(kept, VALIDATION_EVIDENCE.schema)
