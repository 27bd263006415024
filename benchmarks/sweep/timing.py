"""Runs the jobs of one size, and yields a row for each."""

import io
import os
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import nullcontext, redirect_stderr
from unittest.mock import patch

import vesica
from benchmarks.harness import VESICA, Finished, measured, scratch, timed
from benchmarks.sweep.analyses import analyses, studies
from benchmarks.sweep.commands import commands
from benchmarks.sweep.job import GROUPS, SIGNATURE, YES_OR_NO, Job, Setting
from benchmarks.sweep.queries import queries
from benchmarks.sweep.references import simulated_references
from benchmarks.sweep.sizes import Size, embedded_at
from benchmarks.sweep.table import FAILED, NOT_APPLICABLE, Timing
from vesica.api.warehouse import Warehouse
from vesica.store.reference import write_resource

# Those that change the least come first.
PARTS: dict[str, Callable[[Setting], Iterator[Job]]] = {
    "queries": queries,
    "commands": commands,
    "analyses": analyses,
    "studies": studies,
}
# Past this many seconds, Python would repeat the command's time, less its start-up.
LONGEST_FOR_PYTHON = 5
MOST_SECONDS = 900


def sweep(size: Size, only: Collection[str]) -> Iterator[Timing]:
    with size.copy(), scratch() as folder:
        with vesica.connect() as warehouse:
            setting = Setting(size, _companion(warehouse, size.cohort), folder)
            _prepare(warehouse, setting)
        for part, jobs in PARTS.items():
            if size.name == "cohorts" and part in ("analyses", "studies"):
                continue
            for job in jobs(setting):
                if is_chosen(part, job, only):
                    yield _time(job, Timing(size.name, part, job.name, job.note, job.growth))


def is_chosen(part: str, job: Job, only: Collection[str]) -> bool:
    """`only` names parts, or jobs by their first or last word. A minus leaves one out."""
    words = job.name.split()
    names, wanted = {part, words[0], words[-1]}, {name for name in only if name[0] != "-"}
    return not any(f"-{name}" in only for name in names) and (not wanted or bool(names & wanted))


def _companion(warehouse: Warehouse, cohort: str) -> str:
    """Of the other cohorts with deaths enough, the one with the most genes."""
    query = """select cohort from layers join endpoints using (cohort) join cohorts using (cohort)
        where layer = 'expression' and endpoint = 'os' and events >= 30 and cohort <> %(main)s
            and is_simulated = (select is_simulated from cohorts where cohort = %(main)s)
        order by features desc, cohort limit 1"""
    return str(warehouse.query(query, {"main": cohort}).item())


def _prepare(warehouse: Warehouse, setting: Setting) -> None:
    for resource in simulated_references(warehouse.library):
        with warehouse.transaction() as db:
            write_resource(db, resource)
    for cohort in (setting.cohort, setting.companion):
        warehouse.run("split", cohort, score="KRT5", name=GROUPS)
    warehouse.run("condition", setting.cohort, test="age > 65", name=YES_OR_NO)
    warehouse.run("score", setting.cohort, signature=SIGNATURE)
    warehouse.attempt("mcp-counter", setting.cohort)


def _time(job: Job, row: Timing) -> Timing:
    try:
        done = _command(job)
        if "[cache] data saved" in done.output:  # numba compiled, which it does once
            done = _command(job)
        row = row._replace(command=done.seconds, cpu=done.cpu_seconds, gigabytes=done.gigabytes)
        if job.call and done.seconds < LONGEST_FOR_PYTHON:
            row = row._replace(python=_python(job, job.call, 3 if row.part == "queries" else 1))
    except Exception:
        if _was_skipped(job):
            return row._replace(problem=NOT_APPLICABLE)
        traceback.print_exc()
        return row._replace(problem=FAILED)
    return row


def _command(job: Job) -> Finished:
    start_afresh(job)
    with (
        scratch() as folder,
        embedded_at(folder) if job.has_own_server else nullcontext(),
        patch.dict(os.environ, NUMBA_DEBUG_CACHE="1"),
    ):
        return measured("timeout", MOST_SECONDS, VESICA, *job.arguments)


def _python(job: Job, call: Callable[[Warehouse], object], repeats: int) -> float:
    """On a new connection, which has no matrix in memory."""
    start_afresh(job)
    with vesica.connect() as warehouse, redirect_stderr(io.StringIO()):
        return timed(lambda: call(warehouse), repeats)[0]


def start_afresh(job: Job) -> None:
    """A workflow takes a current run with the same request, instead of running it. So none has."""
    with vesica.connect() as warehouse:
        if job.before:
            job.before(warehouse)
        warehouse.db.execute("update core.runs set request = '' where request <> ''")


def _was_skipped(job: Job) -> bool:
    with vesica.connect() as warehouse:
        last = warehouse.query("select analysis, status from runs order by run_id desc limit 1")
    return last.row(0) == (job.name.split()[0], "skipped")
