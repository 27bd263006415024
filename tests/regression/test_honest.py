from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from vesica import workers
from vesica.dataset import Resource
from vesica.errors import VesicaError
from vesica.library import Library
from vesica_plugins.analyses import coexpression
from vesica_plugins.analyses.honest import honest
from vesica_plugins.recipes.honest import HONEST_FIGURES, HONEST_FITS, Resampling, honest_figure
from vesica_plugins.recipes.replay import Replay, call

FILTER_AND_FIT = ["cox-filter --genes all --max-p 0.02", "lasso --genes prognostic --folds 5"]


def figures(result):
    return dict(result.tables[HONEST_FIGURES]["kind", "c_index"].rows())


def test_on_pure_noise_only_the_cross_validated_c_stays_near_a_half(make_cohort):
    c = figures(honest(make_cohort(patients=200, genes=800), step=FILTER_AND_FIT))
    assert c["apparent"] > 0.67
    assert c["shuffled"] > 0.67
    assert c["cross-validated"] == pytest.approx(0.5, abs=0.05)


def test_a_planted_signal_survives_and_no_number_depends_on_the_workers(make_cohort):
    cohort = make_cohort(effect=0.8)
    with workers.using(jobs=1):
        one = honest(cohort, step=FILTER_AND_FIT, honest_repeats=1)
    with workers.using(jobs=3):
        three = honest(cohort, step=FILTER_AND_FIT, honest_repeats=1)
    assert one.tables[HONEST_FITS].equals(three.tables[HONEST_FITS])
    assert figures(one)["cross-validated"] > 0.7 > 0.6 > figures(one)["shuffled"]
    shuffled = one.tables[HONEST_FITS].filter(kind="shuffled", is_empty=True)
    assert set(shuffled["c_index"]) == {0.5}


def test_a_recipe_never_sees_held_out_patients_and_shuffles_keep_time_with_event(make_cohort):
    cohort, seen = make_cohort(), []
    outcomes = sorted(zip(*cohort.outcome("os")[:2], strict=True))

    def recipe(train):
        def predict(test):
            seen.append((train, test))
            return test.score("G0")

        return predict

    with workers.using(jobs=1):
        honest_figure(recipe, cohort, "os", "spy", Resampling(honest_repeats=2))
    folds, shuffles = seen[1:11], seen[11:]
    for train, test in folds:
        assert set(train.survival["patient"]).isdisjoint(test.samples)
        assert sorted(train.samples + test.samples) == sorted(cohort.samples)
    assert sorted(name for _, test in folds for name in test.samples) == sorted(cohort.samples * 2)
    assert len(shuffles) == 20
    for train, _ in shuffles:
        days, event, _ = train.outcome("os")
        assert sorted(zip(days, event, strict=True)) == outcomes
        assert not np.array_equal(days, cohort.outcome("os").days)


def test_a_stored_grouping_cannot_leak_into_the_folds(make_cohort):
    cohort = make_cohort()
    cohort = cohort.with_variable("groups", "early", cohort.outcome("os").days < 500)
    steps = ["differential-filter --genes all --groups early", "lasso --genes differing"]
    with pytest.raises(VesicaError, match="cannot be rerun from its steps alone"):
        honest(cohort, step=steps)


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ("cox-filter --genes all", "makes no signature"),
        ("laso --genes all", "did you mean 'lasso'"),
        ("lasso --genes", "--NAME VALUE"),
        ("lasso --genes 'all", "lacks a quote"),
        ("lasso --genes all --endpoint pfs", "another endpoint"),
        ("verdict", "does not run on one cohort"),
    ],
)
def test_a_mistaken_step_is_named(make_cohort, step, message):
    with pytest.raises(VesicaError, match=message):
        honest(make_cohort(), step=[step])


def test_shuffles_share_the_steps_that_read_no_outcome_and_no_number_changes(
    make_cohort, monkeypatch
):
    cohort, options = make_cohort(effect=0.8, genes=12), Resampling(honest_repeats=1)
    sets = pl.DataFrame({"gene_set": ["set"], "gene": ["G11"]})
    resources = {"anchor": Resource("anchor", "", "", "", sets, is_gene_sets=True)}
    cohort = replace(cohort, library=Library(resources))
    calls = [
        call("coexpression", genes="all", against="anchor", min_r=0, max_p=1),
        call("cox-refit", genes="coexpressed"),
    ]
    afresh = honest_figure(lambda train: Replay(calls)(train), cohort, "os", "model", options)
    runs, find = [], coexpression.find_partners
    monkeypatch.setattr(coexpression, "find_partners", lambda *a: runs.append(1) or find(*a))
    with workers.using(jobs=1):
        shared = honest_figure(Replay(calls), cohort, "os", "model", options)
    assert shared.tables[HONEST_FITS].equals(afresh.tables[HONEST_FITS])
    assert not shared.tables[HONEST_FITS]["is_empty"].any()
    assert len(runs) == 1 + options.honest_folds
