import numpy as np
import polars as pl
from lifelines import KaplanMeierFitter

from tests.warehouse.datasets import dataset, load


def test_one_tumour_sample_stands_for_a_patient(warehouse):
    made = dataset(n=6)
    samples = made.samples.with_columns(
        patient=pl.Series(["P000", "P000", "P000", "P001", "P002", "P003"]),
        tissue=pl.Series(["normal", "primary", "primary", "normal", "recurrent", "metastatic"]),
    )
    settings = pl.Series([None, None, None, "metastatic", None, None])
    load(
        warehouse,
        dataset(n=6, samples=samples, patients=made.patients.with_columns(setting=settings)),
    )
    used = warehouse.query("select patient, sample from analysis_set order by 1")
    assert used.rows() == [("P000", "S001"), ("P003", "S005")]
    assert dict(warehouse.query("select item, reason from exclusions").rows()) == {
        "S000": "normal tissue",
        "S002": "another sample stands for this patient",
        "S003": "normal tissue",
        "S004": "not a primary tumour",
        "P001": "only normal tissue",
        "P002": "no primary tumour sample",
        "P004": "no sample",
        "P005": "no sample",
    }
    assert warehouse.library.cohort("lab").samples == ["S001", "S005"]


def test_follow_up_is_the_reverse_kaplan_meier_median(warehouse):
    for seed in range(5):
        made = dataset(f"lab{seed}", n=41, seed=seed)
        load(warehouse, made)
        expected = KaplanMeierFitter().fit(
            made.survival["days"], ~made.survival["event"].to_numpy()
        )
        row = warehouse.query("select * from endpoints where cohort = %s", [made.name])
        assert row["median_follow_up_days"].item() == expected.median_survival_time_
        assert row["events"].item() == made.survival["event"].sum()


def test_planted_outliers_and_a_swapped_sex_are_found(warehouse):
    random, n = np.random.default_rng(1), 40
    genes = ["XIST", "RPS4Y1", "DDX3Y", *(f"G{i}" for i in range(200))]
    values = random.normal(7, 2, (len(genes), 1)) + random.normal(0, 0.5, (len(genes), n))
    is_female = np.arange(n) < 10
    values[0], values[1:3] = np.where(is_female, 9, 1), np.where(is_female, 1, 8)
    values[1:3, 20] = 1  # a man whose tumour lost Y
    values[3:, 30] = random.permutation(values[3:, 30])
    values[3:, 31] += 4
    recorded = np.where(is_female, "female", "male").tolist()
    recorded[0], recorded[39] = "male", None
    patients = dataset(n=n).patients.with_columns(sex=pl.Series(recorded))
    load(warehouse, dataset(n=n, genes=genes, values=values, patients=patients))
    outliers = warehouse.query("select sample, reason from sample_quality where is_outlier")
    assert dict(outliers.rows()) == {
        "S030": "its profile is unlike the others",
        "S031": "its level is far from the others",
    }
    quartiles = warehouse.query(
        "select lower_quartile, median, upper_quartile from sample_quality order by sample"
    )
    np.testing.assert_allclose(quartiles, np.quantile(values, [0.25, 0.5, 0.75], axis=0).T, 1e-6)
    assert warehouse.query("select sample from sex_check where is_mismatch").item() == "S000"
    sex = warehouse.query("select filled, patients from field_completeness where field = 'sex'")
    assert sex.rows() == [(39, 40)]
