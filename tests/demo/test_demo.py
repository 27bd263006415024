import shlex

import pytest

from vesica.api.demo import COHORTS, load_demo
from vesica.errors import VesicaError


def test_the_demo_tells_the_planted_signature_from_the_other(demo_warehouse, cli, tmp_path):
    report = tmp_path / "report.html"
    result = cli("demo", "--output", report)
    assert result.exit_code == 0
    verdicts = demo_warehouse.query(
        "select signature, holds, beats_random, adds_to_clinic from verdicts"
        " where setting = 'mibc' order by signature"
    )
    assert verdicts.rows() == [
        ("immune-pairs-30", "no", "no", "no"),
        ("pyroptosis-6", "yes", "yes", "yes"),
    ]
    assert str(report) in result.stdout
    assert "simulated" in report.read_text(encoding="utf-8")
    suggested = shlex.split(result.stdout.partition("Try:")[2])
    assert "demo-geo-a" in cli(*suggested[1:]).stdout


def test_every_cohort_is_marked_simulated_and_has_no_real_ids(demo_warehouse):
    cohorts = demo_warehouse.query("select cohort from cohorts where is_simulated")
    assert sorted(cohorts["cohort"]) == sorted(COHORTS)
    samples = demo_warehouse.query("select sample, patient, tissue from samples")
    assert samples["patient"].str.starts_with("SIM-").all()
    assert samples["sample"].is_unique().all()
    assert samples.filter(tissue="normal").height == 20


def test_a_real_cohort_under_a_demos_name_is_never_replaced(warehouse, cli, tmp_path):
    (tmp_path / "own.csv").write_text("id,age\nP1,60\nP2,70\n")
    assert cli("load", "demo-geo-b", "--clinical", tmp_path / "own.csv").exit_code == 0
    with pytest.raises(VesicaError, match="demo-geo-b, which a real cohort has"):
        load_demo(warehouse)
    assert warehouse.query("select cohort from cohorts").rows() == [("demo-geo-b",)]
