"""Faults that other tools have, and data from which little can be estimated."""

import numpy as np
import pytest

from tests.validation.simulated import Memory, cohort_of, metric, signature_of, simulate
from vesica.errors import NotApplicableError, VesicaError
from vesica.tables import SAMPLE_GROUPS
from vesica_plugins.analyses.score import score
from vesica_plugins.validation.tables import KM_CURVES, KM_GROUPS, VALIDATION, VALIDATION_COHORTS
from vesica_plugins.validation.verdict_tables import VERDICT_COHORTS, VERDICTS

ABC = {"A": 0.5, "B": -0.2, "C": 0.1}


def test_an_infinite_coefficient_is_null_while_the_log_rank_test_and_other_cohorts_stand():
    split = cohort_of(
        "split", range(1, 7), [1, 1, 1, 0, 0, 0], {"G0": [1, 1, 1, 0, 0, 0]}, setting="mibc"
    )
    memory = Memory([split, simulate("other", 1)], signature_of({"G0": 1}))
    tables = memory.validate("split")
    for name in ("hr_per_sd", "hr_per_unit", "hr_group"):
        assert metric(tables, name)["estimate"] is None
        assert "infinite" in metric(tables, name)["reason"]
    assert metric(tables, "log_rank")["p_value"] == pytest.approx(0.0246, abs=1e-4)
    assert metric(tables, "c_index")["p_value"] is None  # Wald's would be 1e-6, on three events
    memory.validate("other")
    judged = memory.verdict()
    assert judged[VERDICTS]["holds", "cohorts"].rows() == [("yes", 1)]
    assert "infinite" in judged[VERDICT_COHORTS].filter(cohort="split")["reason"].item()


def test_a_score_is_never_flipped():
    memory = Memory(
        [cohort_of("c", [1, 2, 3], [1, 1, 1], {"A": [1, 2, 3]})], signature_of({"A": 1})
    )
    assert metric(memory.validate("c"), "c_index")["estimate"] == 0


def test_low_is_the_reference_whatever_the_alphabet_says():
    cohort = cohort_of("c", [1, 3, 2, 4], [1, 1, 1, 1], risk=["high", "high", "low", "low"])
    tables = Memory([cohort]).validate("c", "risk")
    ratio = metric(tables, "hr_group")
    assert (round(ratio["estimate"], 2), ratio["note"]) == (2.56, "high against low")
    assert tables[KM_GROUPS]["label", "position"].rows() == [("low", 0), ("high", 1)]
    assert tables[KM_CURVES].filter(label="high", events=1)["days"].to_list() == [1, 3]


def test_an_absent_gene_is_named_and_a_partial_score_is_labelled():
    genes = {"B": [1, 2, 3, 4], "C": [4, 1, 2, 3]}
    memory = Memory([cohort_of("c", [1, 2, 3, 4], [1, 0, 1, 1], genes)], signature_of(ABC))
    with pytest.raises(NotApplicableError, match="lacks A of sig: --partial scores 2 of its 3"):
        memory.validate("c")
    tables = memory.validate("c", partial=True)
    assert {v for rows in tables.values() for v in rows["variant"]} == {"partial 2 of 3"}
    assert tables[VALIDATION_COHORTS]["missing_genes"].item() == "A"
    scored = score(memory.library.cohort("c"), signature="sig", partial=True)
    assert scored.variant == "partial 2 of 3"
    assert SAMPLE_GROUPS not in scored.tables


@pytest.mark.parametrize("unit", ["z-score", "log-ratio"])
def test_pairs_refuse_centred_genes(unit):
    memory = Memory([simulate("c", 0, unit=unit)], signature_of({("G0", "G1"): 1}))
    with pytest.raises(NotApplicableError, match="two genes cannot be compared"):
        memory.validate("c")


def test_a_signature_that_needs_tpm_refuses_cpm():
    signature = signature_of({("G0", "G1"): 1}, unit="log2(TPM+1)")
    with pytest.raises(NotApplicableError, match="vesica load reference"):
        Memory([simulate("c", 0, unit="log2(CPM+1)")], signature).validate("c")


def test_a_patient_without_a_value_is_left_out_and_counted():
    genes = {"A": [1, np.nan, 3, 4], "B": [1, 2, 3, 4], "C": [4, 1, 2, 3]}
    memory = Memory([cohort_of("c", [1, 2, 3, 4], [1, 0, 1, 1], genes)], signature_of(ABC))
    assert memory.validate("c")[VALIDATION_COHORTS]["n_with_outcome", "n"].row(0) == (4, 3)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(10))
def test_any_small_cohort_gives_an_estimate_or_a_reason(seed):
    random = np.random.default_rng(seed)
    n = random.choice([2, 3, 6, 15, 45])
    event = random.random(n) < random.choice([0, 0.3, 0.8, 1])
    cohort = cohort_of(
        "c",
        random.integers(1, random.choice([2, 4, 30]), n) * 100,
        event,
        {f"G{i}": random.integers(random.choice([1, 2, 50]), size=n) for i in range(60)},
        competing=~event & (random.random(n) < 0.3),
        age=[None if random.random() < 0.1 else 50.0 + i % 7 for i in range(n)],
        stage=random.choice(["I", "II", "IV"], n),
        setting=random.choice(["mibc", "nmibc"][: seed % 2 + 1], n),
        cluster=random.choice(["a", "b", "c"], n),
    )
    memory = Memory(
        [cohort], signature_of({"G0": 1, "G1": -1}), signature_of({("G0", "G1"): 1}, "pair")
    )
    options = {"cutoff": ["frozen", "youden", "0"][seed % 3], "roc": ["ipcw", "km"][seed % 5 == 0]}
    for name in ("sig", "pair", "stage", "cluster"):
        said = {} if name in memory.library.models else {"trained_on": ["elsewhere"]}
        rows = memory.validate("c", name, **options, **said)[VALIDATION]
        assert (rows["estimate"].is_null() == rows["reason"].is_not_null()).all()
        assert not rows["metric", "horizon_days"].is_duplicated().any()
        assert memory.verdict(name)[VERDICTS]["reason"].str.ends_with(".").all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"horizon": ["3"]}, "not a time with its unit"),
        ({"cutoff": "best"}, "not frozen, median, youden or a number"),
        ({"random": 10}, "--random"),
        ({"adjust": ["response"]}, "gives the outcome away.*--baseline"),
        ({"trained_on": ["elsewhere"]}, "part of the frozen"),
    ],
)
def test_mistaken_options_are_refused(options, message):
    with pytest.raises(VesicaError, match=message):
        Memory([simulate("c", 0)], signature_of({"G0": 1})).validate("c", **options)
