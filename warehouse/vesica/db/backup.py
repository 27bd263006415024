"""Backups, in pg_dump's custom format: the whole database, analysts' own schemas too."""

import os
import re
import subprocess
import tempfile
from datetime import UTC, datetime
from pathlib import Path

from psycopg import sql

from vesica import settings
from vesica.db import binaries, roles
from vesica.db.connection import Connection, libpq_environment, scalar
from vesica.errors import VesicaError
from vesica.progress import say

_HAS_DATA = """select exists (
    select from pg_class join pg_namespace on pg_namespace.oid = relnamespace
    where relkind in ('r', 'p', 'v', 'm') and nspname !~ '^pg_'
        and nspname <> all(%s)
        and (nspname <> all(%s) or obj_description(pg_class.oid) is null))"""


def back_up(db: Connection, path: Path) -> None:
    """One snapshot, while others work on. The file appears only once it is whole."""
    roles.check_owner(db, "make a backup")
    if not path.parent.is_dir():
        raise VesicaError(f"There is no folder {path.parent}: make it, or name another file.")
    # It is made readable by its owner alone, as it holds patients' data.
    handle, draft = tempfile.mkstemp(prefix=f".{path.name}.", dir=path.parent)
    try:
        arguments = ["--format=custom", "--compress=1", f"--exclude-schema={roles.PRIVATE}"]
        _run(db, "pg_dump", *arguments, f"--file={draft}")
        os.fsync(handle)
        Path(draft).replace(path)
    finally:
        os.close(handle)
        Path(draft).unlink(missing_ok=True)


def back_up_before(db: Connection, change: str) -> Path:
    folder = settings.home() / "backups"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / f"before-{change}-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}.dump"
    say(f"Backing up to {path}")
    back_up(db, path)
    return path


def restore(db: Connection, path: Path, replace: bool, known_revisions: list[str]) -> None:
    """In one transaction, so a failure leaves what was there. Call it under `setting_up`."""
    roles.check_owner(db, "restore a backup")
    archive = str(path.absolute())
    if not path.is_file():
        raise VesicaError(f"There is no file {path}.")
    version = _run(db, "pg_restore", "-a", "-n", "core", "-t", "alembic_version", "-f-", archive)
    if not (revision := re.search(r"FROM stdin;\n(\w+)", version)):
        raise VesicaError(f"{path} is not a backup of a vesica warehouse.")
    if revision[1] not in known_revisions:
        raise VesicaError(f"{path} was made by a newer vesica: upgrade vesica.")
    if _holds_work(db):
        if not replace:
            raise VesicaError(
                "This warehouse is not empty: add --replace to put the backup in its place, or"
                " restore into a new VESICA_HOME."
            )
        back_up_before(db, "restore")
    contents = _run(db, "pg_restore", "--list", archive)
    schemas = {*roles.SCHEMAS, *re.findall(r"(?m)^\d+; \d+ \d+ SCHEMA - (.+) \S+$", contents)}
    _replay(db, archive, schemas - {"public"})


def _holds_work(db: Connection) -> bool:
    if scalar(db, "select to_regclass('core.cohorts')"):
        tables = ("cohorts", "models", "resources", "genes")
        if any(scalar(db, f"select exists (select from core.{table})") for table in tables):
            return True
    # Beside vesica's own views, which all have a comment, there may be someone else's.
    passed_over = ["information_schema", "core", roles.PRIVATE]
    return bool(scalar(db, _HAS_DATA, [passed_over, list(roles.SCHEMAS)]))


def _replay(db: Connection, archive: str, schemas: set[str]) -> None:
    names = sql.SQL(", ").join(map(sql.Identifier, sorted(schemas)))
    drop = sql.SQL("drop schema if exists {} cascade").format(names).as_string(db)
    psql = [_program(db, "psql"), "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1"]
    script = ["--no-owner", "--no-privileges", "--clean", "--if-exists", "--file=-", archive]
    with tempfile.TemporaryFile() as errors:
        quiet = {"stdout": subprocess.DEVNULL, "stderr": errors, "env": _environment(db)}
        with subprocess.Popen(psql, stdin=subprocess.PIPE, bufsize=0, **quiet) as player:  # type: ignore[call-overload]
            player.stdin.write(f"begin; set client_min_messages = error; {drop};\n".encode())
            program = _program(db, "pg_restore")
            read = subprocess.run([program, *script], stdout=player.stdin, stderr=errors)
            # Without this line, which a cut backup never reaches, nothing is committed.
            player.communicate(b"" if read.returncode else b"\ncommit;\n")
        errors.seek(0)
        if read.returncode or player.returncode:
            raise VesicaError(f"Nothing was restored: {_first_error(errors.read().decode())}")


def _program(db: Connection, name: str) -> Path:
    return binaries.client_program(name, db.info.server_version // 10000)


def _environment(db: Connection) -> dict[str, str]:
    return {**os.environ, **libpq_environment(db)}


def _run(db: Connection, name: str, *arguments: str) -> str:
    done = subprocess.run(
        [_program(db, name), *arguments], env=_environment(db), capture_output=True, text=True
    )
    if done.returncode:
        raise VesicaError(_first_error(done.stderr))
    return done.stdout


def _first_error(messages: str) -> str:
    lines = messages.splitlines() or ["no message"]
    return next((line for line in lines if "error" in line.lower()), lines[0]).rstrip(".") + "."
