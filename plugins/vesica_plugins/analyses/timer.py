"""TIMER's abundance of six immune cell types (Li 2016).

The cohort and TIMER's profiles of sorted cells are merged by ComBat, so the scores, `timer:*`,
depend on the other samples. They compare samples, not cell types. It needs RNA-seq.
"""

import re

import numpy as np

from vesica.analysis import BaseOptions, Result, analysis
from vesica.cohort import Cohort
from vesica.matrix import Matrix
from vesica.vocabulary import LOG2_TPM
from vesica_plugins.immune.charts import score_charts
from vesica_plugins.immune.linear import unlogged, values_of
from vesica_plugins.immune.results import TABLES, immune_result
from vesica_plugins.methods import deconvolution
from vesica_plugins.methods.batch_correction import combat
from vesica_plugins.reference_matrix import (
    TPM,
    expression_for,
    reference_genes,
    reference_matrix,
    require_company,
    shared_genes,
    without_gaps,
)
from vesica_plugins.score_families import member_names

METHOD = "TIMER"
WHERE_TO_GET = (
    "take the two files from inst/extdata/timer/precalculated at"
    " https://github.com/omnideconv/immunedeconv, and run `vesica load reference"
    " --file timer=immune.expression.curated.RData --file timer-genes=genes_blca.RData`"
)
OUTLIERS_PER_SAMPLE = 5


@analysis(tables=TABLES, figures=score_charts(METHOD))
def timer(cohort: Cohort, options: BaseOptions) -> Result:
    profiles = without_gaps(reference_matrix(cohort.library, "timer", WHERE_TO_GET))
    markers = reference_genes(cohort.library, "timer-genes", WHERE_TO_GET)
    tpm = unlogged(expression_for(METHOD, cohort, TPM), LOG2_TPM)
    require_company(METHOD, tpm.samples)
    merged = _merged(tpm, profiles)
    values = values_of(merged, shared_genes(METHOD, merged, markers))
    mixtures, sorted_cells = np.hsplit(values, [len(tpm.samples)])
    # A cell type has several profiles: "B_cell", "B_cell (2)". NK cells serve the merging only.
    cell_of = np.array([re.sub(r" \(\d+\)$", "", name) for name in profiles.samples])
    cells = [cell for cell in dict.fromkeys(cell_of.tolist()) if cell != "NK"]
    medians = [np.median(sorted_cells[:, cell_of == cell], axis=1) for cell in cells]
    abundances = deconvolution.timer(np.column_stack(medians), mixtures)
    scores = dict(zip(member_names("timer", cells), abundances, strict=True))
    return immune_result(METHOD, cohort, tpm, scores, {"signature": markers}, is_cohort_scaled=True)


def _merged(tpm: Matrix, profiles: Matrix) -> Matrix:
    """Samples, then profiles, on one scale, without any sample's few most abundant genes."""
    common = shared_genes(METHOD, tpm, profiles.features)
    highest = np.argpartition(tpm.values, -OUTLIERS_PER_SAMPLE, axis=0)[-OUTLIERS_PER_SAMPLE:]
    outliers = {tpm.features[row] for row in highest.ravel().tolist()}
    genes = [gene for gene in common if gene not in outliers]
    corrected = combat(
        np.hstack([tpm.rows(genes).values, profiles.rows(genes).values]),
        np.repeat([0, 1], [len(tpm.samples), len(profiles.samples)]),
    )
    columns = [*tpm.samples, *profiles.samples]
    return Matrix(genes, columns, corrected.values.astype(np.float32)).keep(~corrected.unadjusted)
