import pytest

from tests.resilience.lab import SPLIT, wait_for

pytestmark = pytest.mark.slow


def test_eight_commands_at_once(lab, files, tmp_path):
    commands = [
        ("load", files[1], "--name", "twice"),
        ("load", files[1], "--name", "twice"),
        ("load", files[0], "--name", "once"),
        (*SPLIT, "G1", "--name", "same"),
        (*SPLIT, "G1", "--name", "same"),
        (*SPLIT, "G2", "--name", "other"),
        ("sql", "select count(*) from expression"),
        ("db", "backup", tmp_path / "meanwhile.dump"),
    ]
    with lab.held_at("core.artifacts", *commands[0]) as first:
        others = [lab.start(*command) for command in commands[1:]]
        queue = "select from pg_locks where locktype = 'advisory' and not granted"
        wait_for(lambda: len(lab.rows(queue)) == 5)
    said = [lab.finish(command) for command in (first, *others)]
    assert "Already loaded" in said[1] and "12000" in said[6].replace(",", "")
    values = lab.rows("select cohort, count(*) from expression group by 1 order by 1")
    assert values == [("lab", 12000), ("once", 12000), ("twice", 12000)]
    groups = dict(lab.rows("select name, count(*) from sample_groups group by 1"))
    assert groups["same"] == groups["other"] == 60
    current = lab.rows("select is_current from runs where name = 'same' order by run_id")
    assert current == [(False,), (True,)]


def test_a_run_whose_cohort_is_reloaded_meanwhile_stores_nothing(lab, files):
    with lab.held_at("core.artifacts", "load", files[1], "--replace") as reload:
        run = lab.start(*SPLIT, "G1")
        wait_for(lambda: lab.rows("select from pg_locks where not granted offset 1"))
    lab.finish(reload)
    assert "changed during the run" in lab.finish(run, status=1)
    assert lab.rows("select status from runs order by run_id") == [("succeeded",), ("failed",)]
    assert lab.rows("table sample_groups") == []
