from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError, VesicaError
from vesica.library import Library
from vesica.tables import SAMPLE_GROUPS, SAMPLE_SCORES
from vesica_plugins.analyses.agreement import AGREEMENT_COUNTS, AGREEMENTS, agreement
from vesica_plugins.analyses.compare_groups import GROUP_HAZARDS, GROUP_SHARES, compare_groups
from vesica_plugins.analyses.consensus_clusters import CLUSTER_SILHOUETTES, consensus_clusters
from vesica_plugins.analyses.ihc_score import ihc_score
from vesica_plugins.analyses.markers import MARKER_GENES, markers
from vesica_plugins.analyses.multiomics_clusters import multiomics_clusters
from vesica_plugins.analyses.multiomics_clusters.tables import CLUSTER_SEPARATION
from vesica_plugins.analyses.treatment_benefit import TREATMENT_EFFECTS, treatment_benefit

SMALL_NETWORK = {"hidden": [32, 24, 32], "epochs": 2, "seeds": 1}


def table_of(**columns):
    ids = [f"P{number}" for number in range(len(next(iter(columns.values()))))]
    return Cohort("table", pl.DataFrame({"patient": ids, "sample": ids, **columns}))


def test_clusters_are_named_by_their_genes(make_cohort):
    cohort = make_cohort()
    labels = ["c=G24 G25", "a=-G12 -G24 absent", "b=G12"]
    found = consensus_clusters(cohort, resamples=20, max_k=4, label=labels).tables[SAMPLE_GROUPS]
    assert found["label"].to_list() == cohort.groups("truth").to_list()


def test_a_negative_silhouette_is_unclassified(make_cohort):
    tables = consensus_clusters(make_cohort(signal=0), resamples=20, max_k=3).tables
    is_negative = tables[CLUSTER_SILHOUETTES]["width"] < 0
    assert is_negative.any()
    assert (tables[SAMPLE_GROUPS]["label"] == "unclassified").to_list() == is_negative.to_list()


def test_markers_are_the_largest_significant_changes(make_cohort):
    genes = markers(make_cohort(), groups="truth", top=5).tables[MARKER_GENES]
    up = genes.filter(label="a", direction="up").sort("log_fc", descending=True)
    assert set(up["symbol"]) == {f"G{row}" for row in range(12)}
    assert up["is_marker"].to_list() == [True] * 5 + [False] * 7


def test_on_noise_only_the_circular_separation_is_significant(make_cohort):
    noise = (make_cohort(seed, size=150, signal=0, hazard=1) for seed in range(6))
    runs = [multiomics_clusters(cohort, **SMALL_NETWORK, max_p=0.2, folds=3) for cohort in noise]
    rows = pl.concat(
        run.tables[CLUSTER_SEPARATION].select("assessment", "hazard_ratio") for run in runs
    )
    typical = dict(rows.group_by("assessment").agg(pl.median("hazard_ratio")).iter_rows())
    assert typical["circular"] > 1.35
    assert typical["held-out"] == pytest.approx(1, abs=0.2)


def test_no_prognostic_unit_is_a_finding(make_cohort):
    result = multiomics_clusters(
        make_cohort(size=150, hazard=1), **SMALL_NETWORK, max_p=1e-9, folds=0
    )
    assert SAMPLE_GROUPS not in result.tables
    assert "no feature passed the Cox filter" in result.summary


@pytest.fixture
def trial(from_r):
    rows = pl.DataFrame(from_r["trial"])
    cohort = table_of(subtype=rows["group"], bcg=rows["treated"] == 1)
    outcome = rows.select(
        "days", event=pl.col("event") == 1, competing=False, endpoint=pl.lit("pfs")
    )
    return replace(cohort, survival=outcome.with_columns(cohort.patients["patient"]))


def test_treatment_effects_and_their_interaction_equal_r(from_r, trial):
    rows = treatment_benefit(trial, groups="subtype").tables[TREATMENT_EFFECTS]
    for row in rows.iter_rows(named=True):
        expected = from_r["within"][row["label"]]
        assert row["hazard_ratio"] == pytest.approx(expected["hazard_ratio"], rel=1e-6)
        assert row["p_value"] == pytest.approx(expected["log_rank_p"], rel=1e-6)
        assert row["interaction_p"] == pytest.approx(from_r["interaction_p"], rel=1e-5)


