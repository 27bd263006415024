"""A new patient's survival, and the reasons to withhold it."""

from dataclasses import dataclass, field

import numpy as np

from vesica.cohort import Cohort
from vesica.vocabulary import DAYS_PER, LOG2_TPM
from vesica.words import class_of
from vesica_plugins.methods.survival.cox import Baseline
from vesica_plugins.signatures.covariates import recorded_covariates
from vesica_plugins.signatures.reference import FEWEST_IN_BAND, distances
from vesica_plugins.signatures.scoring import Scored
from vesica_plugins.signatures.signature import Reference, RiskModel, Signature
from vesica_plugins.signatures.terms import UNCOUNTED_NODES, Covariate

YEARS = (1, 3, 5)
# A sample may lie this many of the training patients' SDs from their mean.
MOST_SDS = 4


def survival_at(risk: RiskModel, score: float, years: int) -> float | None:
    """None beyond the training patients' follow-up."""
    days = years * DAYS_PER["years"]
    if days > risk.last_day:
        return None
    baseline = Baseline(np.array(risk.days), np.array(risk.hazard))
    return float(baseline.survival(risk.slope * (score - risk.centre), days))


def why_unlike(scored: Scored, reference: Reference, unit: str) -> list[str | None]:
    """How each sample is unlike the training patients, from its own values alone."""
    if unit != reference.unit:
        reason = f"its values are {unit}, and theirs {reference.unit}"
        if (unit, reference.unit) == ("log2", LOG2_TPM):
            reason += " (for which declare --scale tpm --logged)"
        return [reason] * len(scored.values)
    pairs = zip(scored.values, distances(reference.genes, scored.genes), strict=True)
    return [_why_far(score, distance, reference) for score, distance in pairs]


def _why_far(score: float, distance: float, reference: Reference) -> str | None:
    limit = reference.distance.mean + MOST_SDS * reference.distance.sd
    if distance > limit:
        return f"its genes lie {distance:.1f} SD from their means, and the limit is {limit:.1f}"
    if abs(score - reference.score.mean) > MOST_SDS * reference.score.sd:
        return f"its score lies over {MOST_SDS} SD from their mean"
    return None


@dataclass
class Doubts:
    """Of one patient's covariates."""

    unlike: str | None = None
    unrecorded: list[str] = field(default_factory=list)


def clinical_doubts(signature: Signature, samples: Cohort) -> list[Doubts]:
    doubts = [Doubts() for _ in range(len(samples))]
    columns = {t.covariate: (t, values) for _, t, values in recorded_covariates(signature, samples)}
    for name, (term, recorded) in columns.items():
        for doubt, value, number in zip(doubts, recorded, term.values(recorded), strict=True):
            if value is None or class_of(str(value)) is None:
                doubt.unrecorded.append(name)
            else:
                doubt.unlike = doubt.unlike or _why_unusual(term, value, number)
    for doubt in doubts:
        if 2 * len(doubt.unrecorded) > len(columns):
            doubt.unlike = doubt.unlike or "most of its covariates are not recorded"
    return doubts


def _why_unusual(term: Covariate, value: str | float, number: float) -> str | None:
    if term.sd and abs(number - term.unknown) > MOST_SDS * term.sd:
        return f"its {term.covariate}, {value:g}, lies over {MOST_SDS} SD from their mean"
    usual = {class_of(name) for name in term.classes or ()}
    if value == UNCOUNTED_NODES and usual - {"n0"}:
        return None
    if term.classes is not None and class_of(str(value)) not in usual:
        return f"fewer than {FEWEST_IN_BAND} of them had {term.covariate} {value}"
    return None
