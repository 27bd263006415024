"""A managed server: the owner is no superuser, and the provider keeps things in the database."""

import psycopg
import pytest

from tests.resilience.lab import SPLIT, Lab
from vesica.db import binaries, restore
from vesica.db.connection import open_connection
from vesica.errors import VesicaError

pytestmark = pytest.mark.slow

PROVIDERS = """create extension pg_stat_statements;
    create schema "Provider"; create table "Provider".beats (x int);
    create table public.probes (x int);
    create extension pg_buffercache schema "Provider";
    create schema "LIMS"; create table "LIMS".freezers (id serial primary key);
    create table public.wards (id int primary key); insert into public.wards values (7);
    grant usage on schema "LIMS" to public; grant select on "LIMS".freezers, public.wards to public;
    grant select on "LIMS".freezers_id_seq to public"""
ANNS = """create type mood as enum ('odd'); create sequence numbers;
    create table marks (id serial, mood mood, word public.citext);
    create table divisors as select 1 as x;
    create materialized view inverses as select 1 / x as y from divisors;
    create materialized view sizes as select count(*) from samples;
    create view stored as select * from "LIMS".freezers right join public.wards using (id);
    update divisors set x = 0;
    grant usage on schema ann to lab_bi; grant select on notes to lab_bi"""


def ask(url, statement):
    with psycopg.connect(url, autocommit=True) as db:
        cursor = db.execute(statement)
        return cursor.fetchall() if cursor.description else None


# Who may manage a role changed in PostgreSQL 16.
@pytest.fixture(scope="module", params=[binaries.OLDEST_MAJOR, binaries.INSTALLED_MAJOR])
def managed(request, backup, tmp_path_factory):
    """The server, and the owner's address."""
    with Lab(tmp_path_factory.mktemp("managed"), request.param) as lab:
        lab.admin(
            "create role keeper login createrole password 'keeper-secret'",
            *(f"create database {name} owner keeper" for name in ("lab", "spare")),
        )
        ask(lab.server.url("lab"), PROVIDERS)
        owner = "postgresql://keeper:keeper-secret@" + lab.server.url("lab").partition("@")[2]
        lab.vesica("db", "restore", backup, url=owner)
        yield lab, owner


def test_a_restore_gives_users_their_things_back_and_leaves_the_providers(managed, tmp_path):
    (lab, owner), file = managed, tmp_path / "lab.dump"
    ann, writer, reader = (
        lab.vesica("db", *arguments, url=owner).strip()
        for arguments in (
            ["add-user", "ann"],
            ["add-user", "wes", "--role", "writer"],
            ["url", "--read-only"],
        )
    )
    ask(owner, "create extension citext schema public; create extension pg_trgm schema marts")
    ask(ann, ANNS)
    # Someone whom the administrator lets in, with a schema that is not the owner's to touch.
    ask(lab.server.url("lab"), "create role bob login in role lab_analyst")
    ask(lab.server.url("lab"), "create schema authorization bob")

    said = lab.vesica("db", "backup", file, url=owner)
    assert all(f"{name} is not backed up" in said for name in ('"Provider"', "probes", "bob"))
    ask(lab.server.url("lab"), "set role bob; create view bob.his as table marts.cohorts")
    said = lab.vesica("db", "restore", file, "--replace", url=owner, status=1)
    assert "bob.his of another role would be lost" in said
    ask(lab.server.url("lab"), "drop view bob.his")
    said = lab.vesica("db", "restore", file, "--replace", url=owner)
    assert "must be made again: division by zero" in said and "restored over: LIMS" in said

    assert ask(ann, "table sizes") == [(60,)] and ask(ann, "select nextval('numbers')") == [(1,)]
    ask(ann, "alter type mood add value 'even'; insert into marks (mood) values ('odd')")
    assert ask(reader, "table ann.notes") == [("look at S1",)]
    assert ask(owner, "select similarity('a', 'a')") == [(1,)]
    assert ask(lab.server.url("lab"), 'table "Provider".beats union table public.probes') == []
    lab.vesica(*SPLIT, "G1", url=writer)
    lab.vesica("db", "remove-user", "wes", url=owner)
    lab.vesica("doctor", url=ann)

    spare = owner.removesuffix("lab") + "spare"
    assert "pg_stat_statements is left out" in lab.vesica("db", "restore", file, url=spare)
    assert ask(spare, "select count(*) from ann.deaths") == ask(ann, "select count(*) from deaths")
    assert ask(spare, "table ann.stored") == ask(ann, "table stored") == [(7,)]


def test_a_restore_gives_way_to_a_reader_who_does_not_end(managed, backup, monkeypatch):
    _, owner = managed
    monkeypatch.setattr(restore, "LOCK_TIMEOUT", "100ms")
    with psycopg.connect(owner) as reader, open_connection(owner) as db:
        reader.execute("table samples")
        with pytest.raises(VesicaError, match="another session is reading"):
            restore.restore(db, backup, replace=True)
        assert len(db.execute("table samples").fetchall()) == 60
