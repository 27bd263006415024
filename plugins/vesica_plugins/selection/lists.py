"""Lists of genes or pairs. One step keeps a list under a name, and the next takes it by that."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, NamedTuple, Self

import polars as pl
from pydantic import Field, StringConstraints, model_validator

from vesica import variants
from vesica.analysis import BaseOptions
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.library import similar
from vesica.tables import Table, integer, text

Name = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9_.-]{0,62}$")]

_FILE_SUFFIXES = (".txt", ".csv", ".tsv", ".gmt", ".grp", ".xlsx", ".xls", ".gz")
# Papers cite MSigDB's sets by their names alone, which begin with the collection's.
_COLLECTION_OF_PREFIX = {
    "HALLMARK": "hallmark",
    "KEGG": "kegg",
    "REACTOME": "reactome",
    "GOBP": "go-bp",
    "GOCC": "go-cc",
    "GOMF": "go-mf",
}

LIST_NAME = text("The list, by which `--genes` takes it.")
GENE = text("The gene.")
OTHER_GENE = text("In a pair: its value is 1 where `gene` is strictly above this one.")
FEATURE_LISTS = Table(
    "feature_lists",
    "One row per gene or pair that a step kept.",
    name=LIST_NAME,
    position=integer("Its place in the list, from 0."),
    gene=GENE,
    other_gene=OTHER_GENE,
)
FEATURE_COUNTS = Table(
    "feature_counts",
    "One row per list and stage of the step that made it: how many genes or pairs were left.",
    name=LIST_NAME,
    position=integer("The stage's order, from 0."),
    stage=text("The stage; the last is `kept`."),
    features=integer("Genes or pairs."),
)
LIST_TABLES = (FEATURE_LISTS, FEATURE_COUNTS)


class NothingKeptError(NotApplicableError):
    """An earlier step kept too little to go on with. For a recipe, that is an empty model."""


class Feature(NamedTuple):
    gene: str
    other_gene: str | None = None

    def __str__(self) -> str:
        return self.gene if self.other_gene is None else f"{self.gene} > {self.other_gene}"


class Source(BaseOptions):
    genes: str | None = None
    """A collection of gene sets, COLLECTION:SET, a list that an earlier step kept, a signature's
    terms, biotype:lncRNA and the like, or `all`."""
    gene: list[str] = Field(default_factory=list)
    """In place of --genes: a gene, or a pair as A>B; repeat the flag for more."""

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.genes is None) == (not self.gene):
            raise ValueError("give either --genes or --gene")
        return self

    def wanted(self, cohort: Cohort) -> list[Feature]:
        if self.genes is not None:
            return find_list(cohort, self.genes)
        return [Feature(*(part.strip() for part in entry.split(">", 1))) for entry in self.gene]


def find_list(cohort: Cohort, name: str) -> list[Feature]:
    library, (collection, _, member) = cohort.library, name.partition(":")
    if name == "all":
        return [Feature(gene) for gene in cohort.layer().features]
    if collection == "biotype":
        return _of_biotype(cohort, member)
    if collection in library.resources:
        sets = library.gene_sets(collection)
        if member and member not in sets:
            alike = [known for known in sets if member.upper() in known.upper()]
            hint = f" (did you mean {collection}:{min(alike, key=len)}?)" if alike else ""
            raise NotApplicableError(
                f"{collection} has no set {member!r}{hint}: see `gene_sets` in SQL."
            )
        return [Feature(gene) for gene in (sets[member] if member else library.genes_in(name))]
    if (kept := _kept_by_a_step(cohort, name)) is not None:
        return kept
    if name in library.models and "terms" in (document := library.models[name].document):
        return [
            Feature(term["gene"], term.get("other")) for term in document["terms"] if "gene" in term
        ]
    raise NotApplicableError(
        f"{name!r} is no loaded collection of gene sets{similar(name, library.resources)}, no"
        f" signature and no list made in {cohort.name}: {_way_out(name)}."
    )


def _way_out(name: str) -> str:
    if Path(name).suffix.lower() in _FILE_SUFFIXES:
        return "load a file first, with `vesica load reference --file NAME=FILE`, and give its NAME"
    if (collection := _COLLECTION_OF_PREFIX.get(name.partition("_")[0].upper())) and "_" in name:
        return f"one set of a collection is written {collection}:{name.upper()}"
    return "`vesica load reference` loads gene sets, and one set of them is COLLECTION:SET"


def _of_biotype(cohort: Cohort, biotype: str) -> list[Feature]:
    genes = cohort.library.catalogue.genes
    symbols = genes.filter(pl.col("biotype").str.to_lowercase() == biotype.lower())["symbol"]
    if symbols.is_empty():
        raise NotApplicableError(
            f"No gene has the biotype {biotype!r}: see `genes` in SQL, after"
            " `vesica load reference`."
        )
    return [Feature(symbol) for symbol in symbols.sort()]


def _kept_by_a_step(cohort: Cohort, name: str) -> list[Feature] | None:
    """The latest list of that name that was made on these patients, or else on all."""
    counts = cohort.results(FEATURE_COUNTS, name=name)
    subset = pl.col("variant").map_elements(variants.subset_in, pl.String)
    usable = counts.filter(subset.is_in([cohort.subset, ""])).sort(subset, "run_id")
    if usable.is_empty():
        return None
    rows = cohort.results(FEATURE_LISTS, name=name).filter(run_id=usable["run_id"][-1])
    if rows.is_empty():
        raise NothingKeptError(f"The step that made {name} in {cohort.name} kept nothing.")
    return [Feature(*row) for row in rows.sort("position")["gene", "other_gene"].rows()]


def feature_rows(features: Sequence[Feature]) -> pl.DataFrame:
    return pl.DataFrame(features, dict.fromkeys(Feature._fields, pl.String), orient="row")


def list_tables(kept: Sequence[Feature], stages: Mapping[str, int]) -> dict[Table, pl.DataFrame]:
    counts = {**stages, "kept": len(kept)}
    stage_rows = pl.DataFrame({"stage": list(counts), "features": list(counts.values())})
    return {
        FEATURE_LISTS: feature_rows(kept).with_row_index("position"),
        FEATURE_COUNTS: stage_rows.with_row_index("position"),
    }


def named(name: str, tables: Mapping[Table, pl.DataFrame]) -> dict[Table, pl.DataFrame]:
    return {table: rows.with_columns(name=pl.lit(name)) for table, rows in tables.items()}
