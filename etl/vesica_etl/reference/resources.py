"""From a descriptor and its files to the resources that analyses ask for by name."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path

import polars as pl

from vesica.dataset import Resource
from vesica.errors import VesicaError
from vesica_etl.download import RemoteFile, find, obtain
from vesica_etl.formats.numbers import to_numbers
from vesica_etl.formats.robjects import is_r_file
from vesica_etl.formats.table import find_column, read_table
from vesica_etl.reference.descriptor import Descriptor, Table
from vesica_etl.reference.gmt import read_gmt
from vesica_etl.reference.layouts import READERS, named_columns
from vesica_etl.reference.r_tables import ROW_NAME, r_table

_SET_COLUMNS = {
    "gene_set": ("gene_set", "set", "gs_name", "term", "pathway", "source", "tf"),
    "gene": ("gene", "gene_symbol", "symbol", "target"),
}
_TITLE_OR_HEADER = re.compile(r"(?i)gene|symbol| |^(x|name|id)$")
_WEIGHT_COLUMN: dict[str, tuple[str, ...]] = {"weight": ("weight", "mor")}


def read_resources(
    descriptor: Descriptor, folder: Path | None, files: Mapping[str, Path]
) -> list[Resource]:
    """The descriptor's tables; where `files` gives some by name, and no folder the rest, those."""
    is_brought = folder is None and any(table.name in files for table in descriptor.tables)
    found = []
    for table in descriptor.tables:
        own = files.get(table.name) or _shared_file(descriptor, table, files)
        if is_brought and not own:
            continue
        file = table.file or descriptor.file
        assert file is not None
        rows = _read(own, table) if own else _published(file, table, folder)
        title = descriptor.title + (f", from {own.name}" if own else "")
        found.append(
            Resource(
                table.name, title, descriptor.citation, descriptor.terms, rows, table.is_gene_sets
            )
        )
    return found


def own_gene_sets(name: str, path: Path) -> Resource:
    """A user's collection: a GMT, a table of gene_set, gene and any weight, or a list of genes."""
    rows = _cells(path, Table(name=name, is_gene_sets=True))
    if not find_column(rows.columns, *_SET_COLUMNS["gene_set"]):
        rows = _as_one_set(rows, name, path)
    is_signed = find_column(rows.columns, *_WEIGHT_COLUMN["weight"])
    form = Table(name=name, is_gene_sets=True, numbers=_WEIGHT_COLUMN if is_signed else {})
    rows = _shaped(rows, form, path)
    return Resource(name, f"Gene sets from {path.name}", path.name, "Its owner's", rows, True)


def _as_one_set(rows: pl.DataFrame, name: str, path: Path) -> pl.DataFrame:
    """A list needs no header, so its first line may be a gene. Other tables stay as they are."""
    first = rows.columns[0]
    if rows.width == 1:
        genes = list(dropwhile(_TITLE_OR_HEADER.search, [first, *rows[first].drop_nulls()]))
        if several := next((gene for gene in genes if " " in gene), None):
            raise VesicaError(f"{path.name}: {several!r} is not one gene; write one symbol a line.")
        rows = pl.DataFrame({"gene": genes}, {"gene": pl.String})
    elif not find_column([first], *_SET_COLUMNS["gene"]):
        return rows
    return rows.with_columns(gene_set=pl.lit(name))


def _shared_file(descriptor: Descriptor, table: Table, files: Mapping[str, Path]) -> Path | None:
    """An R file that is given for the first table serves the others that lie in it."""
    path = files.get(descriptor.tables[0].name)
    return path if path and is_r_file(path) and table.file is None else None


def _published(file: RemoteFile, table: Table, folder: Path | None) -> pl.DataFrame:
    file = replace(file, also=(*table.also, *file.also))
    if not table.parts:
        return _read(obtain(file, folder), table)
    if folder and (whole := find(file, folder)):
        return _read(whole, table)
    sets = []
    for part in table.parts:
        url = file.url and file.url.format(part=part)
        path = obtain(RemoteFile(file.name.format(part=part), url), folder)
        sets.append(_read(path, table.model_copy(update={"set_name": part})))
    return pl.concat(sets)


def _read(path: Path, table: Table) -> pl.DataFrame:
    return _shaped(_cells(path, table), table, path)


def _cells(path: Path, table: Table) -> pl.DataFrame:
    if table.is_gene_sets and ".gmt" in path.name.lower():
        return read_gmt(path)
    if table.reader:
        return READERS[table.reader](path)
    if is_r_file(path):
        return r_table(path, table.r_path)
    return named_columns(path, table.names) if table.names else read_table(path)


def _shaped(rows: pl.DataFrame, table: Table, path: Path) -> pl.DataFrame:
    for column, values in table.keep.items():
        if column in rows.columns:
            rows = rows.filter(pl.col(column).is_in(values))
    if table.set_name:
        rows = rows.with_columns(gene_set=pl.lit(table.set_name))
    if table.text or table.is_gene_sets:
        rows = _selected(rows, table, path)
    if rows.is_empty() or (table.is_matrix and rows.width <= len(table.text)):
        raise VesicaError(f"{path.name} holds nothing of {table.name}; check that it is the file.")
    if table.mend:
        rows = rows.with_columns(pl.col(pl.String).replace(table.mend))
    if table.is_gene_sets:
        return rows.drop_nulls(["gene_set", "gene"]).unique(maintain_order=True)
    return rows


def _selected(rows: pl.DataFrame, table: Table, path: Path) -> pl.DataFrame:
    wanted = {**(_SET_COLUMNS if table.is_gene_sets else {}), **table.text, **table.numbers}
    source_of = {name: _column(rows, name, others, path) for name, others in wanted.items()}
    columns = [
        to_numbers(rows[source], source=path.name).alias(name)
        if name in table.numbers
        else rows[source].cast(pl.String).alias(name)
        for name, source in source_of.items()
    ]
    if table.is_matrix:
        rest = rows.drop(*source_of.values(), ROW_NAME, strict=False)
        columns += [to_numbers(column, source=path.name) for column in rest]
    return pl.DataFrame(columns)


def _column(rows: pl.DataFrame, name: str, others: tuple[str, ...], path: Path) -> str:
    if found := find_column(rows.columns, name, *filter(None, others)):
        return found
    if "" in others and rows.columns:
        return rows.columns[0]
    hint = ", write one gene a line, or name it .gmt if it is a GMT" if name == "gene_set" else ""
    raise VesicaError(f"{path.name} has no column '{name}'; check that it is the file{hint}.")
