import html
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace

import pytest

import vesica
from tests.warehouse.datasets import dataset, load
from vesica import registry
from vesica.api.report import write_report
from vesica.api.validation import validate
from vesica.blocks import Chart, Section, Text
from vesica.db.result_tables import create_tables
from vesica.errors import VesicaError
from vesica.hookspecs import hookimpl
from vesica.report import page as page_module
from vesica.report.drawing import Picture, draw
from vesica.report.selection import Selection, narrow
from vesica.tables import Table, number
from vesica_plugins.validation_report import verdicts
from vesica_plugins.validation_report.verdicts import verdict_section

HOSTILE = "<img src=x> $a^$ 'b'"
PROBE = """<iframe src="report.html" width="{width}" height="800" onload="
const page = this.contentDocument;
document.querySelector('pre').textContent = JSON.stringify({{
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    drawn: [...page.images].filter(image => image.naturalWidth > 0).length,
    shrunk: [...page.images].filter(i => i.width < 0.55 * i.getAttribute('width')).length,
    first: page.querySelector('h2').textContent,
    requests: this.contentWindow.performance.getEntriesByType('resource').length}})
"></iframe><pre></pre>"""


@pytest.fixture(scope="module")
def written(databases, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    with databases.copy(databases.demo()) as url, vesica.connect(url) as warehouse:
        validate(warehouse, "pyroptosis-6", ["demo-geo-a", "demo-geo-b", "demo-geo-c"], ["os"])
        chosen = Selection(cohorts=["demo-geo-a"])
        report = write_report(warehouse, folder / "report.html", chosen, folder / "figures", "pdf")
        page = report.path.read_text()
        shown = [
            html.unescape(sql) for sql in re.findall(r"(?s)SQL</summary><pre>(.*?)</pre>", page)
        ]
        answered = [warehouse.query(sql.partition(";\n\n")[0]).height for sql in shown]
    return report, page, answered


def test_it_has_every_part_in_order_and_each_query_runs(written):
    report, page, answered = written
    assert report.problems == []
    parts = [
        *(
            "<h2>Verdict",
            "It holds",
            "Patient flow",
            "Table 1",
            "Kaplan–Meier curves.",
            "ROC curves.",
        ),
        *("Calibration.", "Decision curves.", "Risk plot.", "Against random", "Nomogram."),
        *("Subgroups.", "× ECM1", "<h2>Methods", "TRIPOD", "REMARK", "<h2>Provenance"),
    ]
    places = [page.index(part, page.index("<main>")) for part in parts]
    assert places == sorted(places)
    assert "demo-geo-a, overall survival (simulated, external)" in page
    assert "demo-geo-b, overall" not in page
    assert len(answered) > report.figures and all(answered)
    saved = list((report.path.parent / "figures").iterdir())
    assert len(saved) == report.figures and all(f.read_bytes()[:4] == b"%PDF" for f in saved)


def test_the_overview_leads_to_the_signature_and_that_to_each_cohort(written):
    page = written[1]
    links = set(re.findall(r'<a href="#([^"]+)"', page))
    assert links <= set(re.findall(r'<(?:section|nav) id="([^"]+)"', page))
    assert re.search(r'<td[^>]*><a href="#signature-pyroptosis-6">pyroptosis-6, os in mibc', page)
    assert re.search(r'<td[^>]*><a href="#run-\d+">demo-geo-a, os, simulated', page)


def test_many_signatures_get_a_leaderboard_and_their_open_verdicts_a_row_each(
    warehouse, tmp_path, monkeypatch
):
    monkeypatch.setattr(verdicts, "_MOST_IN_ONE_TABLE", 1)
    monkeypatch.setattr(
        page_module, "draw_all", lambda all: [draw(all[0])] + [Picture()] * (len(all) - 1)
    )
    load(warehouse, dataset())
    gene = warehouse.query("select min(symbol) from expression").item()
    for score in ("age", gene):
        validate(warehouse, score, endpoints=["os"])
    report = write_report(warehouse, tmp_path / "report.html")
    page = report.path.read_text()
    assert report.problems == []
    assert re.findall("<h2>(.*)</h2>", page)[:4] == [
        "Verdict",
        "Leaderboard",
        *sorted(["age", gene]),
    ]
    overview = page[page.index("No answer yet") : page.index("<h2>Leaderboard")]
    assert overview.count("<td>withheld</td>") == 2
    for (c_index,) in warehouse.query("select c_index from leaderboard").rows():
        assert f">({c_index:.2f})</text>" in page


@pytest.mark.parametrize("width", [360, 1200])
def test_a_browser_draws_it_without_the_network_or_sideways_scrolling(written, tmp_path, width):
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not installed")
    report = written[0]
    probe = report.path.with_name("probe.html")
    probe.write_text(PROBE.format(width=width))
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync allow-file-access-from-files dump-dom"
    flags += " no-sandbox" * (os.geteuid() == 0)
    command = [chromium, *(f"--{flag}" for flag in flags.split()), f"--user-data-dir={tmp_path}"]
    done = subprocess.run([*command, probe.as_uri()], capture_output=True, text=True, timeout=120)
    seen = json.loads(re.search(r"<pre>(\{.*?)</pre>", done.stdout)[1])
    assert seen == {
        "overflow": 0,
        "drawn": report.figures,
        "shrunk": 0,
        "first": "Verdict",
        "requests": 0,
    }


def test_a_plugin_adds_a_section_whose_text_stays_text_and_whose_faults_are_named(
    warehouse, tmp_path
):
    class Plugin:
        @hookimpl
        def vesica_report_sections(self, query):
            blocks = [
                Text(HOSTILE),
                Chart(HOSTILE, "select 1", lambda figure, rows: figure.suptitle(HOSTILE)),
                Chart("Bad query", "select nothing", print),
                Chart("Bad drawing", "select 1", lambda figure, rows: 1 / 0),
            ]
            return [Section(HOSTILE, blocks)]

    with pytest.raises(VesicaError, match="no results yet"):
        write_report(warehouse, tmp_path / "report.html")
    load(warehouse, dataset())
    warehouse.run("split", "lab", score="age")
    registry.plugin_manager().register(plugin := Plugin())
    try:
        report = write_report(warehouse, tmp_path / "report.html")
    finally:
        registry.plugin_manager().unregister(plugin)
    page = report.path.read_text()
    assert "<img src=x>" not in page and "&lt;img src=x&gt;" in page
    assert page.count("<figure") == 1
    assert ["Bad query" in report.problems[0], "Bad drawing" in report.problems[1]] == [True, True]


def test_it_says_where_a_verdict_is_missing_or_older_than_its_validations(warehouse):
    def notices():
        blocks = verdict_section(warehouse.query).blocks
        return [block.body.partition(":")[0] for block in blocks if isinstance(block, Text)]

    load(warehouse, dataset())
    validate(warehouse, "age", endpoints=["os"], trained_on=["elsewhere"])
    assert notices() == []
    warehouse.run("validate", "lab", signature="age", cutoff="median", trained_on=["elsewhere"])
    validate(warehouse, "age", endpoints=["os"], trained_on=["elsewhere"], where="age > 50")
    assert notices() == ["age (os)"]


def test_a_run_that_is_older_than_a_column_is_named_and_not_drawn(warehouse, tmp_path, monkeypatch):
    load(warehouse, dataset())
    warehouse.run("cox-screen", "lab")
    create_tables(warehouse.db, [Table("gene_survival", "With a new column.", z=number("New."))])
    warehouse.db.execute("update core.artifacts set checksum = 'newer' where key like 'code:%'")
    chart = Chart("New", "select z from gene_survival", lambda figure, rows: None)
    newer = replace(registry.load_analysis("cox-screen"), figures=lambda run: [chart])
    monkeypatch.setattr(registry, "load_analysis", lambda name: newer)
    report = write_report(warehouse, tmp_path / "report.html")
    assert report.figures == 0
    assert "is older than gene_survival.z" in report.problems[0]


def test_a_study_is_chosen_by_its_name_and_else_by_its_recipe(warehouse):
    def chosen(study):
        with warehouse.db.transaction(force_rollback=True):
            narrow(warehouse.db, Selection(studies=[study]))
            return sorted(warehouse.query("select name from runs")["name"])

    load(warehouse, dataset())
    for name in ("ferroptosis", "pyroptosis"):
        warehouse.run("split", "lab", score="age", name=name)
    warehouse.db.execute("update core.runs set analysis = 'study:pyroptosis'")
    assert (chosen("ferroptosis"), chosen("pyroptosis")) == (["ferroptosis"], ["pyroptosis"])
    warehouse.db.execute("update core.runs set name = 'anoikis' where name = 'pyroptosis'")
    assert chosen("pyroptosis") == ["anoikis", "ferroptosis"]


def test_a_cohorts_report_has_no_verdict_that_read_only_other_cohorts(warehouse):
    load(warehouse, dataset())
    validate(warehouse, "age", endpoints=["os"])
    load(warehouse, dataset("other", seed=1))
    validate(warehouse, "KRT5", ["other"], ["os"])
    with warehouse.db.transaction(force_rollback=True):
        narrow(warehouse.db, Selection(cohorts=["other"]))
        shown = warehouse.query("select name from runs where analysis = 'verdict'")
    assert shown["name"].to_list() == ["KRT5"]


def test_a_study_does_not_take_in_the_signatures_that_it_was_compared_with(warehouse):
    load(warehouse, dataset())
    validate(warehouse, "age", endpoints=["os"])
    study = warehouse.run("split", "lab", score="age", name="mine").run_id
    warehouse.db.execute("update core.runs set analysis = 'study:mine' where run_id = %s", [study])
    warehouse.db.execute(
        """insert into core.run_inputs (run_id, key, checksum, is_vital)
        select %s, output_key, '', false from core.runs where analysis = 'compare'""",
        [study],
    )
    with warehouse.db.transaction(force_rollback=True):
        narrow(warehouse.db, Selection(studies=["mine"]))
        assert set(warehouse.query("select analysis from runs")["analysis"]) == {
            "study:mine",
            "compare",
        }
