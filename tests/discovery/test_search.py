from dataclasses import replace
from typing import get_args

import numpy as np
import polars as pl
import pytest

from vesica import registry, workers
from vesica.errors import NotApplicableError, VesicaError
from vesica.hookspecs import hookimpl
from vesica.layer import Layer
from vesica.library import Library
from vesica_plugins.analyses.discover import discover
from vesica_plugins.analyses.discover.tables import (
    DISCOVERY,
    DISCOVERY_FITS,
    DISCOVERY_FOLDS,
    DISCOVERY_SHUFFLES,
)
from vesica_plugins.discovery import learners, rivals
from vesica_plugins.discovery.covariates import read_covariates
from vesica_plugins.discovery.freezing import freeze_candidate
from vesica_plugins.discovery.learner import Task, load_learners
from vesica_plugins.discovery.nested import _test, draw_splits, run_splits
from vesica_plugins.discovery.patients import pooled
from vesica_plugins.discovery.search import Plan, search
from vesica_plugins.methods.ridge_cox import ridge_path
from vesica_plugins.methods.survival.concordance import harrell_c
from vesica_plugins.portable.description import describe
from vesica_plugins.portable.document import _DOCUMENT, to_json
from vesica_plugins.portable.scores import predict_scores
from vesica_plugins.signatures.freezing import freeze
from vesica_plugins.signatures.scoring import score_cohort
from vesica_plugins.signatures.signature import Signature
from vesica_plugins.signatures.training import role_of

QUICK = {"learner": ["ridge"], "repeats": 1, "folds": 3}


def as_patients(cohort):
    return pooled([cohort], [], "all", read_covariates([cohort], ["age", "stage"], []), "os")


def c_of(result):
    return dict(result.tables[DISCOVERY]["candidate", "c_index"].rows())


@pytest.fixture(scope="module")
def searched(simulate):
    cohort = simulate()
    patients = as_patients(cohort)
    found = search(patients, Plan(load_learners()))
    return found, lambda name: freeze_candidate("mine", found, name, [cohort], patients, "os")


@pytest.mark.parametrize("genes", [4, 70])
def test_ridge_equals_scikit_survival(genes):
    from sksurv.linear_model import CoxPHSurvivalAnalysis

    rng = np.random.default_rng(1)
    x, event = rng.normal(5, 2, (genes, 50)), rng.random(50) < 0.7
    days, sd = rng.integers(1, 25, 50).astype(float), x.std(axis=1)
    for penalty, ours in zip([40, 5], ridge_path(x, days, event, [40, 5]), strict=True):
        theirs = CoxPHSurvivalAnalysis(penalty).fit(x.T / sd, np.rec.fromarrays([event, days]))
        np.testing.assert_allclose(ours * sd, theirs.coef_, atol=1e-4)


@pytest.mark.parametrize("name", ["forest", "boosting"])
def test_frozen_trees_predict_as_scikit_survival_does(name, simulate, monkeypatch):
    from sksurv.ensemble import GradientBoostingSurvivalAnalysis, RandomSurvivalForest

    kind = RandomSurvivalForest if name == "forest" else GradientBoostingSurvivalAnalysis
    fitted, fit = [], kind.fit
    monkeypatch.setattr(kind, "fit", lambda self, *data: fitted.append(self) or fit(self, *data))
    p, new = as_patients(simulate()), simulate(1).matrix().values
    model = getattr(learners, name)(Task.of(p.values, p.days, p.event, p.strata))[-1]
    scale = 1 if name == "forest" else 0.1 * 50
    np.testing.assert_allclose(scale * model.score(new), fitted[0].predict(new[model.rows].T))


def test_every_candidate_is_exported_with_the_scores_that_the_search_gave(searched, simulate):
    (found, freeze), new, kinds = searched, simulate(1), {}
    expected = found.scores(as_patients(new))
    assert len(found.candidates) == 15
    for name in found.candidates:
        text = to_json(freeze(name).to_model(), Library())
        signature = _DOCUMENT.validate_json(text)
        assert np.ptp(score_cohort(signature, new).values - expected[name]) < 1e-6, name
        assert np.ptp(expected[name]) > 0.1
        kinds[name] = signature.kind
    assert [kinds[n] for n in ("ridge", "pairs", "forest")] == ["linear", "pairs", "composite"]


