import numpy as np
import pytest
from numpy.testing import assert_allclose

from vesica_plugins.methods.deseq2 import deseq2


@pytest.mark.parametrize("is_adjusted", [False, True])
def test_fitting_in_blocks_gives_pydeseq2s_own_results(monkeypatch, is_adjusted):
    from pydeseq2.default_inference import DefaultInference

    from vesica_plugins.methods import deseq2_inference

    rng, group = np.random.default_rng(4), np.arange(12) % 2
    means = np.exp(rng.normal(4, 1.5, (80, 1)) + np.outer(rng.normal(size=80), group))
    sizes = 1 / (0.05 + 2 / means.mean(axis=1, keepdims=True))
    counts = rng.poisson(rng.gamma(sizes, means / sizes) * rng.uniform(0.5, 2, 12))
    counts[0] = 100 * group
    counts[1, 3] *= 200
    covariates = rng.normal(size=(12, 1)) if is_adjusted else None
    found = deseq2(counts, group, covariates)
    monkeypatch.setattr(deseq2_inference, "BlockInference", DefaultInference)
    expected = deseq2(counts, group, covariates)
    assert_allclose(found.log_fold_change, expected.log_fold_change, atol=5e-3)
    assert_allclose(found.t, expected.t, rtol=0.01, atol=0.01)
    assert np.isnan(found.p_value).tolist() == np.isnan(expected.p_value).tolist()
