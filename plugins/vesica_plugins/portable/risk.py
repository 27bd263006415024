"""A new patient's survival, and the reasons to withhold it."""

import numpy as np

from vesica.vocabulary import DAYS_PER, LOG2_TPM
from vesica_plugins.methods.survival.cox import Baseline
from vesica_plugins.signatures.reference import distances
from vesica_plugins.signatures.scoring import Scored
from vesica_plugins.signatures.signature import Reference, RiskModel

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
