"""The genes, miRNAs, methylation probes or copy numbers that differ between classes.

limma's moderated t, or DESeq2 on counts. Two classes are compared directly, and each of several
with the rest; `--groups tissue` is tumour against normal. In sequencing data a gene is tested where
it reaches 1 TPM (10 reads, for DESeq2) in enough samples to tell.
"""

from collections.abc import Iterator
from functools import partial
from typing import Literal

import numpy as np
import polars as pl

from vesica import variants
from vesica.analysis import Result, analysis
from vesica.blocks import Block, Chart, Listing, Run, literal
from vesica.cohort import Cohort
from vesica.errors import VesicaError
from vesica.tables import Table, integer, number, text
from vesica_plugins.explain.calls import call_features, smallest_change
from vesica_plugins.explain.design import Design, design
from vesica_plugins.explain.gene_sets import measured_genes
from vesica_plugins.explain.heat import HEATMAP_CELLS, MOST_ROWS, heatmap_chart, heatmap_rows
from vesica_plugins.explain.options import CallOptions, LayerName
from vesica_plugins.figures.volcano import draw_volcano

_CHANGE_IN = {"z-score": "Difference in z-score", "beta": "Difference in beta"}

DIFFERENCES = Table(
    "differences",
    "One row per contrast and tested feature.",
    groups=text("The grouping or score."),
    contrast=text("`A vs B`, where up means higher in A; or `per SD` of a score."),
    layer=text("expression, mirna, methylation or copy_number."),
    method=text("limma or deseq2."),
    unit=text("The unit of the values that were compared."),
    feature=text("The gene, miRNA or probe."),
    log_fc=number(
        "The change in the layer's unit: log2 fold change; for methylation, in M-values."
    ),
    delta_beta=number("For methylation, the change in beta."),
    mean=number("The mean over the samples, on the scale of `log_fc`."),
    statistic=number("The moderated t, or Wald's z."),
    p_value=number("Two-sided; NULL where too many values are missing, or a count is an outlier."),
    fdr=number("Benjamini–Hochberg, within the contrast."),
    direction=text("up or down where the FDR and the change pass the run's limits; else NULL."),
    n=integer("Samples with a value."),
    n_level=integer("Those of them in the first-named class."),
)


class Options(CallOptions):
    layer: LayerName = "expression"
    """The measurements to compare."""
    method: Literal["limma", "deseq2"] = "limma"
    """DESeq2 needs a cohort that was loaded as counts."""
    genes: str | None = None
    """A collection of gene sets: test its genes alone, however weakly expressed."""


def figures(run: Run) -> Iterator[Block]:
    contrasts = run.query(run.select(DIFFERENCES, "distinct contrast, unit", order_by="1"))
    columns = "feature, coalesce(delta_beta, log_fc) as change, p_value, direction"
    is_abundance = run.options["layer"] in ("expression", "mirna")
    for contrast, unit in contrasts.iter_rows():
        x_title = _CHANGE_IN.get(unit, "log₂ fold change" if is_abundance else "Difference")
        yield Chart(
            f"{run.name}: {contrast}",
            run.select(DIFFERENCES, columns, where=f"contrast = {literal(contrast)}"),
            partial(draw_volcano, x_title=x_title),
        )
    yield heatmap_chart(run, f"{run.name}: the features that differ most")
    yield Listing(
        "The smallest p-values",
        run.select(
            DIFFERENCES,
            "contrast, feature, log_fc, p_value, fdr, direction",
            order_by="p_value, feature",
            limit=15,
        ),
    )


@analysis(tables=[DIFFERENCES, HEATMAP_CELLS], figures=figures)
def differences(cohort: Cohort, options: Options) -> Result:
    if options.method == "deseq2" and options.layer != "expression":
        raise VesicaError("DESeq2 takes the counts of genes: use --method limma for other layers.")
    if options.method == "deseq2" and options.genes:
        raise VesicaError("DESeq2 normalizes over all genes: leave out --genes, or use limma.")
    layer = "counts" if options.method == "deseq2" else options.layer
    genes = cohort.library.genes_in(options.genes) if options.genes else None
    compared = design(cohort, options, layer, genes and measured_genes(cohort, genes, layer))
    rows = call_features(compared, options)
    labels = {"groups": options.groups, "layer": options.layer, "method": options.method}
    labels["unit"] = compared.unit
    summary = _summary(rows, options.fdr, smallest_change(compared, options))
    return Result(
        {
            DIFFERENCES: rows.with_columns(**{k: pl.lit(label) for k, label in labels.items()}),
            HEATMAP_CELLS: _heatmap(compared, rows),
        },
        name=f"{options.layer} by {options.groups}, {options.method}",
        variant=variants.combined(options.variant, f"{options.genes} genes" if genes else ""),
        summary="\n".join([summary, *compared.notes]),
    )


def _heatmap(compared: Design, rows: pl.DataFrame) -> pl.DataFrame:
    """The best features of each contrast and sign in turn, those that were called first."""
    best_first = rows.drop_nulls("p_value").sort(
        pl.col("direction").is_null(), "p_value", "feature"
    )
    turn = pl.int_range(pl.len()).over("contrast", pl.col("log_fc") > 0)
    features = best_first.sort(turn, maintain_order=True)["feature"].unique(maintain_order=True)
    shown = compared.matrix.rows(features.head(MOST_ROWS))
    values = shown.values
    if compared.unit == "counts":
        values = np.log2(values / compared.matrix.values.sum(axis=0) * 1e6 + 1)
    return heatmap_rows(shown.features, shown.samples, values, compared.classes)


def _summary(rows: pl.DataFrame, fdr: float, change: float) -> str:
    return "\n".join(
        f"{contrast}: {(tested['direction'] == 'up').sum()} up and"
        f" {(tested['direction'] == 'down').sum()} down of {tested.height:,} tested"
        f" in {_sizes(tested)} samples (FDR ≤ {fdr:g}, change ≥ {change:g})."
        for (contrast,), tested in rows.group_by("contrast", maintain_order=True)
    )


def _sizes(tested: pl.DataFrame) -> str:
    n, n_level = tested.sort("n").select("n", "n_level").row(-1)
    return str(n) if n_level is None else f"{n_level} and {n - n_level}"
