from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from vesica.catalogue import Catalogue
from vesica.dataset import Resource
from vesica.errors import NotApplicableError, VesicaError
from vesica.library import Library
from vesica.tables import SAMPLE_GROUPS
from vesica_plugins.analyses.condition import condition
from vesica_plugins.analyses.cox_model import COX_MODELS, cox_model
from vesica_plugins.analyses.cox_refit import cox_refit
from vesica_plugins.analyses.gene_pairs import gene_pairs
from vesica_plugins.analyses.lasso import lasso
from vesica_plugins.analyses.lasso.tables import LASSO_CURVES, LASSO_FREQUENCIES
from vesica_plugins.analyses.nmf import nmf
from vesica_plugins.analyses.nmf.tables import NMF_SURVEY
from vesica_plugins.recipes.replay import call, run_calls
from vesica_plugins.selection.lists import FEATURE_LISTS
from vesica_plugins.signatures.scoring import score_cohort
from vesica_plugins.signatures.signature import Signature


def weights(result):
    return {term.label: term.weight for term in Signature.from_model(result.models[0]).terms}


def lifelines_fit(cohort, columns):
    import pandas as pd
    from lifelines import CoxPHFitter

    days, event, _ = cohort.outcome("os")
    return CoxPHFitter().fit(
        pd.DataFrame({**columns, "days": days, "event": event}), "days", "event"
    )


def test_the_lasso_finds_the_planted_genes_and_one_se_keeps_fewer(make_cohort):
    cohort = make_cohort(effect=0.8)
    lowest, sparser = (weights(lasso(cohort, genes="all", rule=rule)) for rule in ("min", "1se"))
    assert np.sign([sparser[gene] for gene in ("G0", "G1", "G2")]).tolist() == [1, -1, 1]
    assert set(sparser) < set(lowest)


def test_a_lasso_that_keeps_no_gene_is_a_finding(make_cohort):
    result = lasso(make_cohort(seed=1, patients=60), genes="all")
    assert weights(result) == {}
    assert "the model is empty" in result.summary
    assert result.tables[LASSO_CURVES].filter("is_frozen")["is_min"].to_list() == [True]


def test_repeats_keep_what_is_selected_more_often_than_the_threshold(make_cohort):
    cohort = make_cohort(effect=0.5)
    result = lasso(cohort, genes="all", repeats=40, min_frequency=0.5)
    rows = result.tables[LASSO_FREQUENCIES]
    assert result.tables[LASSO_CURVES]["times_chosen"].sum() == 40
    assert rows.filter(pl.col("gene").is_in(["G0", "G1", "G2"]))["times"].to_list() == [40] * 3
    assert rows["times"].min() <= 20
    assert set(result.tables[FEATURE_LISTS]["gene"]) == set(
        rows.filter(pl.col("times") > 20)["gene"]
    )


def test_an_all_zero_gene_is_dropped_and_named_and_nmf_runs(make_cohort):
    def two_groups_and_a_zero(values):
        values[:2, :70] += 6
        values[2:4, 70:] += 6
        values[4] = 0

    result = nmf(make_cohort(genes=5, change=two_groups_and_a_zero), genes="all", runs=10)
    assert "Left out as constant: G4." in result.summary
    assert result.tables[SAMPLE_GROUPS]["label"].to_list() == ["C1"] * 70 + ["C2"] * 50
    assert result.tables[NMF_SURVEY]["rank"].to_list() == [2, 3, 4]


def test_the_same_seed_gives_the_same_clusters_whatever_ran_in_between(make_cohort):
    cohort = make_cohort(genes=5)
    first = nmf(cohort, genes="all", runs=4, max_rank=3, seed=3)
    lasso(cohort, genes="all")
    other = nmf(cohort, genes="all", runs=4, max_rank=3, seed=4)
    again = nmf(cohort, genes="all", runs=4, max_rank=3, seed=3)
    assert all(rows.equals(again.tables[table]) for table, rows in first.tables.items())
    assert not first.tables[NMF_SURVEY].equals(other.tables[NMF_SURVEY])


def test_pairs_are_refused_on_z_scores(make_cohort):
    cohort = make_cohort(unit="z-score")
    for run in (lambda: gene_pairs(cohort, genes="all"), lambda: lasso(cohort, gene=["G0>G1"])):
        with pytest.raises(NotApplicableError, match="cannot be compared within a sample"):
            run()


