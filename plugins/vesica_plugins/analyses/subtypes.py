"""Subtype a cohort with every published classifier that it can take, and compare their calls."""

from pydantic import Field

from vesica.analysis import BaseOptions, Result, Steps, workflow
from vesica.errors import NotApplicableError
from vesica_plugins.classifiers.published import PUBLISHED


class Options(BaseOptions):
    classifier: list[str] = Field(default=list(PUBLISHED), min_length=1)
    """A published or frozen classifier; may be repeated."""


@workflow()
def subtypes(steps: Steps, options: Options) -> Result:
    lines, is_any_done = [], False
    for cohort in steps.cohorts or sorted(steps.library.cohorts):
        calls = {
            name: steps.attempt("classify", cohort, classifier=name) for name in options.classifier
        }
        lines += [
            f"{cohort}, {name}: {step.skipped or step.summary}" for name, step in calls.items()
        ]
        done = [name for name, step in calls.items() if step]
        is_any_done |= bool(done)
        for position, name in enumerate(done[:-1], start=1):
            steps.attempt("agreement", cohort, groups=name, against=done[position:])
    if not is_any_done:
        raise NotApplicableError(
            lines[0] if lines else "No cohort is loaded: see `vesica load --help`."
        )
    return Result(name=", ".join(steps.cohorts), summary="\n".join(lines))
