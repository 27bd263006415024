"""Looks the installation over, and says what is wrong and what to do. It changes nothing."""

import shutil
import stat
from collections.abc import Iterator
from typing import Literal, NamedTuple

import psycopg

from vesica import registry, settings
from vesica.db import roles, setup
from vesica.db.connection import Connection, open_connection, scalar
from vesica.db.result_tables import existing_tables
from vesica.db.server import EmbeddedServer
from vesica.errors import VesicaError

_LEAST_FREE_GB = 2


class Finding(NamedTuple):
    state: Literal["ok", "note", "problem"]
    topic: str
    message: str


def examine() -> Iterator[Finding]:
    yield from _plugins()
    if not settings.database_url():
        if not EmbeddedServer(settings.home()).exists:
            yield Finding("note", "database", f"None yet in {settings.home()}: try `vesica demo`.")
            return
        yield from _home()
    try:
        with open_connection() as db:
            info = db.info
            version = info.parameter_status("server_version")
            where = f"{info.dbname} at {info.host}:{info.port}, as {info.user}"
            yield Finding("ok", "server", f"PostgreSQL {version}: {where}.")
            yield from _warehouse(db)
    except VesicaError as error:
        yield Finding("problem", "database", str(error))
    except psycopg.errors.InsufficientPrivilege:
        advice = "ask the owner to run `vesica db add-user` for you, or `vesica build`"
        yield Finding("problem", "rights", f"You may not read this warehouse: {advice}.")


def _plugins() -> Iterator[Finding]:
    failures = registry.failures()
    yield from (Finding("problem", "plugins", failure) for failure in failures)
    if not failures:
        counts = f"{len(registry.analyses())} analyses and {len(registry.studies())} studies"
        yield Finding("ok", "plugins", f"{counts} can be imported.")


def _home() -> Iterator[Finding]:
    home = settings.home()
    free = shutil.disk_usage(home).free / 1e9
    if free < _LEAST_FREE_GB:
        advice = "free some space before the next load, or move VESICA_HOME"
        yield Finding("problem", "disk", f"Only {free:.1f} GB is free under {home}: {advice}.")
    else:
        yield Finding("ok", "disk", f"{free:.0f} GB is free under {home}.")
    secret = home / "server.json"
    if secret.exists() and secret.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        yield Finding("problem", "password", f"Others can read it: run `chmod 600 {secret}`.")


def _users(db: Connection) -> Iterator[Finding]:
    """What would stop a writer or an analyst, who cannot mend it themselves."""
    if roles.lack_rights(db):
        yield Finding("problem", "rights", f"Analysts cannot read everything: {_build(db)}.")
    stored = existing_tables(db)
    for table in registry.result_tables():
        if not table.columns.keys() <= stored.get(table.name, {}).keys():
            lacking = f"The result table {table.name} is missing, or lacks a column"
            yield Finding("note", "plugins", f"{lacking}: {_build(db)}.")


def _build(db: Connection) -> str:
    return f"{'run' if roles.is_owner(db) else 'ask the owner to run'} `vesica build`"


def _warehouse(db: Connection) -> Iterator[Finding]:
    if not setup.is_ready(db):
        yield Finding("problem", "schema", f"It is missing or out of date: {_build(db)}.")
        return
    yield Finding("ok", "schema", f"Version {setup.stored_revision(db)}, with its marts built.")
    yield from _users(db)
    if not scalar(db, "select exists (select from core.genes)"):
        advice = "run `vesica load reference`, so that aliases match and counts become TPM"
        yield Finding("note", "genes", f"The gene catalogue is not loaded: {advice}.")
    if stale := scalar(db, "select count(*) from marts.runs where is_current and is_stale"):
        advice = "run them again (`vesica list runs` shows which)"
        yield Finding("note", "runs", f"{stale} current runs are stale: {advice}.")
    if not scalar(db, "select current_setting('fsync')::bool"):
        advice = "a power cut could destroy the warehouse; turn it on"
        yield Finding("problem", "server", f"PostgreSQL's fsync is off: {advice}.")
    idle = db.execute(
        """select pid, usename from pg_stat_activity where datname = current_database()
        and state = 'idle in transaction' and state_change < now() - interval '1 hour'"""
    )
    for pid, user in idle:
        advice = f"if it is no run, end it with `select pg_terminate_backend({pid})`"
        yield Finding("note", "locks", f"{user} has held a transaction for over an hour: {advice}.")
