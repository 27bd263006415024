"""Small cohorts, small panels and scores with few values: a right answer, or a refusal."""

from dataclasses import replace

import numpy as np
import pytest

from vesica.errors import NotApplicableError
from vesica.layer import Layer
from vesica.tables import SAMPLE_GROUPS
from vesica_plugins.analyses.association import association
from vesica_plugins.analyses.differences import DIFFERENCES, differences
from vesica_plugins.analyses.gsea import gsea
from vesica_plugins.analyses.joint_groups import joint_groups
from vesica_plugins.analyses.merge import merge
from vesica_plugins.analyses.over_representation import over_representation
from vesica_plugins.analyses.pathway_scores import pathway_scores


def contrasts(cohort, groups):
    return set(differences(cohort, groups=groups).tables[DIFFERENCES]["contrast"])


def with_expression(cohort, matrix):
    return replace(cohort, layers={"expression": Layer(matrix, "log2")})


@pytest.mark.parametrize("name", ["cells:2", "age", "G0"])
def test_a_number_in_eight_patients_is_not_eight_classes(cohort, name):
    few = cohort.take(range(8))
    assert contrasts(few, name) == {"per SD"}
    labels = joint_groups(few, groups=[name, "sex"]).tables[SAMPLE_GROUPS]["label"]
    assert labels.str.contains(f"{name} (low|high),").all()


def test_whole_numbers_are_classes_unless_they_are_a_computed_score(cohort):
    values = np.arange(60.0) % 3
    assert contrasts(cohort.with_variable("score", "ips", values), "ips") == {"per SD"}
    for kind, name in [("column", "ecog"), ("score", "imported:lab:cluster")]:
        found = contrasts(cohort.with_variable(kind, name, values), name)
        assert found == {"0 vs rest", "1 vs rest", "2 vs rest"}


def test_a_median_that_splits_nothing_is_refused(cohort):
    capped = cohort.with_variable("score", "capped", np.minimum(np.arange(60.0), 15))
    with pytest.raises(NotApplicableError, match="above the median"):
        joint_groups(capped, groups=["capped", "sex"])


def test_what_was_left_untested_is_said(cohort):
    five = cohort.with_variable("groups", "five", [*"abcd" * 14, *"abc", "lone"])
    assert differences(five, groups="five").summary.endswith("measured patients: lone.")
    listed = over_representation(cohort, gene=["G1", "ABSENT"], sets="sets")
    assert listed.summary.endswith("left out: ABSENT.")
    flat = cohort.with_variable("score", "flat", np.zeros(60))
    assert "1 could not be tested" in association(flat, of="flat", against="age").summary


def test_a_panel_that_is_one_gene_set_is_refused(cohort):
    panel = with_expression(cohort, cohort.matrix().keep(np.arange(300) < 20))
    with pytest.raises(NotApplicableError, match="all in one set"):
        pathway_scores(panel, sets="sets")
    with pytest.raises(NotApplicableError, match="all in one set"):
        gsea(panel, groups="risk", sets="sets")


@pytest.mark.parametrize(("value", "message"), [(0, "genes vary"), (np.nan, "has expression")])
def test_a_cohort_with_nothing_to_correct_is_not_merged(cohort, make_cohort, value, message):
    matrix = cohort.matrix()
    blank = with_expression(cohort, replace(matrix, values=np.full_like(matrix.values, value)))
    with pytest.raises(NotApplicableError, match=message):
        merge([blank, make_cohort("other")])


def test_a_change_in_z_scores_is_labelled_so(make_cohort):
    rows = differences(make_cohort(unit="z-score"), groups="risk").tables[DIFFERENCES]
    assert set(rows["unit"]) == {"z-score"}
