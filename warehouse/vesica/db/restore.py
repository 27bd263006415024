"""Puts a backup in the warehouse's place, whole or not at all."""

import re
from pathlib import Path

import psycopg
from psycopg import sql

from vesica.db import clients, roles, setup
from vesica.db.archive import Archive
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
# Strangers are roles that the owner cannot act for, such as a managed server's provider.
_STRANGERS_SCHEMAS = """select nspname from pg_namespace where not pg_has_role(nspowner, 'usage')
    and nspname !~ '^pg_' and nspname not in ('public', 'information_schema')"""
_STRANGERS_IN_PUBLIC = """select distinct pg_get_userbyid(owner) from (
        select relowner, relnamespace from pg_class
        union all select proowner, pronamespace from pg_proc) as objects (owner, namespace)
    where namespace = to_regnamespace('public') and not pg_has_role(owner, 'usage')"""
_STRANGERS_RELATIONS = """select oid::regclass::text from pg_class
    where relkind in ('r', 'p', 'v', 'm') and not pg_has_role(relowner, 'usage')
        and oid not in (select objid from pg_depend where deptype = 'e')"""
_BEGIN = "\\set ON_ERROR_STOP on\nset client_min_messages = error; begin;"
_IS_READ = "another session is reading the warehouse; end it, and run this again."


def restore(db: Connection, path: Path, replace: bool) -> None:
    roles.check_owner(db, "restore a backup")
    archive = Archive(db, path)
    if archive.revision() not in setup.revisions():
        raise VesicaError(f"{path} was made by a newer vesica: upgrade vesica.")
    # A load that came between the safety backup and the restore would be in neither.
    with setting_up(db), writers_waiting(db):
        if _holds_work(db):
            if not replace:
                raise VesicaError(
                    "This warehouse is not empty: add --replace to put the backup in its place, or"
                    " restore into a new VESICA_HOME."
                )
            back_up_before(db, "restore")
        entries = _without_strangers(db, archive)
        _replay(db, archive, entries)
        setup.open_to_users(db)
        _replay_optional(archive, [n for n, entry in entries.items() if _OPTIONAL.match(entry)])
        if not setup.is_ready(db):
            setup.build(db, with_tests=False)
        db.execute("analyze")


def _holds_work(db: Connection) -> bool:
    if scalar(db, "select to_regclass('core.cohorts')"):
        tables = ("cohorts", "models", "resources", "genes")
        if any(scalar(db, f"select exists (select from core.{table})") for table in tables):
            return True
    passed_over = ["information_schema", "core", roles.PRIVATE]
    return bool(scalar(db, _HAS_OTHER_WORK, [passed_over, list(roles.SCHEMAS)]))


def _column(db: Connection, query: str) -> set[str]:
    return {value for (value,) in db.execute(query)}


def _without_strangers(db: Connection, archive: Archive) -> dict[str, str]:
    """What strangers have here stays as it is, whatever the backup holds of it."""
    entries, theirs = archive.entries(), set[str]()
    for schema in _column(db, _STRANGERS_SCHEMAS):
        itself = tuple(f"{kind} {schema} " for kind in ("SCHEMA -", *_about("SCHEMA")))
        theirs.update(archive.entries(schema), _starting(itself, entries))
    owners = tuple(f" {owner}" for owner in _column(db, _STRANGERS_IN_PUBLIC))
    for number, entry in archive.entries("public").items():
        if entry.endswith(owners):
            theirs.add(number)
    if theirs:
        names = sorted(_named("SCHEMA", {number: entries[number] for number in theirs}))
        say(f"What other roles own here is not restored over: {', '.join(names) or 'public'}.")
    return {number: entry for number, entry in entries.items() if number not in theirs}


def _about(kind: str) -> tuple[str, str]:
    return f"COMMENT - {kind}", f"ACL - {kind}"


def _starting(beginnings: tuple[str, ...], entries: dict[str, str]) -> list[str]:
    return [number for number, entry in entries.items() if entry.startswith(beginnings)]


def _named(kind: str, entries: dict[str, str]) -> set[str]:
    found = (re.fullmatch(rf"{kind} - (.+) \S*", entry) for entry in entries.values())
    return {match[1] for match in found if match}


def _replay(db: Connection, archive: Archive, entries: dict[str, str]) -> None:
    """In one transaction, so a failure leaves what was there."""
    schemas = sorted({*roles.SCHEMAS, *_named("SCHEMA", entries)} - {"public"})
    drop = sql.SQL("set local lock_timeout = {}; drop schema if exists {} cascade;").format(
        LOCK_TIMEOUT, sql.SQL(", ").join(map(sql.Identifier, schemas))
    )
    _check_strangers_lose_nothing(db, drop)
    left_out = tuple(
        f"{kind} {name} "
        for name in _named("EXTENSION", entries)
        if not _is_to_be_installed(db, name, schemas)
        for kind in ("EXTENSION -", *_about("EXTENSION"))
    )
    is_done, said = archive.play(
        [n for n, e in entries.items() if not (_OPTIONAL.match(e) or e.startswith(left_out))],
        *("--no-privileges", "--clean", "--if-exists"),
        opening=f"{_BEGIN} {drop.as_string(db)}",
        closing="commit;",
    )
    if not is_done:
        reason = _IS_READ if "lock timeout" in said else clients.first_error(said)
        raise VesicaError(f"Nothing was restored: {reason}")


def _check_strangers_lose_nothing(db: Connection, drop: sql.Composed) -> None:
    """A view goes with the table that it reads, and a stranger's could not be made again."""
    before = _column(db, _STRANGERS_RELATIONS)
    try:
        with db.transaction(force_rollback=True):
            db.execute(drop)
            lost = before - _column(db, _STRANGERS_RELATIONS)
    except psycopg.errors.LockNotAvailable:
        raise VesicaError(f"Nothing was restored: {_IS_READ}") from None
    if lost:
        raise VesicaError(
            f"Nothing was restored, since {', '.join(sorted(lost))} of another role would be lost:"
            " ask its owner to drop it, or restore into an empty database."
        )


def _is_to_be_installed(db: Connection, extension: str, dropped_schemas: list[str]) -> bool:
    """On a managed server, extensions are the administrator's: what is there stays."""
    query = "select extnamespace::regnamespace::text from pg_extension where extname = %s"
    if schema := scalar(db, query, [extension]):
        return schema in dropped_schemas
    try:
        with db.transaction(force_rollback=True):
            statement = sql.SQL("set local search_path = public; create extension {} cascade")
            db.execute(statement.format(sql.Identifier(extension)))
    except (psycopg.errors.InsufficientPrivilege, psycopg.errors.FeatureNotSupported) as error:
        say(f"The extension {extension} is left out: {error.diag.message_primary}.")
        return False
    return True


def _replay_optional(archive: Archive, wanted: list[str]) -> None:
    said = archive.play(wanted)[1] if wanted else ""
    for reason in dict.fromkeys(re.findall(r"ERROR: +(.*)", said)):
        say(f"A user's grant or materialized view must be made again: {reason}.")
