"""Find expression subtypes by consensus clustering, hierarchical or k-means.

The variable genes are median-centred, and subsamples of the patients are clustered for every k up
to --max-k. The solution with --k clusters becomes a grouping; the CDF, delta area, PAC and
silhouettes of the others are there to judge that choice by.
"""

from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import Field

from vesica.analysis import BaseOptions, Result, analysis
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.tables import SAMPLE_GROUPS, UNCLASSIFIED, Table, group_rows
from vesica_plugins.classifiers.calls import tally
from vesica_plugins.classifiers.features import read_layers
from vesica_plugins.consensus_map import CONSENSUS_MAPS, map_rows
from vesica_plugins.methods import consensus
from vesica_plugins.methods.agreement import ambiguous_share, silhouette_widths
from vesica_plugins.methods.partitions import Linkage

from .naming import name_clusters, parse_labels
from .report import figures
from .tables import CLUSTER_SILHOUETTES, CLUSTER_SURVEY, CONSENSUS_CDFS

FEWEST_GENES = 3


class Options(BaseOptions):
    name: str = Field("clusters", min_length=1)
    """The grouping's name."""
    k: int = Field(3, ge=2, le=20)
    """The number of clusters to keep."""
    max_k: int = Field(10, ge=2, le=20)
    """The largest number of clusters to survey."""
    min_sd: float = Field(0.9, ge=0)
    """Cluster on the genes whose standard deviation is above this."""
    gene_sets: str | None = None
    """Take those genes from this collection of gene sets."""
    algorithm: consensus.Algorithm = "hierarchical"
    """How each subsample is clustered."""
    distance: consensus.Distance = "pearson"
    """The distance between two patients."""
    linkage: Linkage = "average"
    """The linkage of hierarchical clustering."""
    resamples: int = Field(1000, ge=10, le=100_000)
    """The number of subsamples."""
    share: float = Field(0.8, gt=0, lt=1)
    """The share of the patients in each."""
    min_silhouette: float = Field(0.0, ge=-1, le=1)
    """A patient with a lower silhouette width is `unclassified`; -1 keeps everyone."""
    label: list[str] = Field(default_factory=list)
    """Name a cluster by high and low genes, as in "basal=KRT5 KRT14 -GATA3"; may be repeated."""
    seed: int = Field(0, ge=0)
    """The same seed gives the same clusters."""


TABLES = [SAMPLE_GROUPS, CLUSTER_SURVEY, CONSENSUS_CDFS, CONSENSUS_MAPS, CLUSTER_SILHOUETTES]


@analysis(tables=TABLES, figures=figures)
def consensus_clusters(cohort: Cohort, options: Options) -> Result:
    markers = parse_labels(options.label)
    cohort, values = _variable_genes(cohort, options)
    gram = consensus.inner_products(values, options.distance)
    solutions = _survey(gram, cohort.name, options)
    gaps = consensus.distances(gram, options.distance)
    widths = [silhouette_widths(gaps, solution.labels) for solution in solutions]
    chosen, width = solutions[options.k - 2], widths[options.k - 2]
    names = np.array(name_clusters(cohort, chosen.labels, markers))[chosen.labels]
    labels = np.where(width < options.min_silhouette, UNCLASSIFIED, names).tolist()
    tables = _survey_tables(solutions, widths, len(values), options) | {
        SAMPLE_GROUPS: group_rows(cohort.samples, options.name, labels, chosen.membership()),
        CLUSTER_SILHOUETTES: pl.DataFrame(
            {"sample": cohort.samples, "label": names, "width": width}
        ),
    }
    summary = (
        f"{len(cohort)} patients on {len(values):,} genes: {tally(labels)}."
        f" PAC {ambiguous_share(chosen.consensus):.2f}, mean silhouette {width.mean():.2f}."
    )
    named = {table: rows.with_columns(name=pl.lit(options.name)) for table, rows in tables.items()}
    return Result(named, name=options.name, summary=summary)


def _variable_genes(cohort: Cohort, options: Options) -> tuple[Cohort, NDArray[np.floating]]:
    """Genes by patients, centred on their medians, where a missing value then stands."""
    cohort, features = read_layers(cohort, ["expression"], drop_undetected=False)
    kept = np.nanstd(features.values, axis=0, ddof=1) > options.min_sd
    if options.gene_sets:
        listed = cohort.find_genes(cohort.library.genes_in(options.gene_sets))
        kept &= np.isin(features.names, list(listed.values()))
    if kept.sum() < FEWEST_GENES:
        raise NotApplicableError(
            f"{kept.sum()} genes of {options.gene_sets or cohort.name} have a standard deviation"
            f" above {options.min_sd:g}: lower --min-sd."
        )
    values = features.values[:, kept]
    return cohort, np.nan_to_num(values - np.nanmedian(values, axis=0)).T


def _survey(gram: NDArray[np.float64], cohort: str, options: Options) -> list[consensus.Solution]:
    drawn = int(len(gram) * options.share)
    if drawn <= options.k:
        raise NotApplicableError(
            f"Subsamples of {drawn} patients of {cohort} are too small for {options.k} clusters:"
            " lower --k or raise --share."
        )
    rng = np.random.default_rng(options.seed)
    subsamples = consensus.draw_subsamples(len(gram), options.resamples, options.share, rng)
    return consensus.consensus_clusters(
        gram,
        subsamples,
        range(2, max(options.k, min(options.max_k, drawn - 1)) + 1),
        rng,
        algorithm=options.algorithm,
        distance=options.distance,
        linkage=options.linkage,
    )


def _survey_tables(
    solutions: Sequence[consensus.Solution],
    widths: Sequence[NDArray[np.float64]],
    genes: int,
    options: Options,
) -> dict[Table, pl.DataFrame]:
    areas = [solution.area() for solution in solutions]
    survey = pl.DataFrame(
        {
            "k": [solution.k for solution in solutions],
            "area": areas,
            "delta_area": consensus.delta_areas(areas),
            "pac": [ambiguous_share(solution.consensus) for solution in solutions],
            "silhouette": np.mean(widths, axis=1),
            "smallest": [np.bincount(solution.labels).min() for solution in solutions],
        }
    ).with_columns(is_chosen=pl.col("k") == options.k, genes=genes, n=len(widths[0]))
    cdfs = (
        pl.DataFrame({"k": solution.k, "consensus": consensus.CDF_GRID, "share": solution.cdf()})
        for solution in solutions
    )
    maps = (map_rows(each.consensus, each.order(), each.k) for each in solutions)
    return {
        CLUSTER_SURVEY: survey,
        CONSENSUS_CDFS: pl.concat(cdfs),
        CONSENSUS_MAPS: pl.concat(maps),
    }
