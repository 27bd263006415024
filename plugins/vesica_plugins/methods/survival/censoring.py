"""The state of each patient at a horizon, weighted by the inverse chance of being uncensored."""

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats
from .kaplan_meier import censoring_curve


class AtHorizon:
    """Cases had the event by the horizon, controls outlived it, and all others weigh nothing."""

    def __init__(self, time: ArrayLike, event: ArrayLike, horizon: float) -> None:
        self.time, self.event = np.asarray(time, np.float64), np.asarray(event, np.bool_)
        self.horizon = horizon
        self.cases, self.controls = self.event & (self.time <= horizon), self.time > horizon
        self._curve = censoring_curve(self.time, self.event)
        self.weights = np.zeros(len(self.time))
        self.weights[self.cases] = 1 / self._curve.at(self.time[self.cases], just_before=True)
        if self.controls.any():
            self.weights[self.controls] = 1 / self._curve.at(horizon)

    def why_not(self) -> str | None:
        if not self.controls.any():
            return "nobody is followed beyond this horizon"
        return None if self.cases.any() else "there is no event by this horizon"

    def censoring_influence(self, terms: Floats) -> Floats:
        """What each patient does to a sum of weighted terms, through the estimated weights."""
        curve = self._curve
        slot = np.searchsorted(curve.time, self.time)
        later = terms.sum() - np.bincount(slot, terms * self.cases).cumsum()
        share = np.where(curve.time <= self.horizon, later, 0) / np.maximum(curve.at_risk, 1)
        expected = share * curve.events / np.maximum(curve.at_risk, 1)
        return np.where(self.event, expected[slot], share[slot]) - expected.cumsum()[slot]
