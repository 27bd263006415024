import numpy as np
import pytest
from numpy.testing import assert_allclose

from vesica_plugins.methods.batch_correction import combat, quantile_normalize
from vesica_plugins.methods.gsva import gsva
from vesica_plugins.methods.limma import moderated_t
from vesica_plugins.methods.row_tests import rank_sum_test
from vesica_plugins.methods.ssgsea import scale_by_range, ssgsea


@pytest.mark.parametrize("field", ["log_fold_change", "t", "p_value", "mean"])
def test_limma(r, field):
    plain = moderated_t(r["x"], r["group"] == 1)
    assert_allclose(getattr(plain, field), r["limma"][field], rtol=1e-6, atol=1e-8)
    adjusted = moderated_t(r["one_sided"], r["group"], r["age"])
    assert_allclose(getattr(adjusted, field), r["limma_adjusted"][field], rtol=1e-6, atol=1e-8)


def test_ssgsea(r):
    scores = ssgsea(r["x"], r["sets"])
    assert_allclose(scores, r["ssgsea"], atol=1e-7)
    assert_allclose(scale_by_range(scores), r["ssgsea_scaled"], atol=1e-8)


def test_gsva(r):
    assert_allclose(gsva(r["untied"], r["sets"]), r["gsva"], atol=1e-8)


def test_combat(r):
    # sva stops iterating at a relative change of 1e-4.
    assert_allclose(combat(r["x"], r["batch"]).values, r["combat"], atol=1e-4)
    assert_allclose(combat(r["x"], r["batch"], "b").values, r["combat_reference"], atol=1e-4)
    assert_allclose(combat(r["gaps"], r["batch"]).values, r["combat_gaps"], atol=1e-4)
    lone = [*r["batch"][:-1], "d"]
    assert_allclose(combat(r["x"], lone).values, r["combat_lone_sample"], atol=1e-7)


def test_combat_leaves_and_lists_a_gene_that_is_constant_in_a_batch():
    values = np.random.default_rng(0).normal(size=(20, 6))
    values[3] = [0, 0, 0, 1, 1, 1]
    corrected = combat(values, list("AAABBB"))
    assert np.flatnonzero(corrected.unadjusted).tolist() == [3]
    assert corrected.values[3].tolist() == [0, 0, 0, 1, 1, 1]
    assert np.isfinite(corrected.values).all()


def test_quantile_normalization(r):
    assert_allclose(quantile_normalize(r["gaps"]), r["quantile"], atol=1e-7)


def test_wilcoxon_with_and_without_ties(r):
    assert_allclose(rank_sum_test(r["gaps"][:100], r["group"]).p_value, r["wilcoxon"], atol=1e-8)
