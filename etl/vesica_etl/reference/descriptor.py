"""The form of a reference descriptor, and those that come with vesica."""

import tomllib
from functools import cache
from importlib import resources
from typing import Literal

from pydantic import BaseModel, ConfigDict

from vesica_etl.download import RemoteFile


class _Form(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Table(_Form):
    """How one resource is read. Its file may be a table, a workbook, a GMT or R data."""

    name: str
    file: RemoteFile | None = None  # where it is not the descriptor's
    also: tuple[str, ...] = ()  # what a text copy of this table alone is called in a folder
    parts: tuple[str, ...] = ()  # a file per gene set: each fills {part} in the name and address
    r_path: tuple[str, ...] = ()  # the way down through the lists of an R object
    names: tuple[str, ...] = ()  # the columns of a file that has no header
    reader: str | None = None  # a function of layouts.py, for a layout of its own
    keep: dict[str, tuple[str, ...]] = {}  # column -> the values whose rows are kept
    # Our column -> what a file may call it; "" is its first column.
    text: dict[str, tuple[str, ...]] = {}
    numbers: dict[str, tuple[str, ...]] = {}
    is_matrix: bool = False  # every other column is kept too, as numbers
    is_gene_sets: bool = False
    set_name: str | None = None  # all the genes are one set
    mend: dict[str, str] = {}  # a misprint in the published file -> what was meant


class Descriptor(_Form):
    title: str
    citation: str
    terms: str
    download: Literal["always", "on request", "never"] = "always"
    file: RemoteFile | None = None
    tables: tuple[Table, ...]


@cache
def descriptors() -> dict[str, Descriptor]:
    folder = resources.files(__package__) / "descriptors"
    return {
        file.name.removesuffix(".toml"): Descriptor(**tomllib.loads(file.read_text("utf-8")))
        for file in sorted(folder.iterdir(), key=lambda file: file.name)
        if file.name.endswith(".toml")
    }
