"""Loading and dropping cohorts."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vesica import registry
from vesica.api.warehouse import Warehouse
from vesica.commas import listed
from vesica.dataset import Dataset
from vesica.store import cohorts
from vesica.store.account import Account, account
from vesica.store.reference import read_catalogue
from vesica_etl.flags import Flags
from vesica_etl.harmonize.derive import derive, expression_notes
from vesica_etl.resolve import cohort_name, resolve

_OUTCOMES = {
    "loaded": ("Loaded.", "Dry run: this would be loaded, and nothing was written."),
    "replaced": (
        "Replaced.",
        "Dry run: this would replace the cohort (with --replace), and nothing was written.",
    ),
    "unchanged": ("Already loaded: nothing changed.", "Dry run: already loaded, as it is."),
}


@dataclass(frozen=True)
class Load:
    cohort: str
    outcome: str  # loaded, replaced or unchanged
    account: Account
    notes: list[str]
    is_dry_run: bool

    def __str__(self) -> str:
        notes = [f"  note: {note}" for note in self.notes]
        return "\n".join([*self.account.lines(), *notes, _OUTCOMES[self.outcome][self.is_dry_run]])


def read_source(
    source: str | Path,
    *,
    name: str | None = None,
    folder: Path | str | None = None,
    layers: Collection[str] | None = None,
    **flags: Any,
) -> tuple[Dataset, list[str]]:
    """A source, harmonized, and the notes on it. No database is needed."""
    name = name or cohort_name(str(source))
    cohorts.check_name(name)
    given = Flags.parse({k: v for k, v in flags.items() if v is not None}, "the flags")
    if isinstance(layers, str):
        layers = [name.replace("-", "_") for name in listed(layers)]
    assembly = resolve(
        str(source), registry.sources(), given, Path(folder) if folder else None, layers
    )
    return assembly.dataset(name), assembly.remarks.notes


def load(
    warehouse: Warehouse,
    source: str | Path,
    *,
    replace: bool = False,
    dry_run: bool = False,
    **options: Any,
) -> Load:
    """What `vesica load` does. Options are named as its flags are, and `folder` is --from."""
    return write(warehouse, *read_source(source, **options), replace=replace, dry_run=dry_run)


def write(
    warehouse: Warehouse, dataset: Dataset, notes: list[str], *, replace: bool, dry_run: bool
) -> Load:
    with warehouse.transaction(commit=not dry_run) as db:
        outcome = cohorts.write_cohort(db, dataset, derive, replace or dry_run)
        if "expression" in dataset.layers:
            expression = dataset.layers["expression"]
            notes = [*notes, *expression_notes(expression, read_catalogue(db))]
        return Load(dataset.name, outcome, account(db, dataset.name), notes, dry_run)
