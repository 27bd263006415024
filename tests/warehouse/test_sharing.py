"""Roles and backups, on a database whose owner is no superuser, as on a managed server."""

import platform
import uuid
from contextlib import contextmanager
from urllib.parse import urlsplit

import psycopg
import pytest
from typer.testing import CliRunner

import vesica
from tests.warehouse.datasets import dataset, load
from vesica.cli import app
from vesica.db import clients, dbt, setup
from vesica.db.restore import restore
from vesica.db.result_tables import create_tables
from vesica.errors import VesicaError
from vesica.tables import Table, number


def command(url, *arguments):
    environment = {"VESICA_DATABASE_URL": url}
    return CliRunner().invoke(
        app, list(map(str, arguments)), env=environment, catch_exceptions=False
    )


def checksums(url):
    with psycopg.connect(url) as db:
        tables = db.execute(
            "select format('%I.%I', schemaname, tablename) from pg_tables"
            " where schemaname not in ('pg_catalog', 'information_schema', 'vesica_private')"
        )
        query = "select md5(string_agg(md5(t::text), '' order by md5(t::text))) from {} as t"
        return {name: db.execute(query.format(name)).fetchone() for (name,) in tables.fetchall()}


@contextmanager
def managed_database(databases):
    name = f"managed_{uuid.uuid4().hex[:8]}"
    databases.admin.execute(f"create role {name} login createrole password 'owner-secret'")
    databases.admin.execute(f"create database {name} owner {name}")
    yield f"postgresql://{name}:owner-secret@127.0.0.1:{databases.admin.info.port}/{name}"
    databases.admin.execute(f"drop database {name} with (force)")


@pytest.fixture(scope="module")
def lab(databases):
    """The addresses of a lab's owner, writer and analyst. The writer has loaded and run."""
    with managed_database(databases) as owner:
        urls = {"owner": owner}
        for role in ("writer", "analyst"):
            urls[role] = command(
                owner, "db", "add-user", f"a_{role}", "--role", role
            ).stdout.strip()
        with vesica.connect(urls["writer"]) as writer:
            load(writer, dataset())
            writer.run("split", "lab", score="age")
        with psycopg.connect(urls["analyst"]) as analyst:
            analyst.execute("create table notes as select 'look at P001' as note")
            analyst.execute(
                "create view ages as select * from clinical join sample_groups using (cohort)"
            )
        yield urls


def test_an_analyst_reads_everything_and_writes_only_at_home(lab):
    with vesica.connect(lab["owner"]) as owner:
        create_tables(owner.db, [Table("made_later", "One row.", value=number("A number."))])
    with psycopg.connect(lab["analyst"], autocommit=True) as db:
        assert db.execute("select count(*) from expression").fetchone() == (36,)
        assert db.execute("select count(*) from made_later").fetchone() == (0,)
        assert db.execute("select count(*) from a_analyst.notes").fetchone() == (1,)
        for forbidden in ("delete from core.cohorts", "delete from clinical", "drop view samples"):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                db.execute(forbidden)
    refused = command(lab["analyst"], "drop", "lab", "--yes")
    assert refused.exit_code == 1 and "writer" in refused.stderr


def test_a_writers_load_refreshes_the_planners_statistics(lab):
    with vesica.connect(lab["writer"]) as writer, writer.transaction(commit=False) as db:
        load(writer, dataset("counted"))
        query = """select most_common_vals::text from pg_stats
            where (schemaname, tablename, attname) = ('core', 'samples', 'cohort')"""
        assert "counted" in db.execute(query).fetchone()[0]


def test_a_writer_cannot_manage_users_or_change_the_schema(lab):
    for arguments in (["db", "add-user", "friend"], ["db", "url", "--read-only"], ["build"]):
        assert "Only the warehouse's owner" in command(lab["writer"], *arguments).stderr


def test_the_read_only_address_stays_the_same_and_can_write_nowhere(lab):
    url = command(lab["owner"], "db", "url", "--read-only").stdout.strip()
    assert url == command(lab["owner"], "db", "url", "--read-only").stdout.strip()
    with psycopg.connect(url, autocommit=True) as db:
        assert db.execute("select count(*) from analysis_set").fetchone() == (12,)
        for forbidden in ("create table mine ()", "table vesica_private.bi_login"):
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                db.execute(forbidden)


def test_vesicas_own_roles_and_schemas_cannot_become_users(lab):
    database = lab["owner"].rpartition("/")[2]
    for name in (f"{database}_bi", f"{database}_writer", "information_schema"):
        refused = command(lab["owner"], "db", "add-user", name, "--role", "writer")
        assert refused.exit_code == 1 and "cannot name a user" in refused.stderr


def test_a_removed_read_only_login_comes_back_with_a_new_password(lab):
    old = command(lab["owner"], "db", "url", "--read-only").stdout.strip()
    command(lab["owner"], "db", "remove-user", urlsplit(old).username)
    new = command(lab["owner"], "db", "url", "--read-only").stdout.strip()
    assert new != old and command(new, "sql", "table cohorts").exit_code == 0


def test_an_analysts_table_never_stands_in_for_a_mart_in_the_report(lab, tmp_path):
    with vesica.connect(lab["analyst"]) as analyst:
        analyst.query("create table runs as select * from runs where false")
        assert analyst.query("table runs").is_empty()
        page = analyst.report(tmp_path / "report.html").path.read_text()
        analyst.query("drop table runs")
    assert platform.python_version() in page  # from the run's versions


