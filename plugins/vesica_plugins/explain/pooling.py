"""Taking from several cohorts what each can give."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError

Value = TypeVar("Value")


def each_cohort(
    cohorts: Sequence[Cohort], take: Callable[[Cohort], Value]
) -> tuple[dict[str, Value], list[str]]:
    """What at least two cohorts gave, by their names, and a note on each that was left out.

    Of cohorts that share patients the largest is taken, so that nobody counts twice.
    """
    taken, notes = {}, []
    cohort_of: dict[str, str] = {}
    for cohort in sorted(cohorts, key=lambda cohort: (-len(cohort), cohort.name)):
        keys = _patient_keys(cohort)
        try:
            if twin := next((cohort_of[key] for key in keys if key in cohort_of), None):
                raise NotApplicableError(f"It shares patients with {twin}.")
            taken[cohort.name] = take(cohort)
            cohort_of |= dict.fromkeys(keys, cohort.name)
        except NotApplicableError as error:
            notes.append(f"Left out {cohort.name}: {error}")
    if len(taken) < 2:
        raise NotApplicableError(" ".join(["This needs two cohorts or more.", *notes]))
    if len({cohort.is_simulated for cohort in cohorts if cohort.name in taken}) > 1:
        raise NotApplicableError(
            "Simulated and real cohorts are never pooled: name one kind with --cohort."
        )
    return dict(sorted(taken.items())), notes


def _patient_keys(cohort: Cohort) -> list[str]:
    if "patient_keys" not in cohort.frames:
        return []
    keys = cohort.frame("patient_keys").join(cohort.patients, on="patient", how="semi")
    return keys["key"].sort().to_list()
