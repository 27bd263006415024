import json
from pathlib import Path

import numpy as np
from numpy.testing import assert_allclose

from vesica_plugins.methods.ridge_response import cross_validate, inner_products, predict, ridge

ORACLE = json.loads((Path(__file__).parent / "oracle" / "ridge.json").read_text())
R = {name: np.array(values) for name, values in ORACLE.items()}
AMONG, WITH = inner_products(R["lines"], R["tumours"])
FOLDS = np.arange(30) % 10


def test_the_automatic_penalty_gives_linear_ridges_predictions():
    assert_allclose(ridge(AMONG, WITH, R["response"]), R["plain"], atol=1e-8)


def test_the_power_transform_is_undone():
    assert_allclose(predict(AMONG, WITH, R["response"]), R["transformed"], atol=1e-5)


def test_a_gene_that_is_constant_in_the_lines_changes_nothing():
    products = inner_products(
        np.vstack([R["lines"], np.full(30, 0.1)]), np.vstack([R["tumours"], np.arange(6)])
    )
    assert_allclose(ridge(*products, R["response"]), R["plain"], atol=1e-8)


def test_a_lines_own_response_never_reaches_its_prediction():
    changed = R["response"].copy()
    changed[0] -= 5
    before, after = (cross_validate(AMONG, y, FOLDS) for y in (R["response"], changed))
    assert before[0] == after[0]
    assert before[1] != after[1]


def test_cross_validation_finds_a_signal_and_none_in_noise():
    def accuracy(response):
        return np.corrcoef(cross_validate(AMONG, response, FOLDS), response)[0, 1]

    rng = np.random.default_rng(0)
    assert accuracy(R["response"]) > 0.5
    assert np.mean([accuracy(rng.permutation(R["response"])) for _ in range(10)]) < 0.1
