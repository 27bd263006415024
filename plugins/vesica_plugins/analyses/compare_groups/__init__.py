"""Compare a grouping across cohorts: its proportions, and each class's hazard ratio, pooled.

Hazard ratios are against --reference, and pooled by random effects with Hartung and Knapp's
interval. A training cohort is shown and not pooled, nor is a patient pooled twice.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl
from pydantic import Field

from vesica.analysis import BaseOptions, Result, pooled_analysis
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError, VesicaError
from vesica.vocabulary import Endpoint
from vesica_plugins.classifiers.hazards import compare_two, ratio_row
from vesica_plugins.methods.survival.arrays import Estimate
from vesica_plugins.methods.survival.pooling import random_effects
from vesica_plugins.signatures.signature import Training
from vesica_plugins.signatures.training import declared_training, patient_keys, role_of
from vesica_plugins.validation.settings import settings_of

from .report import figures
from .tables import GROUP_HAZARDS, GROUP_SHARES

Row = dict[str, Any]


class Options(BaseOptions):
    groups: str
    """The grouping, which has this name in each cohort."""
    reference: str
    """The class that the others are compared with."""
    endpoint: Endpoint = "os"
    """The endpoint."""
    trained_on: list[str] = Field(default_factory=list)
    """A cohort that the grouping was built on, unless its frozen classifier says so itself."""


@pooled_analysis(tables=[GROUP_SHARES, GROUP_HAZARDS], figures=figures)
def compare_groups(cohorts: list[Cohort], options: Options) -> Result:
    grouped = [cohort for cohort in cohorts if _has_groups(cohort, options.groups)]
    if not grouped:
        raise NotApplicableError(
            f"None of these cohorts has the grouping {options.groups!r}: see `vesica run classify`."
        )
    shares = pl.concat(_shares(cohort, options.groups) for cohort in grouped)
    classes = shares["label"].unique(maintain_order=True).to_list()
    if options.reference not in classes:
        raise VesicaError(f"--reference: {options.reference!r} is not one of {', '.join(classes)}.")
    followed = [found for cohort in grouped for found in _followed(cohort, options.endpoint)]
    rows = [
        row | {"label": label, "reference": options.reference, "is_simulated": is_simulated}
        for is_simulated in (False, True)
        for label in classes
        if label != options.reference
        for row in _forest([c for c in followed if c.is_simulated == is_simulated], label, options)
    ]
    pooled = "; ".join(
        "{label} {hazard_ratio:.2f} ({ci_low:.2f}–{ci_high:.2f})".format(**row)
        + " (simulated)" * row["is_simulated"]
        for row in rows
        if row["cohort"] is None
    )
    if not pooled:
        reasons = dict.fromkeys(f"{row['cohort']}: {row['not_pooled']}" for row in rows)
        pooled = f"none ({'; '.join(reasons) or f'no cohort has {options.endpoint}'})"
    tables = {GROUP_SHARES: shares, GROUP_HAZARDS: pl.DataFrame(rows, infer_schema_length=None)}
    return Result(
        {
            t: frame.with_columns(groups=pl.lit(options.groups))
            for t, frame in tables.items()
            if frame.height
        },
        name=options.groups,
        summary=f"Pooled hazard ratios against {options.reference}: {pooled}.",
    )


def _has_groups(cohort: Cohort, groups: str) -> bool:
    try:
        return cohort.groups(groups).count() > 0
    except NotApplicableError:
        return False


def _followed(cohort: Cohort, endpoint: str) -> list[Cohort]:
    try:
        return [cohort.analysable(endpoint)]
    except NotApplicableError:
        return []


def _shares(cohort: Cohort, groups: str) -> pl.DataFrame:
    counts = cohort.groups(groups).alias("label").drop_nulls().value_counts(name="n").sort("label")
    shares = counts.with_columns(share=pl.col("n") / pl.sum("n"), cohort=pl.lit(cohort.name))
    return shares.cast({"label": pl.String})


def _forest(cohorts: list[Cohort], label: str, options: Options) -> Iterator[Row]:
    """Each cohort's row, then the pooled one. Of two that share patients, more events count."""
    fits = [(cohort, *_hazard(cohort, label, options)) for cohort in cohorts]
    counted: list[tuple[Row, Estimate]] = []
    patients: set[str] = set()
    for cohort, row, estimate in sorted(fits, key=lambda fit: (-fit[1]["events"], fit[0].name)):
        why_not = row["reason"]
        if role_of(cohort, _training(cohort, options)) in ("training", "overlapping"):
            why_not = "the grouping was built on its patients"
        elif not why_not and patients & patient_keys(cohort):
            why_not = "it shares patients with a cohort that is pooled"
        if not why_not:
            counted.append((row, estimate))
            patients |= patient_keys(cohort)
        yield row | {"cohort": cohort.name, "not_pooled": why_not}
    if counted:
        sizes = {size: sum(row[size] for row, _ in counted) for size in ("n", "events")}
        yield {"cohort": None} | sizes | _pooled([estimate for _, estimate in counted])


def _pooled(estimates: list[Estimate]) -> Row:
    pooled = random_effects(*np.array(estimates).T)
    # Hartung and Knapp's interval shrinks to nothing where a few cohorts happen to agree.
    interval = max(pooled.interval, pooled.unadjusted.interval, key=lambda ends: ends[1] - ends[0])
    return ratio_row(pooled.value, interval) | {
        "p_value": max(pooled.p_value, pooled.unadjusted.p_value()),
        "cohorts": len(estimates),
        "i_squared": pooled.i_squared,
    }


def _hazard(cohort: Cohort, label: str, options: Options) -> tuple[Row, Estimate]:
    labels = cohort.groups(options.groups).cast(pl.String).fill_null("").to_numpy()
    either = (labels == label) | (labels == options.reference)
    days, event, _ = cohort.outcome(options.endpoint)
    return compare_two(*(v[either] for v in (labels == label, days, event, settings_of(cohort))))


def _training(cohort: Cohort, options: Options) -> Training | None:
    models = cohort.library.models
    record = models[options.groups].document.get("training") if options.groups in models else None
    if record:
        return Training.model_validate(record)
    return declared_training(options.trained_on, cohort.library)
