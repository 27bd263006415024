"""Find subtypes on a list of genes by consensus NMF, with a survey of ranks.

Each rank is factorised from many random starts, by Brunet's method. The rank with the highest
cophenetic correlation, and no more factors than genes, becomes a grouping: C1, C2, … by size. A
gene with negative values is raised so that its lowest is 0.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from pydantic import Field

from vesica.analysis import Result, analysis
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.tables import SAMPLE_GROUPS, group_rows
from vesica.variables import as_levels
from vesica.workers import spread
from vesica_plugins.consensus_map import CONSENSUS_MAPS, map_rows
from vesica_plugins.explain.heat import HEATMAP_CELLS, MOST_ROWS, heatmap_rows
from vesica_plugins.methods.nmf import Consensus, consensus_nmf
from vesica_plugins.selection.candidates import Candidates, read_candidates
from vesica_plugins.selection.lists import Name, NothingKeptError, Source, named

from .report import figures
from .tables import NMF_SURVEY

MOST_GENES = MOST_PATIENTS = 5000


class Options(Source):
    name: Name = "nmf"
    """The grouping's name."""
    rank: int | None = Field(None, ge=2, le=20)
    """The number of clusters, in place of the survey's choice."""
    max_rank: int = Field(6, ge=2, le=20)
    """The highest rank to survey."""
    runs: int = Field(30, ge=2, le=1000)
    """Random starts for each rank."""
    seed: int = Field(0, ge=0)
    """The same seed gives the same clusters."""


@analysis(tables=[SAMPLE_GROUPS, NMF_SURVEY, CONSENSUS_MAPS, HEATMAP_CELLS], figures=figures)
def nmf(cohort: Cohort, options: Options) -> Result:
    genes = read_candidates(cohort, options.wanted(cohort)).single_genes().complete()
    ranks = _ranks(genes.at_most(MOST_GENES, "filter them first"), options)
    lowest = np.minimum(genes.values.min(axis=1, keepdims=True), 0)
    values = genes.values - lowest
    tasks = ((values, rank, options.runs, options.seed) for rank in ranks)
    survey = spread(consensus_nmf, tasks, "Factorising at each rank")
    chosen = max(
        survey, key=lambda each: (each.rank == options.rank, np.nan_to_num(each.cophenetic))
    )
    labels = [f"C{cluster + 1}" for cluster in chosen.labels]
    tables = {
        SAMPLE_GROUPS: group_rows(genes.cohort.samples, options.name, labels, chosen.membership),
        NMF_SURVEY: _survey_rows(survey, chosen, len(genes)),
        CONSENSUS_MAPS: pl.concat(map_rows(each.matrix, each.order, each.rank) for each in survey),
    }
    heatmap = {HEATMAP_CELLS: _heatmap(genes, labels)}
    sizes = ", ".join(f"C{i + 1} {n}" for i, n in enumerate(np.bincount(chosen.labels)))
    summary = (
        f"Rank {chosen.rank} on {len(genes):,} genes: {sizes}; cophenetic {chosen.cophenetic:.3f}."
    )
    if raised := np.count_nonzero(lowest):
        summary += f" {raised:,} genes were raised to a lowest value of 0."
    return Result(
        named(options.name, tables) | heatmap, name=options.name, summary=genes.said(summary)
    )


def _ranks(genes: Candidates, options: Options) -> range:
    needed, patients = options.rank or 2, len(genes.cohort)
    if len(genes) < needed:
        raise NothingKeptError(f"NMF of rank {needed} needs as many genes, and has {len(genes)}.")
    if not needed < patients <= MOST_PATIENTS:
        raise NotApplicableError(
            f"NMF of rank {needed} takes {needed + 1} to {MOST_PATIENTS:,} patients, and"
            f" {genes.cohort.name} has {patients:,}."
        )
    return range(2, min(max(needed, options.max_rank), len(genes), patients - 1) + 1)


def _survey_rows(survey: Sequence[Consensus], chosen: Consensus, genes: int) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "rank": each.rank,
            "is_chosen": each is chosen,
            "cophenetic": each.cophenetic,
            "dispersion": each.dispersion,
            "silhouette": each.silhouette,
            "smallest": np.bincount(each.labels).min(),
            "genes": genes,
            "n": len(each.labels),
        }
        for each in survey
    )


def _heatmap(genes: Candidates, labels: Sequence[str]) -> pl.DataFrame:
    shown = np.argsort(-genes.values.std(axis=1), kind="stable")[:MOST_ROWS]
    names, classes = [genes.features[row].gene for row in shown], as_levels(pl.Series(labels))
    return heatmap_rows(names, genes.cohort.samples, genes.values[shown], classes)
