"""One verdict: which cohorts count, their pooled estimates and the three answers."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from scipy.special import expit, logit

from vesica_plugins.methods.survival.arrays import Estimate
from vesica_plugins.methods.survival.pooling import Pooled, random_effects

from . import rules
from .findings import Findings, Row, ratio
from .settings import UNKNOWN, UNKNOWN_CAUTION
from .verdict_tables import POOLED_ESTIMATES, VERDICT_COHORTS, VERDICTS

_NOT_EXTERNAL = {
    "training": "it was trained in this cohort",
    "overlapping": "it shares patients with the training cohort",
    "unknown": "nobody has said what it was trained on",
}
_ASK_FOR_TRAINING = (
    "The verdict is withheld until you say what it was built on: --trained-on COHORT, or"
    " --trained-on elsewhere."
)


def judge(found: Findings, key: Row, evidence: list[Row], patients: Mapping[str, set[str]]) -> None:
    """`key` names the verdict; `evidence` has a row, and `patients` the keys, of each cohort."""
    reasons = _left_out(evidence, patients)
    counted = [row for row in evidence if row["cohort"] not in reasons]
    weights: dict[str, float] = {}
    if counted:
        pooled = random_effects(
            *([row[name] for row in counted] for name in ("log_hr", "log_hr_se"))
        )
        weights = dict(zip((row["cohort"] for row in counted), 100 * pooled.weights, strict=True))
        found.row(VERDICTS, key | _size(counted) | _answers(found, key, counted, pooled))
    else:
        found.row(VERDICTS, key | _size(counted) | _no_answer(evidence, reasons))
    for row in evidence:
        cohort = row["cohort"]
        names = ("cohort", "role", "n", "events", "c_index", "null_percentile", "c_gain")
        forest = {name: row[name] for name in names}
        if row["log_hr"] is not None:
            forest |= ratio(Estimate(row["log_hr"], row["log_hr_se"]))
            del forest["p_value"]
        forest |= {"is_pooled": cohort in weights, "weight": weights.get(cohort)}
        found.row(VERDICT_COHORTS, key | forest, reason=reasons.get(cohort))


def _left_out(evidence: list[Row], patients: Mapping[str, set[str]]) -> dict[str, str]:
    """Of two cohorts that share patients, the one with more events counts."""
    reasons: dict[str, str] = {}
    kept: list[Row] = []
    for row in sorted(evidence, key=lambda row: (-row["events"], -row["n"], row["cohort"])):
        cohort = row["cohort"]
        twins = [other["cohort"] for other in kept if patients[other["cohort"]] & patients[cohort]]
        if row["role"] != "external":
            reasons[cohort] = _NOT_EXTERNAL[row["role"]]
        elif row["reason"]:
            reasons[cohort] = row["reason"]
        elif row["events"] < rules.EVENTS_TO_POOL:
            reasons[cohort] = f"it has fewer than {rules.EVENTS_TO_POOL} events"
        elif twins:
            reasons[cohort] = f"it shares patients with {twins[0]}, which counts in its place"
        elif kept and row["effect"] != kept[0]["effect"]:
            reasons[cohort] = f"its hazard ratio is {row['effect']}, not {kept[0]['effect']}"
        else:
            kept.append(row)
    return reasons


def _size(rows: list[Row]) -> Row:
    return {"cohorts": len(rows)} | {name: sum(r[name] for r in rows) for name in ("n", "events")}


def _no_answer(evidence: list[Row], reasons: dict[str, str]) -> Row:
    listed = "; ".join(f"{cohort}: {reason}" for cohort, reason in sorted(reasons.items()))
    word, reason = rules.TOO_FEW, f"No external cohort counts ({listed})."
    if all(row["effect"] is None for row in evidence):
        word, reason = rules.NOT_TESTABLE, f"There is no verdict: {evidence[0]['reason']}."
    elif all(row["role"] == "unknown" for row in evidence):
        word, reason = rules.WITHHELD, _ASK_FOR_TRAINING
    return dict.fromkeys(("holds", "beats_random", "adds_to_clinic"), word) | {"reason": reason}


def _answers(found: Findings, key: Row, counted: list[Row], pooled: Pooled) -> Row:
    effect = counted[0]["effect"]
    is_two_sided = any(row["is_two_sided"] for row in counted)
    holds = rules.holds(pooled, effect, _size(counted)["events"], is_two_sided)
    has_failed = holds.word in (rules.NO, rules.REVERSED)
    chance, clinic = (
        rules.beats_random(counted, has_failed),
        rules.adds_to_clinic(counted, has_failed, is_two_sided),
    )
    hazard_ratio = _record(found, key | _size(counted), "hazard_ratio", pooled, np.exp)
    caution = f" But {UNKNOWN_CAUTION}." * (key["setting"] == UNKNOWN and holds.word == rules.YES)
    return {
        "holds": holds.word,
        "beats_random": chance.word,
        "adds_to_clinic": clinic.word,
        "reason": " ".join(answer.sentence for answer in (holds, chance, clinic)) + caution,
        "effect": effect,
        "hazard_ratio": hazard_ratio["estimate"],
        "ci_low": hazard_ratio["ci_low"],
        "ci_high": hazard_ratio["ci_high"],
        "c_index": _pooled_c(found, key, counted),
        "null_percentile": chance.value,
        "c_gain": _pooled_gain(found, key, counted),
    }


def _pooled_c(found: Findings, key: Row, counted: list[Row]) -> float | None:
    rows = [row for row in counted if row["c_index_se"] and 0 < row["c_index"] < 1]
    if not rows:
        return None
    c, se = (np.array([row[name] for row in rows]) for name in ("c_index", "c_index_se"))
    pooled = random_effects(logit(c), se / (c * (1 - c)))
    return _record(found, key | _size(rows), "c_index", pooled, expit)["estimate"]


def _pooled_gain(found: Findings, key: Row, counted: list[Row]) -> float | None:
    """A gain near zero has a variance near zero and would take all the weight, so the cohorts
    share one variance per event."""
    rows = [row for row in counted if row["c_gain"] is not None]
    if not rows:
        return None
    names = ("c_gain", "c_gain_se", "events_adjusted")
    gain, se, events = (np.array([row[name] for row in rows]) for name in names)
    if not se.any():
        return float(gain.mean())
    pooled = random_effects(gain, np.sqrt(np.mean(se**2 * events) / events))
    return _record(found, key | _size(rows), "c_gain", pooled, np.asarray)["estimate"]


def _record(
    found: Findings, key: Row, metric: str, pooled: Pooled, back: Callable[[Any], Any]
) -> Row:
    prediction = pooled.prediction if len(pooled.weights) > 2 else (np.nan, np.nan)
    names = ("estimate", "ci_low", "ci_high", "prediction_low", "prediction_high")
    with np.errstate(over="ignore"):
        row = dict(zip(names, back([pooled.value, *pooled.interval, *prediction]), strict=True))
    for name in ("p_value", "tau_squared", "i_squared", "heterogeneity_p"):
        row[name] = getattr(pooled, name)
    if metric == "c_gain":  # the likelihood ratio is its test
        row["p_value"] = None
    found.row(POOLED_ESTIMATES, key | row, metric=metric)
    return row