def test_pairs_leave_out_genes_of_another_biotype_and_keep_unknown_ones(make_cohort):
    genes = pl.DataFrame({"symbol": ["G0", "G1"], "biotype": ["IG_V_gene", "protein_coding"]})
    cohort = replace(make_cohort(genes=3), library=Library(catalogues={"genes": Catalogue(genes)}))
    result = gene_pairs(cohort, genes="all", biotype="protein_coding", max_p=1)
    assert result.tables[FEATURE_LISTS]["gene", "other_gene"].rows() == [("G1", "G2")]


def test_a_list_of_pairs_is_refitted_as_lifelines_does(make_cohort):
    cohort = make_cohort(effect=0.8, genes=4)
    steps = [call("gene-pairs", genes="all", max_p=0.001), call("cox-refit", genes="pairs")]
    found, values = weights(run_calls(steps, cohort)[1]), cohort.matrix().values
    assert found["G0 > G1"] > 0 > found["G1 > G2"]
    columns = {pair: (values[int(pair[1])] > values[int(pair[-1])]) * 1.0 for pair in found}
    expected = lifelines_fit(cohort, columns).params_
    np.testing.assert_allclose(list(found.values()), expected, atol=1e-4)


def test_the_refit_names_a_term_that_repeats_another(make_cohort):
    def copied(values):
        values[3] = values[0]

    result = cox_refit(make_cohort(effect=0.8, genes=4, change=copied), genes="all")
    assert list(weights(result)) == ["G0", "G1", "G2"]
    assert "a repeat of others: G3." in result.summary


def test_the_cut_off_rules_are_frozen_with_the_model(make_cohort):
    cohort = make_cohort(effect=0.8, genes=3)
    median, youden = (
        Signature.from_model(cox_refit(cohort, genes="all", cutoff=rule).models[0])
        for rule in ("median", "youden")
    )
    assert (score_cohort(median, cohort).values > median.cutoff.value).sum() == 60
    assert youden.cutoff.chosen_on_outcome and not median.cutoff.chosen_on_outcome


def test_a_gene_with_missing_values_is_named_and_never_filled_in(make_cohort):
    def with_a_gap(values):
        values[0, 5] = np.nan

    result = lasso(make_cohort(effect=0.8, change=with_a_gap), gene=["G0", "G1", "G2", "ABSENT"])
    assert set(weights(result)) == {"G1", "G2"}
    assert "not measured: ABSENT. Left out with missing values: G0." in result.summary


def test_a_condition_leaves_out_whom_it_cannot_tell_and_enters_a_cox_model(make_cohort):
    cohort = make_cohort(effect=0.8)
    size = np.append(np.arange(110.0), [np.nan] * 10)
    rows = condition(cohort.with_variable("score", "size", size), test="size >= 40", name="big")
    labels = dict(rows.tables[SAMPLE_GROUPS]["sample", "label"].rows())
    assert [labels.get(sample) for sample in cohort.samples] == ["no"] * 40 + ["yes"] * 70 + [
        None
    ] * 10

    grouped = cohort.with_variable("groups", "big", [labels.get(name) for name in cohort.samples])
    fitted = cox_model(grouped, term=["G0", "big"]).tables[COX_MODELS].filter(model="multivariable")
    known = cohort.take(range(110))
    expected = lifelines_fit(known, {"G0": known.score("G0"), "big": (size[:110] >= 40) * 1.0})
    np.testing.assert_allclose(fitted["hazard_ratio"], expected.hazard_ratios_, rtol=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "either --genes or --gene"),
        ({"genes": "ferroptosis"}, "no loaded collection"),
        ({"genes": "my genes.txt"}, "--file NAME=FILE"),
        ({"genes": "HALLMARK_HYPOXIA"}, "is written hallmark:HALLMARK_HYPOXIA"),
        ({"gene": ["ABSENT"]}, "has none of these: ABSENT"),
        ({"genes": "all", "folds": 50}, "lower --folds"),
        ({"genes": "all", "horizon": "soon"}, "not a time"),
        ({"gene": ["G0", "G0>G1"]}, "of genes or of pairs"),
    ],
)
def test_a_mistake_is_named(make_cohort, options, message):
    with pytest.raises(VesicaError, match=message):
        lasso(make_cohort(patients=50, effect=1), **options)


def test_part_of_a_sets_name_brings_the_whole(make_cohort):
    sets = pl.DataFrame({"gene_set": ["HALLMARK_HYPOXIA"], "gene": ["G0"]})
    library = Library({"hallmark": Resource("hallmark", "", "", "", sets, is_gene_sets=True)})
    with pytest.raises(VesicaError, match="did you mean hallmark:HALLMARK_HYPOXIA"):
        lasso(replace(make_cohort(), library=library), genes="hallmark:hypoxia")
