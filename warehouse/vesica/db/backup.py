"""Backups, in pg_dump's custom format: all that the owner and the warehouse's users have made."""

from datetime import UTC, datetime
from pathlib import Path

from vesica import settings
from vesica.db import clients, roles
from vesica.db.connection import Connection
from vesica.files import drafting
from vesica.progress import say

# A managed server's provider keeps things in the database that the owner cannot read or replace.
_OF_STRANGERS = """
with schemas as (
    select oid, nspname, pg_has_role(nspowner, 'usage') or nspname = 'public' as is_ours
    from pg_namespace where nspname !~ '^pg_' and nspname <> 'information_schema')
select 'schema', quote_ident(nspname), pg_get_userbyid(nspowner)
from schemas join pg_namespace using (oid, nspname) where not is_ours
union all
select 'table', format('%I.%I', nspname, relname), pg_get_userbyid(relowner)
from pg_class join schemas on schemas.oid = relnamespace
where is_ours and relkind in ('r', 'p', 'v', 'm', 'S', 'f') and not pg_has_role(relowner, 'usage')
    and pg_class.oid not in (select objid from pg_depend where deptype = 'e')"""
_EXTENSIONS = """select quote_ident(extname) from pg_extension
    where extnamespace::regnamespace::text <> all(%s)"""


def back_up(db: Connection, path: Path) -> None:
    """One snapshot, while others work on."""
    roles.check_owner(db, "make a backup")
    arguments = ["--format=custom", "--compress=1", f"--exclude-schema={roles.PRIVATE}"]
    strangers = db.execute(_OF_STRANGERS).fetchall()
    for kind, name, owner in strangers:
        say(f"The {kind} {name} is not backed up: it belongs to another role, {owner}.")
        arguments.append(f"--exclude-{kind}={name}")
    extensions = db.execute(_EXTENSIONS, [[name for _, name, _ in strangers]])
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
