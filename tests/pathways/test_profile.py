"""Through the command line, on the demo's simulated cohorts."""

import pytest

from vesica.errors import VesicaError

SLOW = "deseq2,tsne,gsea,regulons,pathway-scores,mutations,cytobands"


def test_a_profile_of_a_score_accounts_for_every_step(demo_warehouse, cli):
    command = ["run", "profile", "--cohort", "demo-tcga", "--groups", "true_risk"]
    result = cli(*command, "--sets", "demo-pathways", "--skip", SLOW)
    assert result.exit_code == 0, result.stderr
    steps = demo_warehouse.query("select * from profile_steps")
    done, skipped = (steps.filter(status=status) for status in ("done", "skipped"))
    assert {"association", "sankey", "differences", "tmb", "pca"} <= set(done["analysis"])
    assert "true_risk against tmb" in done["subject"]
    assert skipped["detail"].str.len_chars().min() > 10
    assert "LM22" in skipped.filter(analysis="cibersort")["detail"].item()
    assert "LM22" in result.stdout
    called = "select count(*) from differences where groups = 'true_risk-median' and fdr < 0.05"
    assert demo_warehouse.query(called).item() > 0

    again = cli(*command, "--sets", "demo-pathways", "--skip", SLOW)
    assert "unchanged" in again.stderr
    reused = demo_warehouse.query("select step_run_id from profile_steps order by step")
    assert reused["step_run_id"].equals(steps.sort("step")["step_run_id"])

    with pytest.raises(VesicaError, match="no analysis 'gsae'"):
        demo_warehouse.run("profile", "demo-tcga", groups="true_risk", skip="gsae")


def test_every_kind_of_figure_is_drawn(demo_warehouse, cli, tmp_path):
    run, sets = demo_warehouse.run, {"sets": "demo-pathways", "min_size": 3}
    risk = "it's $risk_1$ <blink>"
    for cohort in ("demo-tcga", "demo-geo-a"):
        run("split", cohort, score="true_risk", name=risk)
    run("association", "demo-imvigor", of="true_risk", against=["responder", "KRT5"])
    run("association", "demo-tcga", of=risk, against="sex")
    genes = ["KRT5", "KRT14", "KRT20", "GATA3", "FOXA1", "PPARG", "CD44"]
    run("association", "demo-tcga", of="age", against=genes)
    run("association", "demo-tcga", of=genes[:3], against=genes)
    run("sankey", "demo-tcga", groups=[risk, "stage"])
    run("differences", "demo-tcga", groups=risk)
    run("gsea", "demo-tcga", groups=risk, permutations=100, **sets)
    run("pca", "demo-tcga", groups=risk)
    run("shared-markers", ["demo-tcga", "demo-geo-a"], groups=risk, min_change=0)
    figures = tmp_path / "figures"
    result = cli("report", "--output", tmp_path / "report.html", "--figures", figures)
    assert result.exit_code == 0, result.stderr
    assert len(list(figures.iterdir())) == 15
    page = (tmp_path / "report.html").read_text()
    assert "&lt;blink&gt;" in page
    assert "<blink>" not in page


def test_a_grouping_of_a_subset_is_profiled_in_that_subset(demo_warehouse):
    subset = "sex = 'male'"
    groups = demo_warehouse.run("split", "demo-geo-a", subset, score="age").name
    step = demo_warehouse.run("profile", "demo-geo-a", subset, groups=groups)
    assert step.variant == "where sex = 'male'"
    ran = demo_warehouse.query("select analysis, variant from runs where is_current")
    assert ran["variant"].str.contains("where sex").all()
    assert "differences" in ran["analysis"]
