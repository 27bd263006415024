"""Puts a backup in the warehouse's place, whole or not at all."""

import re
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

import psycopg
from psycopg import sql

from vesica.db import clients, roles, setup
from vesica.db.backup import back_up_before
from vesica.db.connection import LOCK_TIMEOUT, Connection, scalar, setting_up, writers_waiting
from vesica.errors import VesicaError
from vesica.progress import say

# Beside vesica's own views, which all have a comment, there may be someone else's.
_HAS_OTHER_WORK = """select exists (
    select from pg_class join pg_namespace on pg_namespace.oid = relnamespace
    where relkind in ('r', 'p', 'v', 'm') and nspname !~ '^pg_' and nspname <> all(%s)
        and (nspname <> all(%s) or obj_description(pg_class.oid) is null)
        and pg_has_role(relowner, 'usage')
        and pg_class.oid not in (select objid from pg_depend where deptype = 'e'))"""
_OURS = "|".join(roles.SCHEMAS)
# A user's view may no longer compute, or a role be missing here. Neither must stop a restore.
_OPTIONAL = re.compile(rf"MATERIALIZED VIEW DATA (?!({_OURS}) )|ACL (?!(- SCHEMA )?({_OURS}) )")
_PSQL_FLAGS = ("--no-psqlrc", "--quiet")


def restore(db: Connection, path: Path, replace: bool) -> None:
    roles.check_owner(db, "restore a backup")
    archive = _checked(db, path)
    # A load that came between the safety backup and the restore would be in neither.
    with setting_up(db), writers_waiting(db):
        if _holds_work(db):
            if not replace:
                raise VesicaError(
                    "This warehouse is not empty: add --replace to put the backup in its place, or"
                    " restore into a new VESICA_HOME."
                )
            back_up_before(db, "restore")
        listed = clients.run(db, "pg_restore", "--list", archive)
        entries = dict(re.findall(r"(?m)^(\d+); \d+ \d+ (.*)$", listed))
        _replay(db, archive, entries)
        setup.open_to_users(db)
        _replay_optional(db, archive, [n for n, entry in entries.items() if _OPTIONAL.match(entry)])
        if not setup.is_ready(db):
            setup.build(db, with_tests=False)
        db.execute("analyze")


def _checked(db: Connection, path: Path) -> str:
    if not path.is_file():
        raise VesicaError(f"There is no file {path}.")
    archive, table = str(path.absolute()), ("--schema=core", "--table=alembic_version")
    try:
        version = clients.run(db, "pg_restore", "--data-only", *table, "--file=-", archive)
    except VesicaError as error:
        if "unsupported version" not in str(error):
            raise
        raise VesicaError(
            f"{path} comes from a newer PostgreSQL than this server's"
            f" {db.info.server_version // 10000}: set VESICA_DATABASE_URL to one that is as new."
        ) from None
    if not (revision := re.search(r"FROM stdin;\n(\w+)", version)):
        raise VesicaError(f"{path} is not a backup of a vesica warehouse.")
    if revision[1] not in setup.revisions():
        raise VesicaError(f"{path} was made by a newer vesica: upgrade vesica.")
    return archive


def _holds_work(db: Connection) -> bool:
    if scalar(db, "select to_regclass('core.cohorts')"):
        tables = ("cohorts", "models", "resources", "genes")
        if any(scalar(db, f"select exists (select from core.{table})") for table in tables):
            return True
    passed_over = ["information_schema", "core", roles.PRIVATE]
    return bool(scalar(db, _HAS_OTHER_WORK, [passed_over, list(roles.SCHEMAS)]))


def _named(kind: str, entries: dict[str, str]) -> set[str]:
    found = (re.fullmatch(rf"{kind} - (.+) \S*", entry) for entry in entries.values())
    return {match[1] for match in found if match}


def _replay(db: Connection, archive: str, entries: dict[str, str]) -> None:
    """In one transaction, so a failure leaves what was there."""
    schemas = sorted({*roles.SCHEMAS, *_named("SCHEMA", entries)} - {"public"})
    left_out = tuple(
        f"{kind} {name} "
        for name in _named("EXTENSION", entries)
        if not _is_to_be_installed(db, name, schemas)
        for kind in ("EXTENSION -", "COMMENT - EXTENSION")
    )
    wanted = [n for n, e in entries.items() if not (_OPTIONAL.match(e) or e.startswith(left_out))]
    opening = sql.SQL(
        "\\set ON_ERROR_STOP on\nbegin; set client_min_messages = error; set lock_timeout = {};"
        " drop schema if exists {} cascade;"
    ).format(LOCK_TIMEOUT, sql.SQL(", ").join(map(sql.Identifier, schemas)))
    flags = ["--no-privileges", "--clean", "--if-exists"]
    is_done, said = _play(db, archive, wanted, flags, opening.as_string(db), "commit;")
    if not is_done:
        reason = clients.first_error(said)
        if "lock timeout" in reason:
            reason = "another session is reading the warehouse; end it, and run this again."
        raise VesicaError(f"Nothing was restored: {reason}")


def _is_to_be_installed(db: Connection, extension: str, dropped_schemas: list[str]) -> bool:
    """On a managed server, extensions are the administrator's: what is there stays."""
    query = "select extnamespace::regnamespace::text from pg_extension where extname = %s"
    if schema := scalar(db, query, [extension]):
        return schema in dropped_schemas
    try:
        with db.transaction(force_rollback=True):
            statement = sql.SQL("create extension {} schema public cascade")
            db.execute(statement.format(sql.Identifier(extension)))
    except (psycopg.errors.InsufficientPrivilege, psycopg.errors.FeatureNotSupported) as error:
        say(f"The extension {extension} is left out: {error.diag.message_primary}.")
        return False
    return True


def _replay_optional(db: Connection, archive: str, wanted: list[str]) -> None:
    said = _play(db, archive, wanted, [])[1] if wanted else ""
    for reason in dict.fromkeys(re.findall(r"ERROR: +(.*)", said)):
        say(f"A user's grant or materialized view must be made again: {reason}.")


def _play(
    db: Connection,
    archive: str,
    wanted: Iterable[str],
    flags: list[str],
    opening: str = "",
    closing: str = "",
) -> tuple[bool, str]:
    """Whether these entries ran, and what was said. A cut backup never reaches `closing`."""
    with tempfile.TemporaryFile("w+") as said, tempfile.NamedTemporaryFile("w") as listing:
        listing.writelines(f"{number};\n" for number in wanted)
        listing.flush()
        script = [*flags, "--no-owner", f"--use-list={listing.name}", "--file=-", archive]
        with subprocess.Popen(
            [clients.program(db, "psql"), *_PSQL_FLAGS],
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=said,
            env=clients.environment(db),
        ) as player:
            assert player.stdin
            player.stdin.write(f"{opening}\n".encode())
            reader = [clients.program(db, "pg_restore"), *script]
            is_read = not subprocess.run(reader, stdout=player.stdin, stderr=said).returncode
            player.communicate(f"\n{closing}\n".encode() if is_read else b"")
        said.seek(0)
        return is_read and not player.returncode, said.read()
