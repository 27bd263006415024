import numpy as np
import pytest

from vesica.errors import VesicaError
from vesica.matrix import Matrix
from vesica_etl.harmonize.scales import check_scale

_rng = np.random.default_rng(0)
COUNTS = _rng.poisson(2 ** (_rng.normal(6, 3, (6000, 1)) + _rng.normal(0, 1, (6000, 20)))) * 1.0
TPM = COUNTS / COUNTS.sum(axis=0) * 1e6
LOGGED = np.log2(TPM + 1)
CENTRED = LOGGED - LOGGED.mean(axis=1, keepdims=True)
VALUES = {
    "counts": COUNTS,
    "estimated counts": COUNTS * 1.01,
    "tpm": TPM,
    "log2": LOGGED,
    "log2 with a small offset": np.log2(TPM / 20 + 0.001),
    "logged counts": np.log2(COUNTS + 1),
    "logged twice": np.log2(LOGGED + 1),
    "centred": CENTRED,
    "background subtracted": COUNTS - 5,
    "three genes": [[5, 7], [0, 2.5], [1, 12]],
    "three counts": [[5, 7], [0, 2], [1, 12]],
    "z-scores against normals": [[-1, 2500], [0.3, -2]],
    "large": [[48_000, 3]],
    "negative": [[-1, 300]],
    "infinite": [[-np.inf, 3]],
    "empty": [[np.nan, np.nan]],
    "betas": [[0, 1], [np.nan, 0.4]],
}


def matrix(name):
    values = np.array(VALUES[name], dtype=np.float32)
    rows, columns = values.shape
    return Matrix([f"G{n}" for n in range(rows)], [f"S{n}" for n in range(columns)], values)


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        *((name, name) for name in ("counts", "tpm", "log2")),
        *(("three genes", scale) for scale in ("tpm", "fpkm", "linear", "log2", "log-ratio")),
        ("three counts", "counts"),
        ("estimated counts", "counts"),
        ("log2 with a small offset", "log2"),
        ("logged counts", "log2"),
        ("centred", "log-ratio"),
        ("centred", "z-score"),
        ("z-scores against normals", "z-score"),
        ("background subtracted", "linear"),
        ("betas", "beta"),
    ],
)
def test_legitimate_values_pass(values, scale):
    assert check_scale(matrix(values), scale) is None


@pytest.mark.parametrize(
    ("values", "scale", "cause"),
    [
        ("large", "log2", "48,000"),
        ("tpm", "z-score", "no logarithm reaches"),
        ("log2", "tpm", "logged already"),
        ("log2", "linear", "logged already"),
        ("logged counts", "counts", "Xena"),
        ("three genes", "counts", "fractions"),
        ("logged twice", "log2", "twice"),
        ("negative", "counts", "never negative"),
        ("log2 with a small offset", "linear", "never negative"),
        ("log2", "z-score", "none is negative"),
        ("centred", "log2", "centred near zero"),
        ("tpm", "counts", "more than a million"),
        ("counts", "fpkm", "declare counts"),
        ("centred", "beta", "M-values"),
        ("infinite", "log2", "G0 include infinity"),
        ("empty", "log2", "no values"),
        ("log2", "log10", "not a scale"),
    ],
)
def test_impossible_values_are_refused(values, scale, cause):
    with pytest.raises(VesicaError, match=cause):
        check_scale(matrix(values), scale)


def test_summary_rows_and_copy_number_calls_are_no_objection():
    values = np.array([[3], [9e6]], dtype=np.float32)
    assert check_scale(Matrix(["TP53", "__no_feature"], ["S"], values), "tpm") is None
    assert check_scale(matrix("negative"), "linear", "copy_number") is None


def test_counts_with_dots_between_thousands_are_not_read_as_fractions():
    def counts(*values):
        return Matrix(["KRT5", "TP53"], ["S1", "S2"], np.float32(values).reshape(2, 2))

    with pytest.raises(VesicaError, match=r"1\.234 may mean 1234"):
        check_scale(counts(1.234, 870, 0, 45.12), "counts")
    check_scale(counts(1.234, 8700, 0, 45.12), "counts")
    check_scale(counts(1.25, 870, 0, 45.12), "counts")
