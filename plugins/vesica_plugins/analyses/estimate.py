"""ESTIMATE's stromal and immune scores, and the tumour purity that they imply (Yoshihara 2013).

Scores: `estimate:stromal`, `estimate:immune`, their sum `estimate:score`, and `estimate:purity`.
Log ratios and z-scores are refused.
"""

from itertools import chain

from vesica.analysis import BaseOptions, Result, analysis
from vesica.cohort import Cohort
from vesica_plugins.immune.charts import estimate_charts
from vesica_plugins.immune.results import TABLES, immune_result
from vesica_plugins.methods.immune_scores import estimate_purity
from vesica_plugins.methods.ssgsea import ssgsea
from vesica_plugins.reference_matrix import (
    ABUNDANCE,
    expression_for,
    reference_genes,
    shared_genes,
)

METHOD = "ESTIMATE"


@analysis(tables=TABLES, figures=estimate_charts)
def estimate(cohort: Cohort, options: BaseOptions) -> Result:
    markers = cohort.library.gene_sets("estimate")
    background = reference_genes(cohort.library, "estimate-genes")
    needed = list(chain(background, *markers.values()))
    expression = expression_for(METHOD, cohort, ABUNDANCE, needed)
    ranked = expression.rows(shared_genes(METHOD, expression, background))
    sets = [
        [ranked.row_of[gene] for gene in shared_genes(METHOD, ranked, markers[name])]
        for name in ("StromalSignature", "ImmuneSignature")
    ]
    stromal, immune = ssgsea(ranked.values, sets, whole_ranks=False)
    scores = {
        "estimate:stromal": stromal,
        "estimate:immune": immune,
        "estimate:score": stromal + immune,
        "estimate:purity": estimate_purity(stromal + immune),
    }
    return immune_result(
        METHOD,
        cohort,
        expression,
        scores,
        markers,
        only=needed,
        why_null="the score is beyond the range of the purity formula",
        note="Purity is calibrated on Affymetrix arrays; on other platforms trust only its order.",
    )
