"""kill -9, at a moment when half of the work is written."""

import psutil
import pytest

from tests.resilience.lab import MAIN, SPLIT, newer_vesica, wait_for

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("victim", ["client", "server"])
@pytest.mark.parametrize("work", ["load", "run", "migration"])
def test_a_kill_leaves_the_old_state(lab, files, tmp_path, work, victim):
    table, arguments, program = {
        "load": ("core.artifacts", ("load", files[1], "--replace"), MAIN),
        "run": ("core.run_inputs", (*SPLIT, "G1"), MAIN),
        "migration": ("core.genes", ("list", "cohorts"), newer_vesica(tmp_path)),
    }[work]
    before = lab.state()
    with lab.held_at(table, *arguments, program=program) as command:
        has_written = "wait_event = 'relation' and backend_xid is not null"
        assert wait_for(lambda: lab.rows(f"select from pg_stat_activity where {has_written}"), 5)
        if victim == "client":
            command.kill()
            lab.finish(command, status=-9)
        else:
            lab.kill_server()
            assert "connection to the database was lost" in lab.finish(command, status=1)
    assert lab.state() == before
    assert not lab.rows("select from pg_attribute where attname = 'added_first'")
    # No lock is left behind.
    lab.vesica(*(arguments if work == "load" else (*SPLIT, "G1")))
    assert lab.state() != before


def test_an_upgrade_backs_up_first_outlasts_a_kill_and_keeps_an_analysts_work(lab, tmp_path):
    newer, before = newer_vesica(tmp_path), lab.state()
    deaths = lab.rows("table ann.deaths")
    held = lab.held_at("marts.frozen_models", "build", mode="access share", program=newer)
    with held as command:
        [dbt] = psutil.Process(command.pid).children()
        command.kill()
        said = lab.finish(command, status=-9)
        wait_for(lambda: not dbt.is_running() or dbt.status() == psutil.STATUS_ZOMBIE, 20)
    lab.vesica("list", "cohorts", program=newer)
    changed = {table for table, checksum in lab.state().items() if checksum != before[table]}
    assert changed - {"core.left_out"} == {"core.alembic_version", "core.artifacts"}
    assert sorted(lab.rows("table ann.deaths")) == sorted(deaths) != []
    assert "newer vesica" in lab.vesica("list", "cohorts", status=1)
    lab.vesica("db", "restore", said.split("Backing up to ")[1].splitlines()[0], "--replace")
    assert lab.state() == before
