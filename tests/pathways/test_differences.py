import numpy as np
import polars as pl
import pytest

from vesica.errors import NotApplicableError
from vesica_plugins.analyses.differences import DIFFERENCES, differences
from vesica_plugins.analyses.shared_markers import SHARED_MARKERS, shared_markers

RAISED, LOWERED = ({f"G{i}" for i in range(start, start + 20)} for start in (0, 20))


def table(cohort, **options):
    return differences(cohort, **options).tables[DIFFERENCES]


def called(rows, direction):
    return set(rows.filter(direction=direction)["feature"])


@pytest.mark.parametrize("method", ["limma", "deseq2"])
def test_the_planted_genes_are_called_in_their_directions(cohort, method):
    rows = table(cohort, groups="risk", method=method)
    assert rows["contrast"].unique().to_list() == ["high vs low"]
    assert (called(rows, "up"), called(rows, "down")) == (RAISED, LOWERED)
    assert rows.filter(direction="up")["log_fc"].mean() == pytest.approx(2, abs=0.2)


def test_contrasts_follow_the_level_and_the_reference(cohort):
    def contrasts(**options):
        return table(cohort, **options)["contrast"].unique(maintain_order=True).to_list()

    assert contrasts(groups="cluster") == ["C1 vs rest", "C2 vs rest", "C3 vs rest"]
    assert contrasts(groups="cluster", reference="C2") == ["C1 vs C2", "C3 vs C2"]
    assert called(table(cohort, groups="risk", level="low"), "up") == LOWERED
    pair = table(cohort, groups="cluster", level="C1", reference="C2")
    assert (pair["n"].max(), pair["direction"].count()) == (30, 0)
    with pytest.raises(NotApplicableError, match="its classes are C1, C2, C3"):
        table(cohort, groups="cluster", level="C4")


def test_adjusting_removes_what_the_covariate_explains(cohort):
    older = cohort.score("age") + np.random.default_rng(7).normal(0, 4, len(cohort))
    proxy = cohort.with_variable("score", "proxy", older)
    assert called(table(proxy, groups="proxy"), "up") >= {f"G{i}" for i in range(40, 60)}
    assert not called(table(proxy, groups="proxy", adjust=["age", "sex"]), "up")
    with pytest.raises(NotApplicableError, match="cannot be told apart"):
        table(cohort, groups="risk", adjust="cluster")


def test_tumour_against_normal_takes_one_normal_sample_a_patient(cohort):
    row = table(cohort, groups="tissue").filter(feature="G60").row(0, named=True)
    assert (row["contrast"], row["direction"], row["n"]) == ("tumour vs normal", "down", 65)
    assert row["n_level"] == 60


def test_methylation_is_called_on_the_change_in_beta(cohort):
    rows = table(cohort, groups="risk", layer="methylation")
    assert called(rows, "up") == {"cg0", "cg1", "cg2"}
    assert rows["delta_beta"][0] == pytest.approx(0.3, abs=0.04)
    assert rows.filter(feature="cg5")["n"].item() == 56


def test_weakly_expressed_genes_are_tested_only_by_name(make_cohort):
    sequenced = make_cohort(unit="log2(TPM+1)")
    sequenced.layer().read().values[100] *= 0.01
    assert "G100" not in table(sequenced, groups="risk")["feature"]
    named = table(sequenced, groups="risk", genes="sets")["feature"]
    assert ("G100" in named, len(named)) == (True, 260)


def test_two_copies_of_the_same_patients_are_not_two_cohorts(make_cohort):
    cohorts = [make_cohort("whole"), make_cohort("part", n=30)]
    for each in cohorts:
        each.frames["patient_keys"] = pl.DataFrame({"patient": ["p1"], "key": ["geo:GSM1"]})
    with pytest.raises(NotApplicableError, match="Left out part: It shares patients with whole"):
        shared_markers(cohorts, groups="risk")


def test_a_shared_marker_goes_the_same_way_in_every_cohort(make_cohort):
    cohorts = [make_cohort(name, seed=seed) for seed, name in enumerate("abcd")]
    cohorts[2].layer().read().values[0] *= -1
    cohorts[3].layers.pop("expression")
    result = shared_markers(cohorts, groups="risk", min_cohorts=2)
    rows = result.tables[SHARED_MARKERS]
    assert set(rows.filter("is_shared")["feature"]) == (RAISED | LOWERED) - {"G0"}
    assert set(rows.filter(pl.col("feature") == "G0")["called_in"]) == {"a, b", "c"}
    assert "Left out d" in result.summary
