"""Test a frozen signature, or any score or grouping, against one endpoint of one cohort.

It gives discrimination, risk groups, calibration, the gain over the clinical model and the
standing among random signatures. Nothing is refitted and no sign is flipped. `vesica validate`
runs this on every cohort and adds the verdict.
"""

import math

from vesica import variants
from vesica.analysis import Result, analysis
from vesica.cohort import Cohort
from vesica_plugins.validation import clinic, risks
from vesica_plugins.validation.chance import random_scores
from vesica_plugins.validation.covariates import FOLLOW_UP, is_follow_up
from vesica_plugins.validation.discrimination import discrimination
from vesica_plugins.validation.evidence import evidence
from vesica_plugins.validation.findings import Findings, Row
from vesica_plugins.validation.groups import compare_groups
from vesica_plugins.validation.nomogram import nomogram
from vesica_plugins.validation.options import CUTOFF_VARIANT, Options
from vesica_plugins.validation.patients import characteristics, median_follow_up, patient_rows
from vesica_plugins.validation.settings import UNKNOWN, UNKNOWN_CAUTION
from vesica_plugins.validation.split import Split, split_patients
from vesica_plugins.validation.subgroups import subgroups
from vesica_plugins.validation.subject import Analysed, Subject, describe, find_subject
from vesica_plugins.validation.tables import TABLES, VALIDATION, VALIDATION_COHORTS


@analysis(tables=TABLES)
def validate(cohort: Cohort, options: Options) -> Result:
    followed = cohort.analysable(options.endpoint)
    subject = find_subject(cohort, options)
    patients = Analysed.of(cohort, subject, options.endpoint)
    split, found = split_patients(subject, patients, options), Findings(signature=subject.name)
    head = _assess(found, subject, patients, split, options)
    head["n_loaded"] = characteristics(found, patients, options.endpoint)
    head |= {"n_selected": len(cohort), "n_with_outcome": len(followed)}
    head["note"] = (
        "; ".join([*_cautions(subject, patients, options.endpoint), *found.notes]) or None
    )
    found.row(VALIDATION_COHORTS, head | _description(subject, patients, split))
    for row in found.metrics:
        found.row(VALIDATION, {"role": subject.role, **patients.size} | row)
    is_frozen = options.cutoff == "frozen" or subject.kind == "grouping"
    return Result(
        found.frames(*TABLES),
        name=subject.name,
        variant=variants.combined(
            subject.scored.variant if subject.scored else "",
            "" if is_frozen else CUTOFF_VARIANT + options.cutoff,
        ),
        summary=_summary(found, subject, patients),
    )


def _assess(
    found: Findings, subject: Subject, patients: Analysed, split: Split, options: Options
) -> Row:
    """Fills the tables, and returns the choices that were made on the way."""
    horizons = options.horizons
    if subject.has_direction:
        discrimination(found, patients, options)
        subgroups(found, subject, patients)
    else:
        for metric in ("c_index", "hr_per_sd", "hr_per_unit"):
            found.metric(metric, reason=clinic.NO_DIRECTION)
    compare_groups(found, patients, split, horizons)
    patient_rows(found, subject, patients, split)
    choices: Row = {"risk_source": risks.frozen_risks(found, subject, patients, options)}
    adjusted = clinic.adjust(subject, patients, options)
    clinic.report_adjusted(found, subject, adjusted)
    if not isinstance(adjusted, str):
        clinic.refitted_risks(found, adjusted, horizons)
        nomogram(found, adjusted, horizons)
        choices["covariates"] = adjusted.model.names
        choices["n_adjusted"] = adjusted.model.patients.size["n"]
    if choices["risk_source"] or not isinstance(adjusted, str):
        risks.treat_all(found, patients, horizons)
    chance = random_scores(subject, patients, options)
    evidence(found, subject, patients, options, chance, adjusted)
    return choices | {"null_method": None if isinstance(chance, str) else chance.method}


def _description(subject: Subject, patients: Analysed, split: Split) -> Row:
    row: Row = {
        "role": subject.role,
        "kind": subject.kind,
        "title": subject.name,
        "trained_on": describe(subject.training),
        "is_simulated": patients.cohort.is_simulated,
        "setting": "+".join(setting for setting, _ in patients.by_setting()),
        "is_stratified": patients.is_mixed,
        "follow_up_days": median_follow_up(patients.days, patients.event),
        "cutoff": split.cutoff,
        "cutoff_source": split.source,
        "reference_group": split.levels[0],
        **patients.size,
    }
    if subject.scored:
        signature = subject.scored.signature
        row |= {
            "title": signature.title,
            "formula": signature.formula,
            "citation": signature.citation,
        }
        row["missing_genes"] = ", ".join(subject.scored.missing) or None
    return row


def _cautions(subject: Subject, patients: Analysed, endpoint: str) -> list[str]:
    cautions, signature, cohort = [], subject.signature, patients.cohort
    if subject.has_seen_patients:
        cautions.append("it was built on patients of this cohort, so every figure flatters it")
    if signature and signature.endpoint not in (None, endpoint):
        cautions.append(f"it was built for {signature.endpoint}")
    if signature is None and is_follow_up(cohort, subject.name):
        cautions.append(FOLLOW_UP)
    if signature and signature.transform == "cohort-z":
        cautions.append(
            "its genes are z-scored within this cohort, so a score depends on the others"
        )
    elif (
        signature
        and signature.kind != "pairs"
        and signature.unit not in (None, cohort.layer().unit)
    ):
        cautions.append(
            f"it was built on {signature.unit} and this cohort is in {cohort.layer().unit}, so its"
            " cut-off and absolute risks may not carry over"
        )
    if signature and signature.covariates:
        cautions.append("it holds clinical covariates, so it may hold through them alone")
    if patients.is_mixed:
        cautions.append("tests compare patients within a setting, but the curves mix settings")
    elif patients.settings[0] == UNKNOWN:
        cautions.append(UNKNOWN_CAUTION)
    if patients.competing.any():
        cautions.append("competing events count as censored, except in the cumulative incidence")
    return cautions


def _summary(found: Findings, subject: Subject, patients: Analysed) -> str:
    metrics = {row["metric"]: row for row in found.metrics}
    parts = ["{n} patients, {events} events".format(**patients.size)]
    for metric, label in {"c_index": "C", "hr_per_sd": "HR per SD"}.items():
        row = metrics[metric]
        if math.isfinite(row.get("ci_low", math.nan)):
            parts.append(
                f"{label} {row['estimate']:.2f} ({row['ci_low']:.2f}–{row['ci_high']:.2f})"
            )
    if "p_value" in metrics["log_rank"]:
        parts.append(f"log-rank p {metrics['log_rank']['p_value']:.2g}")
    return f"{subject.role.replace('unknown', 'role unknown').capitalize()}: {'; '.join(parts)}."
