"""Who is at risk at each event: sorted once, and shared by every model of one outcome."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Bools, Floats, Ints


class RiskSets(NamedTuple):
    """Patients by stratum, latest time first, and the censored before the events of their time.

    A risk set is then a run from the start of a stratum, and its sum is a cumulative sum.
    """

    order: Ints  # positions in the caller's arrays
    time: Floats
    event: Bools
    opens_stratum: Bools
    # One entry per event:
    position: Ints
    first_tied: Ints  # the first event of the same time
    last_tied: Ints  # the last one, which ends the risk set
    removed: Floats  # Efron's share of the tied events that has left the risk set

    @classmethod
    def of(cls, time: ArrayLike, event: ArrayLike, strata: ArrayLike | None = None) -> "RiskSets":
        times, events = np.asarray(time, dtype=np.float64), np.asarray(event, dtype=np.bool_)
        if not np.isfinite(times).all():
            raise ValueError("Survival times must not be missing")
        codes = np.zeros(len(times), np.intp)
        if strata is not None:
            codes = np.unique(np.asarray(strata), return_inverse=True)[1]
        order = np.lexsort((events, -times, codes))
        times, events, codes = times[order], events[order], codes[order]
        position = np.flatnonzero(events)
        opens_tie = _changes(times[position]) | _changes(codes[position])
        tie = np.cumsum(opens_tie) - 1
        first, size = position[opens_tie][tie], np.bincount(tie)[tie]
        removed = (position - first) / size
        return cls(
            order, times, events, _changes(codes), position, first, first + size - 1, removed
        )

    def strata(self) -> list[slice]:
        edges = [*np.flatnonzero(self.opens_stratum), len(self.order)]
        return [slice(edges[i], edges[i + 1]) for i in range(len(edges) - 1)]

    def sums(self, values: Floats) -> Floats:
        """Efron's sum over the risk set of each event, of values in sorted order (first axis)."""
        running = np.concatenate([values[part].cumsum(axis=0) for part in self.strata()])
        survivors = running[self.first_tied] - values[self.first_tied]
        removed = self.removed.reshape(-1, *[1] * (values.ndim - 1))
        return (1 - removed) * running[self.last_tied] + removed * survivors


def _changes(values: Floats | Ints) -> Bools:
    changes = np.ones(len(values), dtype=np.bool_)
    changes[1:] = values[1:] != values[:-1]
    return changes
