"""Kaplan–Meier curves, and the log-rank test between them."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import chdtrc

from .arrays import Z95, Estimate, Floats, Ints, Labels


@dataclass(frozen=True)
class Curve:
    """One entry per distinct time, of an event or a censoring."""

    time: Floats
    at_risk: Ints
    events: Ints
    censored: Ints
    survival: Floats

    def at(self, time: ArrayLike, *, just_before: bool = False) -> Floats:
        return self._lookup(self.survival, 1.0, time, "left" if just_before else "right")

    def interval_at(self, time: float) -> tuple[float, float]:
        low, high = (float(self._lookup(edge, 1.0, time, "right")) for edge in self.band)
        return low, high

    def _lookup(
        self, steps: Floats, start: float, time: ArrayLike, side: Literal["left", "right"]
    ) -> Floats:
        return np.append(start, steps)[np.searchsorted(self.time, time, side=side)]

    @property
    def greenwood(self) -> Floats:
        survivors = self.at_risk - self.events
        return np.where(survivors > 0, self.events / (self.at_risk * np.maximum(survivors, 1)), 0)

    @property
    def band(self) -> tuple[Floats, Floats]:
        """Pointwise 95% limits on the log scale, as R's default. NaN once the curve is at zero."""
        factor = np.where(self.survival > 0, np.exp(Z95 * np.sqrt(self.greenwood.cumsum())), np.nan)
        return self.survival / factor, np.minimum(self.survival * factor, 1.0)

    def median(self) -> tuple[float, float, float]:
        """The median and its 95% limits; NaN where it is not reached."""
        low, high = self.band
        return self._crossing(self.survival), self._crossing(low), self._crossing(high)

    def _crossing(self, steps: Floats) -> float:
        reached, passed = self.time[steps <= 0.5 + 1e-9], self.time[steps < 0.5 - 1e-9]
        if not len(reached):
            return np.nan
        # A curve that rests at exactly one half has its median in the middle of that rest.
        return float(reached[0] + passed[0]) / 2 if len(passed) else float(reached[0])

    def restricted_mean(self, horizon: float) -> Estimate:
        """The area under the curve up to the horizon."""
        areas = (
            np.diff(np.minimum(np.r_[0.0, self.time, horizon], horizon)) * np.r_[1, self.survival]
        )
        remaining = areas[::-1].cumsum()[::-1]
        return Estimate(float(remaining[0]), float(np.sqrt(remaining[1:] ** 2 @ self.greenwood)))


def _counts(time: ArrayLike, event: ArrayLike) -> tuple[Floats, Ints, Ints, Ints]:
    times, slot = np.unique(np.asarray(time, dtype=np.float64), return_inverse=True)
    leaving = np.bincount(slot)
    events = np.bincount(slot[np.asarray(event, dtype=np.bool_)], minlength=len(times))
    return times, leaving[::-1].cumsum()[::-1], events, leaving - events


def kaplan_meier(time: ArrayLike, event: ArrayLike) -> Curve:
    times, at_risk, events, censored = _counts(time, event)
    return Curve(
        times, at_risk, events, censored, np.cumprod(1 - events / at_risk, dtype=np.float64)
    )


def censoring_curve(time: ArrayLike, event: ArrayLike) -> Curve:
    """The reverse Kaplan–Meier curve. At a tied time, events come before censorings."""
    times, at_risk, events, censored = _counts(time, event)
    exposed = at_risk - events
    return Curve(
        times, exposed, censored, events, np.cumprod(1 - censored / np.maximum(exposed, 1))
    )


class LogRank(NamedTuple):
    statistic: float
    degrees_of_freedom: int
    p_value: float
    groups: Labels
    observed: Floats
    expected: Floats


def log_rank(
    groups: ArrayLike, time: ArrayLike, event: ArrayLike, strata: ArrayLike | None = None
) -> LogRank:
    """The log-rank test between any number of groups. NaN when there is nothing to compare."""
    names, group = np.unique(np.asarray(groups), return_inverse=True)
    times, events = np.asarray(time, dtype=np.float64), np.asarray(event, dtype=np.bool_)
    stratum = np.zeros(len(times)) if strata is None else np.asarray(strata)
    observed = np.bincount(group, events, len(names)).astype(np.float64)
    expected, variance = np.zeros(len(names)), np.zeros((len(names), len(names)))
    for level in np.unique(stratum):
        inside = stratum == level
        distinct, at_risk, deaths, _ = _counts(times[inside], events[inside])
        leaving = np.zeros((len(distinct), len(names)))
        np.add.at(leaving, (np.searchsorted(distinct, times[inside]), group[inside]), 1)
        share = leaving[::-1].cumsum(axis=0)[::-1] / at_risk[:, None]
        spread = deaths * (at_risk - deaths) / np.maximum(at_risk - 1, 1)
        expected += deaths @ share
        variance += np.diag(spread @ share) - (share.T * spread) @ share
    scales, axes = np.linalg.eigh(variance)
    informative = scales > 1e-9
    df = int(informative.sum())
    if not df:
        return LogRank(np.nan, 0, np.nan, names, observed, expected)
    statistic = float(
        (((observed - expected) @ axes[:, informative]) ** 2 / scales[informative]).sum()
    )
    return LogRank(statistic, df, float(chdtrc(df, statistic)), names, observed, expected)
