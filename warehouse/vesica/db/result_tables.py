"""Makes the tables that analyses declare: `history.x` holds every run, `results.x` the current."""

from collections.abc import Callable, Iterable

from psycopg import sql

from vesica.db import dbt
from vesica.db.connection import Connection, writing
from vesica.db.roles import check_owner
from vesica.errors import VesicaError
from vesica.tables import Table


def existing_tables(db: Connection, among: list[str] | None = None) -> dict[str, dict[str, str]]:
    """The type of each column of each table, in their stored order."""
    found: dict[str, dict[str, str]] = {}
    rows = db.execute(
        """select relname, attname, format_type(atttypid, atttypmod)
        from pg_class join pg_attribute on attrelid = pg_class.oid
        where relnamespace = to_regnamespace('history') and relkind = 'r'
            and attnum > 0 and not attisdropped
            and relname = any(coalesce(%s::name[], array[relname]))
        order by relname, attnum""",
        [among],
    )
    for table, column, sql_type in rows:
        found.setdefault(table, {})[column] = sql_type
    return found


def create_tables(
    db: Connection, tables: Iterable[Table], on_refusal: Callable[[str], None] | None = None
) -> None:
    """In a short transaction of its own, so that no run holds a lock on a table's definition.

    With `on_refusal`, a table that cannot be made is named to it, and the others are made.
    """
    tables = list(tables)
    existing = existing_tables(db, [table.name for table in tables])
    if not (changed := [t for t in tables if not _is_stored(t, existing.get(t.name, {}))]):
        return
    check_owner(db, "add a plugin's result tables, by `vesica build`")
    with writing(db):
        db.execute("set local lock_timeout = '60s'")
        for table in changed:
            try:
                _create(db, table, existing_tables(db, [table.name]).get(table.name, {}))
            except VesicaError as error:
                if on_refusal is None:
                    raise
                on_refusal(str(error))


def _is_stored(table: Table, stored: dict[str, str]) -> bool:
    return all(stored.get(name) == column.sql_type for name, column in table.columns.items())


def _missing_columns(table: Table, stored: dict[str, str]) -> list[str]:
    for name, column in table.columns.items():
        if stored.get(name, column.sql_type) != column.sql_type:
            raise VesicaError(
                f"The result column {table.name}.{name} is stored as {stored[name]}, and a plugin"
                f" now declares it as {column.sql_type}, which could lose data: the plugin must"
                " give the new column another name."
            )
    return [name for name in table.columns if name not in stored]


def _create(db: Connection, table: Table, stored: dict[str, str]) -> None:
    if not (missing := _missing_columns(table, stored)):
        return
    if f"marts.{table.name}" in dbt.views():
        raise VesicaError(f"A plugin's result table has the name of the mart {table.name!r}.")
    history, view = sql.Identifier("history", table.name), sql.Identifier("results", table.name)
    if not stored:
        db.execute(sql.SQL("create table {} (row_number integer)").format(history))
    additions = [
        sql.SQL("add {} {}").format(sql.Identifier(name), sql.SQL(table.columns[name].sql_type))
        for name in missing
    ]
    db.execute(sql.SQL("alter table {} {}").format(history, sql.SQL(", ").join(additions)))
    if not stored:
        db.execute(sql.SQL("create index on {} (run_id)").format(history))
        if "name" in table.columns:
            db.execute(sql.SQL("create index on {} (name, cohort)").format(history))
    shown = [sql.Identifier(name) for name in (*stored, *missing) if name != "row_number"]
    db.execute(
        sql.SQL(
            "create or replace view {} as select {} from {}"
            " where run_id in (select run_id from core.runs where is_current)"
        ).format(view, sql.SQL(", ").join(shown), history)
    )
    comments = [
        sql.SQL("comment on view {} is {}").format(view, table.description),
        sql.SQL("comment on table {} is {}").format(history, f"Of every run. {table.description}"),
        sql.SQL("comment on column {}.row_number is 'The order within the run.'").format(history),
        *(
            sql.SQL("comment on column {}.{} is {}").format(
                relation, sql.Identifier(name), column.description
            )
            for relation in (history, view)
            for name, column in table.columns.items()
        ),
    ]
    db.execute(sql.SQL("; ").join(comments))