def test_lost_rights_are_found_by_the_doctor_and_given_back_by_a_build(lab, monkeypatch):
    group = lab["owner"].rpartition("/")[2] + "_analyst"
    command(lab["owner"], "sql", "--write", f"revoke all on leaderboard from {group}")
    assert "Analysts cannot read everything" in command(lab["owner"], "doctor").stdout
    command(lab["owner"], "sql", "--write", f"revoke all on schema core from {group}")
    assert "You may not read" in command(lab["analyst"], "doctor").stdout
    monkeypatch.setattr(dbt, "build", lambda *_: "")
    command(lab["owner"], "build")
    examined = command(lab["analyst"], "doctor").stdout
    assert "with its marts built" in examined and "rights" not in examined


def test_a_removed_user_cannot_log_in_and_a_strangers_role_is_left_alone(lab):
    url = command(lab["owner"], "db", "add-user", "a_visitor").stdout.strip()
    assert "a_visitor" in command(lab["owner"], "db", "users").stdout
    with psycopg.connect(url, autocommit=True) as visitor:
        visitor.execute("create view left_behind as select cohort from cohorts")
        assert command(lab["owner"], "db", "remove-user", "a_visitor").exit_code == 0
        with pytest.raises(psycopg.OperationalError):
            visitor.execute("table cohorts")
    assert "lab" in command(lab["owner"], "sql", "table a_visitor.left_behind").stdout
    assert "a_visitor" not in command(lab["owner"], "db", "users").stdout
    with pytest.raises(psycopg.OperationalError):
        psycopg.connect(url)
    assert "already has a role" in command(lab["owner"], "db", "add-user", "vesica").stderr


def test_a_role_that_the_administrator_let_in_loses_its_rights_and_keeps_its_login(lab, databases):
    name = urlsplit(lab["owner"]).username
    databases.admin.execute(f"create role {name}_guest login in role {name}_analyst")
    assert command(lab["owner"], "db", "remove-user", f"{name}_guest").exit_code == 0
    query = "select rolcanlogin, pg_has_role(oid, %s, 'member') from pg_roles where rolname = %s"
    found = databases.admin.execute(query, [f"{name}_analyst", f"{name}_guest"])
    assert found.fetchone() == (True, False)


def test_a_backup_restores_whole_and_only_when_asked(lab, databases, tmp_path):
    file, cut = tmp_path / "lab.dump", tmp_path / "cut.dump"
    assert command(lab["owner"], "db", "backup", file).exit_code == 0
    assert "exists" in command(lab["owner"], "db", "backup", file).stderr
    saved = checksums(lab["owner"])
    assert saved["a_analyst.notes"] != (None,) and file.stat().st_mode & 0o077 == 0
    with managed_database(databases) as elsewhere:
        assert command(elsewhere, "db", "restore", file).exit_code == 0
        assert checksums(elsewhere) == saved

    with vesica.connect(lab["writer"]) as writer:
        load(writer, dataset(n=5), replace=True)
    changed = checksums(lab["owner"])
    cut.write_bytes(file.read_bytes()[:-300])
    assert "--replace" in command(lab["owner"], "db", "restore", file).stderr
    assert command(lab["owner"], "db", "restore", cut, "--replace").exit_code == 1
    assert checksums(lab["owner"]) == changed != saved
    assert command(lab["owner"], "db", "restore", file, "--replace").exit_code == 0
    assert checksums(lab["owner"]) == saved
    with psycopg.connect(lab["analyst"]) as db:
        db.execute("insert into notes values ('still mine')")
        assert db.execute("select count(*) from ages").fetchone() == (144,)


def test_a_file_that_is_no_backup_is_refused(warehouse, tmp_path):
    (tmp_path / "notes.txt").write_text("no backup")
    with pytest.raises(VesicaError, match="archive"):
        restore(warehouse.db, tmp_path / "notes.txt", True)


def test_a_service_in_the_environment_leads_no_program_to_another_database(
    warehouse, tmp_path, monkeypatch
):
    (tmp_path / "services").write_text("[other]\ndbname=postgres\n")
    monkeypatch.setenv("PGSERVICEFILE", str(tmp_path / "services"))
    monkeypatch.setenv("PGSERVICE", "other")
    with vesica.connect() as opened:
        reached = clients.run(opened.db, "psql", "-XAtc", "select current_database()")
    assert reached.strip() == warehouse.db.info.dbname


def test_a_user_who_may_not_make_schemas_is_told_what_to_ask_for(databases):
    with managed_database(databases) as url:
        databases.admin.execute(f"alter database {urlsplit(url).username} owner to vesica")
        assert "GRANT CREATE ON DATABASE" in command(url, "list", "cohorts").stderr


def test_a_servers_idle_limits_do_not_end_a_run(warehouse):
    limits = ("idle_in_transaction_session_timeout", "idle_session_timeout")
    for limit in limits:
        warehouse.query(f"alter database {warehouse.db.info.dbname} set {limit} = '1min'")
    with vesica.connect() as opened:
        assert [opened.query(f"show {limit}").item() for limit in limits] == ["0", "0"]


def test_marts_that_another_version_built_by_half_are_not_taken_as_ready(warehouse, monkeypatch):
    with monkeypatch.context() as other, pytest.raises(ZeroDivisionError):
        other.setattr(setup, "_fingerprint", lambda: "another version's")
        other.setattr(dbt, "build", lambda *_: 1 / 0)
        vesica.connect()
    assert not setup.is_ready(warehouse.db)


def test_the_doctor_names_the_fault_and_the_cure(warehouse, cli):
    assert "vesica load reference" in cli("doctor").stdout
    warehouse.db.execute("drop table history.gsea cascade")
    assert "result table gsea is missing" in cli("doctor").stdout
    warehouse.db.execute("drop view leaderboard")
    examined = cli("doctor")
    assert examined.exit_code == 1 and "run `vesica build`" in examined.stdout
