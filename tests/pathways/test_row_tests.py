import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from vesica_plugins.methods.contingency import cross_table, independence
from vesica_plugins.methods.multiple_testing import benjamini_hochberg
from vesica_plugins.methods.row_tests import correlate, kruskal_wallis, rank_sum_test, welch_test


@pytest.fixture
def values():
    rng = np.random.default_rng(1)
    tied = rng.normal(size=(12, 150)).round(1)
    tied[rng.random(tied.shape) < 0.05] = np.nan
    return tied


def split(row, groups):
    return [row[(groups == code) & ~np.isnan(row)] for code in range(groups.max() + 1)]


def test_benjamini_hochberg_does_not_count_missing_tests():
    p = np.random.default_rng(0).random(200).round(2) ** 3
    adjusted = benjamini_hochberg(np.append(p, np.nan))
    assert_allclose(adjusted[:-1], stats.false_discovery_control(p))
    assert np.isnan(adjusted[-1])
    assert benjamini_hochberg([]).size == 0


def test_two_groups_equal_scipy(values):
    groups = np.arange(150) % 3 - 1
    ranked, welch = rank_sum_test(values, groups), welch_test(values, groups)
    for i, row in enumerate(values):
        reference, other = split(row, groups)
        expected = stats.mannwhitneyu(other, reference)
        assert ranked.p_value[i] == pytest.approx(expected.pvalue)
        auc = expected.statistic / len(other) / len(reference)
        assert ranked.effect[i] == pytest.approx(2 * auc - 1)
        expected = stats.ttest_ind(other, reference, equal_var=False)
        assert welch.p_value[i] == pytest.approx(expected.pvalue)
        assert welch.effect[i] == pytest.approx(other.mean() - reference.mean())


def test_kruskal_wallis_equals_scipy(values):
    groups = np.arange(150) % 5 - 1
    expected = [stats.kruskal(*split(row, groups)).pvalue for row in values]
    assert_allclose(kruskal_wallis(values, groups).p_value, expected)


@pytest.mark.parametrize("method", ["spearman", "pearson"])
def test_correlation_uses_the_samples_that_both_have(values, method):
    found = correlate(values[1:], values[0], method)
    for i, row in enumerate(values[1:]):
        both = ~np.isnan(row + values[0])
        r, p = getattr(stats, f"{method}r")(row[both], values[0, both])
        assert (found.effect[i], found.p_value[i], found.n[i]) == pytest.approx((r, p, both.sum()))


@pytest.mark.filterwarnings("error")
def test_constant_and_empty_rows_have_no_p_value():
    rows = np.array([[0.1] * 6, [np.nan] * 6, [1, np.nan, 2, np.nan, 3, np.nan]])
    groups = np.arange(6) % 2
    for test in (rank_sum_test, kruskal_wallis, welch_test):
        assert np.isnan(test(rows, groups).p_value).all()
    assert np.isnan(correlate(rows[:2], np.arange(6), "pearson").p_value).all()


def test_independence_picks_the_test_by_the_expected_counts():
    large = [[30, 12, 9], [14, 25, 20]]
    found = independence(large)
    assert found.test == "chi-square"
    assert found.p_value == pytest.approx(stats.chi2_contingency(large).pvalue)
    assert found.cramers_v == pytest.approx(stats.contingency.association(large))
    assert independence([[3, 1], [1, 3]]).p_value == pytest.approx(34 / 70)
    # The job satisfaction table in R's help for fisher.test.
    sparse = independence([[1, 3, 10, 6], [2, 3, 10, 7], [1, 6, 14, 12], [0, 1, 9, 11]])
    assert (sparse.test, sparse.p_value) == ("fisher", pytest.approx(0.7827, abs=0.015))
    assert np.isnan(independence(cross_table([0, 0, -1], [0, 1, 1])).p_value)
