"""What `pca` and `tsne` share: the features that they use, and the map that they store."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import Field

from vesica.analysis import BaseOptions, Result
from vesica.blocks import Block, Chart, Run
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.matrix import Matrix
from vesica.tables import SAMPLE_SCORES, Table, integer, number, score_rows, text
from vesica_plugins.explain.gene_sets import measured_genes
from vesica_plugins.explain.options import LayerName, Names
from vesica_plugins.explain.variables import classes, codes
from vesica_plugins.figures.scatter import draw_points
from vesica_plugins.methods.projection import most_variable

FEWEST_SAMPLES = 4

SAMPLE_MAP = Table(
    "sample_map",
    "One row per sample and map: its place in two dimensions.",
    name=text("The map."),
    sample=text("The sample."),
    x=number("The first coordinate."),
    y=number("The second coordinate."),
    x_title=text("What the first axis is."),
    y_title=text("What the second axis is."),
    label=text("The sample's class, which colours it and has no part in its place."),
    label_order=integer("The class's place among the classes, from 0."),
)


class MapOptions(BaseOptions):
    groups: str | None = None
    """A grouping to colour by; a score is split at its median."""
    layer: LayerName = "expression"
    """The measurements to map."""
    gene: Names = Field(default_factory=list)
    """A gene to use; repeat the flag for more. By default the most variable features are used."""
    genes: str | None = None
    """A collection of gene sets whose genes to use."""
    top: int = Field(default=2000, ge=2)
    """How many of the most variable features to use."""
    name: str | None = None
    """The map's name, which also begins those of its coordinates as scores."""


def mapped_matrix(cohort: Cohort, options: MapOptions) -> tuple[Cohort, Matrix]:
    """The patients who were measured, and their values for the chosen features."""
    if options.gene:
        cohort.genes(options.gene, options.layer)
    named = [*options.gene, *(cohort.library.genes_in(options.genes) if options.genes else [])]
    features = measured_genes(cohort, named, options.layer) if named else None
    matrix = cohort.matrix(options.layer, features)
    measured = cohort.take(~np.isnan(matrix.values).all(axis=0))
    matrix = matrix.keep(most_variable(matrix.values, len(named) or options.top))
    if len(matrix.features) < 2 or len(measured) < FEWEST_SAMPLES:
        raise NotApplicableError(
            f"A map needs two features that vary and {FEWEST_SAMPLES} patients in {cohort.name}."
        )
    return measured, matrix.columns(list(measured.samples))


def map_result(
    cohort: Cohort,
    options: MapOptions,
    method: str,
    coordinates: dict[str, NDArray[np.float64]],
    titles: list[str],
    summary: str,
) -> Result:
    """The first two coordinates make the map, and all of them become scores."""
    parts = [
        method,
        options.layer != "expression" and options.layer,
        options.genes,
        options.gene and f"{len(options.gene)}-genes",
        options.groups and f"by-{options.groups}",
    ]
    name = options.name or "-".join(str(part) for part in parts if part)
    x, y, *_ = coordinates.values()
    rows = pl.DataFrame({"sample": cohort.samples, "x": x, "y": y, "name": name})
    rows = rows.with_columns(x_title=pl.lit(titles[0]), y_title=pl.lit(titles[1]))
    if options.groups:
        labels = classes(cohort, options.groups)
        rows = rows.with_columns(label=labels.cast(pl.String), label_order=codes(labels))
    scores = {f"{name}:{axis}": values for axis, values in coordinates.items()}
    scored = score_rows(cohort.samples, scores, is_cohort_scaled=True)
    return Result({SAMPLE_MAP: rows, SAMPLE_SCORES: scored}, name=name, summary=summary)


def figures(run: Run) -> Iterator[Block]:
    yield Chart(
        run.name,
        run.select(SAMPLE_MAP, "x, y, x_title, y_title, label", order_by="label_order, sample"),
        partial(draw_points, legend=run.options.get("groups") or ""),
        inches=(5.4, 4.2),
    )
