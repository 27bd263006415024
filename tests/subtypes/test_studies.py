"""Both studies on the demo's simulated cohorts, with few epochs and folds."""

import polars as pl
import pytest

from vesica.api.report import write_report
from vesica.report.selection import Selection
from vesica_plugins.methods.agreement import adjusted_rand
from vesica_plugins.recipes.claims import Paper

STAND_INS = {
    "gse13507": "demo-geo-nmibc",
    "uromol": "demo-uromol",
    "gse5479": "demo-uromol",
    "tcga-blca": "demo-tcga",
    "gse48277": "demo-geo-a",
}


@pytest.fixture(autouse=True)
def claims_on_the_demo(monkeypatch):
    """So that the query of each claim is run."""
    each_claim = Paper.each_claim

    def moved(paper):
        return (c._replace(cohort=STAND_INS.get(c.cohort, c.cohort)) for c in each_claim(paper))

    monkeypatch.setattr(Paper, "each_claim", moved)


def recovery(warehouse, cohort, groups):
    patients = warehouse.library.cohort(cohort)
    found = patients.groups(groups).cast(pl.String).fill_null("unclassified")
    return adjusted_rand(found.to_numpy(), patients.groups("true_subtype").to_numpy())


def drawn(warehouse, folder, *analyses):
    report = write_report(warehouse, folder / "report.html", Selection(analyses=analyses))
    assert report.problems == []
    return report.figures


def test_msp888_recovers_the_planted_subtypes_and_the_benefit_of_bcg(cli, demo_warehouse, tmp_path):
    done = cli(
        *("study", "msp888", "--train", "demo-geo-nmibc", "--cohort", "demo-uromol"),
        *("--resamples", 20, "--hidden", "32,8,32", "--epochs", 100, "--sets", "demo-pathways"),
    )
    assert done.exit_code == 0, done.stderr
    assert recovery(demo_warehouse, "demo-geo-nmibc", "msp888-clusters") > 0.8
    assert recovery(demo_warehouse, "demo-uromol", "msp888") > 0.8
    effects = demo_warehouse.query("select * from treatment_effects")
    helped, others = (
        effects.filter((pl.col("label") == "DP.BCG+") == is_dp) for is_dp in (True, False)
    )
    assert helped.height == 2
    assert helped["ci_low"].max() < 0.25 < helped["ci_high"].min() <= helped["ci_high"].max() < 1
    assert others["p_value"].min() > 0.05
    # The other subtypes hardly ever progress, so only recurrence can show the interaction.
    assert helped.filter(endpoint="rfs")["interaction_p"].item() < 0.05
    rebuilt = demo_warehouse.query("select * from claims where part = 'rebuilt'")
    assert set(rebuilt["verdict"]) == {"not testable"}
    assert rebuilt["our_value"].count() > 50
    shares = "select other from associations where variable = 'msp888' and p_value is not null"
    assert {"t_stage", "event:pfs", "FGFR3"} <= set(demo_warehouse.query(shares)["other"])
    own = ("consensus-clusters", "network-classifier", "pathway-network", "treatment-benefit")
    assert drawn(demo_warehouse, tmp_path, *own) == 9


def test_multiomics_recovers_the_planted_subtypes_when_held_out(cli, demo_warehouse, tmp_path):
    done = cli(
        *("study", "multiomics", "--train", "demo-tcga", "--cohort", "demo-geo-a"),
        *("--seeds", 2, "--honest-folds", 2, "--folds", 2, "--repeats", 1),
        *("--algorithm", "naive-bayes,knn", "--method", "limma", "--sets", "demo-pathways"),
    )
    assert done.exit_code == 0, done.stderr
    assert recovery(demo_warehouse, "demo-tcga", "multiomics") > 0.8
    assert recovery(demo_warehouse, "demo-geo-a", "multiomics") > 0.8
    query = demo_warehouse.query
    assert query("select * from autoencoder_inputs where name = 'multiomics'").height == 4
    separation = query("select * from cluster_separation where name = 'multiomics'")
    assert separation.height == 4
    assert separation.filter(encoder="autoencoder")["ci_low"].min() > 1
    assert query("select max(adjusted_rand) from autoencoder_fits").item() > 0.8
    assert query("select count(our_value) from claims").item() > 35
    skipped = query("select skipped from study_steps where step = 'methylated genes'").item()
    assert "--file methylation-probes=FILE" in skipped
    roles = query("select cohort, role from validation_cohorts where signature = 'multiomics'")
    assert dict(roles.rows()) == {"demo-tcga": "training", "demo-geo-a": "external"}
    assert drawn(demo_warehouse, tmp_path, "multiomics-clusters", "compare-groups") >= 8
