"""Correlation of genes, or of a signature's score, with each drug's activity across cell lines.

As in CellMiner, r is positive where lines with a higher value are more sensitive.
"""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import Field

from vesica import variants
from vesica.analysis import BaseOptions, Result, reference_analysis
from vesica.blocks import Block, Chart, Listing, Run
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError, VesicaError
from vesica.layer import Layer
from vesica.library import Library
from vesica.tables import Table, integer, number, text
from vesica_plugins.drugs.panels import FEWEST_LINES, Panel, PanelName, read_panel
from vesica_plugins.figures.drugs import draw_activity
from vesica_plugins.methods.multiple_testing import benjamini_hochberg
from vesica_plugins.methods.row_tests import correlate
from vesica_plugins.signatures.scoring import score_cohort
from vesica_plugins.signatures.signature import Signature

PAIRS_DRAWN = 12
SUBJECT = text("The gene or the signature.")
DRUG = text("The drug; repeated screens are averaged.")
DRUG_CORRELATIONS = Table(
    "drug_correlations",
    "One row per gene or signature and drug, across a panel's cell lines.",
    panel=text("The cell lines: NCI-60 or GDSC."),
    subject=SUBJECT,
    drug=DRUG,
    r=number("The correlation; positive where lines with a higher value are more sensitive."),
    p_value=number("Two-sided."),
    fdr=number("Benjamini–Hochberg, over the run's rows."),
    n=integer("The cell lines with both values."),
)
DRUG_ACTIVITY = Table(
    "drug_activity",
    "One row per cell line, for the strongest pairs in `drug_correlations`.",
    subject=SUBJECT,
    drug=DRUG,
    cell_line=text("The cell line."),
    value=number("The gene's log2 expression, or the signature's score."),
    activity=number("Higher is more sensitive: a z-score of −log GI50, or −ln IC50 in GDSC."),
)


class Options(BaseOptions):
    gene: list[str] = Field(default_factory=list)
    """A gene; repeat the flag for more."""
    signature: str | None = None
    """A signature: its score in the cell lines, and each of its genes."""
    partial: bool = False
    """Score the signature without the genes that the cell lines lack."""
    panel: PanelName = "nci60"
    """The cell lines."""
    method: Literal["pearson", "spearman"] = "pearson"
    """The kind of correlation."""


def figures(run: Run) -> Iterator[Block]:
    def strongest(limit: int) -> str:
        columns, order = "subject, drug, r, p_value, fdr, n", "p_value, subject, drug"
        return run.select(DRUG_CORRELATIONS, columns, order_by=order, limit=limit)

    yield Chart(
        f"Drug activity and {run.name}",
        [strongest(PAIRS_DRAWN), run.select(DRUG_ACTIVITY, "subject, drug, value, activity")],
        draw_activity,
        "The strongest of all pairs tested, so their r is flattered. Each point is a cell line;"
        " their tissues of origin are not adjusted for.",
        inches=(8.0, 8.5),
    )
    yield Listing(f"Drugs that go with {run.name}", strongest(20))


@reference_analysis(tables=[DRUG_CORRELATIONS, DRUG_ACTIVITY], figures=figures)
def drug_correlation(library: Library, options: Options) -> Result:
    if not (options.gene or options.signature):
        raise VesicaError("Name what to correlate with the drugs: --gene or --signature.")
    panel = read_panel(library, options.panel)
    names = pl.DataFrame({"patient": panel.expression.samples, "sample": panel.expression.samples})
    layers = {"expression": Layer(panel.expression, "log2")}
    lines = Cohort(panel.title, names, layers=layers, library=library)
    subjects, absent, variant = _subjects(lines, options)
    rows = _correlations(panel, subjects, options)
    if rows.is_empty():
        raise NotApplicableError(
            f"{panel.title} has no varying values of {', '.join([*subjects, *absent])}"
            f" in {FEWEST_LINES} cell lines that were screened."
        )
    best = rows.row(0, named=True)
    summary = (
        f"{(rows['fdr'] < 0.05).sum():,} of {rows.height:,} pairs have FDR < 0.05 in {panel.title};"
        f" the strongest is {best['subject']} with {best['drug']}, r = {best['r']:.2f}."
    )
    return Result(
        {DRUG_CORRELATIONS: rows, DRUG_ACTIVITY: _points(panel, subjects, rows.head(PAIRS_DRAWN))},
        name=", ".join(filter(None, [options.signature, *sorted(set(options.gene))])),
        variant=variants.combined(variant, *({panel.name, options.method} - {"nci60", "pearson"})),
        summary=summary + (f" Not measured there: {', '.join(absent)}." if absent else ""),
    )


def _subjects(
    lines: Cohort, options: Options
) -> tuple[dict[str, NDArray[np.float64]], list[str], str]:
    """The values by name, the genes that the lines lack, and the score's variant."""
    subjects, genes, variant = {}, list(options.gene), ""
    if options.signature:
        signature = Signature.from_model(lines.library.model(options.signature))
        scored = score_cohort(signature, lines, partial=options.partial)
        subjects[signature.name], variant = scored.values, scored.variant
        genes += signature.genes
    found = lines.find_genes(genes)
    measured = lines.genes(list(dict.fromkeys(found.values())))
    subjects |= dict(zip(measured.features, measured.values.astype(np.float64), strict=True))
    return subjects, [gene for gene in dict.fromkeys(genes) if gene not in found], variant


def _correlations(
    panel: Panel, subjects: dict[str, NDArray[np.float64]], options: Options
) -> pl.DataFrame:
    parts = []
    for subject, values in subjects.items():
        tests = correlate(-panel.response.values, values, options.method)
        columns = {"r": tests.effect, "p_value": tests.p_value, "n": tests.n}
        parts.append(pl.DataFrame({"subject": subject, "drug": panel.response.features, **columns}))
    if not parts:
        return pl.DataFrame()
    rows = pl.concat(parts).filter(pl.col("n") >= FEWEST_LINES, pl.col("r").is_not_nan())
    rows = rows.with_columns(panel=pl.lit(panel.title), fdr=benjamini_hochberg(rows["p_value"]))
    return rows.sort("p_value", "subject", "drug")


def _points(
    panel: Panel, subjects: dict[str, NDArray[np.float64]], pairs: pl.DataFrame
) -> pl.DataFrame:
    return pl.concat(
        pl.DataFrame(
            {
                "subject": subject,
                "drug": drug,
                "cell_line": panel.response.samples,
                "value": subjects[subject],
                "activity": -panel.response.values[panel.response.row_of[drug]],
            }
        ).drop_nans()
        for subject, drug in pairs.select("subject", "drug").iter_rows()
    )
