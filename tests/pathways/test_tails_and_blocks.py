import numpy as np
import pytest
from scipy import stats

from vesica_plugins.methods import row_tests
from vesica_plugins.methods.contingency import at_least, independence


@pytest.mark.parametrize(("total", "marked"), [(20_000, 900), (30, 12), (30, 0), (30, 30)])
def test_the_hypergeometric_tail_is_scipys_over_its_whole_range(total, marked):
    drawn, hits = np.array([(n, k) for n in (1, 10, 25, min(total, 500)) for k in range(n + 1)]).T
    occurs = (hits <= marked) & (drawn - hits <= total - marked)
    drawn, hits = drawn[occurs], hits[occurs]
    expected = stats.hypergeom.sf(hits - 1, total, drawn, marked)
    np.testing.assert_allclose(at_least(hits, total, drawn, marked), expected, 1e-8, 1e-290)


def test_fishers_test_of_two_by_two_is_scipys():
    tables = np.random.default_rng(0).integers([[0, 1], [1, 0]], [[4, 4], [200, 200]], (60, 2, 2))
    for table in [*tables, [[3, 1], [1, 3]], [[0, 5], [203, 198]]]:
        found = independence(table)
        assert found.test == "fisher"
        assert found.p_value == pytest.approx(stats.fisher_exact(table).pvalue, rel=1e-9)


def test_rows_get_the_same_answers_in_many_blocks_as_in_one(monkeypatch):
    rng = np.random.default_rng(0)
    values, groups = rng.integers(0, 9, (25, 60)).astype(np.float32), rng.integers(-1, 2, 60)
    values[::4, :5], values[3] = np.nan, 2
    tests = row_tests.rank_sum_test, row_tests.kruskal_wallis, row_tests.welch_test
    whole = [test(values, groups) for test in (*tests, row_tests.correlate)]
    monkeypatch.setattr(row_tests, "VALUES_PER_BLOCK", 200)
    for test, expected in zip((*tests, row_tests.correlate), whole, strict=True):
        np.testing.assert_allclose(test(values, groups).p_value, expected.p_value)
    expected = stats.rankdata(values, axis=1, nan_policy="omit")
    np.testing.assert_array_equal(row_tests.ranks(values), expected)
