"""The training cohorts as one set of arrays, which can be split and sent to a worker."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import polars as pl

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError, VesicaError
from vesica.vocabulary import GENE_CENTRED_UNITS
from vesica_plugins.methods.survival.arrays import Bools, Floats, Ints
from vesica_plugins.selection.candidates import read_candidates
from vesica_plugins.selection.lists import Feature, find_list
from vesica_plugins.signatures.training import role_of, trained_on
from vesica_plugins.validation.settings import settings_of

from .learner import Values

FEWEST_EVENTS, FEWEST_IN_EACH = 30, 15
MOST_PATIENTS = 5000


@dataclass(frozen=True)
class Patients:
    genes: Sequence[str]
    values: Values  # genes by patients
    clinical: pl.DataFrame
    days: Floats
    event: Bools
    cohort: Ints
    strata: Ints  # cohort and setting
    can_pair: bool
    can_split: bool

    def __len__(self) -> int:
        return len(self.days)

    def take(self, mask: Bools) -> "Patients":
        arrays = {name: getattr(self, name)[mask] for name in ("days", "event", "cohort", "strata")}
        clinical = self.clinical.filter(mask) if self.clinical.width else self.clinical
        return replace(self, values=self.values.compress(mask, axis=1), clinical=clinical, **arrays)

    def shuffled(self, random: np.random.Generator) -> "Patients":
        """Time and event are dealt out together, within each cohort and setting."""
        order = np.arange(len(self))
        for stratum in np.unique(self.strata):
            order[self.strata == stratum] = random.permutation(order[self.strata == stratum])
        return replace(self, days=self.days[order], event=self.event[order])


def usable(cohorts: Sequence[Cohort], endpoint: str) -> list[Cohort]:
    """The patients with expression and an outcome."""
    for first, second in combinations(cohorts, 2):
        require_apart([first], second)
    kept = [measured(cohort.analysable(endpoint)) for cohort in cohorts]
    fewest = FEWEST_EVENTS if len(kept) == 1 else FEWEST_IN_EACH
    for cohort in kept:
        if (events := cohort.outcome(endpoint).event.sum()) < fewest:
            raise NotApplicableError(
                f"{cohort.name} has {events} {endpoint} events, and a search needs {fewest}: take"
                " another cohort or endpoint."
            )
    if sum(map(len, kept)) > MOST_PATIENTS:
        raise VesicaError(f"A search takes at most {MOST_PATIENTS:,} patients: narrow --where.")
    return kept


def require_apart(training: Sequence[Cohort], other: Cohort) -> None:
    names = ", ".join(cohort.name for cohort in training)
    if role_of(other, trained_on(*training)) != "external":
        raise VesicaError(
            f"{other.name} shares patients with {names}, so it cannot be held out: leave it out."
        )
    if any(cohort.is_simulated != other.is_simulated for cohort in training):
        raise VesicaError(f"Of {names} and {other.name}, only some are simulated: do not mix them.")


def measured(cohort: Cohort) -> Cohort:
    return cohort.take(~np.isnan(cohort.matrix().values).all(axis=0))


def shared_genes(cohorts: Sequence[Cohort], genes: str) -> list[str]:
    """Those of a list that have a value for every patient of every cohort. No outcome is read."""
    first = cohorts[0]
    wanted = [Feature(gene) for feature in find_list(first, genes) for gene in feature if gene]
    names = [feature.gene for feature in read_candidates(first, wanted).complete().features]
    for cohort in cohorts[1:]:
        matrix = cohort.genes(list(cohort.find_genes(names)))
        names = list(matrix.keep(np.isnan(matrix.values).sum(axis=1) == 0).features)
        if not names:
            raise NotApplicableError(
                f"{cohort.name} shares no complete gene with the other cohorts: leave it out."
            )
    return names


def pooled(
    cohorts: Sequence[Cohort],
    platforms: Sequence[Cohort],
    genes: str,
    clinical: pl.DataFrame,
    endpoint: str,
) -> Patients:
    everywhere = [*cohorts, *platforms]
    names = shared_genes(everywhere, genes)
    outcomes = [cohort.outcome(endpoint) for cohort in cohorts]
    strata = [f"{i} {s}" for i, cohort in enumerate(cohorts) for s in settings_of(cohort)]
    return Patients(
        names,
        np.hstack([cohort.genes(names).values for cohort in cohorts]),
        clinical,
        np.concatenate([outcome.days for outcome in outcomes]),
        np.concatenate([outcome.event for outcome in outcomes]),
        np.repeat(np.arange(len(cohorts)), [len(cohort) for cohort in cohorts]),
        np.unique(strata, return_inverse=True)[1],
        can_pair=all(cohort.layer().unit not in GENE_CENTRED_UNITS for cohort in everywhere),
        can_split=len({cohort.layer().unit for cohort in everywhere}) == 1,
    )
