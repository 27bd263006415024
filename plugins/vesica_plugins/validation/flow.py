"""Score, validate, judge and compare: the main job, for the command and for studies alike."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from vesica.analysis import Step, Steps
from vesica.progress import track
from vesica.vocabulary import ENDPOINTS
from vesica_plugins.signatures.signature import find_signature


@dataclass(frozen=True)
class Validated:
    name: str
    validations: dict[tuple[str, str], Step] = field(default_factory=dict)  # by cohort and endpoint
    verdicts: dict[str, Step] = field(default_factory=dict)  # by endpoint
    skipped: dict[str, str] = field(default_factory=dict)  # why a cohort gave nothing


def validate_everywhere(
    steps: Steps,
    name: str,
    cohorts: Sequence[str] = (),
    endpoints: Sequence[str] = (),
    where: str | None = None,
    **options: Any,
) -> Validated:
    """By default on every cohort and each of its endpoints. `options` are those of `validate`.

    A verdict pools all current validations, also those of cohorts that are not named here.
    """
    library, done = steps.library, Validated(name)
    chosen = {cohort: library.cohort(cohort).endpoints for cohort in cohorts or library.cohorts}
    signature = find_signature(library, name)
    for cohort, available in track(chosen.items(), f"Validating {name}", len(chosen)):
        if signature:
            # Only a score that is scaled within the cohort changes with the patients.
            subset = where if signature.transform == "cohort-z" else None
            partial = options.get("partial", False)
            scored = steps.attempt("score", cohort, where=subset, signature=name, partial=partial)
            if scored.skipped:
                done.skipped[cohort] = scored.skipped
                continue
        wanted = list(dict.fromkeys(endpoints)) or [e for e in ENDPOINTS if e in available]
        reason = f"{cohort} has no follow-up."
        for endpoint in wanted:
            step = steps.attempt(
                "validate", cohort, where=where, signature=name, endpoint=endpoint, **options
            )
            done.validations[cohort, endpoint], reason = step, step.skipped or reason
            if step:
                steps.attempt("compare", cohort, where=where, endpoint=endpoint)
        if not any(done.validations[cohort, endpoint] for endpoint in wanted):
            done.skipped[cohort] = reason
    reached = {endpoint for (_, endpoint), step in done.validations.items() if step}
    for endpoint in (e for e in ENDPOINTS if e in reached):
        done.verdicts[endpoint] = steps.run(
            "verdict", [], where, signature=name, endpoint=endpoint, explain=list(done.skipped)
        )
    return done
