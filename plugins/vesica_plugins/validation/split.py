"""Which group each patient is in, and by what rule."""

from dataclasses import dataclass

import numpy as np

from vesica_plugins.methods.survival.arrays import Ints
from vesica_plugins.methods.survival.cutoffs import median_cutoff, youden_cutoff

from .options import CUTOFF_RULES, Options
from .subject import Analysed, Subject

# A cut-off that is chosen on the outcome leaves at least this share on each side.
SMALLEST_SHARE = 0.1


@dataclass(frozen=True)
class Split:
    levels: list[str]  # the reference first; a risk group may be empty
    codes: Ints
    cutoff: float | None = None
    source: str | None = None
    is_chosen_here: bool = False
    # The frozen cut-off was chosen on the outcomes of these very patients.
    was_chosen_here: bool = False


def split_patients(subject: Subject, patients: Analysed, options: Options) -> Split:
    if subject.labels is not None:
        codes = np.unique(patients.score, return_inverse=True)[1]
        return Split(subject.levels_at(patients.score), codes)

    def at(value: float, source: str, **flags: bool) -> Split:
        return Split(
            ["low", "high"], (patients.score > value).astype(np.intp), value, source, **flags
        )

    frozen = subject.signature.cutoff if subject.signature and not subject.is_partial else None
    if options.cutoff not in CUTOFF_RULES:
        return at(float(options.cutoff), "given with --cutoff")
    if options.cutoff == "frozen" and frozen:
        was_chosen_here = frozen.chosen_on_outcome and subject.has_seen_patients
        return at(frozen.value, f"frozen: {frozen.source}", was_chosen_here=was_chosen_here)
    for horizon in options.horizons if options.cutoff == "youden" else ():
        outcome = patients.days, patients.event, horizon
        value = youden_cutoff(patients.score, *outcome, smallest_share=SMALLEST_SHARE)
        if np.isfinite(value):
            source = f"Youden's point at {horizon:g} days, chosen on this cohort's outcomes"
            return at(value, source, is_chosen_here=True)
    because = {
        "median": "",
        "youden": ", as there is no Youden point at these horizons",
        "frozen": ", as no frozen cut-off applies",
    }
    return at(_dividing_median(patients), f"this cohort's own median{because[options.cutoff]}")


def _dividing_median(patients: Analysed) -> float:
    """Where most patients tie at the top, nobody is above the median: they are the high group."""
    median, score = median_cutoff(patients.score), patients.score
    return float(score[score < median].max()) if score.min() < median == score.max() else median
