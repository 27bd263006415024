"""How often each gene is mutated, as waterfall plots, and which genes differ between groups.

Only non-synonymous mutations count. Every sequenced patient is in the denominator, with or without
a mutation.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from pydantic import Field

from vesica.analysis import Result, analysis
from vesica.blocks import Block, Chart, Listing, Run
from vesica.cohort import Cohort
from vesica.tables import Table, integer, text
from vesica_plugins.figures.waterfall import SEVERAL, draw_waterfall
from vesica_plugins.genome.calls import count_per_patient, non_synonymous
from vesica_plugins.genome.frequencies import FREQUENCY_COLUMNS, TEST_COLUMNS, Frequencies, in_words
from vesica_plugins.genome.grouping import GROUPS, ByGroups, grouping_of, with_grouping

MUTATION_FREQUENCIES = Table(
    "mutation_frequencies",
    "One row per grouping, group and gene that is mutated in the cohort.",
    groups=GROUPS,
    symbol=text("The gene."),
    **FREQUENCY_COLUMNS,
)
MUTATION_TESTS = Table(
    "mutation_tests",
    "One row per grouping and gene: whether it is mutated more often in some groups.",
    groups=GROUPS,
    symbol=text("The gene."),
    **TEST_COLUMNS,
)
WATERFALL_SAMPLES = Table(
    "waterfall_samples",
    "One row per grouping and sequenced patient: the columns of a waterfall plot.",
    groups=GROUPS,
    sample=text("The sample that stands for the patient."),
    label=FREQUENCY_COLUMNS["label"],
    position=FREQUENCY_COLUMNS["position"],
    mutations=integer("The patient's non-synonymous mutations, in all genes."),
)
WATERFALL_CALLS = Table(
    "waterfall_calls",
    "One row per filled cell of a waterfall plot.",
    groups=GROUPS,
    plot=text("`frequent` for the most mutated genes, `different` for those that differ most."),
    rank=integer("The gene's row in the plot, from 0."),
    symbol=text("The gene."),
    sample=text("The sample that stands for the patient."),
    kind=text(f"The kind of mutation; `{SEVERAL}` where the gene has more than one."),
)


class Options(ByGroups):
    top: int = Field(20, ge=1, le=100)
    """Genes in a waterfall plot."""
    min_mutated: int = Field(5, ge=1)
    """Test only the genes that are mutated in at least this many patients."""


def figures(run: Run) -> Iterator[Block]:
    samples = run.select(WATERFALL_SAMPLES, "sample, label, position, mutations", order_by="sample")
    plots = {"frequent": "The most mutated genes", "different": "The genes that differ most"}
    for plot, title in plots.items():
        calls = run.select(WATERFALL_CALLS, "rank, symbol, sample, kind", where=f"plot = '{plot}'")
        yield Chart(
            title + (f", by {run.name}" if run.name else ""),
            [calls, samples],
            draw_waterfall,
            "One column per sequenced patient. Bars count all their non-synonymous mutations, and"
            " are cut at the 99th percentile."
            + (" Genes with p < 0.05 before correction." if plot == "different" else ""),
            inches=(10.0, 2.0 + 0.17 * min(run.query(calls)["symbol"].n_unique(), 100)),
        )
    columns = "symbol, most_in, difference, odds_ratio, ci_low, ci_high, p_value, fdr"
    yield Listing(
        f"Mutated genes by {run.name}",
        run.select(MUTATION_TESTS, columns, order_by="p_value, symbol", limit=15),
        "Not adjusted for burden: a group with more mutations has more in most genes.",
    )


@analysis(
    tables=[MUTATION_FREQUENCIES, MUTATION_TESTS, WATERFALL_SAMPLES, WATERFALL_CALLS],
    figures=figures,
)
def mutations(cohort: Cohort, options: Options) -> Result:
    sequenced, calls = non_synonymous(cohort)
    groups = grouping_of(cohort, sequenced, options.groups)
    patients = sequenced.patients.select(
        "patient",
        "sample",
        label=groups,
        position=groups.to_physical(),
        mutations=count_per_patient(sequenced, calls),
    ).drop_nulls("label")
    cells = _cells(calls, patients)
    frequencies = _frequencies(cells, patients)
    tests = frequencies.tests(options.min_mutated, options.seed)
    mutated = cells.group_by("symbol").len().sort("len", "symbol", descending=[True, False])
    shown = {"frequent": mutated}
    summary = f"{mutated.height:,} genes are mutated in {patients.height:,} sequenced patients"
    leaders = [f"{gene} in {n / patients.height:.0%}" for gene, n in mutated.head(3).iter_rows()]
    summary += f": {', '.join(leaders)}." if leaders else "."
    if options.groups:
        summary += f" {in_words(tests, 'genes')}"
    if tests.height:
        shown["different"] = tests.filter(pl.col("p_value") < 0.05)
    plots = [
        genes.head(options.top).select("symbol", plot=pl.lit(plot)).with_row_index("rank")
        for plot, genes in shown.items()
    ]
    tables = {
        MUTATION_FREQUENCIES: frequencies.rows(),
        MUTATION_TESTS: tests,
        WATERFALL_SAMPLES: patients.drop("patient"),
        WATERFALL_CALLS: pl.concat(plots).join(cells, on="symbol").sort("plot", "rank", "sample"),
    }
    name = options.groups or ""
    return Result(with_grouping(tables, name), name=name, summary=summary)


def _cells(calls: pl.DataFrame, patients: pl.DataFrame) -> pl.DataFrame:
    """One row per mutated gene and sample. MAF calls a place between genes `Unknown`."""
    in_genes = calls.filter(pl.col("symbol").str.to_lowercase() != "unknown")
    kind = pl.when(pl.len() > 1).then(pl.lit(SEVERAL)).otherwise(pl.col("kind").first())
    return in_genes.join(patients, on="patient").group_by("symbol", "sample").agg(kind=kind)


def _frequencies(cells: pl.DataFrame, patients: pl.DataFrame) -> Frequencies:
    genes = cells.select(pl.col("symbol").unique().sort())
    places = cells.join(genes.with_row_index("row"), on="symbol").join(
        patients.with_row_index("column"), on="sample"
    )
    is_mutated = np.zeros((genes.height, patients.height), dtype=bool)
    is_mutated[places["row"].to_numpy(), places["column"].to_numpy()] = True
    return Frequencies.count(genes, is_mutated, np.ones_like(is_mutated), patients["label"])
