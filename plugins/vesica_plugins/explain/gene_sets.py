"""A collection of gene sets, fitted to the genes that were measured."""

from collections.abc import Mapping

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica_plugins.explain.options import SetSizeOptions
from vesica_plugins.methods.gene_set_index import Indices, index_sets


def measured_sets(
    cohort: Cohort, collection: str, row_of: Mapping[str, int], sizes: SetSizeOptions
) -> dict[str, Indices]:
    sets = index_sets(cohort.library.gene_sets(collection), row_of, sizes.min_size, sizes.max_size)
    if not sets:
        raise NotApplicableError(
            f"No set of {collection!r} has from {sizes.min_size} to {sizes.max_size} usable genes"
            f" in {cohort.name}: see --min-size and --max-size."
        )
    if not (sets := {name: rows for name, rows in sets.items() if len(rows) < len(row_of)}):
        raise NotApplicableError(
            f"The {len(row_of)} usable genes of {cohort.name} are all in one set of {collection!r},"
            " which leaves none to compare it with: this needs more genes, or more sets."
        )
    return sets


def measured_genes(cohort: Cohort, names: list[str], layer: str = "expression") -> list[str]:
    """The layer's rows for those of the names that it has."""
    if not (rows := sorted(set(cohort.find_genes(names, layer).values()))):
        raise NotApplicableError(f"{cohort.name} has none of these {len(names)} genes.")
    return rows


def collection_name(collections: list[str], subject: str) -> str:
    """A run's name, where it is of a subject in some collections."""
    return f"{subject} in {', '.join(sorted(set(collections)))}"
