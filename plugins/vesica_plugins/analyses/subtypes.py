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
    loaded, lines, reasons = steps.library.cohorts, [], []
    for cohort in steps.cohorts or sorted(name for name in loaded if loaded[name].layers):
        calls = {c: steps.attempt("classify", cohort, classifier=c) for c in options.classifier}
        done = [name for name, step in calls.items() if step]
        lines += [f"{cohort}, {name}: {calls[name].summary}" for name in done]
        reasons += [step.skipped for step in calls.values() if step.skipped]
        for position, name in enumerate(done[:-1], start=1):
            steps.attempt("agreement", cohort, groups=name, against=done[position:])
    if not lines:
        raise NotApplicableError([*reasons, "No cohort has expression: see `vesica load`."][0])
    return Result(name=", ".join(steps.cohorts), summary="\n".join(lines))
