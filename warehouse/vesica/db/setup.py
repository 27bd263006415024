"""Brings a database up to date: migrations, declared result tables, then the marts."""

import hashlib
from pathlib import Path

from vesica.db import dbt, roles
from vesica.db.connection import SEARCH_PATH, Connection, open_connection, scalar, setting_up
from vesica.errors import VesicaError
from vesica.progress import say

MIGRATIONS = Path(__file__).parent / "migrations"
_MARTS_KEY = "marts"


def open_warehouse(url: str | None = None) -> Connection:
    """A connection to a warehouse that is ready. Where it already is, this costs a few queries."""
    db = open_connection(url)
    if not is_ready(db):
        with setting_up(db):
            if not is_ready(db):
                build(db, with_tests=False)
    return db


def revisions() -> list[str]:
    return sorted(path.name.split("_")[0] for path in MIGRATIONS.glob("versions/*_*.py"))


def has_schema(db: Connection) -> bool:
    return bool(scalar(db, "select to_regclass('core.alembic_version')"))


def stored_revision(db: Connection) -> str | None:
    if not has_schema(db):
        return None
    revision: str | None = scalar(db, "select version_num from core.alembic_version")
    if revision and revision not in revisions():
        raise VesicaError(
            f"This warehouse was made by a newer vesica (schema {revision}; this one knows up to"
            f" {revisions()[-1]}): upgrade vesica."
        )
    return revision


def is_ready(db: Connection) -> bool:
    if stored_revision(db) != revisions()[-1]:
        return False
    built = scalar(db, "select checksum from core.artifacts where key = %s", [_MARTS_KEY])
    missing = scalar(
        db,
        "select count(*) from unnest(%s::text[]) as view where to_regclass(view) is null",
        [dbt.views()],
    )
    return bool(built == _fingerprint() and not missing)


def build(db: Connection, with_tests: bool) -> str:
    """Call it under `setting_up`. Returns dbt's account."""
    from vesica import registry
    from vesica.db import backup, migrate
    from vesica.db.result_tables import create_tables
    from vesica.store.models import publish_all

    roles.check_owner(db, "bring it up to date with this version of vesica, by `vesica build`")
    say("Building the warehouse's tables and views")
    if (revision := stored_revision(db)) != revisions()[-1]:
        _check_may_create(db)
        if revision:
            backup.back_up_before(db, "upgrade")
        migrate.upgrade(db)
    open_to_users(db)
    create_tables(db, registry.result_tables(), on_refusal=say)
    publish_all(db)
    # dbt commits view by view. Half-built marts must not pass for those of any version.
    db.execute(
        "delete from core.artifacts where key = %s and checksum <> %s", [_MARTS_KEY, _fingerprint()]
    )
    account = dbt.build(db, with_tests)
    db.execute(
        "insert into core.artifacts values (%s, %s)"
        " on conflict (key) do update set checksum = excluded.checksum",
        [_MARTS_KEY, _fingerprint()],
    )
    return account


def _check_may_create(db: Connection) -> None:
    if not scalar(db, "select has_database_privilege(current_database(), 'create')"):
        raise VesicaError(
            f"{db.info.user} may not make schemas in this database: ask the server's administrator"
            f' for `GRANT CREATE ON DATABASE "{db.info.dbname}" TO "{db.info.user}"`.'
        )


def open_to_users(db: Connection) -> None:
    """Their rights, and the search path by which psql and BI tools find the public names."""
    roles.grant_again(db)
    statement = scalar(
        db,
        """select format(
            case when pg_has_role(datdba, 'usage') then 'alter database %%I set search_path = %%s'
            else 'alter role session_user in database %%I set search_path = %%s' end,
            datname, %s::text)
        from pg_database where datname = current_database()""",
        [SEARCH_PATH],
    )
    db.execute(statement)


def _fingerprint() -> str:
    digest = hashlib.sha256(revisions()[-1].encode())
    for path in dbt.files():
        digest.update(path.read_bytes())
    return digest.hexdigest()