def test_benefit_needs_untreated_patients(trial):
    with pytest.raises(NotApplicableError, match="All of these patients of table had bcg"):
        treatment_benefit(trial.where("bcg = 'yes'"), groups="subtype")
    one_armed = trial.where("bcg = 'yes' or subtype <> 'a'")
    rows = treatment_benefit(one_armed, groups="subtype").tables[TREATMENT_EFFECTS]
    assert rows["reason"].to_list() == ["one side has no patient", None, None]
    assert rows["interaction_p"].is_finite().all()


def test_agreement_pairs_classes_whatever_their_names():
    cohort = table_of(one=[*"aaabbb", None], other=[*"yyxxxx", "y"])
    tables = agreement(cohort, groups="one", against=["other", "absent"]).tables
    found, absent = tables[AGREEMENTS].to_dicts()
    assert (found["n"], found["matched_share"]) == (6, 5 / 6)
    assert "absent" in absent["reason"]
    cells = tables[AGREEMENT_COUNTS].select("label", "other_label", "n").rows()
    assert cells == [("a", "x", 1), ("a", "y", 2), ("b", "x", 3), ("b", "y", 0)]


def test_pooling_leaves_out_training_twin_and_simulated_cohorts(make_cohort):
    loaded = {}
    for seed, (name, key) in enumerate(
        {"train": "t", "x": "k", "twin": "k", "y": "y", "demo": "d"}.items()
    ):
        cohort = make_cohort(seed, size=60 if name == "twin" else 240, name=name)
        keys = {"patient_keys": pl.DataFrame({"patient": [f"{name}-0"], "key": [f"test:{key}"]})}
        loaded[name] = replace(
            cohort, frames=keys, is_simulated=name == "demo", library=Library(cohorts=loaded)
        )
    tables = compare_groups(
        list(loaded.values()), groups="truth", reference="b", trained_on=["train"]
    ).tables
    rows = tables[GROUP_HAZARDS].filter(label="c", is_simulated=False)
    assert set(rows.drop_nulls("not_pooled")["cohort"]) == {"train", "twin"}
    (pooled,) = rows.filter(pl.col("cohort").is_null()).to_dicts()
    assert (pooled["cohorts"], pooled["n"]) == (2, 320)
    assert 2.2 < pooled["hazard_ratio"] < 4
    np.testing.assert_allclose(tables[GROUP_SHARES]["share"], 1 / 3)
    alone = compare_groups([loaded["train"]], groups="truth", reference="b", trained_on=["train"])
    assert "none (train: the grouping was built on its patients)" in alone.summary
    with pytest.raises(VesicaError, match="'d' is not one of a, b, c"):
        compare_groups([loaded["x"]], groups="truth", reference="d")


@pytest.mark.parametrize(
    ("proportion", "strength", "unit", "expected"),
    [
        (
            [0, 1, 20, 21, 80, 100],
            ["-", "+", "++", "+++", "++++", None],
            None,
            [0, 2, 3, 5, 8, np.nan],
        ),
        (["0%", "0.5 %", "60%", "61%"], ["0", "1+", "2 +", "4+"], None, [0, 2, 5, 8]),
        ([0.0, 0.2, 0.6, 1.0], [0, 1, 2, 4], "fraction", [0, 2, 5, 9]),
    ],
)
def test_the_ihc_score_is_the_papers(proportion, strength, unit, expected):
    result = ihc_score(table_of(proportion=proportion, strength=strength), unit=unit)
    np.testing.assert_array_equal(result.tables[SAMPLE_SCORES]["value"], expected)


@pytest.mark.parametrize(
    ("proportion", "strength", "message"),
    [
        ([0.2, 0.9], ["+", "+"], "may hold fractions"),
        ([20, 130], ["+", "+"], "'130.0' for P1"),
        (["20", "10-30"], ["+", "+"], "'10-30' for P1"),
        ([20, 30], ["+", "strong"], "'strong' for P1"),
    ],
)
def test_unclear_staining_is_refused(proportion, strength, message):
    with pytest.raises(VesicaError, match=message):
        ihc_score(table_of(proportion=proportion, strength=strength))
