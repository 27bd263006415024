"""ssGSEA scores of the 28 immune cell types of Charoentong (2017).

The scores, `immune-ssgsea:*`, are raw: each depends on its own sample alone. They compare samples,
not cell types. Log ratios and z-scores are refused.
"""

import numpy as np

from vesica.analysis import BaseOptions, Result, analysis
from vesica.cohort import Cohort
from vesica_plugins.immune.charts import score_charts
from vesica_plugins.immune.results import TABLES, immune_result, measured_markers
from vesica_plugins.methods.ssgsea import ssgsea
from vesica_plugins.reference_matrix import ABUNDANCE, expression_for, shared_genes
from vesica_plugins.score_families import member_names

METHOD = "ssGSEA of immune cells"
FEWEST_GENES = 1_000


@analysis(tables=TABLES, figures=score_charts(METHOD))
def immune_ssgsea(cohort: Cohort, options: BaseOptions) -> Result:
    markers = cohort.library.gene_sets("immune-cells")
    expression = expression_for(METHOD, cohort, ABUNDANCE)
    shared_genes(METHOD, expression, expression.features, FEWEST_GENES)
    rows = measured_markers(METHOD, expression, markers)
    found = dict(zip(rows, ssgsea(expression.values, list(rows.values())), strict=True))
    unknown = np.full(len(expression.samples), np.nan)
    names = member_names("immune-ssgsea", list(markers))
    scores = {name: found.get(cell, unknown) for name, cell in zip(names, markers, strict=True)}
    return immune_result(METHOD, cohort, expression, scores, markers)
