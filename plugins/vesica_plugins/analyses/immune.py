"""Every estimator of immune and stromal content that a cohort's data allows.

These are immune-ssgsea, estimate, mcp-counter, quantiseq, xcell, ips, cibersort, epic and timer.
One that cannot run is skipped, with the reason.
"""

from vesica.analysis import BaseOptions, Result, Steps, workflow
from vesica.errors import NotApplicableError, VesicaError
from vesica_plugins.explain.variables import classes
from vesica_plugins.immune import ESTIMATORS


class Options(BaseOptions):
    groups: str | None = None
    """A grouping, or a score to split at its median, by which to compare the cell types."""


@workflow()
def immune(steps: Steps, options: Options) -> Result:
    if not steps.cohorts:
        raise VesicaError("Name the cohort with --cohort; `vesica list cohorts` shows them.")
    lines, skipped = [], []
    for cohort in steps.cohorts:
        if options.groups:
            classes(steps.cohort(cohort), options.groups)
        attempts = [steps.attempt(estimator, cohort) for estimator in ESTIMATORS]
        skipped += [step.skipped for step in attempts if not step]
        ran = [step for step in attempts if step]
        place = f" on {cohort}" if len(steps.cohorts) > 1 else ""
        lines.append(f"{len(ran)} of {len(ESTIMATORS)} estimators ran{place}.")
        if ran and options.groups:
            lines.append(steps.attempt("immune-groups", cohort, groups=options.groups).summary)
    if len(skipped) == len(ESTIMATORS) * len(steps.cohorts):
        raise NotApplicableError(skipped[0])
    return Result(name=options.groups or "", summary=" ".join(filter(None, lines)))
