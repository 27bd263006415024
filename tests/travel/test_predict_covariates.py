import json

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from vesica.api import signatures
from vesica.errors import VesicaError
from vesica_plugins.discovery.covariates import encode, read_covariates
from vesica_plugins.signatures.freezing import for_new_patients
from vesica_plugins.signatures.scoring import score_cohort
from vesica_plugins.signatures.signature import Signature, Term
from vesica_plugins.signatures.training import trained_on

FIRST = "SIM-T001-01A"
NAMES = ["age", "sex", "t_stage", "n_stage"]
TYPED = {"age": 67, "sex": "male", "t_stage": "T3", "n_stage": "N0"}


@pytest.fixture
def mixed(home):
    """Stores `mixed`, of a gene and covariates, and `clinic`, of the covariates alone."""
    cohort = home.library.cohort("demo-tcga")
    terms = encode(read_covariates([cohort], NAMES, []))
    terms = [t.model_copy(update={"weight": 0.3 if t.levels else 0.03}) for t in terms]
    for name, genes in [("clinic", []), ("mixed", [Term(gene="ANXA1", weight=0.3)])]:
        about = {"kind": "composite", "endpoint": "os", "training": trained_on(cohort)}
        model = Signature(name=name, title=name, terms=(*terms, *genes), **about)
        home.save_model((model := for_new_patients(model, home.library)).to_model())
    return model


@pytest.fixture
def predicted(home, mixed, patients, saved):
    """For copies of one sample, named A, B, C and D."""
    file = saved(patients.select("gene", **dict.fromkeys("ABCD", FIRST)))

    def predict(table=None, **flags):
        if table:
            (flags.setdefault("clinical", file.with_name("clinical.csv"))).write_text(table)
        return home.predict("mixed", file, "tpm", logged=True, **flags).samples

    return predict


def test_a_table_gives_the_scores_of_the_loaded_cohort_also_from_an_exported_file(
    home, mixed, patients, saved, tmp_path
):
    cohort, exported = home.library.cohort("demo-tcga"), tmp_path / "mixed.json"
    flags = {"logged": True, "clinical": saved(cohort.patients["sample", *NAMES], "clinical.csv")}
    file = saved(patients)
    found = home.predict("mixed", file, "tpm", **flags).samples
    order = np.argsort(cohort.samples)
    assert found["score"].to_numpy() == pytest.approx(
        score_cohort(mixed, cohort).values[order], abs=1e-5
    )
    assert found["survival_3y"].count() > 0.9 * len(cohort)
    exported.write_text(signatures.export(home, "mixed"))
    assert_frame_equal(home.predict(exported, file, "tpm", **flags).samples, found)


def test_every_way_of_giving_a_patient_is_the_same_patient(predicted):
    typed = predicted(covariates=TYPED).drop("sample")
    assert typed["note"].is_null().all() and typed["survival_1y"].count() == 4
    rows = "A,67,M,pT3bN0,\nB,67 years,Male,T3,pN0\nC,67.0,m,pt3a,0\nD,67,male,T3 N0 M0,NA\n"
    assert_frame_equal(predicted("id,Age,Gender,TNM,pN\n" + rows).drop("sample"), typed)
    flags = {"columns": {"age": "Alter"}, "covariates": {"Sex": "male", "n stage": "N0"}}
    table = "id,Alter,sex,t_stage\n" + "".join(f"{name},67,female,T3\n" for name in "DCBA")
    assert_frame_equal(predicted(table, **flags).drop("sample"), typed)


def test_what_is_amiss_with_one_patient_is_named_and_touches_no_other(predicted):
    rows = "A,67,male,T3,N0\nB,67,2,T3,N0\nC,67,male,T3,NX\n"
    a, b, c, d = predicted("id,age,sex,t_stage,n_stage\n" + rows).to_dicts()
    assert a == predicted(covariates=TYPED).row(0, named=True)
    assert b["score"] is None and "sex is '2', and the model knows 'female', 'male'" in b["note"]
    assert c["survival_1y"] and "taken as the training mean: n_stage" in c["note"]
    assert d["score"] is None and "no clinical row" in d["note"]


def test_risks_are_withheld_for_covariates_unlike_the_training_patients(predicted):
    rows = "A,6,male,T3,N0\nB,67,male,Ta,N0\nC,67,,,\nD,67,male,T3,N+\n"
    found = predicted("id,age,sex,t_stage,n_stage\n" + rows)
    assert found["score"].count() == 4 and found["survival_1y"].is_null().to_list() == [1, 1, 1, 0]
    for note, cause in zip(found["note"], ["age, 6, lies", "t_stage Ta", "most of"], strict=False):
        assert cause in note


def test_mistakes_in_covariates_are_refused(predicted):
    head = "id,age,sex,t_stage,n_stage\n"
    for flags, cause in [
        ({}, "needs age, sex, t_stage, n_stage"),
        ({"covariates": {"agee": 60}}, "no covariate 'agee'"),
        ({"covariates": TYPED | {"age": 24000}}, "write it in years"),
        ({"table": head + "A,old,m,T2,N0\n"}, "line 2, column 'age'"),
        ({"table": head + "A,60,m,T2,N0\nA,61,m,T2,N0\n"}, "several rows for 'A'"),
        ({"table": head + "Z,60,m,T2,N0\n"}, "names no sample"),
    ]:
        with pytest.raises(VesicaError, match=cause):
            predicted(**flags)


def test_a_model_without_genes_needs_no_expression(cli, mixed):
    flags = [f"--covariate={name}={value}" for name, value in TYPED.items()]
    (row,) = json.loads(cli("predict", "clinic", *flags, "--format", "json").stdout)["samples"]
    assert row["score"] == pytest.approx(0.03 * 67 + 0.3 + 0.3) and 0 < row["survival_5y"] < 1
    assert "give --expression" in cli("predict", "mixed", *flags).output


@pytest.mark.parametrize("scale", ["tpm", "log2"])
def test_a_partial_score_is_the_same_beside_a_neighbour_who_has_the_gene(
    home, patients, saved, scale
):
    holed = pl.when(pl.col("gene") != "CTSE").then(FIRST)
    alone, beside = (
        home.predict("mine", saved(rows), scale, logged=scale == "tpm", partial=True).samples.row(0)
        for rows in (patients.select("gene", A=holed), patients.select("gene", A=holed, B=FIRST))
    )
    assert alone == beside and alone[1] is not None


def test_counts_of_a_few_genes_give_no_risks(home, patients, saved):
    counts = patients.select("gene", length=1000, A=(2 ** pl.col(FIRST)).round())
    some = counts.filter(
        pl.col("gene").is_in(["ANXA1", "FKBP10", "CTSE"]) | (pl.int_range(pl.len()) % 2 == 0)
    )
    row = home.predict("mine", saved(some), "counts").samples.row(0, named=True)
    assert row["survival_1y"] is None and "scaled to the total of only" in row["note"]
