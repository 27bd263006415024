"""Take from a model what is one patient's own, before it leaves the warehouse."""

import numpy as np

from vesica.vocabulary import DAYS_PER
from vesica_plugins.methods.survival.cox import Baseline
from vesica_plugins.signatures.signature import RiskModel, Signature, Training

# Only someone who holds the data can compute these keys. Every other key is an id, and the hash of
# an id is undone by trying them all.
DIGESTS_OF_DATA = ("values", "order", "highest", "panel", "follow-up")
# Unrelated studies share these spaces, so a key in one says nothing about the cohort.
ARCHIVES = ("geo", "ega", "biosample", "")
MONTHS_BETWEEN_KNOTS = 6


def anonymous_signature(signature: Signature) -> Signature:
    training = signature.training and anonymous_training(signature.training)
    risk = signature.risk and _without_event_times(signature.risk)
    return signature.model_copy(update={"training": training, "risk": risk})


def anonymous_training(training: Training) -> Training:
    """In place of the ids, every patient of their study counts as used."""
    space_of = {key: key.rpartition(":")[0] for key in training.patient_keys}
    kept = tuple(key for key, space in space_of.items() if space in DIGESTS_OF_DATA)
    spaces = {*training.key_spaces, *(set(space_of.values()) - {*DIGESTS_OF_DATA, *ARCHIVES})}
    return training.model_copy(update={"patient_keys": kept, "key_spaces": tuple(sorted(spaces))})


def _without_event_times(risk: RiskModel) -> RiskModel | None:
    """The hazard steps on each day of an event. Keep it every half year, and join those points."""
    knots = int(risk.last_day / DAYS_PER["months"]) // MONTHS_BETWEEN_KNOTS
    if not knots:
        return None
    days = np.arange(knots * MONTHS_BETWEEN_KNOTS + 1) * DAYS_PER["months"]
    kept = days[::MONTHS_BETWEEN_KNOTS]
    hazard = np.interp(days, kept, Baseline(np.array(risk.days), np.array(risk.hazard)).at(kept))
    months = {"days": tuple(days[1:].tolist()), "hazard": tuple(hazard[1:].tolist())}
    return risk.model_copy(update={**months, "last_day": float(days[-1])})
