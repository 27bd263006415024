"""The samples on a t-SNE map, from their first 50 principal components.

Neighbours on the map are alike; the sizes of clusters and the distances between them mean little.
"""

from pydantic import Field

from vesica.analysis import Result, analysis
from vesica.cohort import Cohort
from vesica.tables import SAMPLE_SCORES
from vesica_plugins.explain.sample_map import (
    SAMPLE_MAP,
    MapOptions,
    figures,
    map_result,
    mapped_matrix,
)
from vesica_plugins.methods import projection


class Options(MapOptions):
    perplexity: float = Field(default=30, ge=1)
    """Roughly how many neighbours a sample has; at most a third of the others."""
    seed: int = Field(default=0, ge=0, lt=2**32)
    """For the starting layout."""


@analysis(tables=[SAMPLE_MAP, SAMPLE_SCORES], figures=figures)
def tsne(cohort: Cohort, options: Options) -> Result:
    cohort, matrix = mapped_matrix(cohort, options)
    x, y = projection.tsne(matrix.values, options.perplexity, options.seed).T
    summary = f"{len(cohort)} samples mapped on {len(matrix.features):,} features."
    return map_result(cohort, options, "tsne", {"x": x, "y": y}, ["t-SNE 1", "t-SNE 2"], summary)
