"""The values of a list's genes or pairs in a cohort, and an account of those that have none."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError, VesicaError
from vesica.vocabulary import GENE_CENTRED_UNITS
from vesica_plugins.selection.lists import Feature

NAMED_AT_MOST = 8


@dataclass(frozen=True)
class Candidates:
    # The patients who were measured.
    cohort: Cohort
    features: Sequence[Feature]
    values: NDArray[np.float32]
    # How many there were at each stage so far, and a sentence on each loss.
    stages: dict[str, int] = field(default_factory=dict)
    losses: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.features)

    def at(self, mask: NDArray[np.bool_]) -> list[Feature]:
        return [self.features[row] for row in np.flatnonzero(mask).tolist()]

    def keep(self, mask: NDArray[np.bool_], stage: str, why: str = "") -> "Candidates":
        return replace(
            self,
            features=self.at(mask),
            values=self.values if mask.all() else self.values[mask],
            stages=self.stages | {stage: int(mask.sum())},
            losses=self.losses + (_loss(self.at(~mask), why) if why else ()),
        )

    def complete(self) -> "Candidates":
        """Those with a value for every patient, and not the same one."""
        whole = self.keep(np.isnan(self.values).sum(axis=1) == 0, "complete", "with missing values")
        varying = whole.keep(np.ptp(whole.values, axis=1) > 0, "varying", "as constant")
        if not len(varying):
            raise NotApplicableError(
                f"None of these genes varies in {self.cohort.name} and is free of missing values:"
                " choose others."
            )
        return varying

    def single_genes(self) -> "Candidates":
        if any(feature.other_gene for feature in self.features):
            raise NotApplicableError("This analysis takes genes, not pairs: name a list of genes.")
        return self

    def at_most(self, limit: int, way_out: str) -> "Candidates":
        if len(self) > limit:
            raise VesicaError(f"{len(self):,} features are past the limit of {limit:,}: {way_out}.")
        return self

    def said(self, summary: str) -> str:
        return " ".join([summary, *self.losses])


def read_candidates(cohort: Cohort, wanted: Sequence[Feature]) -> Candidates:
    """Features take the cohort's own symbols, so that two names of one gene count once."""
    if any(feature.other_gene for feature in wanted):
        if not all(feature.other_gene for feature in wanted):
            raise VesicaError("A list is of genes or of pairs, not of both: choose one.")
        require_comparable_genes(cohort)
    row = cohort.find_genes({gene for feature in wanted for gene in feature if gene})
    absent = [f for f in wanted if f.gene not in row or (f.other_gene or f.gene) not in row]
    lacking = set(absent)
    placed = (Feature(row[f.gene], row.get(f.other_gene or "")) for f in wanted if f not in lacking)
    features = list(dict.fromkeys(placed))
    if not features:
        raise NotApplicableError(f"{cohort.name} has none of these: {_some(absent)}.")
    matrix = cohort.matrix("expression", sorted(set(row.values())))
    measured = ~np.isnan(matrix.values).all(axis=0)
    if not measured.any():
        raise NotApplicableError(f"None of these patients of {cohort.name} has expression data.")
    genes = matrix.values if measured.all() else matrix.values[:, measured]
    values = genes[[matrix.row_of[feature.gene] for feature in features]]
    for position, (_, other) in enumerate(features):
        if other:
            values[position] = np.heaviside(values[position] - genes[matrix.row_of[other]], 0)
    stages = {"listed": len(wanted), "measured": len(features)}
    losses = _loss(absent, "as not measured")
    return Candidates(cohort.take(measured), features, values, stages, losses)


def require_comparable_genes(cohort: Cohort) -> None:
    if (unit := cohort.layer().unit) in GENE_CENTRED_UNITS:
        raise NotApplicableError(
            f"{cohort.name} holds {unit} values, in which two genes cannot be compared within a"
            " sample: pairs need the expression before it was centred."
        )


def _loss(features: Sequence[Feature], why: str) -> tuple[str, ...]:
    return (f"Left out {why}: {_some(features)}.",) if features else ()


def _some(features: Sequence[Feature]) -> str:
    more = len(features) - NAMED_AT_MOST
    return ", ".join(map(str, features[:NAMED_AT_MOST])) + (f" and {more:,} more" * (more > 0))
