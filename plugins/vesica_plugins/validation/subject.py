"""What is validated, and in which patients."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError, VesicaError
from vesica.vocabulary import CLINICAL_LEVELS
from vesica_plugins.explain.variables import levels
from vesica_plugins.methods.survival.arrays import Bools, Floats, Ints, Labels
from vesica_plugins.signatures.freezing import completed
from vesica_plugins.signatures.scoring import Scored, score_cohort
from vesica_plugins.signatures.signature import Signature, Training, find_signature
from vesica_plugins.signatures.training import (
    ELSEWHERE,
    Role,
    declared_training,
    role_of,
    training_cohort,
)

from .direction import have_own_order, order_in
from .options import Options
from .settings import UNKNOWN, settings_of

_RISK_LEVELS = ("low", "intermediate", "high")
_MOST_GROUPS = 12


@dataclass(frozen=True)
class Subject:
    """A number for each patient of the cohort; NaN is missing. A grouping's is its level's."""

    name: str
    kind: Literal["linear", "pairs", "composite", "gene", "score", "grouping"]
    values: Floats
    training: Training | None
    role: Role
    basis: str
    scored: Scored | None = None
    labels: pl.Series | None = None
    # False for three or more groups without an order: no level is then "a higher score".
    has_direction: bool = True
    # Two classes of which nobody has said which fares worse: either way is a finding.
    is_two_sided: bool = False
    effect: str = "per SD"

    @property
    def signature(self) -> Signature | None:
        return self.scored.signature if self.scored else None

    @property
    def claims_direction(self) -> bool:
        return self.has_direction and not self.is_two_sided

    @property
    def is_partial(self) -> bool:
        return bool(self.scored and self.scored.missing)

    @property
    def has_seen_patients(self) -> bool:
        return self.role in ("training", "overlapping")

    def levels_at(self, values: Floats) -> list[str]:
        """The levels of a grouping that occur among these values."""
        names = [] if self.labels is None else levels(self.labels)
        return [names[int(value)] for value in np.unique(values)]

    @property
    def column(self) -> str:
        """The clinical column that it is, if any. A signature is none, whatever its name."""
        return "" if self.scored else self.name.removeprefix("column:").lower()


def find_subject(cohort: Cohort, options: Options) -> Subject:
    name, library = options.signature, cohort.library
    signature = find_signature(library, name)
    training = signature.training if signature else _stored_training(cohort, name)
    if options.trained_on and training:
        raise VesicaError(
            f"--trained-on is part of the frozen {name}: give it to `vesica validate`, with the"
            " signature's file."
        )
    declared = declared_training(options.trained_on, library)
    training = training or declared
    role = role_of(cohort, training)
    basis = describe(training) or ""
    if name in library.models:
        basis = library.models[name].checksum + (f" {basis}" if declared else "")
    if signature:
        signature = signature.model_copy(update={"training": training})
        if not signature.terms:
            raise NotApplicableError(f"{name} is empty: its fit kept no gene.")
        scored = score_cohort(signature, cohort, partial=options.partial)
        scored = (
            scored if scored.missing else replace(scored, signature=completed(signature, library))
        )
        return Subject(name, signature.kind, scored.values, training, role, basis, scored)
    values = cohort.variable(name)
    if values.dtype.is_numeric():
        kind: Literal["gene", "score"] = "gene" if _is_gene(cohort, name) else "score"
        return Subject(name, kind, values.to_numpy(), training, role, basis)
    subject, names = Subject(name, "grouping", np.empty(0), training, role, basis), levels(values)
    if len(names) != 2 or have_own_order(names):
        return _as_grouping(subject, values)
    trained_in = training_cohort(training, library)
    order = None if trained_in is None else order_in(trained_in, name, names, options.endpoint)
    if order is None:
        return _as_grouping(replace(subject, is_two_sided=True), values)
    return _as_grouping(subject, values.cast(pl.String).cast(pl.Enum(order)))


def describe(training: Training | None) -> str | None:
    return (", ".join(training.cohorts) or ELSEWHERE) if training else None


def _stored_training(cohort: Cohort, name: str) -> Training | None:
    """A model's score and grouping have the model's name, however they are asked for."""
    bare = name.removeprefix("score:").removeprefix("groups:").partition("@")[0].lower()
    models = cohort.library.models
    records = (models[model].document.get("training") for model in models if model.lower() == bare)
    record = next(records, None)
    return Training.model_validate(record) if record else None


def _is_gene(cohort: Cohort, name: str) -> bool:
    others = [*cohort.patients.columns, *cohort.names("column")]
    if name.lower() in map(str.lower, others) or "expression" not in cohort.layers:
        return False
    # Asked for by name: a list of all scores would make the run depend on every later one.
    with suppress(NotApplicableError):
        cohort.variable(f"score:{name}")
        return False
    return bool(cohort.find_genes([name.removeprefix("gene:")]))


def _as_grouping(subject: Subject, labels: pl.Series) -> Subject:
    names = levels(labels)
    if len(names) > _MOST_GROUPS:
        raise NotApplicableError(
            f"{subject.name} has {len(names)} levels; a grouping may have {_MOST_GROUPS}."
        )
    order = CLINICAL_LEVELS.get(subject.column, _RISK_LEVELS)
    known = [level.lower() for level in order]
    is_ordered = len(names) > 2 and {level.lower() for level in names} <= set(known)
    values = labels.to_physical().cast(pl.Float64).to_numpy()
    effect = f"{names[1]} against {names[0]}" if len(names) == 2 else "per level"
    has_direction = is_ordered or len(names) <= 2
    return replace(
        subject, values=values, labels=labels, has_direction=has_direction, effect=effect
    )


@dataclass(frozen=True)
class Analysed:
    """The patients with a score and an outcome."""

    cohort: Cohort
    rows: Ints  # in the cohort that the subject was scored in
    score: Floats
    days: Floats
    event: Bools
    competing: Bools
    settings: Labels
    is_grouping: bool

    @classmethod
    def of(cls, cohort: Cohort, subject: Subject, endpoint: str) -> "Analysed":
        followed = cohort.analysable(endpoint).patients["patient"].implode()
        is_followed = cohort.patients["patient"].is_in(followed).to_numpy()
        rows = np.flatnonzero(is_followed & np.isfinite(subject.values))
        if len(rows) < 2:
            raise NotApplicableError(
                f"Fewer than two patients of {cohort.name} have both {subject.name} and {endpoint}."
            )
        kept = cohort.take(rows)
        settings = np.full(len(rows), UNKNOWN) if subject.column == "setting" else settings_of(kept)
        outcome = kept.outcome(endpoint)
        return cls(kept, rows, subject.values[rows], *outcome, settings, subject.kind == "grouping")

    def take(self, mask: Bools) -> "Analysed":
        arrays = ("rows", "score", "days", "event", "competing", "settings")
        taken = {name: getattr(self, name)[mask] for name in arrays}
        return replace(self, cohort=self.cohort.take(mask), **taken)

    @cached_property
    def strata(self) -> Ints:
        return np.unique(self.settings, return_inverse=True)[1]

    @property
    def is_mixed(self) -> bool:
        return bool(self.strata.any())

    @property
    def outcome(self) -> tuple[Floats, Bools, Ints]:
        return self.days, self.event, self.strata

    @property
    def size(self) -> dict[str, int]:
        return {"n": len(self.days), "events": int(self.event.sum())}

    @property
    def sd(self) -> float:
        return float(self.score.std(ddof=1)) if len(self.score) > 1 else 0.0

    @property
    def effect_score(self) -> Floats:
        """The score in the unit of its pooled hazard ratio: an SD, or a grouping's level."""
        return self.score / (1.0 if self.is_grouping else self.sd or 1.0)

    def by_setting(self) -> list[tuple[str, Bools]]:
        return [(str(name), self.settings == name) for name in np.unique(self.settings)]
