"""The clinical setting of each patient. Survival differs so much between them that a score
which merely tracks the setting would seem to work, so patients are compared within one."""

import numpy as np
import polars as pl

from vesica.cohort import Cohort
from vesica_plugins.methods.survival.arrays import Labels

UNKNOWN = "unknown"
UNKNOWN_CAUTION = "the setting is unknown, so a score that only tracks invasiveness could pass"


def settings_of(cohort: Cohort) -> Labels:
    if "setting" not in cohort.patients.columns:
        return np.full(len(cohort), UNKNOWN)
    return np.array(cohort.patients["setting"].cast(pl.String).fill_null(UNKNOWN).to_list())
