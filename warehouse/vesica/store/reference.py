"""The gene catalogue and other reference data. Call the writers inside `writing`."""

import io
from collections.abc import Mapping
from typing import Any

import polars as pl

from vesica.catalogue import GENE_COLUMNS, NAME_COLUMNS, Catalogue
from vesica.dataset import Resource
from vesica.db.connection import Connection
from vesica.db.frames import copy_frame, read_frame
from vesica.store import artifacts, checksums
from vesica.store.matrices import Derive, derive_again

_last_read: dict[str, Catalogue] = {}


def read_catalogue(db: Connection) -> Catalogue:
    checksum = artifacts.checksum_of(db, artifacts.CATALOGUE)
    if checksum not in _last_read:
        _last_read.clear()
        _last_read[checksum] = Catalogue(
            _read_whole(db, "genes", GENE_COLUMNS), _read_whole(db, "gene_names", NAME_COLUMNS)
        )
    return _last_read[checksum]


def _read_whole(db: Connection, table: str, columns: Mapping[str, Any]) -> pl.DataFrame:
    """As one string: for such short rows, that takes half the time of `read_in_bulk`."""
    fields = ", ".join(f"coalesce({column}::text, '')" for column in columns)
    query = f"select string_agg(concat_ws(E'\\x1f', {fields}), E'\\x1e') from core.{table}"
    [(text,)] = db.execute(query).fetchall()
    if not text:
        return pl.DataFrame(schema=columns)
    rows = pl.read_csv(
        text.encode(),
        has_header=False,
        schema=columns,
        separator="\x1f",
        eol_char="\x1e",
        quote_char=None,
    )
    return rows.sort(next(iter(columns)))


def write_catalogue(db: Connection, catalogue: Catalogue, derive: Derive) -> bool:
    """Whether it changed. If so, every cohort's genes are mapped again."""
    checksum = checksums.of_text(*map(checksums.of_frame, (catalogue.genes, catalogue.names)))
    if checksum == artifacts.checksum_of(db, artifacts.CATALOGUE):
        return False
    for table, rows in (("genes", catalogue.genes), ("gene_names", catalogue.names)):
        db.execute(f"delete from core.{table}")
        copy_frame(db, "core", table, rows)
    derive_again(db, catalogue, derive)
    genes = read_frame(db, "select distinct gene from core.mutations where gene is not null")[
        "gene"
    ]
    db.execute(
        """update core.mutations set symbol = mapped.symbol
        from unnest(%s::text[], %s::text[]) as mapped (gene, symbol)
        where mutations.gene = mapped.gene and mutations.symbol <> mapped.symbol""",
        [genes.to_list(), catalogue.symbols(genes)],
    )
    artifacts.update(db, {artifacts.CATALOGUE: checksum})
    db.execute("select core.refresh_statistics('{genes, gene_names, matrices, matrix_rows}')")
    return True


def write_resource(db: Connection, resource: Resource) -> bool:
    """Whether it changed."""
    key = artifacts.resource(resource.name)
    checksum = checksums.of_text(resource.is_gene_sets, checksums.of_frame(resource.table))
    if checksum == artifacts.checksum_of(db, key):
        return False
    parquet = None
    if not resource.is_gene_sets:
        resource.table.write_parquet(buffer := io.BytesIO())
        parquet = buffer.getvalue()
    db.execute("delete from core.resources where name = %s", [resource.name])
    db.execute(
        "insert into core.resources (name, title, citation, terms, parquet)"
        " values (%s, %s, %s, %s, %b)",
        [resource.name, resource.title, resource.citation, resource.terms, parquet],
    )
    if resource.is_gene_sets:
        _write_gene_sets(db, resource.name, resource.table)
    artifacts.update(db, {key: checksum})
    return True


def _write_gene_sets(db: Connection, name: str, members: pl.DataFrame) -> None:
    weights = pl.col("weight").cast(pl.Float64) if "weight" in members.columns else pl.lit(None)
    sets = members.group_by("gene_set", maintain_order=True).agg("gene", weights.alias("weights"))
    with db.cursor() as cursor, cursor.copy("copy core.gene_sets from stdin") as copy:
        for position, (gene_set, genes, set_weights) in enumerate(sets.iter_rows()):
            copy.write_row((name, gene_set, position, genes, set_weights))


def read_resource(db: Connection, name: str) -> Resource:
    query = "select title, citation, terms, parquet from core.resources where name = %s"
    [(title, citation, terms, parquet)] = db.execute(query, [name], binary=True).fetchall()
    if parquet is not None:
        return Resource(name, title, citation, terms, pl.read_parquet(parquet))
    sets = read_frame(
        db,
        """select gene_set, array_to_string(genes, E'\\x1f') as gene, weights as weight
        from core.gene_sets where name = %s order by position""",
        [name],
    ).with_columns(pl.col("gene").str.split("\x1f"))
    if sets["weight"].has_nulls():
        members = sets.drop("weight").explode("gene")
    else:
        members = sets.explode("gene", "weight")
    return Resource(name, title, citation, terms, members, is_gene_sets=True)
