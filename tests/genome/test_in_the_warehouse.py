"""The commands, on the demo's simulated cohort, with their figures."""

import polars as pl

from vesica.api.report import write_report
from vesica.dataset import Resource
from vesica.store.reference import write_resource

COHORT = ("--cohort", "demo-tcga")


def test_planted_mutations_and_arms_are_found_and_drawn(demo_warehouse, cli, tmp_path):
    arms = demo_warehouse.query(
        "select chromosome, start_position, max(end_position) as end_position from segments"
        " group by 1, 2 order by 1, 2"
    )
    is_first = pl.col("start_position") == pl.col("start_position").min().over("chromosome")
    bands = arms.with_columns(band=pl.when(is_first).then(pl.lit("p1")).otherwise(pl.lit("q1")))
    with demo_warehouse.transaction() as db:
        write_resource(db, Resource("cytobands-hg38", "Simulated bands", "", "", bands))

    assert cli("run", "tmb", *COHORT).exit_code == 0
    for analysis in ("mutations", "cytobands"):
        assert cli("run", analysis, *COHORT).exit_code == 0
        assert cli("run", analysis, *COHORT, "--groups", "true_subtype").exit_code == 0
    genes = demo_warehouse.query("select symbol, most_in from mutation_tests where fdr < 0.01")
    changes = demo_warehouse.query(
        "select arm, change, most_in from cytoband_tests where fdr < 0.01"
    )
    report = write_report(demo_warehouse, tmp_path / "report.html")

    assert {("TP53", "basal"), ("FGFR3", "luminal")} <= set(genes.rows())
    assert {("3q", "gain", "basal"), ("9p", "loss", "luminal")} <= set(changes.rows())
    assert report.problems == []
    assert "The genes that differ most" in report.path.read_text()
