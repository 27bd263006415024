"""The gene sets in which differing genes, or a list of genes, are over-represented.

Fisher's one-sided test. The background is the genes that could have been listed: those that were
measured and tested, and are in some set of the collection. With --groups, the genes that limma
calls up, those that it calls down, and both together are each a list. With --layer
methylation a gene is listed where any of its probes is called, which favours genes with
many probes.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import Field, model_validator

from vesica import variants
from vesica.analysis import Result, analysis
from vesica.blocks import Block, Chart, Run, literal
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.tables import Table, integer, number, text
from vesica_plugins.explain.calls import call_features
from vesica_plugins.explain.design import design
from vesica_plugins.explain.gene_sets import collection_name, measured_genes, measured_sets
from vesica_plugins.explain.options import CallOptions, Names, SetSizeOptions
from vesica_plugins.explain.probes import genes_of_probes
from vesica_plugins.figures.dots import draw_dots, height_for
from vesica_plugins.methods import overlap
from vesica_plugins.methods.multiple_testing import benjamini_hochberg

# (contrast, direction) -> one flag per gene
GeneLists = dict[tuple[str, str], NDArray[np.bool_]]

OVER_REPRESENTATION = Table(
    "over_representation",
    "One row per list of genes and gene set that have a gene in common.",
    groups=text("The grouping or score; NULL for a user's list."),
    contrast=text("The contrast whose genes were listed, or the list's name."),
    direction=text("up, down or both."),
    collection=text("The collection of gene sets."),
    gene_set=text("The set."),
    overlap=integer("Listed genes in the set."),
    set_size=integer("Background genes in the set."),
    listed=integer("Listed genes in the background."),
    background=integer("Genes that were tested and are in some set of the collection."),
    fold_enrichment=number("The overlap over that expected by chance."),
    p_value=number("One-sided, hypergeometric."),
    fdr=number("Benjamini–Hochberg over the collection's sets, those with no overlap too."),
    genes=text("The overlap's genes, separated by spaces."),
)


class Options(CallOptions, SetSizeOptions):
    groups: str = ""
    """A grouping, a score or `tissue`, whose differing genes make the lists."""
    layer: Literal["expression", "methylation"] = "expression"
    """What differs by --groups. Probes need the reference data `methylation-probes`."""
    gene: Names = Field(default_factory=list)
    """A gene of your own list, in place of --groups; repeat the flag."""
    name: str = "listed genes"
    """The name of your own list."""
    sets: Names = Field(default=["go-bp"], min_length=1)
    """A collection of gene sets; repeat the flag for more."""

    @model_validator(mode="after")
    def _has_one_source(self) -> "Options":
        if bool(self.groups) == bool(self.gene):
            raise ValueError("Give either --groups or --gene")
        if self.gene and self.layer != "expression":
            raise ValueError("--layer goes with --groups")
        return self


def figures(run: Run) -> Iterator[Block]:
    # Up and down say more than the two together, which are all that a user's list has.
    wanted = "fdr <= 0.05" + (" and direction <> 'both'" if run.options["groups"] else "")
    lists = run.select(OVER_REPRESENTATION, "distinct contrast, direction", where=wanted)
    for contrast, direction in run.query(lists).sort(pl.all()).iter_rows():
        best = run.select(
            OVER_REPRESENTATION,
            "collection, gene_set, fold_enrichment, overlap, fdr,"
            " row_number() over (partition by collection order by p_value, gene_set) as place",
            where=f"{wanted} and contrast = {literal(contrast)} and direction = '{direction}'",
        )
        sql = (
            "select gene_set as name, fold_enrichment as x, overlap as size, fdr"
            f" from ({best}) best where place <= {max(24 // len(run.options['sets']), 5)}"
            " order by collection, place"
        )
        yield Chart(
            f"{run.name}: {contrast}" + f", {direction}" * (direction != "both"),
            sql,
            partial(draw_dots, x_title="Fold enrichment", size_title="Genes"),
            "The sets of each collection with the smallest p-values, at FDR ≤ 0.05.",
            inches=(8.0, height_for(run.query(sql).height)),
        )


@analysis(tables=[OVER_REPRESENTATION], figures=figures)
def over_representation(cohort: Cohort, options: Options) -> Result:
    genes, lists = _called(cohort, options) if options.groups else _listed(cohort, options)
    rows = pl.concat(
        tested
        for collection in dict.fromkeys(options.sets)
        for tested in _in_collection(cohort, collection, genes, lists, options)
    )
    lines = [_summary(rows, *key, flags.sum()) for key, flags in lists.items()]
    found = cohort.find_genes(options.gene)
    if absent := [gene for gene in dict.fromkeys(options.gene) if gene not in found]:
        lines.append(f"Not measured in {cohort.name}, and so left out: {', '.join(absent)}.")
    return Result(
        {OVER_REPRESENTATION: rows.with_columns(groups=pl.lit(options.groups or None))},
        name=collection_name(options.sets, options.groups or options.name),
        variant=variants.combined(options.variant, "methylation" * (options.layer != "expression")),
        summary="\n".join(lines),
    )


def _listed(cohort: Cohort, options: Options) -> tuple[Sequence[str], GeneLists]:
    genes, listed = cohort.layer().features, set(measured_genes(cohort, options.gene))
    return genes, {(options.name, "both"): np.array([gene in listed for gene in genes])}


def _called(cohort: Cohort, options: Options) -> tuple[Sequence[str], GeneLists]:
    compared, lists = design(cohort, options, options.layer), {}
    features = compared.matrix.features
    probes = genes_of_probes(cohort, features) if options.layer == "methylation" else None
    for (contrast,), rows in call_features(compared, options).group_by(
        "contrast", maintain_order=True
    ):
        up, down = (rows["direction"].eq_missing(way).to_numpy() for way in ("up", "down"))
        for direction, flags in {"up": up, "down": down, "both": up | down}.items():
            if flags.any():
                lists[str(contrast), direction] = flags
    if not lists:
        raise NotApplicableError(
            f"No gene differs by {options.groups!r} in {cohort.name} at these limits:"
            " see --fdr and --min-change, or run gsea, which needs none."
        )
    return (features, lists) if probes is None else _by_gene(probes, lists)


def _by_gene(probes: pl.DataFrame, lists: GeneLists) -> tuple[Sequence[str], GeneLists]:
    genes, rows = probes["gene"].unique().sort(), probes["row"].to_numpy()
    return genes.to_list(), {
        key: genes.is_in(probes["gene"].filter(flags[rows]).implode()).to_numpy()
        for key, flags in lists.items()
    }


def _in_collection(
    cohort: Cohort, collection: str, genes: Sequence[str], lists: GeneLists, options: Options
) -> Iterator[pl.DataFrame]:
    annotated = set(cohort.library.genes_in(collection))
    in_background = np.array([gene in annotated for gene in genes])
    background = np.array(genes, dtype=object)[in_background]
    sets = measured_sets(cohort, collection, {g: i for i, g in enumerate(background)}, options)
    for (contrast, direction), flags in lists.items():
        listed = flags[in_background]
        found = overlap.over_representation(listed, list(sets.values()))
        yield pl.DataFrame(
            {
                "contrast": contrast,
                "direction": direction,
                "collection": collection,
                "gene_set": list(sets),
                **vars(found),
                "listed": int(listed.sum()),
                "background": len(background),
                "fdr": benjamini_hochberg(found.p_value),
                "genes": [" ".join(background[rows[listed[rows]]]) for rows in sets.values()],
            }
        ).filter(pl.col("overlap") > 0)


def _summary(rows: pl.DataFrame, contrast: str, direction: str, n_genes: int) -> str:
    found = rows.filter(pl.col("fdr") <= 0.05, contrast=contrast, direction=direction)
    first = f", first {found.sort('p_value')['gene_set'][0]}" if found.height else ""
    return f"{contrast}, {direction} ({n_genes} genes): {found.height} sets at FDR 0.05{first}."
