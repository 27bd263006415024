"""What one validation gives to the verdict: a row for each setting among its patients."""

import numpy as np

from vesica_plugins.methods.survival.concordance import harrell_c

from .chance import RandomScores
from .clinic import NO_DIRECTION, Adjusted, adjust
from .covariates import FOLLOW_UP, is_follow_up
from .discrimination import NO_PAIRS, hazard_ratio
from .findings import Findings, Row
from .options import Options
from .subject import Analysed, Subject
from .tables import NULL_DISTRIBUTION, VALIDATION_EVIDENCE


def report_chance(found: Findings, patients: Analysed, chance: RandomScores | str) -> float:
    if isinstance(chance, str):
        found.metric("null_percentile", reason=chance)
        return np.nan
    percentile, others = chance.standing(patients)
    p_value = (1 + len(others) * (1 - percentile / 100)) / (1 + len(others))
    row = {"estimate": percentile, "p_value": p_value, "note": chance.method}
    found.metric("null_percentile", row, reason=NO_PAIRS)
    found.columns(NULL_DISTRIBUTION, draw=np.arange(len(others)), c_index=others)
    return percentile


def setting_evidence(subject: Subject, patients: Analysed) -> Row:
    """For patients of one setting: all but the tests against chance and the clinic."""
    row: Row = {"role": subject.role, "setting": patients.settings[0], "basis": subject.basis}
    row["is_two_sided"] = subject.is_two_sided
    return row | patients.size | _effect(subject, patients)


def evidence(
    found: Findings,
    subject: Subject,
    patients: Analysed,
    options: Options,
    chance: RandomScores | str,
    adjusted: Adjusted | str,
) -> None:
    percentile = report_chance(found, patients, chance)
    for _, rows in patients.by_setting():
        part = patients.take(rows)
        if patients.is_mixed:
            adjusted = adjust(subject, part, options)
            percentile = np.nan if isinstance(chance, str) else chance.standing(part, rows)[0]
        row = setting_evidence(subject, part) | _clinic(adjusted)
        if isinstance(chance, str):
            row["null_reason"] = chance
        else:
            row |= {"null_percentile": percentile, "null_is_fitted": chance.is_fitted}
        found.row(VALIDATION_EVIDENCE, row)


def _effect(subject: Subject, patients: Analysed) -> Row:
    if not subject.has_direction:
        return {"reason": NO_DIRECTION}
    if subject.scored is None and is_follow_up(patients.cohort, subject.name):
        return {"reason": FOLLOW_UP}
    log_hr, reason = hazard_ratio(patients)
    c_index = harrell_c(patients.score, *patients.outcome)
    return {
        "effect": subject.effect,
        "log_hr": log_hr.value,
        "log_hr_se": log_hr.se,
        "c_index": c_index.value,
        "c_index_se": c_index.se,
        "reason": reason,
    }


def _clinic(adjusted: Adjusted | str) -> Row:
    if isinstance(adjusted, str):
        return {"clinic_reason": adjusted}
    return {
        "covariates": adjusted.model.names,
        "events_adjusted": adjusted.model.patients.size["events"],
        "adjusted_z": adjusted.signed_z if len(adjusted.score.terms) == 1 else None,
        "c_gain": adjusted.c_gain.value,
        "c_gain_se": adjusted.c_gain.se,
    }
