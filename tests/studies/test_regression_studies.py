"""The three studies on the demo's simulated cohorts, where the truth is known."""

import runpy
from pathlib import Path

import numpy as np
import pytest

import vesica
from vesica.api.report import write_report
from vesica.errors import VesicaError
from vesica.report.selection import Selection
from vesica_etl.simulate.biology import genes_of
from vesica_plugins.methods.agreement import adjusted_rand
from vesica_plugins.signatures.signature import Signature
from vesica_plugins.studies import pyroptosis

QUICK = {"train": "demo-tcga", "honest_repeats": 1}
STUDIES = {
    "pyroptosis": {
        "genes": "demo-pyroptosis",
        "pathways": "demo-pathways",
        "checkpoints": "demo-checkpoints",
        "nmf_runs": 3,
    },
    "immune-pairs": {
        "genes": "demo-immune-genes",
        "most_variable": 25,
        "pathways": "demo-pathways",
    },
    "lncrna-pairs": {
        "genes": "demo-immune-genes",
        "lncrnas": "demo-lncrnas",
        "repeats": 30,
        "resampled_repeats": 1,
    },
}


def run_study(warehouse, name, **changed):
    options = QUICK | STUDIES[name] | {"name": name} | changed
    return warehouse.run(f"study:{name}", ["demo-geo-a"], **options)


@pytest.fixture(scope="module")
def studied(databases):
    def fill(warehouse):
        for name in STUDIES:
            run_study(warehouse, name)

    template = databases.template("regression_studies", fill, base=databases.demo())
    with databases.copy(template) as url, vesica.connect(url) as warehouse:
        yield warehouse


@pytest.mark.parametrize("name", STUDIES)
def test_the_rebuilt_model_recovers_the_planted_risk(studied, name):
    honest = studied.query(
        "select kind, c_index from honest_figures where model = %s", [f"{name}-rebuilt"]
    )
    c = dict(honest.rows())
    assert c["apparent"] > c["cross-validated"] > 0.55
    assert c["apparent"] > c["shuffled"]
    external = studied.query(
        "select role, ci_low from validation"
        " where signature = %s and cohort = 'demo-geo-a' and metric = 'c_index'",
        [f"{name}-rebuilt"],
    )
    assert external["role"].item() == "external"
    assert external["ci_low"].item() > 0.5
    cohort = studied.library.cohort("demo-geo-a")
    assert np.corrcoef(cohort.score(f"{name}-rebuilt"), cohort.score("true_risk"))[0, 1] > 0.4


@pytest.mark.parametrize("name", ["pyroptosis", "immune-pairs"])
def test_the_honest_figure_reruns_the_very_recipe_that_was_stored(studied, name):
    both = studied.query(
        """select h.c_index, v.estimate from honest_figures h join validation v
        on (v.signature, v.cohort, v.metric) = (h.model, h.cohort, 'c_index')
        where h.model = %s and h.kind = 'apparent'""",
        [f"{name}-rebuilt"],
    )
    assert both["c_index"].item() == pytest.approx(both["estimate"].item())


def test_the_planted_subtypes_and_lncrnas_are_found(studied):
    cohort = studied.library.cohort("demo-tcga")
    found, truth = cohort.groups("pyroptosis-subtype"), cohort.groups("true_subtype")
    assert adjusted_rand(found.to_physical(), truth.to_physical()) > 0.8
    genes = Signature.from_model(studied.library.model("lncrna-pairs-rebuilt")).genes
    assert set(genes) <= set(genes_of("lnc-up", "lnc-down", "lnc-immune"))


def test_no_claim_is_tested_on_a_cohort_that_it_was_not_made_on(studied):
    claims = studied.query("select distinct study, verdict, our_value from claims order by 1")
    assert claims.rows() == [(name, "not testable", None) for name in sorted(STUDIES)]


def test_a_step_without_its_reference_data_is_skipped_with_the_reason(studied):
    skipped = studied.query(
        "select skipped from study_steps where study = 'pyroptosis' and step = 'GO'"
    )
    assert "'go-bp' is not loaded" in skipped.item()


def test_the_cohorts_are_pictured_together_and_the_signatures_compared(studied, tmp_path):
    merged = studied.query("select cohort, count(label) as n from merged_map group by 1")
    assert set(merged.filter(merged["n"] > 0)["cohort"]) == {"demo-tcga", "demo-geo-a"}
    both = studied.query(
        """select a.auc, v.estimate, a.role, v.role as validated_as from compared_aucs a
        join validation v using (cohort, signature, horizon_days) where v.metric = 'auc'"""
    )
    assert both.height >= 6
    np.testing.assert_allclose(both["auc"], both["estimate"])
    assert both["role"].to_list() == both["validated_as"].to_list()
    chosen = Selection(analyses=["compare-roc"], cohorts=["demo-tcga"])
    report = write_report(studied, tmp_path / "report.html", chosen)
    assert (report.problems, report.figures) == ([], 4)


