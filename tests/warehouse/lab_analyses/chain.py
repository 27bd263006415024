"""Two steps, and one that cannot run."""

from vesica.analysis import BaseOptions, Result, workflow


class Options(BaseOptions):
    by: float = 0


@workflow()
def chain(steps, options: Options):
    [cohort] = steps.cohorts
    first = steps.run("shifted", cohort, of="KRT5", name="first")
    second = steps.run("shifted", cohort, of="first", by=options.by, name="second")
    absent = steps.attempt("shifted", cohort, of="ABSENT")
    rows = first.table("sample_scores").height
    return Result(summary=f"{first.was_reused} {second.was_reused} {bool(absent)} {rows}")
