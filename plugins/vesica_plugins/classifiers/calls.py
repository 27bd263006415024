"""What any classifier says of a cohort's patients, and the rule for too few features."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vesica.errors import NotApplicableError
from vesica.tables import UNCLASSIFIED
from vesica_plugins.classifiers.features import Scaling


@dataclass(frozen=True)
class Calls:
    classes: list[str]
    # Patients by classes; NaN for a patient who could not be classified
    scores: NDArray[np.float64]
    measure: str
    confidence: NDArray[np.float64]
    # The least score for a call
    threshold: float
    scaling: Scaling
    features: int
    found: int

    @property
    def labels(self) -> list[str]:
        return call(self.classes, self.scores, self.threshold)


def call(classes: list[str], scores: NDArray[np.float64], threshold: float) -> list[str]:
    """Each patient's best class, or `unclassified` where its score is lower, or missing."""
    return [classes[row.argmax()] if row.max() >= threshold else UNCLASSIFIED for row in scores]


def covered_patients(
    present: NDArray[np.bool_], least_share: float, classifier: str, cohort: str
) -> NDArray[np.bool_]:
    """Of patients by features, the patients who have enough. A cohort with none is refused."""
    covered = present.mean(axis=1) >= least_share
    if not covered.any():
        most = int(present.sum(axis=1).max(initial=0))
        raise NotApplicableError(
            f"{cohort} has {most} of the {present.shape[1]} features of {classifier}"
            f" ({most / present.shape[1]:.0%}), and {least_share:.0%} are needed."
        )
    return covered


def tally(labels: Iterable[str]) -> str:
    """Such as "12 basal, 9 luminal"."""
    return ", ".join(f"{count} {label}" for label, count in Counter(labels).most_common())
