"""A scratch copy of a warehouse, so that no benchmark changes the one that it starts from."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from unittest.mock import patch

import psycopg
from psycopg import sql
from psycopg.conninfo import make_conninfo

from benchmarks.cores import server_on_our_cores
from vesica import settings
from vesica.db.connection import conninfo, scalar
from vesica.db.setup import open_warehouse
from vesica.errors import VesicaError

_COPY_LOCK = 0x7665


@contextmanager
def scratch_copy() -> Iterator[str]:
    """Of the environment's warehouse. Inside, commands and `vesica.connect()` reach the copy."""
    with ExitStack() as held:
        if not settings.database_url():
            held.enter_context(server_on_our_cores(settings.home()))
        with open_warehouse() as db:
            source = conninfo(db)
        address = make_conninfo("", **source | {"dbname": "postgres"})
        admin = held.enter_context(psycopg.connect(address, autocommit=True))
        # The lock ends with its holder, so the copy that a killed run left is replaced by the next.
        take = "select pg_try_advisory_lock(%s, %s)"
        name = f"vesica_bench_{next(n for n in count() if scalar(admin, take, [_COPY_LOCK, n]))}"
        drop = f"drop database if exists {name} with (force)"
        admin.execute(drop)
        create = sql.SQL("create database {} template {} strategy file_copy")
        try:
            admin.execute(create.format(sql.Identifier(name), sql.Identifier(source["dbname"])))
        except psycopg.errors.ObjectInUse:
            raise VesicaError(
                "The benchmarks copy the warehouse, which is in use: close its other connections."
            ) from None
        held.callback(admin.execute, drop)
        url = make_conninfo("", **source | {"dbname": name})
        with patch.dict(os.environ, VESICA_DATABASE_URL=url):
            yield url
