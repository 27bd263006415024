"""Score a frozen model once on a cohort that its search never saw.

`vesica discover --holdout` runs this. Each use is a row of `runs`: a holdout that has judged
several models has begun to choose among them.
"""

import numpy as np
import polars as pl
from pydantic import Field

from vesica.analysis import BaseOptions, Result, analysis
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.tables import Table, integer, number, text
from vesica.vocabulary import Endpoint
from vesica_plugins.methods.survival.concordance import harrell_c
from vesica_plugins.signatures.scoring import score_cohort
from vesica_plugins.signatures.signature import Signature
from vesica_plugins.signatures.training import role_of
from vesica_plugins.validation.settings import settings_of

DISCOVERY_HOLDOUTS = Table(
    "discovery_holdouts",
    "One row per holdout cohort, frozen model and endpoint.",
    model=text("The model."),
    endpoint=text("The endpoint."),
    n=integer("Patients with a score and an outcome."),
    events=integer("Their events."),
    c_index=number("Harrell's C, within settings."),
    ci_low=number("The lower end of its 95% interval."),
    ci_high=number("The upper end."),
)


class Options(BaseOptions):
    signature: str
    """The frozen model."""
    endpoint: Endpoint = "os"
    """The endpoint."""
    use: int | None = Field(None, ge=1)
    """Which use of this cohort as a holdout it is; `vesica discover` counts them."""


@analysis(tables=[DISCOVERY_HOLDOUTS])
def discover_holdout(cohort: Cohort, options: Options) -> Result:
    signature = Signature.from_model(cohort.library.model(options.signature))
    if not signature.terms:
        raise NotApplicableError(f"{signature.name} is empty, so {cohort.name} was not used.")
    if role_of(cohort, signature.training) != "external":
        raise NotApplicableError(f"{signature.name} may have seen patients of {cohort.name}.")
    followed = cohort.analysable(options.endpoint)
    scored = score_cohort(signature, followed, partial=True)
    known = np.isfinite(scored.values)
    days, event, _ = (column[known] for column in followed.outcome(options.endpoint))
    if not event.any():
        raise NotApplicableError(f"No scored patient of {cohort.name} had an event.")
    c = harrell_c(scored.values[known], days, event, settings_of(followed)[known]).estimate
    low, high = np.clip(c.interval, 0, 1)
    row = {"model": signature.name, "n": len(days), "events": int(event.sum())}
    rows = pl.DataFrame([row | {"c_index": c.value, "ci_low": low, "ci_high": high}])
    summary = f"C {c.value:.3f} ({low:.3f} to {high:.3f}) in {len(days)} patients"
    summary += f", without {', '.join(scored.missing)}." if scored.missing else "."
    if options.use:
        summary += f" This is use {options.use} of {cohort.name} as a holdout."
    return Result({DISCOVERY_HOLDOUTS: rows}, signature.name, scored.variant, summary)
