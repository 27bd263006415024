"""What must be true of any data, and the cases that have no estimate."""

import numpy as np
import pytest

from tests.survival.reference import days, event, score, setting
from vesica_plugins.methods.survival.concordance import harrell_c, harrell_c_many
from vesica_plugins.methods.survival.cox import fit_cox, fit_many
from vesica_plugins.methods.survival.cutoffs import corrected_p, youden_cutoff
from vesica_plugins.methods.survival.gain import cross_validated_gain, draw_folds
from vesica_plugins.methods.survival.kaplan_meier import log_rank
from vesica_plugins.methods.survival.risk_sets import RiskSets
from vesica_plugins.methods.survival.roc import ipcw_roc, km_roc
from vesica_plugins.methods.survival.screen import cox_screen


def awkward_features(random, patients):
    """Normal, sparse, binary, heavy-tailed, far from zero and partly missing."""
    values = random.normal(size=(6, 25, patients))
    values[1] = np.maximum(values[1] - 1.8, 0)
    values[2] = values[2] > 0.8
    values[3] = np.exp(3 * values[3])
    values[4] = 1e4 + values[4] / 10
    values[5][random.random((25, patients)) < 0.3] = np.nan
    return values.reshape(-1, patients).astype(np.float32)


def test_screen_equals_lifelines():
    import pandas as pd
    from lifelines import CoxPHFitter

    values = awkward_features(np.random.default_rng(0), len(days))[[0, 25, 50, 125, 126]]
    values[0] += score
    screen = cox_screen(values, days, event, setting)
    for row, feature in enumerate(values.astype(float)):
        frame = pd.DataFrame({"x": feature, "t": days, "e": event, "s": setting}).dropna()
        exact = {"precision": 1e-12, "r_precision": 1e-16}
        fit = CoxPHFitter().fit(frame, "t", "e", strata="s", fit_options=exact)
        assert screen.log_hr[row] == pytest.approx(fit.params_["x"], abs=1e-6)
        assert screen.se[row] == pytest.approx(fit.standard_errors_["x"], abs=1e-6)


@pytest.mark.parametrize("patients", [3, 8, 30, 300])
def test_screen_equals_the_general_fitter(patients):
    random = np.random.default_rng(patients)
    values = awkward_features(random, patients)
    time, died = random.integers(1, 12, patients), random.random(patients) < 0.6
    strata = random.integers(2, size=patients)
    screen = cox_screen(values, time, died, strata)
    for row, feature in enumerate(values):
        seen = ~np.isnan(feature)
        if seen.any():
            fit = fit_cox(feature[seen], time[seen], died[seen], strata[seen])
            np.testing.assert_allclose(
                [screen.log_hr[row], screen.se[row]], fit.term(0), 1e-4, 1e-8
            )
            assert screen.infinite[row] == fit.infinite[0]


def test_a_coefficient_is_infinite_exactly_when_events_are_separated():
    random = np.random.default_rng(1)
    for _ in range(400):
        n = random.integers(2, 9)
        x, time, died = (
            random.normal(size=n).round(1),
            random.integers(1, 6, n),
            random.random(n) < 0.5,
        )
        gaps = np.concatenate([[0], *(x[i] - x[time >= time[i]] for i in np.flatnonzero(died))])
        fit = fit_cox(x, time, died)
        assert fit.aliased[0] == (not gaps.any())
        assert fit.infinite[0] == ((gaps > 0).any() != (gaps < 0).any())


def test_one_infinite_or_repeated_term_leaves_the_others():
    never_dies = ~event & (days > 1500)
    fit = fit_cox(
        np.column_stack([score, never_dies, 2 * score, np.full(len(days), 0.1)]), days, event
    )
    assert fit.infinite.tolist() == [False, True, False, False]
    assert fit.aliased.tolist() == [False, False, True, True]
    rest = fit_cox(score[~never_dies], days[~never_dies], event[~never_dies])
    assert fit.term(0) == pytest.approx(rest.term(0), rel=1e-5)


def test_many_models_equal_single_ones():
    designs = np.random.default_rng(2).normal(size=(300, 4, len(days))).round(1)
    sets = RiskSets.of(days, event, setting)
    weights, c_values = fit_many(designs, sets), harrell_c_many(designs[:, 0], sets)
    for row in (0, 150, 299):
        assert weights[row] == pytest.approx(fit_cox(designs[row].T, days, event, setting).coef)
        assert c_values[row] == pytest.approx(
            harrell_c(designs[row, 0], days, event, setting).value
        )


def test_order_and_units_change_nothing_and_a_reversed_score_stays_reversed():
    order = np.random.default_rng(3).permutation(len(days))
    moved = score[order] * 1e-6 + 5, days[order] / 30, event[order]
    assert fit_cox(*moved).coef * 1e-6 == pytest.approx(fit_cox(score, days, event).coef)
    assert harrell_c(*moved).value == pytest.approx(1 - harrell_c(-score, days, event).value)
    assert ipcw_roc(*moved, 20).auc.value == pytest.approx(
        1 - ipcw_roc(-score, days, event, 600).auc.value
    )


@pytest.mark.parametrize("estimator", [ipcw_roc, km_roc])
def test_auc_without_censoring_is_the_share_of_ordered_pairs(estimator):
    gaps = score[days <= 600, None] - score[days > 600]
    everyone = np.ones(len(days), bool)
    assert estimator(score, days, everyone, 600).auc.value == pytest.approx(
        np.heaviside(gaps, 0.5).mean()
    )
    assert np.isnan(estimator(score, days, event, days.max()).auc.value)


def test_youden_finds_a_threshold_effect():
    x = np.arange(40.0)
    assert youden_cutoff(x, np.where(x >= 30, 1, 9), np.ones(40), 5) == 29.5
    assert youden_cutoff(x, np.where(x >= 38, 1, 9), np.ones(40), 5, smallest_share=0.1) == 35.5


def test_the_corrected_p_keeps_its_level_where_the_plain_one_does_not():
    random, p_values = np.random.default_rng(4), []
    for _ in range(300):
        noise = random.normal(size=len(days))
        cutoff = youden_cutoff(noise, days, event, 1100, smallest_share=0.1)
        test = log_rank(noise > cutoff, days, event)
        p_values.append([test.p_value, corrected_p(test.statistic, 0.1)])
    plain, corrected = (np.array(p_values) < 0.05).mean(axis=0)
    assert corrected <= 0.05 < plain


def test_a_reversed_score_gains_nothing():
    noise = np.random.default_rng(5).normal(size=(len(days), 1))
    rest = noise, days, event, np.zeros(len(days), int), draw_folds(event, 0)
    assert cross_validated_gain(score, *rest).interval[0] > 0
    assert cross_validated_gain(-score, *rest).value == 0
