"""The verdict finds what was planted, and nothing else."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from tests.validation.null_signatures import null_rates
from tests.validation.simulated import PLANTED, Memory, metric, signature_of, simulate
from vesica_plugins.analyses.compare import compare
from vesica_plugins.methods.survival.pooling import random_effects
from vesica_plugins.methods.survival.screen import cox_screen
from vesica_plugins.signatures.freezing import freeze
from vesica_plugins.signatures.signature import Training
from vesica_plugins.validation import rules
from vesica_plugins.validation.chance import random_scores
from vesica_plugins.validation.options import Options
from vesica_plugins.validation.subject import Analysed, find_subject
from vesica_plugins.validation.verdict_tables import (
    POOLED_ESTIMATES,
    SIGNATURE_DIFFERENCES,
    SIGNATURE_RANKS,
    VERDICT_COHORTS,
    VERDICTS,
)

TRAINING = simulate("training", 0, 300)
EXTERNAL = [simulate(name, seed) for seed, name in enumerate("abc", start=1)]


def answers(verdict):
    return verdict["holds"], verdict["beats_random"], verdict["adds_to_clinic"]


def test_a_planted_signal_is_found_from_the_external_cohorts_alone():
    memory = Memory([TRAINING, *EXTERNAL], freeze("sig", TRAINING, "os", PLANTED))
    (verdict,) = memory.verdicts()
    assert answers(verdict) == ("yes", "yes", "yes")
    assert (verdict["cohorts"], verdict["n"]) == (3, 450)
    pooled = memory.verdict()[POOLED_ESTIMATES].filter(metric="hazard_ratio").row(0, named=True)
    assert pooled["prediction_low"] <= pooled["ci_low"] < pooled["estimate"]
    at_home = memory.validate("training")
    for name in ("null_percentile", "c_gain"):
        assert "built on patients of this cohort" in metric(at_home, name)["reason"]


def test_its_negative_is_reversed_and_gains_nothing():
    negative = signature_of({gene: -weight for gene, weight in PLANTED.items()})
    (verdict,) = Memory(EXTERNAL, negative).verdicts()
    assert answers(verdict) == ("reversed", "no", "no")
    assert verdict["c_gain"] == 0


def with_classes(cohort, worse, better):
    is_worse = cohort.score("G0") > 8
    return cohort.with_variable("groups", "kind", np.where(is_worse, worse, better))


@pytest.mark.parametrize("labels", [("basal", "luminal"), ("luminal", "basal")])
def test_the_alphabet_claims_no_direction(labels):
    memory = Memory([with_classes(cohort, *labels) for cohort in (TRAINING, *EXTERNAL)])
    (verdict,) = memory.verdicts("kind", trained_on=["elsewhere"])
    assert (verdict["holds"], verdict["adds_to_clinic"]) == ("yes", "yes")
    assert f"The groups differ, and {labels[0]} fares worse" in verdict["reason"]
    assert "negative" not in verdict["reason"]
    (verdict,) = memory.verdicts("kind", trained_on=["training"])
    assert (verdict["holds"], verdict["effect"]) == ("yes", " against ".join(labels))
    assert verdict["c_gain"] > 0


def test_classes_are_reversed_against_their_training_or_their_own_order():
    external = [with_classes(cohort, "luminal", "basal") for cohort in EXTERNAL]
    training = replace(TRAINING, subset="where age > 0")
    training = replace(with_classes(training, "basal", "luminal"), subset="")
    memory = Memory([training, *external])
    for cohort in external:
        memory.validate(cohort.name, "kind", trained_on=["training"])
    assert memory.verdict("kind")[VERDICTS]["holds"].item() == "reversed"
    memory = Memory([with_classes(cohort, "low", "high") for cohort in EXTERNAL])
    assert memory.verdicts("kind", trained_on=["elsewhere"])[0]["holds"] == "reversed"


def test_a_signature_picked_from_noise_fails():
    noise = [simulate(name, seed, effects={}) for seed, name in enumerate("tabc", start=10)]
    screen = cox_screen(noise[0].matrix().values, *noise[0].outcome("os")[:2])
    best = {f"G{row}": screen.log_hr[row] for row in np.argsort(screen.p_value)[:6]}
    memory = Memory(noise, freeze("sig", noise[0], "os", best))
    assert metric(memory.validate("t"), "c_index")["ci_low"] > 0.5
    assert answers(memory.verdicts()[0]) == ("no", "no", "no")


def test_a_signature_can_hold_and_be_no_better_than_random_genes():
    cohorts = [simulate(name, seed) for seed, name in enumerate("tabcd", start=20)]
    for cohort in cohorts:
        genes = cohort.layer().read().values
        genes[3:] += 2 * genes[0]
    (verdict,) = Memory(cohorts, freeze("sig", cohorts[0], "os", {"G5": 1, "G6": 0.1})).verdicts()
    assert answers(verdict)[:2] == ("yes", "no")


def test_a_score_that_repeats_the_stage_adds_nothing():
    cohorts = [simulate(name, seed, 300, effects={}) for seed, name in enumerate("abc", start=30)]
    for cohort in cohorts:
        cohort.layer().read().values[0] += 3 * cohort.patients["stage"].rank("dense").to_numpy()
    (verdict,) = Memory(cohorts, signature_of({"G0": 1})).verdicts()
    assert (verdict["holds"], verdict["adds_to_clinic"]) == ("yes", "no")


@pytest.mark.parametrize("mixed", [False, True])
def test_null_signatures_seldom_hold(mixed):
    rates = null_rates(160, mixed=mixed)
    assert rates.pop("said to hold") <= 0.07
    assert min(rates.values()) >= 0.92


def test_two_weak_cohorts_that_happen_to_agree_do_not_hold():
    pooled = random_effects([0.05, 0.0501], [0.1, 0.1])
    assert pooled.interval[0] > 0
    answer = rules.holds(pooled, "per SD", 200)
    assert answer.word == "no"
    assert "1.05–1.05, or 0.92–1.21 without Hartung" in answer.sentence


@pytest.mark.parametrize(
    ("log_hr", "se", "events", "word"),
    [
        (1, 0.3, 19, rules.TOO_FEW),
        (0.1, 0.15, 50, rules.TOO_FEW),
        (-0.2, 0.15, 50, "no"),
        (0.1, 0.1, 100, "no"),
    ],
)
def test_thresholds(log_hr, se, events, word):
    assert rules.holds(random_effects([log_hr], [se]), "per SD", events).word == word


def test_the_verdict_is_withheld_until_the_training_is_declared():
    memory = Memory(EXTERNAL[:1], signature_of(PLANTED, training=None))
    assert metric(memory.validate("a"), "c_gain")["estimate"] > 0
    (verdict,) = memory.verdicts()
    assert answers(verdict) == ("withheld",) * 3
    assert "--trained-on" in verdict["reason"]


def test_shared_patients_never_count_twice_or_as_external():
    def sharing(name, n, key):
        return simulate(name, n, n, keys=[key, *(f"{name}{i}" for i in range(1, n))])

    cohorts = [
        sharing("copy", 80, "training-7"),
        sharing("small", 90, "a-3"),
        sharing("t", 70, "tcga:x"),
    ]
    frozen = freeze("sig", TRAINING, "os", PLANTED)
    training = frozen.training.model_copy(update={"key_spaces": ("tcga",)})
    memory = Memory([*cohorts, EXTERNAL[0]], frozen.model_copy(update={"training": training}))
    assert memory.verdicts()[0]["cohorts"] == 1
    forest = memory.verdict()[VERDICT_COHORTS]
    assert forest["cohort", "role", "is_pooled"].rows() == [
        ("a", "external", True),
        ("copy", "overlapping", False),
        ("small", "external", False),
        ("t", "overlapping", False),
    ]


def test_simulated_partial_and_other_settings_pool_apart():
    cohorts = [
        EXTERNAL[0],
        replace(EXTERNAL[1], is_simulated=True),
        simulate("panel", 5, genes=2, effects={"G0": 0.5}),
        simulate("mixed", 6, 300, mixed=True),
    ]
    memory = Memory(cohorts, signature_of(PLANTED))
    memory.validate("a", cutoff="median")
    verdicts = memory.verdicts(partial=True)
    assert [(v["is_simulated"], v["variant"], v["setting"], v["cohorts"]) for v in verdicts] == [
        (False, "", "mibc", 2),
        (False, "", "nmibc", 1),
        (False, "partial 2 of 3", "mibc", 1),
        (True, "", "mibc", 1),
    ]


def test_partial_scores_pool_only_where_they_lack_the_same_genes():
    cohorts = [simulate(name, seed, 80, genes=3) for seed, name in enumerate("abc")]
    for cohort, gene in zip(cohorts, (0, 1, 0), strict=True):
        cohort.layer().read().values[gene] = np.nan
    verdicts = Memory(cohorts, signature_of(PLANTED)).verdicts(partial=True)
    assert [(v["variant"], v["cohorts"]) for v in verdicts] == [
        ("partial 2 of 3; without G0", 2),
        ("partial 2 of 3; without G1", 1),
    ]


def test_on_a_small_panel_one_signature_in_twenty_beats_the_random_ones():
    cohort, percentiles = simulate("panel", 2, 60, effects={}, genes=20), []
    options = Options(signature="sig").model_copy(update={"random": 300})
    for first, second in combinations(range(20), 2):
        memory = Memory([cohort], signature_of({f"G{first}": 1, f"G{second}": 1}))
        subject = find_subject(memory.library.cohort("panel"), options)
        patients = Analysed.of(cohort, subject, "os")
        percentiles.append(random_scores(subject, patients, options).standing(patients)[0])
    assert 0.03 < np.mean(np.array(percentiles) >= rules.PERCENTILE_TO_BEAT) < 0.065


def test_a_training_patient_without_expression_leaves_random_signatures_to_draw():
    training = simulate("training", 0, 80)
    training.layer().read().values[:, 0] = np.nan
    memory = Memory([training, EXTERNAL[0]], freeze("sig", training, "os", PLANTED))
    assert "fitted to os in training" in metric(memory.validate("a"), "null_percentile")["note"]


def test_the_verdict_names_each_cohorts_own_clinical_model():
    memory = Memory(EXTERNAL[:2], signature_of(PLANTED))
    memory.validate("a", adjust=["age"])
    memory.validate("b", adjust=["stage"])
    assert "(age in a; stage in b; likelihood" in memory.verdict()[VERDICTS]["reason"].item()


def test_a_signature_named_like_a_covariate_is_still_adjusted_for_it():
    tables = Memory(EXTERNAL[:1], signature_of(PLANTED, "stage")).validate("a", "stage")
    gain = metric(tables, "c_gain")
    assert (gain["note"], gain["p_value"]) == ("over age, stage", None)


def test_results_of_an_earlier_version_do_not_count():
    memory = Memory(EXTERNAL, signature_of(PLANTED))
    memory.verdicts()
    memory.library.models["sig"] = signature_of({"G0": 1}).to_model()
    memory.validate("a")
    assert memory.verdict()[VERDICT_COHORTS]["is_pooled"].to_list() == [True, False, False]


def test_signatures_are_compared_on_the_same_patients():
    cohort = simulate("a", 1)
    cohort.layer().read().values[9, :10] = np.nan
    at_home = signature_of(PLANTED, "own", Training(cohorts=("a",)))
    memory = Memory([cohort], signature_of(PLANTED), signature_of({"G9": 1}, "noise"), at_home)
    for name in memory.library.models:
        memory.validate("a", name)
    tables = compare(memory.library.cohort("a")).tables
    ranks = tables[SIGNATURE_RANKS]
    assert ranks["signature", "rank", "n"].rows() == [
        ("sig", 1, 140),
        ("noise", 2, 140),
        ("own", 1, 140),
    ]
    gap = tables[SIGNATURE_DIFFERENCES].filter(signature="sig", other="noise").row(0, named=True)
    assert gap["difference"] == pytest.approx(ranks["c_index"][0] - ranks["c_index"][1])
    assert gap["ci_low"] > 0
