"""Connections, and the locks that keep commands out of each other's way."""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import psycopg

from vesica import settings
from vesica.db.binaries import OLDEST_MAJOR
from vesica.db.server import EmbeddedServer
from vesica.errors import VesicaError

Connection = psycopg.Connection[Any]

SEARCH_PATH = "marts, results"
# An analyst has a schema of their own name, where their tables go. For others this is no change.
OWN_SCHEMA_FIRST = f'"$user", {SEARCH_PATH}'
# How long a change of the schema waits for a reader. Later readers queue behind it meanwhile.
LOCK_TIMEOUT = "60s"
_WRITE_LOCK, _SETUP_LOCK = 0x7665_0001, 0x7665_0002
_SESSION = f"""
set search_path = {OWN_SCHEMA_FIRST}; set client_encoding = 'UTF8';
-- Compiling a query costs more than any of these takes.
set jit = off;
-- Else a client whose machine vanishes keeps the writers' turn for two hours.
set tcp_keepalives_idle = 60; set tcp_keepalives_interval = 10;
-- Managed servers end idle sessions, and a run's is idle for as long as it computes.
set idle_in_transaction_session_timeout = 0; set idle_session_timeout = 0"""


def open_connection(url: str | None = None) -> Connection:
    """An autocommit connection to the server given, or the environment's, or the embedded one."""
    url = url or settings.database_url()
    db = _connect_outside(url) if url else EmbeddedServer(settings.home()).connect()
    db.execute(_SESSION)
    db.prepare_threshold = None  # a prepared plan ignores the cohort
    return db


def _connect_outside(url: str) -> Connection:
    url = re.sub(r"^postgres(ql)?\+\w+://", "postgresql://", url)
    try:
        given = psycopg.conninfo.conninfo_to_dict(url)
        if not re.fullmatch(r"[\d,]*", str(given.get("port", ""))):
            raise psycopg.ProgrammingError
    except psycopg.Error:
        # The parser's message quotes the text, password and all; with no host, that is the port.
        raise VesicaError(
            "VESICA_DATABASE_URL cannot be read: write it as postgresql://user:password@host:port/"
            "database, with special characters in the password percent-encoded."
        ) from None
    try:
        db = psycopg.connect(url, autocommit=True, connect_timeout=given.get("connect_timeout", 10))
    except psycopg.Error as error:
        # An unencoded @ or / in a password shifts part of it into the host or the port.
        is_shifted = url.count("@") > 1 or re.match(r"\w+://[^@]*/.*@", url)
        reason = "percent-encode any @ or / in the password" if is_shifted else str(error)
        raise VesicaError(
            f"The server of VESICA_DATABASE_URL cannot be reached ({reason.splitlines()[0]}):"
            " check the address, or unset it to use the embedded database."
        ) from None
    if (major := db.info.server_version // 10000) < OLDEST_MAJOR:
        raise VesicaError(f"The server is PostgreSQL {major}: use {OLDEST_MAJOR} or later.")
    return db


@contextmanager
def writing(db: Connection, commit: bool = True) -> Iterator[Connection]:
    """A transaction that changes the warehouse.

    Writers take turns, so none can deadlock or see another half-way. Files are parsed and analyses
    are computed before it begins, and readers never wait.
    """
    with db.transaction(force_rollback=not commit):
        db.execute("select pg_advisory_xact_lock(%s)", [_WRITE_LOCK])
        yield db


def setting_up(db: Connection) -> AbstractContextManager[None]:
    """Held around migrations and dbt, which span several transactions."""
    return _holding(db, _SETUP_LOCK)


def writers_waiting(db: Connection) -> AbstractContextManager[None]:
    """The writers' turn, kept while other programs work on the database."""
    return _holding(db, _WRITE_LOCK)


@contextmanager
def _holding(db: Connection, lock: int) -> Iterator[None]:
    db.execute("select pg_advisory_lock(%s)", [lock])
    try:
        yield
    finally:
        if not db.closed:
            db.execute("select pg_advisory_unlock(%s)", [lock])


def scalar(db: Connection, sql: str, parameters: Any = None) -> Any:
    """The first value of the first row, or None."""
    row = db.execute(sql, parameters).fetchone()
    return row[0] if row else None


def conninfo(db: Connection) -> dict[str, str]:
    """What another client needs to reach the same database as the same user."""
    info = db.info
    reached = {"host": info.host, "port": str(info.port), "user": info.user, "dbname": info.dbname}
    return {**info.get_parameters(), **reached, "password": info.password}
