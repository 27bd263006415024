"""MCP-counter's abundance of eight immune and two stromal populations (Becht 2016).

A score, `mcp-counter:*`, is the mean log2 expression of a population's markers. It compares
samples, not populations. Z-scores are refused.
"""

from itertools import chain

import numpy as np

from vesica.analysis import BaseOptions, Result, analysis
from vesica.cohort import Cohort
from vesica_plugins.immune.charts import score_charts
from vesica_plugins.immune.results import TABLES, immune_result, measured_markers
from vesica_plugins.reference_matrix import LOGARITHMIC, expression_for
from vesica_plugins.score_families import member_names

METHOD = "MCP-counter"


@analysis(tables=TABLES, figures=score_charts(METHOD))
def mcp_counter(cohort: Cohort, options: BaseOptions) -> Result:
    library = cohort.library
    populations = library.table("mcp-counter").group_by("cell_type", maintain_order=True)
    markers = {cell: library.catalogue.symbols(rows["gene"]) for (cell,), rows in populations}
    needed = list(chain(*markers.values()))
    expression = expression_for(METHOD, cohort, LOGARITHMIC, needed)
    rows = measured_markers(METHOD, expression, markers)
    scores = {
        name: expression.values[rows[cell]].mean(axis=0, dtype=np.float64)
        if cell in rows
        else np.full(len(expression.samples), np.nan)
        for name, cell in zip(member_names("mcp-counter", list(markers)), markers, strict=True)
    }
    return immune_result(METHOD, cohort, expression, scores, markers, only=needed)
