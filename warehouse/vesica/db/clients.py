"""Runs PostgreSQL's client programs on the database of a connection."""

import os
import subprocess
from pathlib import Path

import psycopg

from vesica.db import binaries
from vesica.db.connection import Connection, conninfo
from vesica.errors import VesicaError


def environment(db: Connection) -> dict[str, str]:
    """For a program that is to connect as `db` did. Here a password is in no process list."""
    variables = {option.keyword: option.envvar for option in psycopg.pq.Conninfo.get_defaults()}
    named = ((variables.get(keyword.encode()), value) for keyword, value in conninfo(db).items())
    found = {**os.environ, **{variable.decode(): value for variable, value in named if variable}}
    # A service outranks the other variables, and could lead a restore to another database.
    found.pop("PGSERVICE", None)
    return found


def program(db: Connection, name: str) -> Path:
    return binaries.client_program(name, db.info.server_version // 10000)


def run(db: Connection, name: str, *arguments: str) -> str:
    done = subprocess.run(
        [program(db, name), *arguments], env=environment(db), capture_output=True, text=True
    )
    if done.returncode:
        raise VesicaError(first_error(done.stderr))
    return done.stdout


def first_error(messages: str) -> str:
    lines = messages.splitlines() or ["no message"]
    return next((line for line in lines if "error" in line.lower()), lines[0]).rstrip(".") + "."
