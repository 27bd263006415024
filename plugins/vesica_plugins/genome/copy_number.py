"""A cohort's copy-number segments, averaged over cytobands or genes."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.library import Library
from vesica.matrix import Matrix
from vesica_plugins.methods.segments import region_means

CHROMOSOMES = (*map(str, range(1, 23)), "X", "Y")
CATALOGUE_GENOME = "hg38"
LEAST_COVERED = 0.5

# Chromosomes lie end to end on one axis, each at a multiple of more than the longest's length.
_OFFSET = pl.col("chromosome").replace_strict(
    {name: number * 3e8 for number, name in enumerate(CHROMOSOMES)},
    default=None,
    return_dtype=pl.Float64,
)


def on_axis(regions: pl.DataFrame) -> pl.DataFrame:
    """Adds the half-open `start` and `end`, and sorts. Regions on other contigs are left out."""
    placed = regions.with_columns(
        start=_OFFSET + pl.col("start_position") - 1, end=_OFFSET + pl.col("end_position")
    )
    return placed.filter(pl.col("end") > pl.col("start")).sort("start", maintain_order=True)


def cytobands_of(library: Library, genome: str) -> pl.DataFrame:
    bands = on_axis(library.table(f"cytobands-{genome}"))
    return bands.with_columns(cytoband=pl.col("chromosome") + pl.col("band"))


def segments_of(cohort: Cohort) -> tuple[Cohort, pl.DataFrame, str]:
    """The patients who have segments, those segments on the axis, and their genome."""
    tested, segments = cohort.assay("segments")
    genomes = segments["genome"].unique().to_list()
    if len(genomes) != 1:
        raise NotApplicableError(f"{cohort.name} needs segments that are all on one genome build.")
    return tested, on_axis(segments.filter(pl.col("log_ratio").is_finite())), genomes[0]


def mean_log_ratios(
    cohort: Cohort, segments: pl.DataFrame, starts: NDArray[np.float64], ends: NDArray[np.float64]
) -> NDArray[np.float32]:
    """Regions × patients. NaN where a patient's segments cover less than half of the region."""
    column_of = {patient: column for column, patient in enumerate(cohort.patients["patient"])}
    columns = segments["patient"].replace_strict(column_of, return_dtype=pl.Int64).to_numpy()
    order = np.argsort(columns, kind="stable")
    bounds = np.searchsorted(columns[order], np.arange(len(cohort) + 1))
    numbers = segments.select("start", "end", "log_ratio").to_numpy()[order].T
    values = np.full((len(cohort), len(starts)), np.nan, dtype=np.float32)
    for column in np.flatnonzero(np.diff(bounds)):
        own_starts, own_ends, log_ratios = numbers[:, bounds[column] : bounds[column + 1]]
        means, covered = region_means(own_starts, own_ends, log_ratios, starts, ends)
        values[column] = np.where(covered >= LEAST_COVERED, means, np.nan)
    return np.ascontiguousarray(values.T)


def gene_copy_number(cohort: Cohort) -> Matrix:
    """Each catalogue gene's mean log2 ratio, by the cohort's samples. NaN where not covered."""
    _, segments, genome = segments_of(cohort)
    genes = on_axis(cohort.library.catalogue.genes.drop_nulls("start_position").sort("symbol"))
    if genes.is_empty():
        raise NotApplicableError(
            "Copy number per gene needs the genes' positions: run `vesica load reference`."
        )
    starts, ends = genes.select("start", "end").to_numpy().T
    if genome != CATALOGUE_GENOME:
        shift = build_shift(cohort.library, genome, (starts + ends) / 2)
        starts, ends = starts + shift, ends + shift
    values = mean_log_ratios(cohort, segments, starts, ends)
    matrix = Matrix(genes["symbol"].to_list(), cohort.samples, values)
    return matrix.keep(np.isfinite(values).sum(axis=1) > 0)


def build_shift(library: Library, genome: str, places: NDArray[np.float64]) -> NDArray[np.float64]:
    """How far places on the catalogue's genome lie from there on another.

    The cytobands' ends are known on both, to 100 kb, and a place moves with its band's. That is
    coarser than a chain file, and much finer than most segments.
    """
    bands = cytobands_of(library, CATALOGUE_GENOME).join(
        cytobands_of(library, genome), on="cytoband", suffix="_there", maintain_order="left"
    )
    here = bands.select("start", pl.col("end") - 1).to_numpy().ravel()
    there = bands.select("start_there", pl.col("end_there") - 1).to_numpy().ravel()
    return np.round(np.interp(places, here, there - here))
