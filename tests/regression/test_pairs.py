import tracemalloc

import numpy as np
from scipy.stats import pearsonr

from vesica_plugins.methods.coexpression import find_partners
from vesica_plugins.methods.pairs import screen_pairs


def screen(case, min_share, max_p):
    values, event = np.array(case["values"], np.float32), np.array(case["event"], bool)
    found = screen_pairs(values, np.array(case["time"]), event, min_share, max_p)
    return np.column_stack([found.first, found.second, found.share, found.log_hr, found.se])


def test_every_pair_equals_coxph_with_tied_times_and_values(r_values):
    case = r_values["pairs"]
    np.testing.assert_allclose(screen(case, 0, 1), np.array(case["fits"])[:, :5], atol=1e-6)


def test_both_filters_keep_what_r_would(r_values):
    fits = np.array(r_values["pairs"]["fits"])
    kept = fits[(np.abs(fits[:, 2] - 0.5) <= 0.1 + 1e-9) & (fits[:, 5] < 0.05)]
    assert 0 < len(kept) < (fits[:, 5] < 0.05).sum()
    np.testing.assert_allclose(screen(r_values["pairs"], 0.4, 0.05), kept[:, :5], atol=1e-6)


def test_a_pair_whose_hazard_ratio_is_infinite_is_counted_and_left_out():
    values = np.array([[1, 1, 1, 0, 0, 0], [0.5] * 6], np.float32)
    found = screen_pairs(values, np.arange(1.0, 7), np.arange(6) < 3, 0.2, 1)
    assert (found.varying, found.unestimable, len(found.se)) == (1, 1, 0)


def test_memory_follows_the_pairs_that_pass_not_those_screened():
    rng = np.random.default_rng(0)
    values, days = rng.normal(size=(1000, 60)).astype(np.float32), rng.exponential(size=60)
    screen_pairs(values[:2], days, days < 1, 0.2, 1e-4)
    tracemalloc.start()
    found = screen_pairs(values, days, days < 1, 0.2, 1e-4)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert found.varying > 490_000
    assert peak < 4 * found.varying


def test_coexpression_equals_scipy_and_ignores_falling_and_constant_genes():
    rng = np.random.default_rng(0)
    targets = rng.normal(size=(4, 50))
    noisy = targets[[2, 1]] + rng.normal(size=(2, 50)) * 0.5
    candidates = np.vstack([noisy[0], -noisy[1], np.full(50, 0.1), rng.normal(size=(200, 50))])
    found = find_partners(candidates, targets, 0.2, 0.01)
    assert found.passing[:3].tolist() == [1, 0, 0]
    assert found.closest[0] == 2
    r, p = pearsonr(candidates[3:, None], targets[None], axis=2)
    np.testing.assert_allclose(found.r[3:], r.max(axis=1), atol=1e-6)
    np.testing.assert_allclose(found.p_value[3:], p[range(200), r.argmax(axis=1)], rtol=1e-4)
    assert found.passing[3:].tolist() == ((r > 0.2) & (p < 0.01)).sum(axis=1).tolist()
