import numpy as np
import polars as pl
import pytest
from scipy import stats

from vesica.errors import NotApplicableError, VesicaError
from vesica.tables import SAMPLE_GROUPS
from vesica_plugins.analyses.association import association, tables
from vesica_plugins.analyses.joint_groups import joint_groups
from vesica_plugins.analyses.sankey import GROUP_FLOWS, sankey
from vesica_plugins.analyses.split import split


def by_other(result):
    return result.tables[tables.ASSOCIATIONS].rows_by_key("other", named=True, unique=True)


def test_each_pair_gets_the_test_that_fits_it(cohort):
    result = association(cohort, of="risk", against=["clinical", "G0"])
    found, risk = by_other(result), cohort.score("risk")
    assert {name: row["test"] for name, row in found.items()} == {
        "age": "spearman",
        "sex": "wilcoxon",
        "stage": "kruskal-wallis",
        "response": "wilcoxon",
        "responder": "wilcoxon",
        "G0": "spearman",
    }
    assert found["G0"]["effect"] == pytest.approx(stats.spearmanr(risk, cohort.score("G0"))[0])
    adjusted = stats.false_discovery_control([row["p_value"] for row in found.values()])
    assert [row["fdr"] for row in found.values()] == pytest.approx(adjusted)


def test_an_auc_for_response_is_not_flipped(cohort):
    result = association(cohort, of="risk", against="responder")
    row, curve = by_other(result)["responder"], result.tables[tables.ASSOCIATION_ROC]
    assert row["comparison"] == "yes vs no"
    assert row["auc_low"] < row["auc"] < row["auc_high"] < 0.5
    area = np.trapezoid(curve["true_positive_rate"], curve["false_positive_rate"])
    assert area == pytest.approx(row["auc"])


def test_the_reference_class_is_low_and_not_the_first_in_the_alphabet(cohort):
    result = association(cohort, of="groups:risk", against=["G0", "stage", "event:os"])
    found = by_other(result)
    assert (found["G0"]["comparison"], found["G0"]["effect"] > 0.8) == ("high vs low", True)
    assert found["stage"]["test"] == "chi-square"
    assert result.tables[tables.ASSOCIATION_BOXES]["label"].to_list() == ["low", "high"]
    assert result.tables[tables.ASSOCIATION_COUNTS]["n"].sum() == 2 * len(cohort)


def test_a_family_against_itself_tests_each_pair_once(cohort):
    rows = association(cohort, of="cells:*", against="cells:*").tables[tables.ASSOCIATIONS]
    assert rows.select("variable", "other").rows() == [
        ("cells:0", "cells:1"),
        ("cells:0", "cells:2"),
        ("cells:1", "cells:2"),
    ]


def test_what_cannot_be_tested_has_a_reason(cohort):
    flat = cohort.with_variable("score", "flat", np.ones(len(cohort)))
    result = association(flat, of="cluster", against=["set:sets", "flat"])
    found = by_other(result)
    assert (found["G9999"]["reason"], found["G9999"]["fdr"]) == ("sim lacks G9999.", None)
    assert found["flat"]["p_value"] is None
    assert "does not vary" in found["flat"]["reason"]
    with pytest.raises(NotApplicableError, match=r"xcell:\*"):
        association(cohort, of="risk", against="xcell:*")


def test_a_value_at_the_cutoff_is_low_and_a_missing_one_has_no_class(cohort):
    four = cohort.take([0, 1, 2, 3]).with_variable("score", "x", [1.0, 2.0, 3.0, None])
    rows = split(four, score="x").tables[SAMPLE_GROUPS]
    assert rows["label"].to_list() == ["low", "low", "high", None]
    sizes = split(cohort, score="age", at="65").tables[SAMPLE_GROUPS]["label"] == "high"
    assert sizes.sum() == (cohort.score("age") > 65).sum()
    with pytest.raises(NotApplicableError, match="one class"):
        split(cohort, score="age", at="200")
    with pytest.raises(VesicaError, match="tertiles"):
        split(cohort, score="age", at="mean")


def test_joint_groups_begin_with_the_joint_reference(cohort):
    labels = joint_groups(cohort, groups=["age", "risk"]).tables[SAMPLE_GROUPS]["label"]
    stored = cohort.with_variable("groups", "joint", labels).groups("joint")
    assert stored.dtype.categories[0] == "1: age low, risk low"
    assert ((cohort.groups("risk") == "high") == labels.str.ends_with("risk high")).all()


def test_every_step_of_a_sankey_diagram_carries_the_same_patients(cohort):
    gaps = cohort.with_variable("groups", "part", [None] * 10 + ["a", "b"] * 25)
    flows = sankey(gaps, groups=["cluster", "stage", "event:os", "part"]).tables[GROUP_FLOWS]
    assert flows.group_by("step").agg(pl.col("n").sum())["n"].to_list() == [50, 50, 50]
