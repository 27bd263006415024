"""One name per sample within a cohort, and one person across cohorts."""

import numpy as np
import polars as pl
import pytest

from vesica.errors import VesicaError
from vesica_etl.harmonize.sample_ids import match_names


def matrix(values, samples, genes=None):
    genes = genes or [f"G{n}" for n in range(len(values))]
    return (
        pl.DataFrame({"gene": genes})
        .hstack(pl.DataFrame(values, samples, orient="row"))
        .write_csv()
    )


def outcomes(seed, samples):
    days = np.random.default_rng(seed).integers(1, 1200, len(samples))
    lines = (f"{sample},{day},{day % 2}\n" for sample, day in zip(samples, days, strict=True))
    return "id,time,event\n" + "".join(lines)


def tumours(seed, genes=500):
    means = np.random.default_rng(0).uniform(2, 10, (genes, 1))
    return (means + np.random.default_rng(seed).normal(0, 1, (genes, 30))).clip(0)


def shared(one, other):
    return one.patient_keys.join(other.patient_keys, "key")["patient"].n_unique()


SAMPLES = [f"S{n}" for n in range(30)]


def test_ids_that_differ_in_case_padding_or_dots_are_one_sample(read):
    found = read(
        "id,time,event\nBC-01,1,1\n7-T,2,1\n0042,3,0\n", "gene, bc.01 ,X7.T,42\nTP53,1,2,3\n"
    )
    expression = found.layers["expression"].matrix
    assert dict(zip(expression.samples, expression.values[0], strict=True)) == {
        "BC-01": 1,
        "7-T": 2,
        "0042": 3,
    }
    assert found.samples.height == 3


def test_a_loose_spelling_never_takes_a_sample_that_could_be_another():
    assert match_names(["s1", "S1"], ["S1"]) == {"S1": "S1"}
    assert match_names(["A.1"], ["A-1", "A_1"]) == {}
    assert match_names(["P1.10", "P11.0"], ["P1-1", "P110"]) == {}


def test_the_ids_may_be_in_a_later_column_and_the_samples_in_rows(read):
    found = read("patient,tube,time,event\nP1,S1,1,1\nP2,S2,2,0\n", "gene,S1,S2\nTP53,1,2\n")
    assert found.samples.select("sample", "patient").rows() == [("S1", "P1"), ("S2", "P2")]
    turned = read("id,time,event\nS1,1,1\nS2,2,0\n", "id,TP53,KRT5\nS1,1,2\nS2,3,4\n")
    assert turned.layers["expression"].matrix.rows(["KRT5"]).values.tolist() == [[2, 4]]


def test_a_first_column_that_repeats_gives_way_to_the_samples(read):
    found = read("Study ID,Patient ID,Sample ID\nx,P1,S1\nx,P1,S2\n")
    assert found.samples.select("sample", "patient").rows() == [("S1", "P1"), ("S2", "P1")]


def test_files_with_no_sample_in_common_are_refused(read):
    with pytest.raises(VesicaError, match=r"None of the samples .*'S1'.*'P1'.*--id"):
        read("id,time,event\nP1,1,1\n", "gene,S1\nTP53,1\n")


def test_two_labs_with_the_same_ids_share_nobody(read):
    for genes in (6, 25, 500):
        one, other = (
            read(outcomes(seed, SAMPLES), matrix(tumours(seed, genes), SAMPLES)) for seed in (1, 2)
        )
        assert shared(one, other) == 0


def test_a_renamed_reordered_and_rescaled_subset_is_known(read):
    logs = tumours(1)
    whole = read(outcomes(1, SAMPLES), matrix(logs.round(3), SAMPLES))
    genes = [f"G{n}" for n in range(len(logs))][::-1]
    part = matrix(np.exp2(logs[::-1, :8]) - 1, [f"T{n}" for n in range(8)], genes)
    assert shared(whole, read(expression=part, scale="tpm")) == 8


def test_the_same_follow_up_is_known_under_z_scores(read):
    logs = tumours(1)
    centred = (logs - logs.mean(axis=1, keepdims=True)) / logs.std(axis=1, keepdims=True)
    one = read(outcomes(1, SAMPLES), matrix(logs, SAMPLES))
    assert shared(one, read(outcomes(1, SAMPLES), matrix(centred, SAMPLES), scale="z-score")) == 30


def test_accessions_are_known_in_any_column_unless_they_are_everyones(read):
    one = read("id,geo,reference\nA,GSM1,GSM9\nB,GSM2,GSM9\n")
    assert shared(one, read("id,age\nGSM2,60\nGSM9,61\n")) == 1


def test_the_warehouse_reports_the_same_files_under_two_names(load, rows):
    files = outcomes(1, SAMPLES), matrix(tumours(1, 40), SAMPLES)
    load(*files, name="first")
    assert "shares 30 patients with first" in load(*files, name="second").stdout
    assert rows("select count(*) from shared_patients where patient <> other_patient") == [(0,)]
