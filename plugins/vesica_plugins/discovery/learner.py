"""What a learner is given, and what it returns. Its models are data, so they can be frozen."""

import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vesica import registry
from vesica.errors import VesicaError
from vesica.library import similar
from vesica_plugins.methods.survival.arrays import Bools, Floats, Ints
from vesica_plugins.methods.survival.cox import baseline_hazard
from vesica_plugins.methods.survival.screen import cox_screen
from vesica_plugins.methods.trees import forest_probabilities

Values = NDArray[np.float32]


@dataclass(frozen=True)
class Task:
    """Training patients. `values` is genes by patients, with none missing."""

    values: Values
    # With several cohorts or settings, each one's cumulative hazard stands for its time. That
    # gives them one baseline, so a learner needs no strata.
    time: Floats
    event: Bools
    strata: Ints
    seed: int = 0
    # Whether two genes can be compared within a sample.
    can_pair: bool = True
    # Whether every cohort that the model is for has one unit, so that a threshold carries over.
    can_split: bool = True

    @classmethod
    def of(cls, values: Values, days: Floats, event: Bools, strata: Ints, **more: Any) -> "Task":
        time = days.copy()
        for own in _members(strata) if np.ptp(strata) else ():
            hazard = baseline_hazard(np.zeros(own.sum()), days[own], event[own])
            time[own] = hazard.at(days[own])
        return cls(values, time, event, strata, **more)

    @cached_property
    def centred(self) -> Values:
        """The values without the differences between cohorts and settings."""
        return centred_within(self.values, self.strata)

    @cached_property
    def ranked(self) -> Ints:
        """The genes' rows, from the strongest univariate Cox model to the weakest."""
        z = cox_screen(self.centred, self.time, self.event).z
        return np.argsort(-np.abs(np.nan_to_num(z)), kind="stable")


def centred_within(values: Values, strata: Ints) -> Values:
    members = np.array(_members(strata), dtype=values.dtype)
    return values - (values @ members.T / members.sum(axis=1)) @ members


def _members(strata: Ints) -> list[Bools]:
    return [strata == stratum for stratum in np.unique(strata)]


@dataclass(frozen=True)
class Linear:
    """A weighted sum of rows or, with `others`, of 1 where a row is strictly above its other."""

    rows: Ints
    weights: Floats
    others: Ints | None = None

    def score(self, values: NDArray[np.floating]) -> Floats:
        x = values[self.rows] if self.others is None else values[self.rows] > values[self.others]
        # Not by BLAS, which may round equal patients apart and break their tie.
        return np.einsum("g,gp->p", self.weights, x)

    def among(self, rows: Ints) -> "Linear":
        """The same model, for a matrix of which the task's was these rows."""
        others = None if self.others is None else rows[self.others]
        return replace(self, rows=rows[self.rows], others=others)


@dataclass(frozen=True)
class Forest:
    """The mean of some trees on these rows, in the flat arrays of `methods.trees`."""

    rows: Ints
    arrays: dict[str, NDArray[Any]]

    def score(self, values: NDArray[np.floating]) -> Floats:
        return forest_probabilities(self.arrays, values[self.rows].T.astype(np.float32))

    def among(self, rows: Ints) -> "Forest":
        return replace(self, rows=rows[self.rows])


Model = Linear | Forest
# One model for each of its settings, the simplest first; none where it does not apply. A higher
# score is a higher risk, on any scale. The inner folds choose the setting.
Learner = Callable[[Task], Sequence[Model]]


def load_learners(names: Sequence[str] = ()) -> dict[str, Learner]:
    """Those named, or all that plugins offer."""
    known = dict(registry.offered("vesica_learners"))
    learners = {}
    for name in names or known:
        if name not in known:
            raise VesicaError(
                f"There is no learner {name!r}{similar(name, known)}: choose from"
                f" {', '.join(known)}."
            )
        module, _, function = known[name].partition(":")
        try:
            learners[name] = getattr(importlib.import_module(module), function)
        except Exception as error:
            raise VesicaError(
                f"The learner {name} fails on import ({error!r}): mend it, or name others with"
                " --learner."
            ) from error
    return learners
