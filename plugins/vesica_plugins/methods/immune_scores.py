"""The formulas of ESTIMATE's purity and of the immunophenoscore."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def estimate_purity(score: Floats) -> Floats:
    """Yoshihara's (2013) fit to ABSOLUTE on Affymetrix arrays. NaN where it leaves 0–1."""
    angle = 0.6049872018 + 0.0001467884 * score
    # Below the cosine's peak the formula would call the purest tumours less pure.
    return np.where(angle <= np.pi / 2, np.cos(np.maximum(angle, 0)), np.nan)


def ips_classes(
    weighted_z: Floats, factors: Sequence[str], classes: Sequence[str]
) -> dict[str, Floats]:
    """Each class's mean over its factors, a factor being the mean of its genes (the rows)."""
    factor_of, class_of = np.asarray(factors), np.asarray(classes)
    return {
        name: np.mean(
            [
                weighted_z[factor_of == factor].mean(axis=0)
                for factor in np.unique(factor_of[class_of == name])
            ],
            axis=0,
        )
        for name in dict.fromkeys(classes)
    }


def immunophenoscore(total: Floats) -> Floats:
    """The sum of the four classes on Charoentong's (2017) scale of whole numbers, 0 to 10."""
    return np.clip(np.round(total * 10 / 3), 0, 10)
