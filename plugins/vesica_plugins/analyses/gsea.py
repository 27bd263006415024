"""Gene set enrichment analysis: the sets that lie towards one end of all the ranked genes.

Genes are ranked by their t statistic. By default the samples are permuted, which allows for the
correlation between a set's genes; with fewer than 7 in a class, the genes are. Permuting genes, as
clusterProfiler and fgsea do, gives far smaller p-values to co-expressed sets.
"""

from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np
import polars as pl
from pydantic import Field

from vesica import variants
from vesica.analysis import Result, analysis
from vesica.blocks import Block, Chart, Run, literal
from vesica.cohort import Cohort
from vesica.tables import Table, integer, number, text
from vesica_plugins.explain.design import Contrast, design, smaller_side
from vesica_plugins.explain.gene_sets import collection_name, measured_sets
from vesica_plugins.explain.options import ContrastOptions, Names, SetSizeOptions
from vesica_plugins.figures.dots import draw_dots, draw_running_sums, height_for
from vesica_plugins.methods import gsea as method
from vesica_plugins.methods.gene_set_index import Indices

FEWEST_SAMPLES_TO_PERMUTE = 7
CURVES_EACH_WAY = 3

_KEY = {
    "groups": text("The grouping or score."),
    "contrast": text("`A vs B`, where positive means higher in A; or `per SD` of a score."),
    "collection": text("The collection of gene sets."),
    "gene_set": text("The set."),
}
GSEA = Table(
    "gsea",
    "One row per contrast and gene set.",
    **_KEY,
    size=integer("The set's genes in the ranking."),
    es=number("The enrichment score: the running sum's furthest point from zero."),
    nes=number("The score over the mean of the permuted scores of its sign."),
    p_value=number("Among the permuted scores of its sign; never zero."),
    fdr=number("Subramanian's, from the permuted NES of the whole collection."),
    permuted=text("samples or genes."),
    leading_edge=text("The genes that make the score, separated by spaces."),
)
GSEA_CURVES = Table(
    "gsea_curves",
    "One row per corner of the running sum, for the sets with the most extreme NES.",
    **_KEY,
    step=integer("The corner's place along the curve."),
    rank=integer("Its place in the ranking of genes."),
    running_sum=number("The running sum there."),
)


class Options(ContrastOptions, SetSizeOptions):
    sets: Names = Field(default=["hallmark"], min_length=1)
    """A collection of gene sets; repeat the flag for more."""
    permutations: int = Field(default=1000, ge=100, le=20_000)
    """How many permutations make the null distribution."""
    permute: Literal["samples", "genes"] = "samples"
    """What is permuted."""
    seed: int = Field(default=0, ge=0)
    """For the permutations."""


def figures(run: Run) -> Iterator[Block]:
    parts = run.select(GSEA, "distinct contrast, collection", order_by="1, 2")
    for contrast, collection in run.query(parts).iter_rows():
        these = f"contrast = {literal(contrast)} and collection = {literal(collection)}"
        title = f"{run.options['groups']}, {contrast}, in {collection}"
        columns = "gene_set as name, nes as x, size, fdr"
        in_turns = "row_number() over (partition by nes > 0 order by abs(nes) desc), gene_set"
        best = run.select(
            GSEA, columns, where=f"{these} and nes is not null", order_by=in_turns, limit=20
        )
        yield Chart(
            title,
            f"select * from ({best}) best order by x desc",
            partial(draw_dots, x_title="Normalized enrichment score", size_title="Genes"),
            inches=(8.0, height_for(run.query(best).height)),
        )
        yield Chart(
            f"{title}: running sums",
            run.select(GSEA_CURVES, "gene_set, rank, running_sum", where=these, order_by="step"),
            draw_running_sums,
            inches=(8.0, 4.2),
        )


@analysis(tables=[GSEA, GSEA_CURVES], figures=figures)
def gsea(cohort: Cohort, options: Options) -> Result:
    compared = design(cohort, options)
    genes = np.array(compared.matrix.features, dtype=object)
    scores, curves = [], []
    for collection in dict.fromkeys(options.sets):
        sets = measured_sets(cohort, collection, compared.matrix.row_of, options)
        for contrast in compared.contrasts():
            found, permuted = _enrichment(contrast, sets, options)
            key = {"groups": options.groups, "contrast": contrast.name, "collection": collection}
            columns = {name: getattr(found, name) for name in ("es", "nes", "p_value", "fdr")}
            columns["size"] = [len(rows) for rows in sets.values()]
            columns["leading_edge"] = [
                " ".join(genes[found.leading_edge(r)]) for r in sets.values()
            ]
            tested = pl.DataFrame(key | {"gene_set": list(sets), "permuted": permuted} | columns)
            scores.append(tested.fill_nan(None))
            for name in _most_extreme(scores[-1]):
                curves.append(pl.DataFrame(key | {"gene_set": name} | _corners(found, sets[name])))
    rows = pl.concat(scores)
    return Result(
        {GSEA: rows, GSEA_CURVES: pl.concat(curves) if curves else pl.DataFrame()},
        name=collection_name(options.sets, options.groups),
        variant=variants.combined(options.variant, "genes permuted" * (options.permute == "genes")),
        summary="\n".join([*map(_summary, scores), *compared.notes]),
    )


def _enrichment(
    contrast: Contrast, sets: dict[str, Indices], options: Options
) -> tuple[method.Enrichment, str]:
    has_enough = smaller_side(contrast.direction) >= FEWEST_SAMPLES_TO_PERMUTE
    permute = options.permute if has_enough else "genes"
    found = method.gsea(
        contrast.values,
        contrast.direction,
        list(sets.values()),
        contrast.covariates,
        permutations=options.permutations,
        permute=permute,
        seed=options.seed,
    )
    return found, permute


def _most_extreme(tested: pl.DataFrame) -> list[str]:
    ranked = tested.drop_nulls("nes").sort("nes", "gene_set", descending=True)["gene_set"]
    return list(dict.fromkeys([*ranked.head(CURVES_EACH_WAY), *ranked.tail(CURVES_EACH_WAY)]))


def _corners(found: method.Enrichment, members: Indices) -> dict[str, np.ndarray]:
    places, before, after = found.curve(members)
    ranks = np.concatenate([[0], np.repeat(places + 1, 2), [len(found.order)]])
    sums = np.concatenate([[0], np.column_stack([before, after]).ravel(), [0]])
    return {"step": np.arange(len(ranks)), "rank": ranks, "running_sum": sums}


def _summary(tested: pl.DataFrame) -> str:
    found, row = tested.filter(pl.col("fdr") <= 0.05), tested.row(0, named=True)
    return (
        f"{row['contrast']}, {row['collection']}: {(found['nes'] > 0).sum()} up and"
        f" {(found['nes'] < 0).sum()} down of {tested.height} sets at FDR 0.05,"
        f" permuting {row['permuted']}."
    )
