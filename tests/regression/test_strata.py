"""In a cohort that mixes settings, patients are compared within one."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from vesica_plugins.analyses.cox_refit import cox_refit
from vesica_plugins.analyses.gene_pairs import gene_pairs
from vesica_plugins.analyses.lasso import lasso
from vesica_plugins.methods.lasso import Lasso
from vesica_plugins.methods.pairs import screen_pairs
from vesica_plugins.methods.survival.cox import fit_cox
from vesica_plugins.selection.hazards import FEATURE_HAZARDS
from vesica_plugins.selection.lists import FEATURE_LISTS


def test_the_stratified_lasso_equals_glmnet(r_values):
    case = {name: np.array(value) for name, value in r_values["lasso"]["tall"].items()}
    glmnet = json.loads((Path(__file__).parent / "oracle" / "stratified.json").read_text())
    model = Lasso(case["features"], case["time"], case["event"] == 1, strata=glmnet["strata"])
    model.penalties = np.array(glmnet["penalties"])
    np.testing.assert_allclose(model.path(25), glmnet["path"], atol=1e-5)
    curve = model.cross_validate(case["folds"], whole_path=True)
    np.testing.assert_allclose(curve.deviance, glmnet["deviance"], rtol=1e-4)


def test_each_stratified_pair_equals_its_own_cox_model(r_values):
    case = {name: np.array(value) for name, value in r_values["pairs"].items()}
    values, outcome = case["values"].astype(np.float32), (case["time"], case["event"] == 1)
    strata = np.arange(len(case["time"])) % 3
    found = screen_pairs(values, *outcome, 0.2, 1, strata)
    pairs = values[found.first] > values[found.second]
    fits = [fit_cox(pair.astype(float), *outcome, strata).term(0) for pair in pairs]
    assert len(fits) > 10
    np.testing.assert_allclose(np.column_stack([found.log_hr, found.se]), fits, atol=1e-6)


@pytest.mark.parametrize("is_recorded", [True, False])
def test_a_gene_that_only_tracks_the_setting_is_not_prognostic(make_cohort, is_recorded):
    invasive = np.arange(200) % 2 == 1

    def mark(values):
        values[0] += 3 * invasive - 1.5

    cohort = make_cohort(patients=200, genes=4, change=mark)
    setting = pl.Series(np.where(invasive & is_recorded, "mibc", "nmibc"))
    cohort = replace(
        cohort,
        patients=cohort.patients.with_columns(setting=setting),
        survival=cohort.survival.with_columns(pl.col("days") / (1 + 9 * invasive)),
    )
    refit = cox_refit(cohort, gene=["G0"]).tables[FEATURE_HAZARDS]
    is_found = [
        "G0" in lasso(cohort, genes="all", rule="1se").tables[FEATURE_LISTS]["gene"],
        "G0" in gene_pairs(cohort, genes="all", max_p=0.001).tables[FEATURE_LISTS]["gene"],
        *(refit["p_value"] < 0.001),
    ]
    assert is_found == [not is_recorded] * 4
