"""The three answers of a verdict, from the evidence of independent external cohorts.

The thresholds are fixed here, and docs/validation.md gives their reasons.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from vesica_plugins.methods.survival.arrays import Z95, two_sided_p
from vesica_plugins.methods.survival.pooling import Pooled

from .findings import Row

YES, NO, REVERSED = "yes", "no", "reversed"
TOO_FEW, NOT_TESTABLE, WITHHELD = "too few events to tell", "not testable", "withheld"

EVENTS_TO_POOL = 5  # of one cohort
EVENTS_TO_ANSWER = 20
EVENTS_TO_DENY = 100
SMALLEST_USEFUL_RATIO = 1.2
PERCENTILE_TO_BEAT = 95


class Answer(NamedTuple):
    word: str
    sentence: str
    value: float = np.nan


def holds(pooled: Pooled, effect: str, events: int, is_two_sided: bool = False) -> Answer:
    """Hartung and Knapp's interval shrinks to nothing where a few cohorts happen to agree, so
    the unadjusted one must exclude 1 as well."""
    (low, high), (plain_low, plain_high) = pooled.interval, pooled.unadjusted.interval
    cohorts = len(pooled.weights)
    with np.errstate(over="ignore"):
        figures = "hazard ratio {}: {:.2f} (95% CI {:.2f}–{:.2f})".format(
            effect, *np.exp([pooled.value, low, high])
        )
        if plain_high - plain_low > high - low + 1e-9:
            figures = "{}, or {:.2f}–{:.2f} without Hartung and Knapp's adjustment)".format(
                figures.removesuffix(")"), *np.exp([plain_low, plain_high])
            )
    figures += f", from {events} events in {cohorts} external cohort{'s' * (cohorts > 1)}"
    if is_two_sided:
        return _differ(min(low, plain_low), max(high, plain_high), effect, events, figures)
    if events < EVENTS_TO_ANSWER:
        return Answer(TOO_FEW, f"Too few events to tell whether it holds; {figures}.")
    if min(low, plain_low) > 0:
        return Answer(YES, f"It holds; {figures}.")
    if max(high, plain_high) < 0:
        return Answer(REVERSED, f"It is reversed, as a higher score means a lower risk; {figures}.")
    if plain_low > 0:
        return Answer(
            TOO_FEW, f"It points the right way, but in too few cohorts to be sure; {figures}."
        )
    if events >= EVENTS_TO_DENY or max(high, plain_high) < np.log(SMALLEST_USEFUL_RATIO):
        doubt = ", and the cohorts disagree" * (pooled.heterogeneity_p < 0.05)
        return Answer(NO, f"It does not hold{doubt}; {figures}.")
    return Answer(TOO_FEW, f"Too few events to tell whether it holds; {figures}.")


def _differ(low: float, high: float, effect: str, events: int, figures: str) -> Answer:
    """For two classes with no claimed direction, whose `effect` is "SECOND against FIRST"."""
    is_narrow = max(-low, high) < np.log(SMALLEST_USEFUL_RATIO)
    if events >= EVENTS_TO_ANSWER and (low > 0 or high < 0):
        second, _, first = effect.partition(" against ")
        finding = f"{second if low > 0 else first} fares worse (no direction was claimed)"
        return Answer(YES, f"The groups differ, and {finding}; {figures}.")
    if events >= EVENTS_TO_DENY or (events >= EVENTS_TO_ANSWER and is_narrow):
        return Answer(NO, f"The groups are not shown to differ; {figures}.")
    return Answer(TOO_FEW, f"Too few events to tell whether the groups differ; {figures}.")


def beats_random(evidence: list[Row], has_failed: bool) -> Answer:
    """The percentiles are averaged, not multiplied: a random signature that does well in one
    cohort tends to do well in the next, so the cohorts are not independent trials."""
    rows = [row for row in evidence if row["null_percentile"] is not None]
    if not rows:
        return Answer(NOT_TESTABLE, f"Not set against chance: {evidence[0]['null_reason']}.")
    events = [row["events"] for row in rows]
    shares = np.clip([row["null_percentile"] / 100 for row in rows], 0.0005, 0.9995)
    mean = 100 * float(ndtr(np.average(ndtri(shares), weights=events)))
    percentile = rows[0]["null_percentile"] if len(rows) == 1 else mean
    word = _word(percentile >= PERCENTILE_TO_BEAT - 1e-9, sum(events), has_failed)
    opening = {
        YES: "It beats",
        NO: "It does not beat",
        TOO_FEW: "Too few events to tell whether it beats",
    }
    fitted = [row["null_is_fitted"] for row in rows]
    unfitted = "" if all(fitted) else f" of {'partly ' * any(fitted)}unfitted ones, a low bar"
    sentence = (
        f"{opening[word]} random signatures (percentile {min(percentile, 99.9):.1f}{unfitted})."
    )
    return Answer(word, sentence, percentile)


def adds_to_clinic(evidence: list[Row], has_failed: bool, is_two_sided: bool = False) -> Answer:
    """Signed roots of the likelihood ratios, each weighted by the root of its events (Stouffer)."""
    rows = [row for row in evidence if row["adjusted_z"] is not None]
    if not rows:
        reason = evidence[0]["clinic_reason"]
        word = TOO_FEW if "too few" in reason else NOT_TESTABLE
        return Answer(word, f"Not set against the clinic: {reason}.")
    events = np.array([row["events_adjusted"] for row in rows])
    z = float(np.sqrt(events / events.sum()) @ [row["adjusted_z"] for row in rows])
    z = abs(z) if is_two_sided else z
    word = _word(z > Z95, events.sum(), has_failed)
    opening = {
        YES: "It adds",
        NO: "It does not add",
        TOO_FEW: "Too few events to tell whether it adds",
    }
    sign = ", with a negative coefficient" * (z < 0)
    test = f"likelihood ratio p = {two_sided_p(z):.2g}{sign}"
    return Answer(word, f"{opening[word]} to the clinic ({_clinical_models(rows)}; {test}).", z)


def _clinical_models(rows: list[Row]) -> str:
    """Cohort by cohort where they differ: none was tested against all their covariates at once."""
    cohorts: dict[str, list[str]] = {}
    for row in rows:
        cohorts.setdefault(row["covariates"], []).append(row["cohort"])
    if len(cohorts) == 1:
        return rows[0]["covariates"]
    return "; ".join(f"{model} in {' and '.join(names)}" for model, names in cohorts.items())


def _word(has_passed: bool, events: int, has_failed: bool) -> str:
    """`has_failed`: the signature does not hold, so more events would not save it."""
    if events < EVENTS_TO_ANSWER:
        return TOO_FEW
    if has_passed:
        return YES
    return NO if has_failed or events >= EVENTS_TO_DENY else TOO_FEW
