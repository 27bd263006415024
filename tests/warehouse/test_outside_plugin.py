"""The tutorial's package, built and installed by pip, and found through its entry point."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from vesica import provenance, registry
from vesica.db.result_tables import create_tables

EXAMPLE = Path(__file__).parents[2] / "examples" / "mylab"
RUN = ("run", "gene-mean", "--cohort", "mylab-pilot", "--gene", "KRT5,KRT14")


def forget_plugins():
    """As a new command would start."""
    for name in [name for name in sys.modules if name.partition(".")[0] == "mylab"]:
        del sys.modules[name]
    for cached in (registry.plugin_manager, provenance._distributions, provenance._checksum):
        cached.cache_clear()
    registry._left_out.clear()


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    offline = ["--no-index", "--no-build-isolation", "--no-compile", "--quiet"]
    pip = [sys.executable, "-m", "pip", "install", *offline, "--target", site, EXAMPLE]
    subprocess.run(pip, check=True)
    return site


@pytest.fixture
def site(installed, warehouse, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(shutil.copytree(installed, tmp_path / "site"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    forget_plugins()
    warehouse.load("mylab-pilot")
    yield tmp_path / "site"
    forget_plugins()


def release(site, old, new):
    module = site / "mylab" / "analyses" / "gene_mean.py"
    assert old in module.read_text()
    module.write_text(module.read_text().replace(old, new))
    forget_plugins()


def test_it_is_listed_and_gets_options_tables_provenance_and_a_section(site, warehouse, cli):
    listed = cli("list").stdout
    assert all(name in listed for name in ("gene-mean", "keratins-2", "Eight simulated patients"))
    assert "A gene to average" in cli("run", "gene-mean", "--help").stdout
    assert "8 patients scored" in cli(*RUN, "--jobs", 1).stdout
    means = warehouse.query("select symbol, mean from gene_means order by 1").rows()
    assert means == [("KRT14", 6.125), ("KRT5", 7.75)]
    run = warehouse.query("table runs").row(0, named=True)
    assert json.loads(run["versions"])["mylab"] == "1.0"
    assert json.loads(run["options"]) == {"gene": ["KRT5", "KRT14"], "name": "gene-mean"}
    assert {"cohort:mylab-pilot", "code:mylab"} <= set(json.loads(run["input_checksums"]))
    report = warehouse.report(site / "report.html")
    assert report.problems == [] and "The genes of gene-mean" in report.path.read_text()
    warehouse.run("score", "mylab-pilot", signature="keratins-2")
    scores = warehouse.query("select name, value from sample_scores where sample = 'S1'")
    assert dict(scores.rows()) == {"gene-mean": 10.5, "keratins-2": 0.5 * 11.5 - 0.25 * 3}


def test_a_new_version_may_add_a_column_but_not_change_one(site, warehouse, cli):
    cli(*RUN)
    release(site, "    mean=number(", '    sd=number("New."),\n    mean=number(')
    assert cli(*RUN, "--name", "later").exit_code == 0
    assert warehouse.query("select count(mean), count(sd) from gene_means").rows() == [(4, 0)]
    release(site, "mean=number(", "mean=text(")
    refused = cli(*RUN)
    assert refused.exit_code == 1 and "gene_means.mean is stored as" in refused.stderr
    said = []
    create_tables(warehouse.db, registry.load_analysis("gene-mean").tables, said.append)
    assert "could lose data" in said[0]
    assert warehouse.query("select sum(mean) from gene_means").item() == 2 * (6.125 + 7.75)


def test_one_that_fails_on_import_is_named_and_stops_no_other(site, cli):
    (site / "mylab" / "plugin.py").write_text("import a_missing_library")
    forget_plugins()
    ran = cli("run", "split", "--cohort", "mylab-pilot", "--score", "KRT5")
    assert ran.exit_code == 0
    assert "mylab.plugin is left out" in ran.stderr and "a_missing_library" in ran.stderr
