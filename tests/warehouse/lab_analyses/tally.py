"""Counts what other runs have stored, and freezes the cohort's name."""

from vesica.analysis import BaseOptions, Result, analysis
from vesica.models import FrozenModel
from vesica.tables import SAMPLE_SCORES


class Options(BaseOptions):
    of: str


@analysis()
def tally(cohort, options: Options):
    if options.of == "model":
        return Result(models=[FrozenModel("mine", {"kind": "test", "title": cohort.name})])
    is_names = options.of == "names"
    found = cohort.names("score") if is_names else cohort.results(SAMPLE_SCORES, name=options.of)
    return Result(name=options.of, summary=str(len(found)))
