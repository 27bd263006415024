"""The gene catalogue, and the one rule by which a name finds its gene."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from vesica.gene_names import as_r_writes, ensembl_id, entrez_id, genes_of_date

GENE_COLUMNS = {
    "symbol": pl.String,
    "gene_id": pl.String,
    "biotype": pl.String,
    "name": pl.String,
    "hgnc_id": pl.String,
    "entrez_id": pl.String,
    "chromosome": pl.String,
    "start_position": pl.Int64,
    "end_position": pl.Int64,
    "cytoband": pl.String,
    "length": pl.Int64,
}
NAME_COLUMNS = {"name": pl.String, "symbol": pl.String, "length": pl.Int64}

NO_GENE = "no gene is named"
SEVERAL_GENES = "measures several genes"
_PLACEHOLDERS = {"", "-", "--", "---", ".", "?", "NA", "N/A", "#N/A", "NULL"}
_SEPARATOR = re.compile(r"///|[;,|]")


@dataclass(frozen=True, eq=False)
class Catalogue:
    """Empty until `vesica load reference`.

    `genes` has one row per symbol. `names` has one row per upper-case name that means one gene (a
    symbol, an earlier one, an alias, an Entrez or unversioned Ensembl id), with its own exon length
    where it is an Ensembl id. A name that could mean several genes has a NULL symbol.
    """

    genes: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=GENE_COLUMNS))
    names: pl.DataFrame = field(default_factory=lambda: pl.DataFrame(schema=NAME_COLUMNS))

    @property
    def is_empty(self) -> bool:
        return self.genes.is_empty()

    @cached_property
    def _symbol_of(self) -> dict[str, str | None]:
        return dict(zip(self.names["name"].to_list(), self.names["symbol"].to_list(), strict=True))

    @cached_property
    def _symbol_of_dotted(self) -> dict[str, str | None]:
        changed = self.names.filter(pl.col("name").str.contains(r"[^\w.]|^\d.*\D"))
        found: dict[str, str | None] = {}
        for name, symbol in changed.select("name", "symbol").iter_rows():
            dotted = as_r_writes(name)
            found[dotted] = symbol if found.get(dotted, symbol) == symbol else None
        return found

    def symbols(self, names: Iterable[str]) -> list[str]:
        """Each name's current symbol. A name that the catalogue cannot place stays as it is."""
        given = list(names)
        # A collection of gene sets names each gene dozens of times.
        symbol_of = {name: self.place(name)[0] or name for name in set(given)}
        return [symbol_of[name] for name in given]

    def place(self, name: str) -> tuple[str | None, str | None]:
        """The name's symbol, or else why it stands for no single gene.

        An unknown name is its own symbol, and so is an alias that several genes share.
        """
        name = name.strip()
        key = name.upper()
        if key in _PLACEHOLDERS:
            return None, NO_GENE
        if key in self._symbol_of:
            return self._symbol_of[key] or name, None
        if gene_id := ensembl_id(name):
            return self._place_ensembl(gene_id, name)
        if (genes := genes_of_date(name)) is not None:
            if len(genes) == 1:
                return self._symbol_of.get(genes[0]) or genes[0], None
            meaning = " or ".join(genes) or "any of several genes"
            return None, f"a spreadsheet turned its symbol into a date, which may be {meaning}"
        if _SEPARATOR.search(name):
            return self._place_list(name)
        if "." in key and (symbol := self._symbol_of_dotted.get(key)):
            return symbol, None
        return self._symbol_of.get(entrez_id(name) or "") or name, None

    def _place_ensembl(self, gene_id: str, name: str) -> tuple[str | None, str | None]:
        if name.upper().count("ENSG") > 1:
            return self._place_list(name) if _SEPARATOR.search(name) else (None, SEVERAL_GENES)
        return self._symbol_of.get(gene_id) or gene_id, None

    def _place_list(self, name: str) -> tuple[str | None, str | None]:
        parts = [part.strip() for part in _SEPARATOR.split(name)]
        # "TP53|7157", as TCGA wrote it, is one gene with its id.
        if "|" in name and len(parts) == 2 and not parts[0].isdecimal():
            gene_id = parts[1] if parts[1].isdecimal() else ensembl_id(parts[1])
            if gene_id and not ensembl_id(parts[0]):
                return self._symbol_of.get(gene_id) or self.place(parts[0])[0] or gene_id, None
        named = [part for part in parts if part.upper() not in _PLACEHOLDERS]
        placed = {self.place(part) for part in named} or {(None, NO_GENE)}
        return placed.pop() if len(placed) == 1 else (None, SEVERAL_GENES)
