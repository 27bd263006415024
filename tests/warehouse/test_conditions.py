import numpy as np
import polars as pl
import pytest

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError, VesicaError
from vesica.layer import Layer
from vesica.matrix import Matrix


@pytest.fixture
def cohort():
    patients = pl.DataFrame(
        {
            "patient": list("abcd"),
            "sample": list("ABCD"),
            "age": [40.0, 55, 65, 80],
            "t_stage": ["Ta", "Tis", "T3", None],
            "setting": ["nmibc", "nmibc", "mibc", "mibc"],
            "bcg": [True, False, None, True],
        }
    )
    genes = Matrix(["HLA-DRA", "AC000001.1"], list("ABCD"), np.float32([[1, 2, 3, 4]] * 2))
    return (
        Cohort("lab", patients, layers={"expression": Layer(genes, "log2")})
        .with_variable("score", "risk-6", [0.0, 1.0, 2.0, 3.0])
        .with_variable("groups", "risk-6", ["low", "low", "high", "high"])
        .with_variable("score", "estimate:immune", [3.0, 2.0, 1.0, 0.0])
        .with_variable("column", "Site of origin", ["o'ahu", "x-1 < 2 < 3", "dome", "dome"])
    )


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("t_stage >= 'T2'", "c"),
        ("t_stage between 'Ta' and 'T1' and t_stage not in ('Tis')", "a"),
        ("not (T_Stage < 'T1')", "c"),
        ("t_stage like 'T_'", "ac"),
        ("setting in ('mibc', 'metastatic') AND Age<70", "c"),
        ("hla-dra > 2 and AC000001.1 < 4", "c"),
        ("age-60 > 1e-5", "cd"),
        ("age > 50 and age < 70", "bc"),
        ("risk-6 > 0.5 and estimate:immune > 0", "bc"),
        ("risk-6 = 'high'", "cd"),
        ("\"risk-6\" > 'low'", "cd"),
        ("\"site of origin\" in ('o''ahu', 'x-1 < 2 < 3')", "ab"),
        ("bcg", "ad"),
        ("bcg = false", "b"),
        ("bcg = 'yes'", "ad"),
        ("bcg is null", "c"),
        ("sample not in ('A', 'of another cohort')", "bcd"),
    ],
)
def test_a_condition_means_what_it_says(cohort, condition, expected):
    assert "".join(cohort.where(condition).patients["patient"]) == expected


@pytest.mark.parametrize(
    ("condition", "kind", "cause"),
    [
        ("setting <> 'nmbic'", VesicaError, "choose from 'nmibc', 'mibc'"),
        ("setting in ('nmibc', 'MIBC')", VesicaError, "'MIBC' is no level"),
        ("risk-6 <> 'hgih'", NotApplicableError, "which has 'low', 'high'"),
        ("setting = 'metastatic'", NotApplicableError, "No patient"),
        ("setting = mibc", NotApplicableError, "single quotes"),
        ("risk-7 > 0", NotApplicableError, "called 'risk-7'"),
        ("50 < age < 70", VesicaError, "one comparison at a time"),
        ("'T2' <= t_stage", VesicaError, "the name first"),
        ("age > 50 bcg", VesicaError, "cannot be used"),
    ],
)
def test_a_slip_is_named(cohort, condition, kind, cause):
    with pytest.raises(VesicaError, match=cause) as refusal:
        cohort.where(condition)
    assert refusal.type is kind
