"""CIBERSORT's relative and absolute amounts of immune cell types, by ν-SVR (Newman 2015).

Scores: `cibersort:*`, the shares among the signature's cell types; `cibersort-abs:*`, which also
reflect how much immune RNA there is; and `cibersort-p`. It needs the signature LM22, whose licence
lets only its authors hand it out, or one of your own. Log ratios and z-scores are refused.
"""

from dataclasses import replace
from typing import Literal

import numpy as np
import polars as pl
from pydantic import Field

from vesica.analysis import BaseOptions, Result, analysis
from vesica.cohort import Cohort
from vesica.tables import SAMPLE_SCORES, Table, number, text
from vesica.vocabulary import LOG2_TPM
from vesica_plugins.immune.charts import fraction_charts
from vesica_plugins.immune.linear import check_signature, unlogged, values_of
from vesica_plugins.immune.results import TABLES, immune_result
from vesica_plugins.methods import cibersort as svr
from vesica_plugins.methods.batch_correction import quantile_normalize
from vesica_plugins.reference_matrix import (
    ABUNDANCE,
    expression_for,
    reference_matrix,
    shared_genes,
)
from vesica_plugins.score_families import member_names

METHOD = "CIBERSORT"
WHERE_TO_GET = (
    "register at https://cibersortx.stanford.edu, download LM22.txt, and run"
    " `vesica load reference --file lm22=LM22.txt`"
)
CIBERSORT_FITS = Table(
    "cibersort_fits",
    "One row per sample: how well CIBERSORT's cell types explain it.",
    sample=text("The sample."),
    correlation=number("Pearson's r between the sample and its fit, over the signature's genes."),
    rmse=number("Root mean squared error of the fit, in standard deviations of the sample."),
    p_value=number("How often a random mixture fits as well."),
    absolute_score=number("The sum of the sample's absolute scores."),
)


class Options(BaseOptions):
    permutations: int = Field(1000, ge=19, le=100_000)
    """Random mixtures behind the p-value."""
    quantile_normalize: Literal["auto", "yes", "no"] = "auto"
    """Auto does so for every scale but TPM, as the authors advise for arrays."""
    seed: int = Field(0, ge=0)
    """Seed of the random mixtures."""


@analysis(tables=[*TABLES, CIBERSORT_FITS], figures=fraction_charts(METHOD))
def cibersort(cohort: Cohort, options: Options) -> Result:
    signature = check_signature("lm22", reference_matrix(cohort.library, "lm22", WHERE_TO_GET))
    unit = cohort.layer().unit
    linear = unlogged(expression_for(METHOD, cohort, ABUNDANCE), unit)
    genes = shared_genes(METHOD, linear, signature.features)
    normalize = {"auto": unit != LOG2_TPM, "yes": True, "no": False}[options.quantile_normalize]
    if normalize:
        linear = replace(linear, values=quantile_normalize(linear.values).astype(np.float32))
    profiles, mixtures = values_of(signature, genes), values_of(linear, genes)
    fit = svr.cibersort(profiles, mixtures)
    rng = np.random.default_rng(options.seed)
    p_values = svr.permutation_p(profiles, mixtures, fit.correlation, options.permutations, rng)
    absolute = svr.absolute_scores(fit.fractions, mixtures, float(np.median(linear.values)))
    relative_names = member_names("cibersort", signature.samples)
    names = [*relative_names, *member_names("cibersort-abs", signature.samples), "cibersort-p"]
    result = immune_result(
        METHOD,
        cohort,
        linear,
        dict(zip(names, [*fit.fractions, *absolute, p_values], strict=True)),
        {"signature": signature.features},
        is_cohort_scaled=normalize,
        why_null="no cell type of the signature fits the sample",
        note=f"{(p_values < 0.05).sum():,} samples fit better than chance (p < 0.05).",
    )
    is_scaled = pl.col("is_cohort_scaled") | ~pl.col("name").is_in(relative_names)
    scores = result.tables[SAMPLE_SCORES].with_columns(is_cohort_scaled=is_scaled)
    fits = {"correlation": fit.correlation, "rmse": fit.rmse, "p_value": p_values}
    rows = pl.DataFrame({"sample": linear.samples, **fits, "absolute_score": absolute.sum(axis=0)})
    return replace(result, tables={**result.tables, SAMPLE_SCORES: scores, CIBERSORT_FITS: rows})
