"""The ROC curve of a number against a yes or no, such as response to a treatment."""

import numpy as np
from numpy.typing import NDArray

from vesica_plugins.methods.row_tests import ranks
from vesica_plugins.methods.survival.arrays import Estimate

Floats = NDArray[np.float64]


def auc(cases: Floats, controls: Floats) -> Estimate:
    """The chance that a case is above a control, with DeLong's standard error. Never flipped."""
    if min(len(cases), len(controls)) < 2:
        return Estimate(np.nan, np.nan)
    pooled = ranks(np.concatenate([cases, controls]))[0]
    controls_below = (pooled[: len(cases)] - ranks(cases)[0]) / len(controls)
    cases_below = (pooled[len(cases) :] - ranks(controls)[0]) / len(cases)
    variance = controls_below.var(ddof=1) / len(cases) + cases_below.var(ddof=1) / len(controls)
    return Estimate(float(controls_below.mean()), float(np.sqrt(variance)))


def roc_curve(cases: Floats, controls: Floats) -> tuple[Floats, Floats]:
    """The false and true positive rates, from (0, 0) to (1, 1)."""
    thresholds = np.append(np.unique(np.concatenate([cases, controls])), np.inf)[::-1]

    def share_reaching(values: Floats) -> Floats:
        return 1 - np.searchsorted(np.sort(values), thresholds) / len(values)

    return share_reaching(controls), share_reaching(cases)
