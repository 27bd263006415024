import numpy as np
import pytest

from vesica_plugins.methods.nmf import MAX_ITERATIONS, consensus_nmf, factorise, summarise


def together(labels):
    return np.equal.outer(labels, labels)


def planted(groups=3):
    rng = np.random.default_rng(0)
    truth = np.repeat(np.arange(groups), 10 * np.arange(groups, 0, -1) + 5)
    return rng.random((12, len(truth))) + 4 * (np.arange(12)[:, None] % groups == truth), truth


def test_factors_equal_r_from_the_same_start(r_values):
    case = {name: np.array(value) for name, value in r_values["nmf"].items()}
    factorise(case["values"], case["basis"], case["mixture"], MAX_ITERATIONS)
    np.testing.assert_allclose(case["basis"], case["fitted_basis"], atol=1e-6)
    np.testing.assert_allclose(case["mixture"], case["fitted_mixture"], atol=1e-6)


def test_survey_measures_equal_r(r_values):
    case = r_values["nmf"]
    found = summarise(np.array(case["consensus"]), 4)
    # A consensus matrix is full of ties, which SciPy and R join in different orders.
    assert found.cophenetic == pytest.approx(case["cophenetic"], abs=1e-3)
    assert found.dispersion == pytest.approx(case["dispersion"], abs=1e-6)
    assert found.silhouette == pytest.approx(case["silhouette"], abs=1e-6)
    assert (together(found.labels) == together(case["clusters"])).all()


def test_planted_groups_are_found_and_numbered_by_size():
    values, truth = planted()
    found = consensus_nmf(values, 3, runs=10, seed=1)
    assert found.labels.tolist() == truth.tolist()
    assert found.dispersion > consensus_nmf(values, 5, runs=10, seed=1).dispersion


def test_a_sample_of_zeros_spoils_no_other():
    values, truth = planted()
    values[:, 0] = 0
    found = consensus_nmf(values, 3, runs=10, seed=1)
    assert (together(found.labels[1:]) == together(truth[1:])).all()
