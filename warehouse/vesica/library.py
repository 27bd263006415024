"""What an analysis can read beside its own cohort."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import TYPE_CHECKING

import polars as pl

from vesica.catalogue import Catalogue
from vesica.dataset import Resource
from vesica.errors import NotApplicableError
from vesica.models import FrozenModel

if TYPE_CHECKING:
    from vesica.cohort import Cohort


@dataclass(frozen=True, eq=False)
class Library:
    """The runner fills it on demand; a test fills it with plain dictionaries."""

    resources: Mapping[str, Resource] = field(default_factory=dict)
    models: Mapping[str, FrozenModel] = field(default_factory=dict)
    cohorts: Mapping[str, "Cohort"] = field(default_factory=dict)
    # At most one entry, "genes": a mapping, so that it too is read on demand.
    catalogues: Mapping[str, Catalogue] = field(default_factory=dict)

    @property
    def catalogue(self) -> Catalogue:
        return self.catalogues.get("genes") or Catalogue()

    def table(self, name: str, where_to_get: str | None = None) -> pl.DataFrame:
        """A table of reference data, as it was loaded."""
        if name not in self.resources:
            way_out = where_to_get or (
                f"`vesica load reference --only {name}` loads it, or says where to get it"
            )
            raise NotApplicableError(
                f"The reference data {name!r} is not loaded{similar(name, self.resources)}:"
                f" {way_out}."
            )
        return self.resources[name].table

    def gene_sets(self, collection: str) -> dict[str, list[str]]:
        """The sets of a collection, each as current symbols without repeats."""
        rows = self.table(collection)
        if not self.resources[collection].is_gene_sets:
            raise NotApplicableError(
                f"{collection!r} is not a collection of gene sets: see `reference_data`."
            )
        symbols = pl.Series(self.catalogue.symbols(rows["gene"]), dtype=pl.String)
        members = rows.select("gene_set", gene=symbols).group_by("gene_set", maintain_order=True)
        return dict(members.agg(pl.col("gene").unique(maintain_order=True)).iter_rows())

    def genes_in(self, collection: str) -> list[str]:
        """Every gene in any set of a collection."""
        return sorted({gene for genes in self.gene_sets(collection).values() for gene in genes})

    def model(self, name: str) -> FrozenModel:
        if name not in self.models:
            raise NotApplicableError(
                f"There is no signature or classifier {name!r}{similar(name, self.models)}:"
                " see `vesica list signatures`."
            )
        return self.models[name]

    def cohort(self, name: str) -> "Cohort":
        if name not in self.cohorts:
            raise NotApplicableError(
                f"The cohort {name!r} is not loaded{similar(name, self.cohorts)}:"
                " see `vesica list cohorts` and `vesica load --help`."
            )
        return self.cohorts[name]


def similar(name: str, known: Mapping[str, object] | list[str]) -> str:
    """A hint for an error message, where a known name is close to the one typed."""
    close = get_close_matches(name.lower(), list(known), n=1, cutoff=0.85)
    return f" (did you mean {close[0]!r}?)" if close else ""
