"""Taking from several cohorts what each can give."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError

Value = TypeVar("Value")


def each_cohort(
    cohorts: Sequence[Cohort], take: Callable[[Cohort], Value]
) -> tuple[dict[str, Value], list[str]]:
    """What at least two cohorts gave, by their names, and a note on each that gave nothing."""
    taken, notes = {}, []
    for cohort in sorted(cohorts, key=lambda cohort: cohort.name):
        try:
            taken[cohort.name] = take(cohort)
        except NotApplicableError as error:
            notes.append(f"Left out {cohort.name}: {error}")
    if len(taken) < 2:
        raise NotApplicableError(" ".join(["This needs two cohorts or more.", *notes]))
    if len({cohort.is_simulated for cohort in cohorts if cohort.name in taken}) > 1:
        raise NotApplicableError(
            "Simulated and real cohorts are never pooled: name one kind with --cohort."
        )
    return taken, notes
