"""Alembic migrations. `python -m vesica.db.migrate MESSAGE` drafts the next from `tables.py`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from vesica.db.connection import LOCK_TIMEOUT, Connection, conninfo, open_connection
from vesica.db.setup import MIGRATIONS, revisions
from vesica.db.tables import metadata


def _is_ours(name: str | None, kind: str, parents: Any) -> bool:
    return kind != "schema" or name == "core"


CONTEXT_OPTIONS: dict[str, Any] = {
    "target_metadata": metadata,
    "version_table_schema": "core",
    "include_schemas": True,
    "include_name": _is_ours,
}


@contextmanager
def alembic_config(db: Connection) -> Iterator[Config]:
    """All that is done with it is one transaction."""
    engine = sa.create_engine(
        "postgresql+psycopg://", connect_args=conninfo(db), poolclass=sa.NullPool
    )
    with engine.begin() as connection:
        connection.exec_driver_sql(f"set lock_timeout = '{LOCK_TIMEOUT}'")
        connection.exec_driver_sql("create schema if not exists core")
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        yield config


def upgrade(db: Connection) -> None:
    try:
        with alembic_config(db) as config:
            command.upgrade(config, "head")
    except sa.exc.DBAPIError as error:
        # The driver's own error is the one that the command line can explain.
        raise error.orig or error from None


if __name__ == "__main__":
    with open_connection() as own, alembic_config(own) as drafting:
        command.upgrade(drafting, "head")
        number = f"{len(revisions()) + 1:04}"
        command.revision(drafting, sys.argv[1], autogenerate=True, rev_id=number)
