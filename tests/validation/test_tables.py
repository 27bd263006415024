"""The result tables carry R's values, and each choice that was made."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from tests.survival import reference
from tests.survival.reference import HORIZONS, R, assert_equals_r
from tests.validation.simulated import PLANTED, Memory, cohort_of, metric, signature_of, simulate
from vesica_plugins.analyses.cox_screen import GENE_SURVIVAL, cox_screen
from vesica_plugins.signatures.freezing import freeze
from vesica_plugins.signatures.signature import Cutoff
from vesica_plugins.validation import tables as t

OPTIONS = {"horizon": ["360d", "3y"], "roc": "km"}


def r_cohort(**more):
    clinical = {name: reference.PATIENTS[name] for name in ("age", "stage", "sex")}
    # Tenths are not exact in float32.
    genes = {"A": (reference.score * 10).round()}
    return cohort_of(
        "r",
        reference.days,
        reference.event,
        genes,
        competing=reference.competing,
        **clinical,
        **more,
    )


@pytest.fixture(scope="module")
def tables():
    cohort = r_cohort()
    at_zero = Cutoff(value=0, source="zero")
    signature = freeze("sig", cohort, "os", {"A": R["cox"]["alone"]["coef"] / 10}, cutoff=at_zero)
    return Memory([cohort], signature).validate("r", **OPTIONS)


def test_metrics_equal_r(tables):
    def at_horizons(name):
        return [metric(tables, name, horizon)["estimate"] for horizon in HORIZONS]

    expected = {
        "c_index": R["concordance"]["harrell"][0],
        "c_uno": R["concordance"]["uno"][0],
        "c_clinical": R["concordance"]["clinical"],
        "c_combined": R["concordance"]["combined"],
        "hr_per_sd": np.exp(R["cox"]["alone"]["coef"] * reference.score.std(ddof=1)),
        "hr_adjusted": np.exp(R["cox"]["combined"]["coef"][-1]),
        "likelihood_ratio": R["cox"]["likelihood_ratio"][0],
        "proportional_hazards": R["cox"]["zph"][0],
        "log_rank": R["kaplan_meier"]["log_rank"],
        "calibration_slope": 1,
    }
    assert_equals_r(
        [metric(tables, name)["estimate"] for name in expected], list(expected.values()), 1e-5
    )
    assert_equals_r(at_horizons("auc"), R["roc"]["auc"])
    assert_equals_r(at_horizons("auc_km"), R["roc"]["km"])
    assert_equals_r(at_horizons("brier"), R["calibration"]["brier"])
    assert_equals_r(at_horizons("brier_null"), R["calibration"]["brier_null"])
    (low, _), (high, _) = R["kaplan_meier"]["restricted_means"]
    assert_equals_r(at_horizons("rmst_difference")[1], high - low)


def test_other_tables_equal_r(tables):
    terms = tables[t.COX_TERMS].filter(model="multivariable")
    assert terms["term"].to_list() == ["per 10 years", "III against II", "IV against II", "per SD"]
    assert_equals_r(terms["hazard_ratio"].log(), R["cox"]["combined"]["coef"])
    assert_equals_r(terms["vif"], R["cox"]["vif"])
    assert_equals_r(
        tables[t.SUBGROUPS].filter(variable="sex")["interaction_p"], R["cox"]["interaction_p"]
    )
    assert_equals_r(tables[t.VALIDATION_COHORTS]["follow_up_days"], R["kaplan_meier"]["follow_up"])
    assert_equals_r(
        tables[t.KM_GROUPS]["median_days"], [row[0] for row in R["kaplan_meier"]["medians"]]
    )


def test_survival_and_both_incidences_add_up(tables):
    ends = tables[t.INCIDENCE_CURVES].group_by("label", "cause").agg(pl.col("incidence").max())
    assert ends.height == 4
    naive = 1 - tables[t.KM_CURVES].filter(label="high")["survival"].min()
    assert ends.filter(label="high", cause="event")["incidence"].item() < naive
    assert ends.filter(label="high")["incidence"].sum() <= 1 + 1e-12


def test_the_nomogram_gives_the_cox_models_survival(tables):
    scales = tables[t.NOMOGRAM_SCALES]

    def points(axis, value):
        ticks = scales.filter(axis=axis)
        if isinstance(value, str):
            return ticks.filter(label=value)["points"].item()
        return np.interp(value, ticks["label"].cast(float), ticks["points"])

    total = points("age", 71) + points("stage", "IV") + points("sig", R["cox"]["alone"]["coef"])
    ticks = scales.filter(axis="Event-free at 3 years")
    log_hazard = np.interp(
        total, ticks["points"], np.log(-np.log(ticks["label"].cast(float).to_numpy()))
    )
    assert_equals_r(np.exp(-np.exp(log_hazard)), R["cox"]["survival_at_71_iv_1"])
    assert scales.filter(kind="variable")["points"].max() == pytest.approx(100)


def test_a_mixed_cohort_is_stratified():
    cohort = r_cohort(setting=reference.setting)
    found = Memory([cohort], signature_of({"A": 0.1})).validate("r", adjust=["age,stage"])
    assert_equals_r(metric(found, "c_index")["estimate"], R["concordance"]["stratified"][0])
    assert_equals_r(
        np.log(metric(found, "hr_per_unit")["estimate"]), R["cox"]["stratified"]["coef"]
    )
    assert_equals_r(
        np.log(metric(found, "hr_adjusted")["estimate"]),
        R["cox"]["combined_stratified"]["coef"][-1],
    )
    assert found[t.VALIDATION_EVIDENCE]["setting"].to_list() == ["mibc", "nmibc"]
    assert_equals_r(
        cox_screen(cohort).tables[GENE_SURVIVAL]["log_hr"] * 10, R["cox"]["stratified"]["coef"]
    )


def test_cut_offs():
    training, shifted = simulate("training", 0), simulate("shifted", 1)
    shifted.layer().read().values[0] += 50
    memory = Memory([training, shifted], freeze("sig", training, "os", PLANTED))
    frozen = memory.validate("shifted")
    assert metric(frozen, "log_rank")["reason"] == "all patients are in the group high"
    assert metric(frozen, "observed_expected", 365.25)["estimate"] < 0.5
    median = memory.validate("shifted", cutoff="median")
    assert median[t.KM_GROUPS]["n", "variant"].rows() == [(75, "cut-off median")] * 2
    best = memory.validate("shifted", cutoff="youden")
    same = memory.validate("shifted", cutoff=best[t.VALIDATION_COHORTS]["cutoff"].item())
    assert metric(best, "log_rank")["estimate"] == metric(same, "log_rank")["estimate"]
    assert metric(best, "log_rank")["p_value"] > 5 * metric(same, "log_rank")["p_value"]
    assert metric(best, "hr_group")["p_value"] is None


def with_gaps(cohort, column, count):
    gap = pl.when(pl.int_range(pl.len()) >= count).then(pl.col(column))
    return replace(cohort, patients=cohort.patients.with_columns(gap))


def test_missing_covariates_follow_the_rule():
    few, many = (
        with_gaps(simulate(name, 0), "stage", n) for name, n in (("few", 10), ("many", 100))
    )
    memory = Memory([few, many], signature_of(PLANTED))
    found = memory.validate("few")
    assert (metric(found, "c_index")["n"], metric(found, "c_gain")["n"]) == (150, 140)
    head = memory.validate("many")[t.VALIDATION_COHORTS].row(0, named=True)
    assert (head["covariates"], head["n_adjusted"]) == ("age", 150)
    assert "stage is known for only 50 patients" in head["note"]
    assert metric(memory.validate("many", adjust=["stage"]), "c_gain")["n"] == 50
    assert "ecog" in metric(memory.validate("few", adjust=["ecog"]), "c_gain")["reason"]


def test_table_1_sets_the_included_against_the_excluded():
    genes = {"A": [1, 2, 3, np.nan]}
    cohort = cohort_of(
        "c", [10, 20, 30, 40], [1, 0, 1, 1], genes, sex=["male", "male", None, "female"]
    )
    rows = Memory([cohort], signature_of({"A": 1})).validate("c")[t.PATIENT_CHARACTERISTICS]
    assert rows.filter(characteristic="sex")["level", "included", "excluded"].rows() == [
        ("female", "0 (0%)", "1 (100%)"),
        ("male", "2 (67%)", "0 (0%)"),
        ("missing", "1 (33%)", "0 (0%)"),
    ]


def test_the_same_seed_gives_the_same_numbers():
    memory = Memory([simulate("c", 0)], signature_of(PLANTED))
    first, again, other = (
        memory.validate("c", seed=s)[t.NULL_DISTRIBUTION]["c_index"] for s in (1, 1, 2)
    )
    assert first.len() == 1000
    assert first.equals(again)
    assert not first.equals(other)
