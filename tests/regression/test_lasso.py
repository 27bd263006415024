import numpy as np
import pytest

from vesica_plugins.methods.lasso import Lasso
from vesica_plugins.methods.stratified_folds import stratified_folds
from vesica_plugins.methods.survival.screen import cox_screen

CASES = ["tall", "wide", "elastic"]


def lasso_of(case):
    event = np.array(case["event"], dtype=bool)
    return Lasso(np.array(case["features"]), np.array(case["time"]), event, case["alpha"])


def simulate(seed, patients=100, genes=30, effect=0.6):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(genes, patients))
    days = rng.exponential(np.exp(-effect * features[:3].sum(axis=0)))
    event = rng.random(patients) < 0.6
    return features, days, event, stratified_folds(event, 10, rng)


@pytest.mark.parametrize("name", CASES)
def test_penalties_and_coefficients_equal_glmnet(r_values, name):
    case = r_values["lasso"][name]
    lasso = lasso_of(case)
    np.testing.assert_allclose(lasso.penalties[:40], case["penalties"], rtol=1e-8)
    np.testing.assert_allclose(lasso.path(40), case["path"], atol=1e-5)


@pytest.mark.parametrize("name", CASES)
def test_cross_validation_equals_glmnet_on_the_same_folds(r_values, name):
    case = r_values["lasso"][name]
    curve = lasso_of(case).cross_validate(np.array(case["folds"]))
    steps = min(len(curve.se), 40)
    np.testing.assert_allclose(curve.deviance[:steps], case["deviance"][:steps], rtol=1e-3)
    np.testing.assert_allclose(curve.se[:steps], case["se"][:steps], atol=2e-3)
    assert (curve.best("min"), curve.best("1se")) == (case["min"], case["one_se"])


@pytest.mark.parametrize("seed", range(6))
def test_stopping_past_the_minimum_chooses_the_penalty_of_the_whole_path(seed):
    features, days, event, folds = simulate(seed, effect=0.3 * (seed % 3))
    lasso = Lasso(features, days, event)
    short, whole = lasso.cross_validate(folds), lasso.cross_validate(folds, whole_path=True)
    assert len(short.se) <= len(whole.se)
    assert (short.best("min"), short.best("1se")) == (whole.best("min"), whole.best("1se"))


def test_a_second_and_lower_dip_is_not_missed():
    """Noise that was filtered on the outcome often rises at first, and only then falls."""
    dips = 0
    for seed in range(6):
        features, days, event, folds = simulate(seed, patients=120, genes=600, effect=0)
        lasso = Lasso(features[cox_screen(features, days, event).p_value < 0.15], days, event)
        short, whole = lasso.cross_validate(folds), lasso.cross_validate(folds, whole_path=True)
        assert short.best("min") == whole.best("min")
        dips += (np.diff(whole.deviance[: whole.best("min")]) > 0).any()
    assert dips


def test_units_and_the_order_of_patients_change_nothing():
    features, days, event, _ = simulate(1)
    order, scale = np.random.default_rng(0).permutation(100), np.geomspace(0.01, 100, 30)
    moved = Lasso(features[:, order] * scale[:, None] + 7, days[order], event[order])
    np.testing.assert_allclose(
        moved.path(25) * scale, Lasso(features, days, event).path(25), atol=1e-6
    )


def test_a_constant_and_a_copy_stay_out_of_the_model():
    features, days, event, _ = simulate(2)
    padded = np.vstack([features, np.full(100, 0.1), features[0]])
    path = Lasso(padded, days, event).path(20)
    assert not path[:, -2].any()
    np.testing.assert_allclose(
        path[:, 0] + path[:, -1], Lasso(features, days, event).path(20)[:, 0], atol=1e-6
    )


def test_a_feature_that_orders_the_deaths_perfectly_stays_finite():
    features, days, event, folds = simulate(3)
    lasso = Lasso(np.vstack([features[:2], -days.argsort().argsort()]), days, event)
    curve = lasso.cross_validate(folds)
    assert np.isfinite(curve.deviance).all()
    assert lasso.path(curve.best("min") + 1)[-1, 2] > 0