def test_predict_takes_an_average_and_asks_for_covariates(searched, simulate):
    new, freeze = simulate(1), searched[1]
    new = replace(new, patients=new.patients.with_columns(tissue=pl.lit(None)))
    predicted = predict_scores(freeze("average"), new)
    summed = predicted.contributions["contribution"].to_numpy().reshape(150, -1).sum(axis=1)
    np.testing.assert_allclose(summed, predicted.samples["score"])
    assert predicted.samples["survival_1y"].count() > 140
    assert "forest(50 trees)" in describe(freeze("average + clinical").to_model(), Library())
    with pytest.raises(NotApplicableError, match="needs age, stage"):
        bare = replace(new, patients=new.patients.drop("age", "stage"))
        predict_scores(freeze("ridge + clinical"), bare)


def test_a_cohort_without_a_covariate_gets_only_a_partial_score(searched, simulate):
    new, signature = simulate(1), searched[1]("ridge + clinical")
    new = replace(new, patients=new.patients.drop("age"))
    with pytest.raises(NotApplicableError, match="lacks age"):
        score_cohort(signature, new)
    assert score_cohort(signature, new, partial=True).missing == ["age"]


def test_a_panel_keeps_the_planted_genes_and_beats_the_clinic(simulate):
    result = discover([simulate(n=300)], **QUICK | {"max_genes": 3, "learner": ["ridge", "lasso"]})
    c, (best, alone) = c_of(result), map(Signature.from_model, result.models)
    assert c["discovered"] > c["discovered, genes alone"] > c["clinical"] + 0.05
    assert sorted(best.genes) == sorted(alone.genes) == ["G0", "G1", "G2"]
    assert best.covariates and not alone.covariates


def test_shuffled_outcomes_average_a_half(simulate):
    shuffles = discover([simulate()], **QUICK, shuffles=20).tables[DISCOVERY_SHUFFLES]
    assert abs(shuffles["c_index"].mean() - 0.5) < 0.025
    assert shuffles["is_found"].sum() <= 1


def test_noise_gives_an_empty_model(simulate):
    result = discover([simulate(effect=0, age_effect=0)], **QUICK)
    assert result.summary.startswith("Found nothing")
    assert not any(model.document["terms"] for model in result.models)


def test_a_plugin_learner_never_sees_the_patients_that_test_it(simulate, monkeypatch):
    cohort, seen = simulate(), []

    class Lab:
        @hookimpl
        def vesica_learners(self):
            return [("spy", f"{learners.__name__}:spy")]

    def spy(task):
        seen.append(set(task.values[0]))
        return learners.ridge(task)

    monkeypatch.setattr(learners, "spy", spy, raising=False)
    registry.plugin_manager().register(lab := Lab())
    try:
        folds = discover([cohort], **QUICK | {"learner": ["spy"]}).tables[DISCOVERY_FOLDS]
    finally:
        registry.plugin_manager().unregister(lab)
    assert len(seen) == 4 * 6
    for fold in (1, 2, 3):
        tested = cohort.patients["patient"].is_in(folds.filter(fold=fold)["patient"].implode())
        held_out = set(cohort.take(tested.to_numpy()).matrix().values[0])
        assert len(held_out) == 50
        assert not any(held_out & fit for fit in seen[6 * fold : 6 * fold + 6])


def test_cohorts_are_left_out_in_turn_and_a_batch_gene_is_no_marker(simulate):
    cohorts = [simulate(i, name=f"c{i}", shift=3.0 * i, pace=5.0**i) for i in range(3)]
    result = discover(cohorts, learner=["ridge"], max_genes=3, clinical=False)
    assert result.tables[DISCOVERY_FOLDS]["cohort", "fold"].n_unique() == 3
    assert result.tables[DISCOVERY_FITS]["c_index"].min() > 0.7
    assert sorted(Signature.from_model(result.models[0]).genes) == ["G0", "G1", "G2"]


