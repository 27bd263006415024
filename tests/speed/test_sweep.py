"""The sweep covers everything, and reports what it measured. Nothing here is judged by a clock."""

import os
import sys

import pytest

import vesica
from benchmarks.copies import scratch_copy
from benchmarks.harness import measured
from benchmarks.sweep import timing
from benchmarks.sweep.analyses import CASES, options_of
from benchmarks.sweep.job import Job, Setting
from benchmarks.sweep.sizes import SIZES
from benchmarks.sweep.table import Timing, tables
from vesica import registry
from vesica.cli import COMMANDS
from vesica.runner import WorkflowSteps
from vesica.store.read_cache import ReadCache

REGISTERED = [
    *(name for name, module in registry.analyses().items() if module.startswith("vesica_")),
    *(f"study:{name}" for name in registry.studies()),
]


@pytest.mark.parametrize("name", REGISTERED)
def test_every_analysis_has_a_case_that_it_accepts(name):
    assert registry.load_analysis(name).parse(options_of(name))


def test_no_case_outlives_its_analysis():
    assert set(CASES) <= set(REGISTERED)


def test_every_command_has_a_job(tmp_path):
    setting = Setting(SIZES["demo"], "demo-geo-a", tmp_path)
    timed = {job.arguments[0] for jobs in timing.PARTS.values() for job in jobs(setting)}
    assert timed == {*COMMANDS, "--help"}


@pytest.mark.parametrize(
    ("only", "expected"),
    [
        ([], True),
        (["analyses"], True),
        (["deseq2", "queries"], True),
        (["queries"], False),
        (["-studies"], True),
        (["analyses", "-deseq2"], False),
    ],
)
def test_jobs_are_chosen_by_part_or_name(only, expected):
    assert timing.is_chosen("analyses", Job("differences --method deseq2", []), only) == expected


@pytest.fixture
def original(databases, monkeypatch):
    with databases.copy(databases.demo()) as url:
        monkeypatch.setenv("VESICA_DATABASE_URL", url)
        yield url


def test_no_step_is_reused_and_the_original_stays_as_it_was(original):
    with scratch_copy() as url, vesica.connect() as copy:
        assert os.environ["VESICA_DATABASE_URL"] == url != original
        count = "select count(*) from runs where analysis = 'split'"
        steps = WorkflowSteps(copy.db, ReadCache(), [], None)
        reused = [steps.run("split", "demo-tcga", score="KRT5").was_reused for _ in range(2)]
        timing.start_afresh(Job("split", []))
        reused.append(steps.run("split", "demo-tcga", score="KRT5").was_reused)
        assert reused == [False, True, False]
    with vesica.connect() as warehouse:
        assert warehouse.query(count).item() == 0


def test_peak_memory_is_the_commands_own():
    python = sys.executable, "-S", "-c"
    assert measured(*python, "pass").gigabytes < 0.04
    assert 0.1 < measured(*python, "b'x' * 10**8").gigabytes < 0.14


def row(size, command, python=None, gigabytes=1.0, part="analyses"):
    return Timing(size, part, "job", "", 14, command, command, python, gigabytes)


@pytest.mark.parametrize(
    ("rows", "flagged"),
    [
        ([row("tcga", 2, 1), row("tenfold", 11)], []),
        # Start-up would hide this one: the command takes only 10.5 times as long.
        ([row("tcga", 2, 1), row("tenfold", 21)], ["20.0x of 14x"]),
        ([row("tenfold", 11, gigabytes=8.5)], ["8.5 GB"]),
        ([row("cohorts", 1, 0.3, part="queries")], ["300 ms"]),
    ],
)
def test_what_falls_short_is_in_bold(rows, flagged):
    (table,) = tables(rows)
    assert table.split("**")[1::2] == flagged
