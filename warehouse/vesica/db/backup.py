"""Backups, in pg_dump's custom format: all that the owner can read, users' own schemas too."""

from datetime import UTC, datetime
from pathlib import Path

from vesica import settings
from vesica.db import clients, roles
from vesica.db.connection import Connection
from vesica.files import drafting
from vesica.progress import say

# A managed server's provider keeps things in the database that are closed to the owner.
_UNREADABLE = """
with schemas as (
    select oid, nspname, has_schema_privilege(oid, 'usage') as is_open
    from pg_namespace where nspname !~ '^pg_')
select 'schema', quote_ident(nspname) from schemas where not is_open
union all
select 'table', format('%I.%I', nspname, relname)
from pg_class join schemas on schemas.oid = relnamespace
where is_open and nspname <> 'information_schema' and relkind in ('r', 'p', 'v', 'm', 'S', 'f')
    and not has_table_privilege(pg_class.oid, 'select')
    and pg_class.oid not in (select objid from pg_depend where deptype = 'e')"""
_EXTENSIONS = """select quote_ident(extname) from pg_extension
    where extnamespace::regnamespace::text <> all(%s)"""


def back_up(db: Connection, path: Path) -> None:
    """One snapshot, while others work on."""
    roles.check_owner(db, "make a backup")
    arguments = ["--format=custom", "--compress=1", f"--exclude-schema={roles.PRIVATE}"]
    unreadable = db.execute(_UNREADABLE).fetchall()
    for kind, name in unreadable:
        say(f"The {kind} {name} is not backed up, since {db.info.user} may not read it.")
        arguments.append(f"--exclude-{kind}={name}")
    extensions = db.execute(_EXTENSIONS, [[name for _, name in unreadable]])
    arguments += [f"--extension={name}" for (name,) in extensions]
    with drafting(path) as draft:
        draft.touch(mode=0o600)  # it holds patients' data
        clients.run(db, "pg_dump", *arguments, f"--file={draft}")


def back_up_before(db: Connection, change: str) -> Path:
    folder = settings.home() / "backups"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    path = folder / f"before-{change}-{datetime.now(UTC):%Y%m%dT%H%M%S.%f}.dump"
    say(f"Backing up to {path}")
    back_up(db, path)
    return path
