"""Each statistic equals R's to 1e-6, unless the test states another tolerance."""

import numpy as np
import pytest

from tests.survival.reference import (
    HORIZONS,
    PATIENTS,
    R,
    age,
    assert_equals_r,
    clinical,
    combined,
    competing,
    days,
    event,
    score,
    setting,
    stage,
)
from vesica_plugins.methods.survival.calibration import brier_score, calibration_curve, net_benefit
from vesica_plugins.methods.survival.censoring import AtHorizon
from vesica_plugins.methods.survival.concordance import harrell_c, uno_c
from vesica_plugins.methods.survival.cox import baseline_hazard, fit_cox
from vesica_plugins.methods.survival.cutoffs import corrected_p
from vesica_plugins.methods.survival.diagnostics import proportional_hazards, variance_inflation
from vesica_plugins.methods.survival.gain import cross_validated_gain
from vesica_plugins.methods.survival.incidence import cumulative_incidence
from vesica_plugins.methods.survival.kaplan_meier import kaplan_meier, log_rank
from vesica_plugins.methods.survival.pooling import random_effects
from vesica_plugins.methods.survival.roc import ipcw_roc, km_roc


@pytest.mark.parametrize(
    ("model", "x", "strata"),
    [
        ("alone", score, None),
        ("stratified", score, setting),
        ("combined", combined, None),
        ("combined_stratified", combined, setting),
    ],
)
def test_cox_regression(model, x, strata):
    fit, expected = fit_cox(x, days, event, strata), R["cox"][model]
    assert_equals_r(fit.coef, expected["coef"])
    assert_equals_r(fit.covariance, expected["covariance"], 1e-5)
    assert_equals_r([fit.null_log_likelihood, fit.log_likelihood], expected["loglik"], 1e-9)


def test_ridge():
    fit = fit_cox(np.column_stack([score, age]), days, event, ridge=20)
    assert_equals_r(fit.coef, R["cox"]["ridge"])


def test_likelihood_ratio_and_vif():
    fit = fit_cox(combined, days, event)
    statistic, df, p = fit.likelihood_ratio(fit_cox(clinical, days, event))
    assert df == 1
    assert_equals_r([statistic, p], R["cox"]["likelihood_ratio"])
    assert_equals_r(variance_inflation(fit), R["cox"]["vif"])


@pytest.mark.parametrize(("name", "strata"), [("zph", None), ("zph_stratified", setting)])
def test_proportional_hazards(name, strata):
    log_hr = fit_cox(score, days, event, strata).coef[0]
    assert_equals_r(proportional_hazards(score, log_hr, days, event, strata), R["cox"][name], 1e-5)


def test_baseline_hazard():
    log_hr = fit_cox(score, days, event).coef[0]
    baseline = baseline_hazard(log_hr * score, days, event)
    ours = [baseline.survival(log_hr, horizon) for horizon in HORIZONS]
    assert_equals_r(ours, R["cox"]["survival_of_score_1"])


def test_concordance():
    expected, last = R["concordance"], HORIZONS[1]
    assert_equals_r(harrell_c(score, days, event).estimate, expected["harrell"])
    assert_equals_r(harrell_c(score, days, event, setting).estimate, expected["stratified"])
    assert_equals_r(uno_c(score, days, event, horizon=last).estimate, expected["uno"])
    stratified = uno_c(score, days, event, setting, horizon=last)
    assert_equals_r(stratified.estimate, expected["uno_stratified"])


def test_paired_difference_in_c():
    other = harrell_c(fit_cox(clinical, days, event).predict(clinical), days, event)
    assert_equals_r(harrell_c(score, days, event).minus(other), R["concordance"]["difference"])


def test_cross_validated_gain_on_the_same_folds():
    folds, strata = PATIENTS["fold"].to_numpy()[None], np.zeros(len(days), int)
    assert_equals_r(cross_validated_gain(score, clinical, days, event, strata, folds), R["gain"])


def test_kaplan_meier():
    curve, expected = kaplan_meier(days, event), R["kaplan_meier"]
    ours = (curve.time, curve.survival, *curve.band, curve.at_risk)
    for values, name in zip(ours, ("time", "survival", "low", "high", "at_risk"), strict=True):
        assert_equals_r(values, expected[name])
    groups = [kaplan_meier(days[rows], event[rows]) for rows in (score <= 0, score > 0)]
    assert_equals_r([group.median() for group in groups], expected["medians"])
    assert_equals_r([g.restricted_mean(HORIZONS[1]) for g in groups], expected["restricted_means"])


def test_log_rank():
    expected = R["kaplan_meier"]
    assert_equals_r(log_rank(score > 0, days, event).statistic, expected["log_rank"])
    stratified = log_rank(stage, days, event, setting)
    assert stratified.degrees_of_freedom == 2
    assert_equals_r(stratified.statistic, expected["log_rank_stratified"])
    assert_equals_r([corrected_p(z**2, 0.1) for z in (2, 2.8, 4)], expected["corrected_p"])


def test_cumulative_incidence():
    curve, expected = cumulative_incidence(days, event, competing), R["incidence"]
    assert_equals_r(curve.value, expected["value"])
    assert_equals_r(curve.se, expected["se"])
    assert_equals_r(curve.band[0], expected["low"])


def test_time_dependent_auc():
    areas = [ipcw_roc(score, days, event, horizon).auc for horizon in HORIZONS]
    assert_equals_r([auc.value for auc in areas], R["roc"]["auc"])
    assert_equals_r([auc.se for auc in areas], R["roc"]["se"], 0.005)
    heagerty = [km_roc(score, days, event, horizon, resamples=200).auc for horizon in HORIZONS]
    assert_equals_r([auc.value for auc in heagerty], R["roc"]["km"])
    assert_equals_r([auc.se for auc in heagerty], R["roc"]["se"], 0.2)  # another estimator's


def test_calibration_and_net_benefit():
    predictor, expected = fit_cox(score, days, event).coef[0] * score, R["calibration"]
    risks = [1 - baseline_hazard(predictor, days, event).survival(predictor, h) for h in HORIZONS]
    briers = [
        brier_score(r, AtHorizon(days, event, h)) for r, h in zip(risks, HORIZONS, strict=True)
    ]
    assert_equals_r([brier.value for brier in briers], expected["brier"])
    assert_equals_r([brier.se for brier in briers], expected["se"], 0.005)
    quarters = calibration_curve(risks[1], days, event, HORIZONS[1], 4)
    assert_equals_r([group.observed for group in quarters], expected["observed"])
    benefit = net_benefit(risks[1], days, event, HORIZONS[1], np.array([0.2, 0.4, 0.6]))
    assert_equals_r(benefit, expected["net_benefit"])


@pytest.mark.parametrize("case", R["pooling"])
def test_random_effects(case):
    fit = random_effects(case["y"], case["se"])
    spread = fit.tau_squared, fit.i_squared, fit.heterogeneity_p, *fit.prediction
    assert_equals_r(
        [fit.value, fit.se, *fit.interval, fit.p_value, *spread], case["expected"], 1e-5
    )