def test_a_score_that_was_fitted_to_these_outcomes_is_refused(searched, simulate):
    library = Library(models={"mine": searched[1]("ridge").to_model()})
    cohort = replace(simulate(), library=library).with_variable("score", "mine", range(150))
    with pytest.raises(VesicaError, match="fitted to the outcomes"):
        discover([cohort], score=["mine"])
    with pytest.raises(VesicaError, match="may have seen"):
        discover([cohort], genes="mine")
    with pytest.raises(VesicaError, match="follow-up"):
        discover([cohort], covariate=["response"])


def test_genes_that_no_fold_searches_are_left_behind_and_change_nothing(simulate):
    patients = as_patients(simulate())
    # A gene that varies by one outlier is among the most variable in some folds only.
    patients.values[20, 0] += 9
    plan, splits = Plan(load_learners(["ridge"]), 4), draw_splits(patients, 3, 1, 1, 0)
    for tested in run_splits(splits, plan):
        whole, _ = _test(tested.split, plan)
        assert {n: c.value for n, c in tested.c.items()} == {n: c.value for n, c in whole.items()}


def test_a_platform_gives_its_genes_and_none_of_its_outcomes(simulate):
    cohort, other = simulate(), simulate(1, name="other")
    panel = Layer(other.matrix().rows(["G0", "G2", "G5", "G7"]), "log2")
    other = replace(other, layers={"expression": panel}, survival=None)
    library = Library(cohorts={"other": other})
    result = discover([replace(cohort, library=library)], **QUICK, platform=["other"])
    assert sorted(Signature.from_model(result.models[0]).genes) == ["G0", "G2", "G5", "G7"]


def test_the_cohort_behind_a_fitted_score_is_not_external_to_a_model_that_holds_it(simulate):
    other, cohort = simulate(1, name="other"), simulate()
    theirs = freeze("theirs", other, "os", {"G0": 1.0})
    cohort = replace(cohort, library=Library(models={"theirs": theirs.to_model()}))
    cohort = cohort.with_variable("score", "theirs", score_cohort(theirs, cohort).values)
    found = Signature.from_model(discover([cohort], **QUICK, score=["theirs"]).models[0])
    assert "theirs" in found.covariate_names and role_of(other, found.training) == "training"


def test_a_recipe_is_rerun_without_each_fold_and_scored_on_it(simulate, monkeypatch):
    cohort, seen = simulate(), []

    def recipe(train):
        seen.append(set(train.samples))
        return lambda test: test.genes(["G0"]).values[0]

    monkeypatch.setattr(rivals, "_recipe", lambda *_: recipe)
    with workers.using(jobs=1):
        tables = discover([cohort], **QUICK, against=["pyroptosis"]).tables
    fits = tables[DISCOVERY_FITS].filter(candidate="recipe: pyroptosis")
    assert fits.height == 3
    for fold, c in fits["fold", "c_index"].iter_rows():
        tested = set(tables[DISCOVERY_FOLDS].filter(fold=fold)["patient"])
        assert seen[fold] == set(cohort.samples) - tested
        test = cohort.take([sample in tested for sample in cohort.samples])
        days, event, _ = test.outcome("os")
        assert c == pytest.approx(harrell_c(test.genes(["G0"]).values[0], days, event).value)


@pytest.mark.parametrize("paper", get_args(rivals.Paper))
def test_each_papers_recipe_can_be_had(paper):
    assert callable(rivals._recipe(paper, "dss"))


def test_trees_are_not_grown_for_a_platform_in_another_unit(simulate):
    other = simulate(1, name="other")
    other = replace(other, layers={"expression": Layer(other.matrix(), "log-ratio")})
    cohort = replace(simulate(), library=Library(cohorts={"other": other}))
    options = QUICK | {"platform": ["other"], "learner": ["forest", "boosting", "pairs"]}
    with pytest.raises(NotApplicableError, match="trees one unit in all"):
        discover([cohort], **options)
