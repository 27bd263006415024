"""The form of a case, the data that the cases share, and the ways in which answers may agree."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from vesica.cohort import Cohort
from vesica.matrix import Matrix
from vesica_plugins.explain.design import informative

# From our answer and the peer's: whether they agree, and how closely, in words.
Agreement = Callable[[np.ndarray, np.ndarray], tuple[bool, str]]
# Where a library sets the pace, the ratio is given and has no goal.
LIBRARY = None


def within(tolerance: float, what: str) -> Agreement:
    def agree(ours: np.ndarray, theirs: np.ndarray) -> tuple[bool, str]:
        gap = np.abs(ours - theirs).max()
        return ours.shape == theirs.shape and gap < tolerance, f"{what} within {gap:.0e}"

    return agree


def correlated(least: float, what: str) -> Agreement:
    def agree(ours: np.ndarray, theirs: np.ndarray) -> tuple[bool, str]:
        r = np.corrcoef(ours.ravel(), theirs.ravel())[0, 1]
        return r > least, f"{what} correlate at {r:.3f}"

    return agree


@dataclass(frozen=True)
class Case:
    job: str
    peer: str
    ours: Callable[[], object]
    # A peer in Python, or the inputs of one in R.
    theirs: Callable[[], np.ndarray] | Mapping[str, object]
    agree: Agreement
    goal: float | None = 2


@dataclass(frozen=True)
class Data:
    cohort: Cohort

    @cached_property
    def expressed(self) -> Matrix:
        return informative(self.cohort.matrix(), self.cohort.layer().unit, len(self.cohort) / 4)

    @cached_property
    def is_advanced(self) -> np.ndarray:
        return self.cohort.patients["stage"].is_in(["III", "IV"]).fill_null(False).to_numpy()

    @cached_property
    def subtypes(self) -> np.ndarray:
        """Three classes of equal size, from luminal to basal."""
        luminal, basal = self.cohort.genes(["GATA3", "KRT5"]).values
        return np.argsort(np.argsort(basal - luminal)) * 3 // len(basal)

    def most_variable(self, genes: int) -> np.ndarray:
        values = self.expressed.values
        return values[np.argsort(-values.var(axis=1))[:genes]]


def size(values: np.ndarray) -> str:
    return f"{len(values):,} × {values.shape[1]}"
