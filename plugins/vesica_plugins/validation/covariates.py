"""The clinical model: which covariates, in which patients, coded how."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError, VesicaError
from vesica.vocabulary import CLINICAL_LEVELS
from vesica_plugins.explain.variables import levels as levels_of
from vesica_plugins.methods.survival.arrays import Bools, Floats

from .subject import Analysed, Subject

DEFAULTS = {
    "nmibc": ("age", "t_stage", "grade"),
    "mibc": ("age", "stage"),
    "metastatic": ("age", "ecog", "liver_metastasis"),
    "unknown": ("age", "stage"),
}
IN_PLACE_OF = {"stage": ("t_stage", "n_stage"), "t_stage": ("stage",)}
LEAST_KNOWN = 0.7
SMALLEST_LEVEL = 10
_MOST_LEVELS = 12
FOLLOW_UP = (
    "it is not marked as known when follow-up began, and a later record gives the outcome away;"
    " if it was known then, load the cohort again with --baseline COLUMN --replace"
)


@dataclass(frozen=True)
class Covariate:
    """A number is one column; a class is one column for each level after the first."""

    name: str
    columns: Floats  # patients by terms
    terms: list[str]
    levels: list[str] | None = None
    unit: float = 1.0  # of a number: how much of it one step of the column is


@dataclass(frozen=True)
class ClinicalModel:
    patients: Analysed  # those with every covariate
    covariates: list[Covariate]
    notes: list[str]

    @property
    def names(self) -> str | None:
        return ", ".join(covariate.name for covariate in self.covariates) or None


def is_follow_up(cohort: Cohort, name: str) -> bool:
    """Whether a column may have been recorded after the origin: nobody has said otherwise."""
    name = name.removeprefix("column:").lower()
    if "clinical_columns" not in cohort.frames or name in cohort.patients.columns:
        return name == "response"
    later = cohort.frame("clinical_columns").filter(~pl.col("is_baseline"))
    return name in later["name"].str.to_lowercase().to_list()


def clinical_model(subject: Subject, patients: Analysed, adjust: list[str]) -> ClinicalModel:
    """A default covariate that too few patients have is left out; so are patients who lack one."""
    notes: list[str] = []
    chosen = _asked(patients, adjust) if adjust else _defaults(patients, notes)
    chosen = {name: values for name, values in chosen.items() if name.lower() != subject.column}
    complete = np.ones(len(patients.days), dtype=np.bool_)
    for values in chosen.values():
        complete &= values.is_not_null().to_numpy()
    covariates = []
    for name, values in chosen.items():
        covariate = encode(name, values.filter(complete))
        if covariate.terms:
            covariates.append(covariate)
        else:
            notes.append(f"{name} hardly varies, and is not in the clinical model")
    return ClinicalModel(patients.take(complete), covariates, notes)


def _asked(patients: Analysed, adjust: list[str]) -> dict[str, pl.Series]:
    chosen = {}
    for name in adjust:
        if is_follow_up(patients.cohort, name):
            raise VesicaError(f"--adjust {name} in {patients.cohort.name}: {FOLLOW_UP}.")
        values = chosen[name] = patients.cohort.variable(name)
        if values.is_null().all():
            raise NotApplicableError(f"No patient of {patients.cohort.name} has {name}.")
        if not values.dtype.is_numeric() and values.n_unique() > _MOST_LEVELS:
            raise NotApplicableError(f"{name} has over {_MOST_LEVELS} levels.")
    return chosen


def _defaults(patients: Analysed, notes: list[str]) -> dict[str, pl.Series]:
    cohort, chosen = patients.cohort, {}
    present = {*cohort.patients.columns, *cohort.names("column")}

    def add(name: str) -> bool:
        values = cohort.variable(f"column:{name}") if name in present else None
        known = values.count() if values is not None else 0
        if values is not None and known >= LEAST_KNOWN * len(cohort):
            chosen[name] = values
        elif known:
            notes.append(
                f"{name} is known for only {known} patients, and is not in the clinical model"
            )
        return name in chosen

    for name in dict.fromkeys(n for setting, _ in patients.by_setting() for n in DEFAULTS[setting]):
        if name not in chosen and not add(name):
            for substitute in IN_PLACE_OF.get(name, ()):
                add(substitute)
    return chosen


def encode(name: str, values: pl.Series) -> Covariate:
    if not values.dtype.is_numeric():
        groups = merged_levels(name, values)
        levels, columns = list(groups), np.array(list(groups.values()), np.float64)
        terms = [f"{level} against {levels[0]}" for level in levels[1:]]
        return Covariate(name, columns[1:].reshape(len(terms), len(values)).T, terms, levels)
    unit, term = (10.0, "per 10 years") if name == "age" else (1.0, "per unit")
    terms = [term] if values.n_unique() > 1 else []
    return Covariate(name, values.to_numpy()[:, None] / unit, terms, unit=unit)


def merged_levels(name: str, values: pl.Series) -> dict[str, Bools]:
    """The patients of each level. In a graded column, a rare level joins its neighbour."""
    labels = values.cast(pl.String).fill_null("").to_numpy()
    present = [level for level in levels_of(values) if (labels == level).any()]
    is_graded = len(CLINICAL_LEVELS.get(name.lower(), ())) > 2
    merged: list[list[str]] = []
    for level in present:
        if is_graded and merged and np.isin(labels, merged[-1]).sum() < SMALLEST_LEVEL:
            merged[-1].append(level)
        else:
            merged.append([level])
    if is_graded and len(merged) > 1 and np.isin(labels, merged[-1]).sum() < SMALLEST_LEVEL:
        merged[-2:] = [merged[-2] + merged[-1]]
    return {"/".join(levels): np.isin(labels, levels) for levels in merged}
