"""Loading the gene catalogue and other reference data."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from vesica.api.warehouse import Warehouse
from vesica.catalogue import Catalogue
from vesica.dataset import Resource
from vesica.db.connection import Connection
from vesica.store import artifacts
from vesica.store.reference import write_catalogue, write_resource
from vesica_etl.harmonize.derive import derive
from vesica_etl.reference.gather import GENES, Gathered, gather


class Entry(NamedTuple):
    name: str
    changed: bool
    content: str
    terms: str


@dataclass(frozen=True)
class ReferenceAccount:
    entries: Sequence[Entry]
    missing: Mapping[str, str]  # name -> why, and the way out
    failed: bool  # a file is unreadable, or the catalogue or something named could not be had
    dry_run: bool
    kept: Sequence[str] = ()  # the user's own files, which stand in for the published ones

    def __str__(self) -> str:
        done = "would load" if self.dry_run else "loaded"
        names = [*self.missing, *self.kept, *(entry.name for entry in self.entries)]
        width = max(map(len, names), default=0)
        lines = [
            f"{name:{width}}  {done if changed else 'unchanged':10}  {content}. Terms: {terms}"
            for name, changed, content, terms in self.entries
        ]
        lines += [
            f"{name:{width}}  {'kept':10}  Your own file stays, until you name it with --only."
            for name in self.kept
        ]
        lines += [f"{name:{width}}  not loaded  {why}" for name, why in self.missing.items()]
        return "\n".join(lines)


def load_reference(
    warehouse: Warehouse,
    folder: Path | None = None,
    only: Sequence[str] = (),
    files: Mapping[str, Path] | None = None,
    dry_run: bool = False,
) -> ReferenceAccount:
    """One transaction, in which a new catalogue also maps every loaded cohort's genes again.

    `folder` holds the published files, and nothing is downloaded. `only` and `files` name what to
    load; a name in `files` that is not built in makes a collection of gene sets. What came from
    `files` is replaced only by a load that names it.
    """
    gathered = gather(folder, only, {name: Path(path) for name, path in (files or {}).items()})
    entries = []
    with warehouse.transaction(commit=not dry_run) as db:
        if catalogue := gathered.catalogue:
            changed = write_catalogue(db, catalogue, derive)
            entries.append(Entry(GENES, changed, _describe(catalogue), "HGNC's and GENCODE's"))
        kept = [] if only or files else _set_aside(db, gathered)
        for name, resources in gathered.resources.items():
            is_own = any(resource.name in (files or {}) for resource in resources)
            artifacts.update(db, {artifacts.own_file(name): "yes" if is_own else artifacts.GONE})
            changes = [write_resource(db, resource) for resource in resources]
            entries.append(Entry(name, any(changes), _size(resources), resources[0].terms))
        has_catalogue = artifacts.checksum_of(db, artifacts.CATALOGUE) != artifacts.GONE
    falls_short = gathered.absent if only or files else not (has_catalogue and entries)
    missing = gathered.unreadable | gathered.absent
    failed = bool(falls_short or gathered.unreadable)
    return ReferenceAccount(entries, missing, failed, dry_run, kept)


def _set_aside(db: Connection, gathered: Gathered) -> list[str]:
    """Takes out what the user has brought a file for, and returns its names."""
    kept = []
    for group in (gathered.resources, gathered.absent, gathered.unreadable):
        for name in list(group):
            if artifacts.checksum_of(db, artifacts.own_file(name)):
                kept.append(name)
                del group[name]
    return kept


def _describe(catalogue: Catalogue) -> str:
    genes = catalogue.genes
    return f"{genes.height:,} genes, {genes['length'].count():,} with a length"


def _size(resources: Sequence[Resource]) -> str:
    if len(resources) > 1:
        return f"{len(resources)} tables"
    table = resources[0].table
    if not resources[0].is_gene_sets:
        return f"{table.height:,} rows"
    sets = table["gene_set"].n_unique()
    return f"{table['gene'].n_unique():,} genes in {sets:,} set{'s' * (sets > 1)}"
