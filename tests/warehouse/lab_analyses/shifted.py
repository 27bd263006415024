"""Any variable plus a constant."""

from vesica.analysis import BaseOptions, Result, analysis
from vesica.tables import SAMPLE_SCORES, score_rows

# Tests put functions here, to act in the middle of a run.
meanwhile = []


class Options(BaseOptions):
    of: str
    """The variable."""
    by: float = 0
    """The constant."""
    name: str = "shifted"
    label: str = ""
    seed: int = 3


@analysis(tables=[SAMPLE_SCORES])
def shifted(cohort, options: Options):
    while meanwhile:
        meanwhile.pop()()
    rows = score_rows(cohort.samples, {options.name: cohort.score(options.of) + options.by})
    return Result({SAMPLE_SCORES: rows}, options.name, options.label)
