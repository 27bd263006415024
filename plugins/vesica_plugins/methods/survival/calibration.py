"""How well predicted risks at a horizon agree with what happened, and what they are worth."""

from typing import NamedTuple

import numpy as np

from .arrays import Bools, Estimate, Floats
from .censoring import AtHorizon
from .kaplan_meier import kaplan_meier


def brier_score(risk: Floats, state: AtHorizon) -> Estimate:
    """The weighted mean squared error, as riskRegression's `Score`."""
    terms = state.weights * (state.cases - risk) ** 2 / len(risk)
    influence = terms + state.censoring_influence(terms)
    return Estimate(float(terms.sum()), float(influence.std(ddof=1) * np.sqrt(len(risk))))


class RiskGroup(NamedTuple):
    """The observed risk is NaN where the group's follow-up ends before the horizon."""

    n: int
    predicted: float
    observed: float
    low: float
    high: float


def observed_risk(risk: Floats, time: Floats, event: Bools, horizon: float) -> RiskGroup:
    curve = kaplan_meier(time, event)
    survival = float(curve.at(horizon))
    if time.max() < horizon and survival > 0:
        return RiskGroup(len(risk), float(risk.mean()), np.nan, np.nan, np.nan)
    low, high = curve.interval_at(horizon)
    return RiskGroup(len(risk), float(risk.mean()), 1 - survival, 1 - high, 1 - low)


def calibration_curve(
    risk: Floats, time: Floats, event: Bools, horizon: float, groups: int
) -> list[RiskGroup]:
    """Predicted against Kaplan–Meier risk, by quantile of the prediction. Ties stay together."""
    group = np.searchsorted(np.quantile(risk, np.arange(1, groups) / groups), risk)
    members = (group == index for index in np.unique(group))
    return [observed_risk(risk[rows], time[rows], event[rows], horizon) for rows in members]


def net_benefit(
    risk: Floats, time: Floats, event: Bools, horizon: float, thresholds: Floats
) -> Floats:
    """Of treating all at or above each threshold, with their risk by Kaplan–Meier (Vickers, 2008).

    NaN where none of the treated is followed to the horizon.
    """
    is_case = event & (time <= horizon)
    # Events first within a tie, so that one factor a patient gives the product-limit estimate.
    order = np.lexsort((~is_case, time))
    treated = risk[order] >= thresholds[:, None]
    at_risk = treated[:, ::-1].cumsum(axis=1)[:, ::-1]
    survival = np.prod(1 - (treated & is_case[order]) / np.maximum(at_risk, 1), axis=1)
    share = treated.mean(axis=1)
    benefit = share * (1 - survival - survival * thresholds / (1 - thresholds))
    known = (treated & (time[order] >= horizon)).any(axis=1) | (survival == 0) | (share == 0)
    return np.where(known, benefit, np.nan)
