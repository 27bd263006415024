"""The score's effect within clinical subgroups, and whether it differs between them."""

import numpy as np

from vesica.cohort import Cohort
from vesica.vocabulary import TREATMENTS
from vesica_plugins.methods.survival.arrays import Bools
from vesica_plugins.methods.survival.cox import fit_cox

from .covariates import merged_levels
from .findings import Findings, ratio
from .subject import Analysed, Subject
from .tables import SUBGROUPS

VARIABLES = (
    "age",
    "sex",
    "setting",
    "stage",
    "t_stage",
    "n_stage",
    "m_stage",
    "grade",
    *TREATMENTS,
)
OLD_AGE = 65
FEWEST_EVENTS = 5


def subgroups(found: Findings, subject: Subject, patients: Analysed) -> None:
    score, position = patients.effect_score, 0
    for variable in VARIABLES:
        if variable == subject.column or variable not in patients.cohort.patients.columns:
            continue
        members = _members(patients.cohort, variable)
        if len(members) < 2:
            continue
        enough = {
            k: rows for k, rows in members.items() if patients.event[rows].sum() >= FEWEST_EVENTS
        }
        interaction_p = _interaction_p(patients, list(enough.values()))
        for level, rows in members.items():
            row = {"variable": variable, "level": level, "interaction_p": interaction_p}
            row |= {"n": rows.sum(), "events": patients.event[rows].sum()}
            if level in enough:
                fit = fit_cox(score[rows], *(values[rows] for values in patients.outcome))
                row |= ratio(fit.term(0)) | {"reason": fit.why_not(0)}
            else:
                row["reason"] = f"fewer than {FEWEST_EVENTS} events"
            found.row(SUBGROUPS, row, position=position)
            position += 1


def _members(cohort: Cohort, variable: str) -> dict[str, Bools]:
    if not cohort.patients[variable].count():
        return {}
    values = cohort.variable(f"column:{variable}")
    if variable != "age":
        return merged_levels(variable, values)
    age = values.to_numpy()
    halves = {f"≤ {OLD_AGE}": age <= OLD_AGE, f"> {OLD_AGE}": age > OLD_AGE}
    return {level: rows for level, rows in halves.items() if rows.any()}


def _interaction_p(patients: Analysed, members: list[Bools]) -> float:
    """One slope for all against one for each, every subgroup with its own baseline."""
    if len(members) < 2:
        return np.nan
    inside = np.array(members)
    known = inside.any(axis=0)
    strata = (patients.strata * len(members) + inside.argmax(axis=0))[known]
    outcome = patients.days[known], patients.event[known], strata
    score = patients.effect_score[known]
    separate = fit_cox(score[:, None] * inside.T[known], *outcome)
    return separate.likelihood_ratio(fit_cox(score, *outcome))[2]
