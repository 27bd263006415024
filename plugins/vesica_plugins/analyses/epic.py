"""EPIC's fractions of immune cells, fibroblasts and endothelium among all cells (Racle 2017).

Scores: `epic:*`, which sum to 1 with `epic:other`. It needs RNA-seq, and EPIC's reference
profiles, whose licence lets only its authors hand them out.
"""

import numpy as np

from vesica.analysis import BaseOptions, Result, analysis
from vesica.cohort import Cohort
from vesica.errors import VesicaError
from vesica.vocabulary import LOG2_TPM
from vesica_plugins.immune.charts import fraction_charts
from vesica_plugins.immune.linear import (
    NO_EXPRESSION,
    check_signature,
    per_million,
    unlogged,
    values_of,
)
from vesica_plugins.immune.results import TABLES, immune_result
from vesica_plugins.methods import deconvolution
from vesica_plugins.reference_matrix import (
    TPM,
    expression_for,
    reference_genes,
    reference_matrix,
    shared_genes,
)
from vesica_plugins.score_families import member_names, slug

METHOD = "EPIC"
WHERE_TO_GET = (
    "accept the licence at https://github.com/GfellerLab/EPIC, take data/TRef.rda from there, and"
    " run `vesica load reference --file epic=TRef.rda`"
)
FEWEST_SHARED_GENES = 2_000
MRNA_PER_OTHER_CELL = 0.4
# mRNA per cell as Racle measured it, under the names in its references.
MRNA_PER_CELL = {
    "bcells": 0.4016,
    "cd4tcells": 0.3952,
    "cd8tcells": 0.3952,
    "nkcells": 0.4396,
    "macrophages": 1.4196,
    "monocytes": 1.4196,
    "neutrophils": 0.13,
}


def _mrna_per_cell(cell: str) -> float:
    return MRNA_PER_CELL.get(slug(cell).replace("-", ""), MRNA_PER_OTHER_CELL)


@analysis(tables=TABLES, figures=fraction_charts(METHOD))
def epic(cohort: Cohort, options: BaseOptions) -> Result:
    library = cohort.library
    profiles = check_signature("epic", reference_matrix(library, "epic", WHERE_TO_GET))
    variability = reference_matrix(library, "epic-variability", WHERE_TO_GET)
    markers = reference_genes(library, "epic-genes", WHERE_TO_GET)
    variability = variability.columns(profiles.samples)
    if variability.features != profiles.features or np.isnan(variability.values).any():
        raise VesicaError(
            f"'epic' and 'epic-variability' differ in their genes or cell types: {WHERE_TO_GET}."
        )
    tpm = unlogged(expression_for(METHOD, cohort, TPM), LOG2_TPM)
    common = shared_genes(METHOD, tpm, profiles.features, FEWEST_SHARED_GENES)
    tpm_in_common, profiles = tpm.rows(common), profiles.rows(common)
    genes, cells = shared_genes(METHOD, profiles, markers), [*profiles.samples, "other"]
    fractions = deconvolution.epic(
        values_of(profiles, genes) * per_million(profiles),
        values_of(variability, genes) * per_million(profiles),
        values_of(tpm_in_common, genes) * per_million(tpm_in_common),
        np.array([_mrna_per_cell(cell) for cell in cells]),
    )
    scores = dict(zip(member_names("epic", cells), fractions, strict=True))
    return immune_result(
        METHOD, cohort, tpm, scores, {"signature": markers}, why_null=NO_EXPRESSION
    )
