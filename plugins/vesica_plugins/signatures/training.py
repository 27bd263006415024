"""Whether a cohort's patients are new to a model."""

import hashlib
from collections.abc import Sequence
from typing import Literal

import polars as pl

from vesica.cohort import Cohort
from vesica.errors import VesicaError
from vesica.library import Library, similar

from .signature import Training

Role = Literal["training", "overlapping", "external", "unknown"]
ELSEWHERE = "elsewhere"


def patient_keys(cohort: Cohort, *, taken_only: bool = False) -> set[str]:
    """What identifies the cohort's patients in any other cohort."""
    if "patient_keys" not in cohort.frames:
        return set()
    rows = cohort.frame("patient_keys")
    if taken_only:
        rows = rows.filter(pl.col("patient").is_in(cohort.patients["patient"].implode()))
    return set(rows["key"])


def _hashed(keys: set[str]) -> set[str]:
    """The space stays readable, so that an export can tell ids from digests of data."""
    digests = {key: hashlib.sha256(key.encode()).hexdigest()[:16] for key in keys}
    return {f"{key.partition(':')[0] * (':' in key)}:{digest}" for key, digest in digests.items()}


def trained_on(*cohorts: Cohort) -> Training:
    """The record of a model that was built on the patients at hand."""
    keys = {key for cohort in cohorts for key in patient_keys(cohort, taken_only=True)}
    return Training(
        cohorts=tuple(cohort.name for cohort in cohorts),
        patient_keys=tuple(sorted(_hashed(keys))),
        is_simulated=any(cohort.is_simulated for cohort in cohorts),
    )


def declared_training(names: Sequence[str], library: Library) -> Training | None:
    """What `--trained-on` says. A mistyped name would make the training cohort external."""
    if not names:
        return None
    named = [name for name in dict.fromkeys(names) if name != ELSEWHERE]
    absent = [name for name in named if name not in library.cohorts]
    if unknown := [name for name in absent if name != "tcga-blca"]:
        raise VesicaError(
            f"--trained-on: the cohort {unknown[0]!r} is not loaded"
            f"{similar(unknown[0], library.cohorts)}; load it, or say `elsewhere` if no loaded"
            " cohort shares its patients."
        )
    loaded = trained_on(*(library.cohort(name) for name in named if name not in absent))
    return loaded.model_copy(
        update={"cohorts": tuple(named), "key_spaces": ("tcga",) if absent else ()}
    )


def role_of(cohort: Cohort, training: Training | None) -> Role:
    if training is None:
        return "unknown"
    if cohort.name in training.cohorts:
        return "training"
    keys = patient_keys(cohort)
    # The training cohort may have gained keys since, as when it is loaded with more columns.
    loaded = [name for name in training.cohorts if name in cohort.library.cohorts]
    is_shared = (
        any(key.partition(":")[0] in training.key_spaces for key in keys)
        or not _hashed(keys).isdisjoint(training.patient_keys)
        or any(keys & patient_keys(cohort.library.cohort(name)) for name in loaded)
    )
    return "overlapping" if is_shared else "external"


def training_cohort(training: Training | None, library: Library) -> Cohort | None:
    """The first training cohort that is loaded, cut to the patients that were used."""
    if training is None:
        return None
    for name in training.cohorts:
        if name in library.cohorts:
            return _used_patients(library.cohort(name), set(training.patient_keys))
    return None


def _used_patients(cohort: Cohort, hashed: set[str]) -> Cohort:
    if not hashed or "patient_keys" not in cohort.frames:
        return cohort
    rows = cohort.frame("patient_keys").select("patient", "key").iter_rows()
    used = [patient for patient, key in rows if _hashed({key}) <= hashed]
    return cohort.take(cohort.patients["patient"].is_in(used).to_numpy()) if used else cohort
