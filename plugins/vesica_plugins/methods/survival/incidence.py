"""Cumulative incidence of an event that another can forestall (Aalen–Johansen)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Z95, Floats
from .kaplan_meier import kaplan_meier


class Incidence(NamedTuple):
    time: Floats
    value: Floats
    se: Floats

    @property
    def band(self) -> tuple[Floats, Floats]:
        """Pointwise 95% limits on the log scale, as R's `survfit`."""
        factor = np.exp(Z95 * self.se / np.where(self.value > 0, self.value, 1))
        return self.value / factor, np.minimum(self.value * factor, 1)


def cumulative_incidence(time: ArrayLike, event: ArrayLike, competing: ArrayLike) -> Incidence:
    either = kaplan_meier(time, np.logical_or(event, competing))
    events, at_risk = kaplan_meier(time, event).events, either.at_risk.astype(np.float64)
    before = either.at(either.time, just_before=True)
    value = np.cumsum(before * events / at_risk)
    # The delta method, with its sums over (value[t] - value[s]) expanded into running sums.
    greenwood, cross = either.greenwood, before * events / at_risk**2
    variance = (
        value**2 * greenwood.cumsum()
        - 2 * value * np.cumsum(value * greenwood + cross)
        + np.cumsum(value**2 * greenwood + 2 * value * cross)
        + np.cumsum(before * cross * (at_risk - events) / at_risk)
    )
    return Incidence(either.time, value, np.sqrt(np.maximum(variance, 0)))