def test_the_score_has_its_roc_curve_beside_the_clinical_variables(studied):
    both = studied.query(
        """select a.signature, a.auc, m.auc as alone from compared_aucs a join cox_models m
        on (m.cohort, m.name, m.term) = (a.cohort, a.name, a.signature)
        where starts_with(a.name, 'lncrna-pairs') and m.model = 'univariable'"""
    )
    assert {"age", "sex", "stage"} < set(both["signature"])
    np.testing.assert_allclose(both["auc"], both["alone"])


def test_only_the_steps_after_a_change_are_run_again(studied):
    def runs():
        steps = ["pairs", "LASSO", "honest figure", "published", "rebuilt", "survival by tmb"]
        query = """select step, step_run_id from study_steps
        where study = 'immune-pairs' and cohort = 'demo-tcga' and step = any(%s)"""
        return dict(studied.query(query, [steps]).rows())

    before = runs()
    run_study(studied, "immune-pairs")
    assert runs() == before
    run_study(studied, "immune-pairs", rule="1se")
    changed = {step for step, run_id in runs().items() if run_id != before[step]}
    assert changed == {"LASSO", "honest figure", "rebuilt"}


def test_a_cox_model_goes_on_without_a_column_that_nobody_has(studied):
    terms = studied.query("select distinct term from cox_models where cohort = 'demo-tcga'")["term"]
    assert "stage" in terms and "m_stage" not in terms


def test_every_building_block_draws_its_figures_after_the_claims(studied, tmp_path):
    chosen = Selection(analyses=["study:pyroptosis", "nmf", "cox-filter", "cox-refit", "cox-model"])
    one_of_each = Selection(
        names=["lncrna-pairs-lasso", "lncrna-pairs-related", "lncrna-pairs-degs"]
    )
    for selection in (one_of_each, Selection(analyses=["honest"]), chosen):
        report = write_report(studied, tmp_path / "report.html", selection)
        assert report.problems == []
        assert report.figures >= 3
    page = report.path.read_text()
    assert page.index("Claims of the pyroptosis study") < page.index("Analyses of demo-tcga")


def test_the_page_of_papers_names_each_study_and_its_honest_figure(studied, monkeypatch):
    monkeypatch.syspath_prepend(scripts := Path(__file__).parents[2] / "scripts")
    page = runpy.run_path(scripts / "papers_page.py")["page"](studied)
    c = studied.query("select c_index from honest_figures where kind = 'cross-validated'")[
        "c_index"
    ]
    assert all(f"## {name}" in page for name in STUDIES)
    assert all(f"{value:.3f}" in page for value in c)


def test_other_genes_name_the_study_unless_the_user_does():
    def name(**given):
        return pyroptosis.Options(**given).name

    assert name() == name(genes="pyroptosis") == "pyroptosis"
    assert name(genes="hallmark:HALLMARK_APOPTOSIS") == "pyroptosis-hallmark-apoptosis"
    assert name(genes="ferroptosis", name="iron") == "iron"
    assert name(genes="go-bp:" + "LONG_" * 20 + "A") != name(genes="go-bp:" + "LONG_" * 20 + "B")


def test_a_study_of_other_genes_stands_apart_from_the_papers(demo_warehouse, tmp_path):
    with pytest.raises(VesicaError, match="did you mean 'demo-pyroptosis'"):
        demo_warehouse.run("study:pyroptosis", [], **QUICK, genes="demo-pyroptoses")
    options = QUICK | STUDIES["pyroptosis"] | {"honest_folds": 2, "rank": 2}
    done = demo_warehouse.run("study:pyroptosis", ["demo-tcga"], **options)
    assert done.name == "pyroptosis-demo-pyroptosis" and "cross-validated" in done.summary
    assert done.table("claims").is_empty()
    assert "published" not in done.table("study_steps")["step"].to_list()
    models = demo_warehouse.library.models
    assert f"{done.name}-rebuilt" in models and "pyroptosis-rebuilt" not in models
    report = write_report(demo_warehouse, tmp_path / "report.html", Selection(names=[done.name]))
    assert report.problems == [] and f"The {done.name} study" in report.path.read_text()
