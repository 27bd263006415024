"""Which of two classes is meant to fare worse. The alphabet claims nothing."""

import numpy as np
import polars as pl

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.vocabulary import CLINICAL_LEVELS
from vesica_plugins.explain.variables import plain
from vesica_plugins.methods.survival.cox import fit_cox

from .settings import settings_of

_ORDERS = (
    ("no", "yes"),
    ("false", "true"),
    *(order for column, order in CLINICAL_LEVELS.items() if column != "sex"),
)


def have_own_order(names: list[str]) -> bool:
    lowered = [name.lower() for name in names]
    return any(
        lowered == [level for level in map(str.lower, order) if level in lowered]
        for order in _ORDERS
    )


def order_in(training: Cohort, name: str, pair: list[str], endpoint: str) -> list[str] | None:
    """The two classes with the one that fared worse last, if the training cohort can tell."""
    try:
        followed = training.analysable(endpoint)
        labels = _labels(followed, name).cast(pl.String)
    except NotApplicableError:
        return None
    if not set(pair) <= set(labels):
        return None
    rows = labels.is_in(pair).fill_null(False).to_numpy()
    days, event, _ = followed.take(rows).outcome(endpoint)
    is_second = (labels.filter(rows) == pair[1]).to_numpy().astype(np.float64)
    log_hr = fit_cox(is_second, days, event, settings_of(followed)[rows]).weights[0]
    if not abs(log_hr) > 0:
        return None
    return pair if log_hr > 0 else pair[::-1]


def _labels(training: Cohort, name: str) -> pl.Series:
    """The training cohort may have the grouping only for the subset that it was found in."""
    bare = plain(name).partition("@")[0]
    try:
        return training.groups(name.partition("@")[0])
    except NotApplicableError:
        keys = [
            k for k in training.variables if (k.kind, k.name.lower()) == ("groups", bare.lower())
        ]
        if len(keys) != 1:
            raise
        return training.groups(f"{keys[0].name}@{keys[0].variant}")
