"""The options of a validation."""

import math
import re
from typing import Literal

from pydantic import Field, field_validator

from vesica import variants
from vesica.analysis import BaseOptions
from vesica.commas import listed
from vesica.vocabulary import DAYS_PER, Endpoint

CUTOFF_RULES = ("frozen", "median", "youden")
CUTOFF_VARIANT = "cut-off "


class Options(BaseOptions):
    signature: str
    """A signature, or any score, grouping, clinical column or gene."""
    endpoint: Endpoint = "os"
    """The endpoint."""
    horizon: list[str] = Field(["1y", "3y", "5y"], min_length=1, max_length=12)
    """A time for ROC curves and calibration, such as 3y, 10m or 90d; repeat the flag for more."""
    roc: Literal["ipcw", "km"] = "ipcw"
    """With km, survivalROC's estimator is given too, as the metric auc_km."""
    cutoff: str = "frozen"
    """Where to split the score: frozen, median, youden or a number."""
    adjust: list[str] = Field(default_factory=list)
    """A covariate of the clinical model, in place of the setting's own; repeat the flag."""
    partial: bool = False
    """Leave out terms whose genes the cohort lacks, and label the result as partial."""
    trained_on: list[str] = Field(default_factory=list)
    """Where none is on record: the cohort that it was built or chosen in, or `elsewhere`."""
    random: int = Field(1000, ge=1000, le=100_000)
    """How many random signatures to compare it with."""
    seed: int = Field(0, ge=0)
    """For the random signatures, the folds and the bootstrap."""

    @field_validator("horizon", "adjust", "trained_on")
    @classmethod
    def _commas_separate(cls, given: list[str]) -> list[str]:
        return list(dict.fromkeys(listed(given)))

    @field_validator("horizon")
    @classmethod
    def _are_times(cls, given: list[str]) -> list[str]:
        for text in given or [""]:
            days_in(text)
        return given

    @field_validator("cutoff", mode="before")
    @classmethod
    def _is_rule_or_number(cls, given: object) -> str:
        if str(given).lower() in CUTOFF_RULES:
            return str(given).lower()
        try:
            value = float(str(given))
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise ValueError(f"{given!r} is not frozen, median, youden or a number")
        return repr(value)

    @property
    def horizons(self) -> list[float]:
        return sorted({days_in(text) for text in self.horizon})


def days_in(text: str) -> float:
    match = re.fullmatch(r"(\d*\.?\d+) *([a-z]+)", text.lower())
    units = [days for unit, days in DAYS_PER.items() if match and unit.startswith(match[2])]
    if not match or not units or not float(match[1]):
        raise ValueError(f"{text!r} is not a time with its unit, such as 3y, 10m or 90d")
    return float(match[1]) * units[0]


def without_cutoff(variant: str) -> str:
    """Verdicts and comparisons rest on the continuous score, which no cut-off changes."""
    parts = variants.parts(variant)
    return variants.combined(*(part for part in parts if not part.startswith(CUTOFF_VARIANT)))
