"""The gene catalogue, and the one rule by which a name finds its gene."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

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

    def symbols(self, names: Iterable[str]) -> list[str]:
        """Each name's current symbol. A name that the catalogue cannot place stays as it is."""
        return [self._symbol_of.get(name.upper()) or name for name in names]
