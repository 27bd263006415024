"""Test every gene against an endpoint, with one Cox model each.

Hazard ratios are per unit of expression, with Efron's ties. A cohort that mixes settings is
stratified by setting. A patient without a value is left out of that gene's model.
"""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import polars as pl

from vesica.analysis import BaseOptions, Result, analysis
from vesica.blocks import Block, Listing, Run
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.matrix import Matrix
from vesica.tables import Table, integer, number, text
from vesica.vocabulary import Endpoint
from vesica_plugins.methods.multiple_testing import benjamini_hochberg
from vesica_plugins.methods.survival.screen import cox_screen as screen_features
from vesica_plugins.validation.settings import settings_of

GENE_SURVIVAL = Table(
    "gene_survival",
    "One row per cohort, endpoint and gene: its univariate Cox model.",
    endpoint=text("The endpoint."),
    symbol=text("The gene, or the feature of another layer."),
    log_hr=number("Log hazard ratio per unit of expression."),
    se=number("Its standard error."),
    p_value=number("Wald's test."),
    fdr=number("Benjamini–Hochberg, over the genes of this run that have an estimate."),
    n=integer("Patients with a value."),
    events=integer("Events among them."),
    reason=text("Why there is no estimate."),
)


class Options(BaseOptions):
    endpoint: Endpoint = "os"
    """The endpoint."""
    layer: Literal["expression", "mirna", "methylation", "copy_number"] = "expression"
    """What to screen."""
    gene_sets: str | None = None
    """Screen only the genes in this collection of gene sets."""


def figures(run: Run) -> Iterator[Block]:
    columns = "symbol, exp(log_hr) as hazard_ratio, p_value, fdr, n, events"
    yield Listing(
        "The genes most strongly tied to the endpoint",
        run.select(
            GENE_SURVIVAL, columns, where="p_value is not null", order_by="p_value", limit=20
        ),
        "Hazard ratios are per unit, and overstated: these genes were picked for being extreme.",
    )


@analysis(tables=[GENE_SURVIVAL], figures=figures)
def cox_screen(cohort: Cohort, options: Options) -> Result:
    cohort = cohort.analysable(options.endpoint)
    days, event, _ = cohort.outcome(options.endpoint)
    if not event.any():
        raise NotApplicableError(f"No patient of {cohort.name} has the {options.endpoint} event.")
    matrix = _features(cohort, options)
    screen = screen_features(matrix.values, days, event, settings_of(cohort))
    seen, fdr = ~np.isnan(matrix.values), benjamini_hochberg(screen.p_value)
    rows = pl.DataFrame(
        {
            "symbol": matrix.features,
            "log_hr": screen.log_hr,
            "se": screen.se,
            "p_value": screen.p_value,
            "fdr": fdr,
            "n": np.count_nonzero(seen, axis=1),
            "events": np.count_nonzero(seen[:, event], axis=1),
        }
    ).with_columns(
        reason=pl.when(pl.Series(screen.infinite))
        .then(pl.lit("the coefficient is infinite"))
        .when(pl.col("log_hr").is_nan())
        .then(pl.lit("it does not vary among the patients at risk"))
    )
    # Another selection of features has another FDR, and must not replace the whole screen.
    variant = " of ".join(
        filter(None, [options.layer.replace("expression", ""), options.gene_sets])
    )
    summary = (
        f"{np.isfinite(fdr).sum():,} of {len(fdr):,} features tested in {len(cohort)} patients"
        f" with {event.sum()} events; {(fdr < 0.05).sum():,} have an FDR under 5%."
    )
    return Result({GENE_SURVIVAL: rows}, variant=variant, summary=summary)


def _features(cohort: Cohort, options: Options) -> Matrix:
    if options.gene_sets is None:
        return cohort.matrix(options.layer)
    found = cohort.find_genes(cohort.library.genes_in(options.gene_sets), options.layer)
    if not found:
        raise NotApplicableError(f"{cohort.name} has no gene of {options.gene_sets}.")
    return cohort.matrix(options.layer, sorted(set(found.values())))
