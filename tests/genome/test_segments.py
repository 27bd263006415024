import numpy as np
import pytest
from numpy.testing import assert_allclose

from vesica_plugins.methods.segments import region_means


@pytest.mark.parametrize("seed", range(5))
def test_region_means_equal_a_count_base_by_base(seed):
    rng = np.random.default_rng(seed)
    starts, ends = rng.permutation(np.sort(rng.choice(500, 24, replace=False)).reshape(-1, 2)).T
    values = rng.normal(size=12)
    bases = np.ma.masked_all(600)
    for start, end, value in zip(starts, ends, values, strict=True):
        bases[start:end] = value
    lefts = rng.integers(0, 540, 40)
    rights = lefts + rng.integers(1, 60, 40)
    regions = [bases[left:right] for left, right in zip(lefts, rights, strict=True)]

    means, covered = region_means(starts, ends, values, lefts, rights)

    assert_allclose(means, [r.mean() if r.count() else np.nan for r in regions], atol=1e-10)
    assert_allclose(covered, [r.count() / len(r) for r in regions])


def test_a_repeated_segment_does_not_double_the_mean():
    means, covered = region_means(*map(np.array, ([0, 0], [10, 10], [0.5, 0.5], [0], [10])))
    assert (means[0], covered[0]) == (0.5, 1)
