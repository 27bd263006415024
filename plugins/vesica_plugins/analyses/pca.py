"""The samples on their principal components.

Features are centred and not scaled. The first five components also become scores.
"""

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

COMPONENTS = 5


@analysis(tables=[SAMPLE_MAP, SAMPLE_SCORES], figures=figures)
def pca(cohort: Cohort, options: MapOptions) -> Result:
    cohort, matrix = mapped_matrix(cohort, options)
    found = projection.pca(matrix.values, min(COMPONENTS, len(cohort) - 1))
    scores = {f"PC{k}": values for k, values in enumerate(found.scores.T, 1)}
    summary = (
        f"{len(cohort)} samples on {len(matrix.features):,} features: {', '.join(found.titles)}."
    )
    return map_result(cohort, options, "pca", scores, found.titles, summary)
