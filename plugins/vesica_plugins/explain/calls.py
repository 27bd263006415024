"""Testing every feature of a design, and calling it up or down."""

import numpy as np
import polars as pl

from vesica_plugins.explain.design import Contrast, Design
from vesica_plugins.explain.options import CallOptions
from vesica_plugins.methods.deseq2 import deseq2
from vesica_plugins.methods.limma import moderated_t
from vesica_plugins.methods.multiple_testing import benjamini_hochberg

# Keeps the M-value of a beta of 0 or 1 finite.
BETA_MARGIN = 1e-3


def smallest_change(design: Design, options: CallOptions) -> float:
    if options.min_change is not None:
        return options.min_change
    if design.unit == "beta":
        return 0.1
    if design.layer == "copy_number":
        return 0.2
    return 0.5 if design.is_score or design.unit == "z-score" else 1.0


def call_features(design: Design, options: CallOptions) -> pl.DataFrame:
    """One row per contrast and feature, in the order of the design's matrix.

    Counts go to DESeq2, all else to limma. `direction` is up, down or null.
    """
    rows = pl.concat(_tested(design, contrast) for contrast in design.contrasts()).fill_nan(None)
    change = pl.coalesce("delta_beta", "log_fc")
    is_called = (pl.col("fdr") <= options.fdr) & (change.abs() >= smallest_change(design, options))
    direction = pl.when(change > 0).then(pl.lit("up")).otherwise(pl.lit("down"))
    return rows.with_columns(direction=pl.when(is_called).then(direction))


def _tested(design: Design, contrast: Contrast) -> pl.DataFrame:
    values, terms = contrast.values, (contrast.direction, contrast.covariates)
    delta_beta = np.full(len(values), np.nan)
    if design.unit == "beta":
        # Betas vary least near 0 and 1, so the test is on M-values and the size on betas.
        delta_beta = moderated_t(values, *terms).log_fold_change
        beta = np.clip(values, BETA_MARGIN, 1 - BETA_MARGIN)
        values = np.log2(beta / (1 - beta))
    effects = (deseq2 if design.unit == "counts" else moderated_t)(values, *terms)
    measured = ~np.isnan(values)
    return pl.DataFrame(
        {
            "contrast": contrast.name,
            "feature": design.matrix.features,
            "log_fc": effects.log_fold_change,
            "delta_beta": delta_beta,
            "mean": effects.mean,
            "statistic": effects.t,
            "p_value": effects.p_value,
            "fdr": benjamini_hochberg(effects.p_value),
            "n": measured.sum(axis=1),
            "n_level": None if design.is_score else measured[:, contrast.direction > 0].sum(axis=1),
        }
    )
