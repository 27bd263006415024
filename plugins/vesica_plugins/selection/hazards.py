"""The Cox estimates that the filters and the refit report."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from vesica.tables import Table, number, text
from vesica_plugins.methods.survival.arrays import Z95, Floats, two_sided_p
from vesica_plugins.selection.lists import GENE, LIST_NAME, OTHER_GENE, Feature, feature_rows

FEATURE_HAZARDS = Table(
    "feature_hazards",
    "One row per step, Cox model and gene or pair. Of a pair screen, only the pairs that it kept.",
    name=LIST_NAME,
    endpoint=text("The endpoint."),
    model=text("univariable or multivariable."),
    gene=GENE,
    other_gene=OTHER_GENE,
    share=number("In a pair screen: the share of patients in whom the pair is 1."),
    hazard_ratio=number("Per unit of expression, or of a pair's 1 against its 0."),
    ci_low=number("Lower 95% limit."),
    ci_high=number("Upper 95% limit."),
    p_value=number("Wald's test, which takes no account of the selection."),
    reason=text("Why there is no estimate."),
)
NO_ESTIMATE = "it is constant, repeats other terms, or separates the events completely"


def hazard_rows(
    features: Sequence[Feature], log_hr: Floats, se: Floats, model: str = "univariable"
) -> pl.DataFrame:
    with np.errstate(over="ignore"):
        low, ratio, high = np.exp([log_hr - Z95 * se, log_hr, log_hr + Z95 * se])
    estimates = {"hazard_ratio": ratio, "ci_low": low, "ci_high": high}
    rows = feature_rows(features).hstack(pl.DataFrame(estimates))
    return rows.with_columns(
        model=pl.lit(model),
        p_value=pl.Series(two_sided_p(log_hr / se)),
        reason=pl.when(pl.col("hazard_ratio").is_nan()).then(pl.lit(NO_ESTIMATE)),
    )
