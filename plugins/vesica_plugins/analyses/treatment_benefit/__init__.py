"""Compare the treated with the untreated within each class, and test whether that differs.

An effect that is significant in one class and not in another is no evidence of a difference: the
interaction test is. Treatment in these cohorts was not randomised, so either may be confounded.
"""

import numpy as np
import polars as pl
from pydantic import Field

from vesica.analysis import BaseOptions, Result, analysis
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError, VesicaError
from vesica.vocabulary import Endpoint
from vesica_plugins.classifiers.features import classes_of
from vesica_plugins.classifiers.hazards import compare_two
from vesica_plugins.methods.survival.arrays import Bools, Floats, Ints
from vesica_plugins.methods.survival.cox import fit_cox
from vesica_plugins.validation.covariates import encode, is_follow_up
from vesica_plugins.validation.settings import settings_of

from .report import figures
from .tables import TREATMENT_EFFECTS, TREATMENT_PATIENTS

UNTREATED = ("no", "false", "0")


class Options(BaseOptions):
    groups: str
    """The grouping."""
    treatment: str = "bcg"
    """A yes/no column."""
    endpoint: Endpoint = "pfs"
    """The endpoint."""
    adjust: list[str] = Field(default_factory=list)
    """A covariate of the hazard ratios and the interaction, such as t_stage; may be repeated."""


@analysis(tables=[TREATMENT_EFFECTS, TREATMENT_PATIENTS], figures=figures)
def treatment_benefit(cohort: Cohort, options: Options) -> Result:
    cohort = _complete_cases(cohort.analysable(options.endpoint), options)
    classes, codes = classes_of(cohort, options.groups, fewest=1)
    treated, (days, event, _) = (
        _treated(cohort, options.treatment),
        cohort.outcome(options.endpoint),
    )
    settings = np.unique(settings_of(cohort), return_inverse=True)[1]
    terms = [encode(name, cohort.variable(name)).columns for name in options.adjust]
    covariates = np.hstack([np.empty((len(cohort), 0)), *terms])
    rows = []
    for code, label in enumerate(classes):
        row, _ = compare_two(
            *(v[codes == code] for v in (treated, days, event, settings, covariates))
        )
        rows.append(
            {"label": label, "position": code, "treated": treated[codes == code].sum()} | row
        )
    p = _interaction(treated, codes, covariates, days, event, settings)
    patients = {"sample": cohort.samples, "label": np.array(classes)[codes], "is_treated": treated}
    tables = {
        TREATMENT_EFFECTS: pl.DataFrame(rows).with_columns(interaction_p=p),
        TREATMENT_PATIENTS: pl.DataFrame(patients | {"days": days, "event": event}),
    }
    key = {"groups": pl.lit(options.groups), "treatment": pl.lit(options.treatment)}
    effects = ", ".join(
        f"{row['label']} " + ("none" if row["reason"] else f"{row['hazard_ratio']:.2f}")
        for row in rows
    )
    interaction = f"interaction p {p:.2g}" if np.isfinite(p) else "no interaction can be tested"
    return Result(
        {table: frame.with_columns(**key) for table, frame in tables.items()},
        name=f"{options.treatment} by {options.groups}",
        variant=f"adjusted for {', '.join(options.adjust)}" if options.adjust else "",
        summary=f"Hazard ratio of {options.treatment}: {effects}; {interaction}.",
    )


def _complete_cases(cohort: Cohort, options: Options) -> Cohort:
    if later := [name for name in options.adjust if is_follow_up(cohort, name)]:
        raise VesicaError(f"--adjust {later[0]}: it is recorded during follow-up; choose another.")
    known = cohort.groups(options.groups).is_not_null()
    for name in (options.treatment, *options.adjust):
        known &= cohort.variable(name).is_not_null()
        if not known.any():
            raise NotApplicableError(f"No classified patient of {cohort.name} has {name} data.")
    return cohort.take(known.to_numpy())


def _treated(cohort: Cohort, treatment: str) -> Bools:
    answers = cohort.groups(treatment).cast(pl.String).str.to_lowercase()
    if unknown := sorted(set(answers) - {*UNTREATED, "yes", "true", "1"}):
        raise VesicaError(f"--treatment {treatment} holds {unknown[0]!r}: choose a yes/no column.")
    treated = ~answers.is_in(UNTREATED).to_numpy()
    if treated.all() or not treated.any():
        raise NotApplicableError(
            f"{'All' if treated.all() else 'None'} of these patients of {cohort.name} had"
            f" {treatment}, so there is nobody to compare them with."
        )
    return treated


def _interaction(
    treated: Bools, codes: Ints, covariates: Floats, days: Floats, event: Bools, settings: Ints
) -> float:
    """One effect for each class against one for all. Each class has its own baseline hazard."""
    strata = codes * (settings.max() + 1) + settings
    by_class = np.eye(codes.max() + 1)[codes] * treated[:, None]
    common, separate = (
        fit_cox(np.column_stack([covariates, effects]), days, event, strata)
        for effects in (treated, by_class)
    )
    return separate.likelihood_ratio(common)[2]
