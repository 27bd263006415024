"""Group the patients by a condition, such as "stage in ('III', 'IV')", into yes and no.

A patient for whom the condition is unknown is in neither group.
"""

from contextlib import suppress

from vesica.analysis import BaseOptions, Result, analysis
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.tables import SAMPLE_GROUPS, group_rows
from vesica_plugins.selection.lists import Name


class Options(BaseOptions):
    test: str
    """The condition, as for --where."""
    name: Name
    """The grouping's name."""


@analysis(tables=[SAMPLE_GROUPS])
def condition(cohort: Cohort, options: Options) -> Result:
    yes, no = cohort.where(options.test).samples, []
    with suppress(NotApplicableError):
        no = cohort.where(f"not ({options.test})").samples
    if not no:
        raise NotApplicableError(f"No patient of {cohort.name} fails {options.test!r}.")
    rows = group_rows(yes + no, options.name, ["yes"] * len(yes) + ["no"] * len(no))
    summary = f"{options.name}: {len(yes)} yes, {len(no)} no."
    return Result({SAMPLE_GROUPS: rows}, name=options.name, summary=summary)
