"""Each tumour's drug response, predicted from cell lines by ridge regression (as pRRophetic).

Scores: `ic50:DRUG`, lower where more sensitive. They depend on the other samples, through the batch
correction. Beside each stands the model's cross-validated accuracy in the cell lines: where that is
poor, so is the score. A run replaces the cohort's earlier predictions from the same panel.
"""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import Field

from vesica.analysis import BaseOptions, Result, analysis
from vesica.blocks import Block, Chart, Listing, Run
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.library import similar
from vesica.matrix import Matrix
from vesica.progress import track
from vesica.tables import SAMPLE_SCORES, Table, flag, integer, number, score_rows, text
from vesica_plugins.drugs.panels import FEWEST_LINES, Panel, read_panel
from vesica_plugins.figures.drugs import draw_accuracy
from vesica_plugins.methods.batch_correction import combat
from vesica_plugins.methods.ridge_response import cross_validate, inner_products, predict
from vesica_plugins.methods.row_tests import correlate
from vesica_plugins.reference_matrix import (
    LOGARITHMIC,
    expression_for,
    require_company,
    shared_genes,
    without_gaps,
)
from vesica_plugins.score_families import UNSCORED, slug, unscored_rows

METHOD = "Predicting drug response"
FEWEST_GENES, VARIABLE_SHARE, FOLDS = 1_000, 0.8, 10
DRUG_MODELS = Table(
    "drug_models",
    "One row per cohort and drug: how well its model predicts cell lines that it did not see.",
    name=text("The score that holds the predictions."),
    drug=text("The drug, as the panel names it."),
    panel=text("The cell lines: GDSC or NCI-60."),
    unit=text("The unit of the response, and of the score."),
    cell_lines=integer("The lines that it was fitted on."),
    genes=integer("The genes that it uses."),
    cv_r=number("Pearson's r of predicted and measured response, in 10-fold cross-validation."),
    cv_r2=number("1 − squared error / variance there; below 0 is worse than the mean."),
    p_value=number("One-sided, that cv_r is above 0; approximate, since folds share lines."),
    is_predictive=flag("Whether p_value is below 0.05."),
)


class Options(BaseOptions):
    drug: list[str] = Field(
        ["cisplatin", "gemcitabine", "methotrexate", "vinblastine", "doxorubicin"], min_length=1
    )
    """A drug, or `all`; repeat the flag for more."""
    panel: Literal["auto", "gdsc", "nci60"] = "auto"
    """The cell lines; auto takes GDSC where it is loaded, and else NCI-60."""
    seed: int = Field(0, ge=0)
    """Seed of the folds."""


def figures(run: Run) -> Iterator[Block]:
    columns = "drug, panel, unit, cell_lines, cv_r, cv_r2, p_value, is_predictive"
    models = run.select(DRUG_MODELS, columns, order_by="cv_r desc nulls last, drug", limit=30)
    caption = "Accuracy in held-out cell lines. It is no evidence of accuracy in patients."
    height = 1.2 + 0.22 * run.query(models).height
    yield Chart("How well drug response is predicted", models, draw_accuracy, caption, (5, height))
    yield Listing("Models of drug response", models)


@analysis(tables=[SAMPLE_SCORES, DRUG_MODELS, UNSCORED], figures=figures)
def ic50(cohort: Cohort, options: Options) -> Result:
    has_gdsc = options.panel == "auto" and "gdsc-response" in cohort.library.resources
    panel = read_panel(cohort.library, "gdsc" if has_gdsc or options.panel == "gdsc" else "nci60")
    drugs = _chosen(panel, options.drug)
    expression = expression_for(METHOD, cohort, LOGARITHMIC)
    require_company(METHOD, expression.samples)
    lines, tumours = _on_one_scale(panel.expression, expression)
    scores, models = {}, []
    for drug in track(drugs, "Drugs"):
        response = panel.response.values[panel.response.row_of[drug]].astype(np.float64)
        known, name = ~np.isnan(response), f"ic50:{slug(drug)}"
        among_lines, with_lines = inner_products(lines[:, known], tumours)
        scores[name] = predict(among_lines, with_lines, response[known])
        accuracy = _accuracy(among_lines, response[known], options.seed)
        models.append({"name": name, "drug": drug, "cell_lines": int(known.sum()), **accuracy})
    rows = pl.DataFrame(models).with_columns(
        panel=pl.lit(panel.title), unit=pl.lit(panel.unit), genes=len(lines)
    )
    beyond = "the prediction is beyond the range of the response's power transform"
    return Result(
        {
            SAMPLE_SCORES: score_rows(expression.samples, scores, is_cohort_scaled=True),
            DRUG_MODELS: rows,
            UNSCORED: unscored_rows(expression.samples, scores, beyond),
        },
        variant="" if panel.name == "gdsc" else panel.name,
        summary=_summary(panel, rows, len(expression.samples)),
    )


def _chosen(panel: Panel, asked: list[str]) -> list[str]:
    values = panel.response.values
    varies = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
    usable = panel.response.keep(varies & ((~np.isnan(values)).sum(axis=1) >= FEWEST_LINES))
    drug_of = {slug(drug): drug for drug in usable.features}
    wanted = list(drug_of) if "all" in asked else list(dict.fromkeys(map(slug, asked)))
    for name in wanted or asked:
        if name not in drug_of:
            raise NotApplicableError(
                f"{panel.title} has no drug {name!r}{similar(name, drug_of)} with a response that"
                f" varies over {FEWEST_LINES} or more cell lines: `--drug all` takes those it has."
            )
    return [drug_of[name] for name in wanted]


def _on_one_scale(lines: Matrix, tumours: Matrix) -> list[NDArray[np.float64]]:
    """Both after ComBat, on the more variable of the genes that they share."""
    complete = without_gaps(lines)
    genes = shared_genes(METHOD, tumours, complete.features, FEWEST_GENES)
    corrected = combat(
        np.hstack([complete.rows(genes).values, tumours.rows(genes).values]),
        np.repeat([0, 1], [len(lines.samples), len(tumours.samples)]),
    )
    values = corrected.values[~corrected.unadjusted]
    by_variance = np.argsort(-values.var(axis=1), kind="stable")
    return np.hsplit(values[by_variance[: int(VARIABLE_SHARE * len(values))]], [len(lines.samples)])


def _accuracy(
    among_lines: NDArray[np.float64], response: NDArray[np.float64], seed: int
) -> dict[str, Any]:
    folds = np.random.default_rng(seed).permutation(len(response)) % FOLDS
    predicted = cross_validate(among_lines, response, folds)
    agreement = correlate(predicted, response, "pearson")
    r, half = float(agreement.effect[0]), float(agreement.p_value[0]) / 2
    r2 = float(1 - np.nanmean((predicted - response) ** 2) / response.var())
    p_value = half if r > 0 else 1 - half
    return {"cv_r": r, "cv_r2": r2, "p_value": p_value, "is_predictive": p_value < 0.05}


def _summary(panel: Panel, models: pl.DataFrame, samples: int) -> str:
    best = models.sort(pl.col("cv_r").fill_nan(-1), descending=True).head(8)
    accuracies = [
        f"{drug} {r:.2f}" + ("" if is_predictive else " (no better than chance)")
        for drug, r, is_predictive in best.select("drug", "cv_r", "is_predictive").iter_rows()
    ]
    return (
        f"{panel.unit} predicted from {panel.title} for {samples:,} samples;"
        f" {models['is_predictive'].sum()} of {models.height} models predict held-out cell lines."
        f" Cross-validated r: {', '.join(accuracies)}{', …' if len(best) < len(models) else '.'}"
    )
