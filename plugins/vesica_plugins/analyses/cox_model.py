"""Cox models of any scores and clinical columns, each alone and all together, as papers print them.

A number counts per unit, and a graded column per step, so that each has one hazard ratio, VIF and
AUC. All are on the patients who have every term. `validate` is the sounder test of what a score
adds, since it lets each stage have its own hazard.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from pydantic import Field

from vesica.analysis import BaseOptions, Result, analysis
from vesica.blocks import Block, Chart, Listing, Run
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError, VesicaError
from vesica.tables import Table, integer, number, text
from vesica.vocabulary import CLINICAL_LEVELS, DAYS_PER, Endpoint
from vesica_plugins.explain.variables import codes, levels
from vesica_plugins.figures.forest import forest_inches
from vesica_plugins.methods.survival.arrays import Floats
from vesica_plugins.methods.survival.cox import fit_cox
from vesica_plugins.methods.survival.diagnostics import variance_inflation
from vesica_plugins.methods.survival.roc import ipcw_roc
from vesica_plugins.selection.figures import draw_hazards
from vesica_plugins.validation.covariates import is_follow_up
from vesica_plugins.validation.findings import ratio
from vesica_plugins.validation.settings import settings_of
from vesica_plugins.validation.tables import CI_HIGH, CI_LOW, EVENTS, REASON, N

COX_MODELS = Table(
    "cox_models",
    "One row per run of `cox-model`, model and term.",
    name=text("The first term."),
    endpoint=text("The endpoint."),
    model=text("univariable or multivariable."),
    position=integer("The term's place, from 0."),
    term=text("The score, grouping, gene or clinical column."),
    hazard_ratio=number("Per unit of a number, or per step from one level to the next."),
    ci_low=CI_LOW,
    ci_high=CI_HIGH,
    p_value=number("Wald's test."),
    vif=number("The variance inflation factor, in the multivariable model."),
    auc=number("In the univariable rows: the term's own AUC at one year, with higher as worse."),
    n=N,
    events=EVENTS,
    reason=REASON,
)


class Options(BaseOptions):
    term: list[str] = Field(min_length=1, max_length=50)
    """A score, gene, graded column or grouping of two; repeat the flag for more."""
    endpoint: Endpoint = "os"
    """The endpoint."""


def figures(run: Run) -> Iterator[Block]:
    columns = "term as label, hazard_ratio, ci_low, ci_high, p_value"
    for model in ("univariable", "multivariable"):
        sql = run.select(COX_MODELS, columns, where=f"model = '{model}'", order_by="position")
        inches = forest_inches(len(run.options["term"]))
        yield Chart(f"{run.name}: {model} Cox", sql, draw_hazards, inches=inches)
    columns = "term, max(vif) over (partition by term) as vif, auc as auc_at_1_year, n, events"
    both = run.select(COX_MODELS, f"position, model, {columns}")
    yield Listing(
        "Collinearity, and each term's discrimination",
        f"select term, vif, auc_at_1_year, n, events\nfrom ({both}) as terms\n"
        "where model = 'univariable'\norder by position",
    )


@analysis(tables=[COX_MODELS], figures=figures)
def cox_model(cohort: Cohort, options: Options) -> Result:
    cohort, terms = cohort.analysable(options.endpoint), list(dict.fromkeys(options.term))
    columns = {term: as_number(cohort, term) for term in terms}
    unknown = [term for term in terms[1:] if np.isnan(columns[term]).all()]
    terms = [term for term in terms if term not in unknown]
    x = np.column_stack([columns[term] for term in terms])
    complete = ~np.isnan(x).any(axis=1)
    days, event, _ = (values[complete] for values in cohort.outcome(options.endpoint))
    if event.sum() <= len(terms):
        raise NotApplicableError(
            f"The patients of {cohort.name} who have every term have {event.sum()} events:"
            " name fewer terms."
        )
    x, strata = x[complete], settings_of(cohort)[complete]
    together, rows = fit_cox(x, days, event, strata), []
    for position, (term, vif) in enumerate(zip(terms, variance_inflation(together), strict=True)):
        alone = fit_cox(x[:, position], days, event, strata)
        auc = ipcw_roc(x[:, position], days, event, DAYS_PER["years"]).auc.value
        for own, fit, index in (
            ({"model": "univariable", "auc": auc}, alone, 0),
            ({"model": "multivariable", "vif": vif}, together, position),
        ):
            estimate = ratio(fit.term(index)) | {"reason": fit.why_not(index)}
            rows.append({"position": position, "term": term, **own, **estimate})
    size = {"n": len(days), "events": int(event.sum())}
    table = pl.DataFrame(rows, infer_schema_length=None).with_columns(name=pl.lit(terms[0]), **size)
    summary = f"{terms[0]}: adjusted HR {np.exp(together.coef[0]):.3g} in {len(days)} patients."
    summary += f" Left out, as known for nobody: {', '.join(unknown)}." * bool(unknown)
    return Result({COX_MODELS: table}, name=", ".join(terms), summary=summary)


def as_number(cohort: Cohort, term: str) -> Floats:
    if is_follow_up(cohort, term):
        raise VesicaError(
            f"--term {term}: it is recorded during follow-up and gives the outcome away;"
            " choose what is known at the start."
        )
    values = cohort.variable(term)
    if values.dtype.is_numeric():
        return values.to_numpy()
    if term.lower() not in CLINICAL_LEVELS and len(levels(values)) > 2:
        raise NotApplicableError(
            f"The classes of {term} have no order: make two of them with `condition`."
        )
    return np.where(codes(values) < 0, np.nan, codes(values))
