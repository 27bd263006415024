"""Between polars frames and PostgreSQL."""

import io
from typing import Any

import polars as pl
import psycopg
from psycopg import sql
from psycopg.types.numeric import FloatLoader
from psycopg.types.string import TextLoader

from vesica.db.connection import Connection

_TYPES: dict[str, Any] = {
    "bool": pl.Boolean,
    "int2": pl.Int64,
    "int4": pl.Int64,
    "int8": pl.Int64,
    "float4": pl.Float64,
    "float8": pl.Float64,
    "numeric": pl.Float64,
    "date": pl.Date,
    "timestamp": pl.Datetime(),
    "timestamptz": pl.Datetime(time_zone="UTC"),
    "interval": pl.Duration(),
    "bytea": pl.Binary,
}
_ROWS_A_WRITE = 100_000


def read_frame(db: Connection, query: Any, parameters: Any = None) -> pl.DataFrame:
    """A query's rows, typed even where there are none. JSON and rarer types come as text."""
    with db.cursor() as cursor:
        for as_text in ("json", "jsonb", "uuid", "time", "timetz", "inet"):
            cursor.adapters.register_loader(as_text, TextLoader)
        cursor.adapters.register_loader("numeric", FloatLoader)
        cursor.execute(query, parameters or None)
        return frame_of(cursor)


def frame_of(cursor: psycopg.Cursor[Any]) -> pl.DataFrame:
    if not (description := cursor.description):
        return pl.DataFrame()
    fields = list(zip(*cursor.fetchall(), strict=True)) or [()] * len(description)
    columns: dict[str, pl.Series] = {}
    for i, column in enumerate(description):
        info = cursor.adapters.types.get(column.type_code)
        kind = _TYPES.get(info.name, pl.String) if info else pl.String
        if info and column.type_code == info.array_oid:
            kind = pl.List(kind)
        name = f"{column.name}_{i + 1}" if column.name in columns else column.name
        values = list(fields[i])
        if kind == pl.String and not (info and info.name == "text"):
            values = [None if value is None else str(value) for value in values]
        columns[name] = pl.Series(values, dtype=kind)
    return pl.DataFrame(columns)


def copy_frame(db: Connection, schema: str, table: str, rows: pl.DataFrame) -> None:
    """Append by COPY. NaN becomes NULL."""
    if rows.is_empty():
        return
    statement = sql.SQL("copy {} ({}) from stdin (format csv)").format(
        sql.Identifier(schema, table), sql.SQL(", ").join(map(sql.Identifier, rows.columns))
    )
    with db.cursor() as cursor, cursor.copy(statement) as copy:
        for part in rows.fill_nan(None).iter_slices(_ROWS_A_WRITE):
            buffer = io.BytesIO()
            part.write_csv(buffer, include_header=False)
            copy.write(buffer.getbuffer())


def read_in_bulk(db: Connection, query: str, parameters: Any = None) -> pl.DataFrame:
    """As `read_frame`, for many rows of text, numbers and booleans: no Python object a value."""
    schema = read_frame(db, f"select * from ({query}) as rows limit 0", parameters).schema
    booleans = [name for name, kind in schema.items() if kind == pl.Boolean]
    text = io.BytesIO()
    statement = f"copy ({query}) to stdout csv header"
    with db.cursor() as cursor, cursor.copy(statement, parameters) as lines:
        text.writelines(lines)
    rows = pl.read_csv(text.getvalue(), schema={**schema, **dict.fromkeys(booleans, pl.String)})
    return rows.with_columns(pl.col(booleans) == "t")
