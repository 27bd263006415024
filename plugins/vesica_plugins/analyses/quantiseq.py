"""quanTIseq's fractions of ten immune cell types among all cells (Finotello 2019).

Scores: `quantiseq:*`, which sum to 1 with `quantiseq:other`. It needs genome-wide RNA-seq.
"""

import numpy as np

from vesica.analysis import BaseOptions, Result, analysis
from vesica.cohort import Cohort
from vesica.vocabulary import LOG2_TPM
from vesica_plugins.immune.charts import fraction_charts
from vesica_plugins.immune.linear import NO_EXPRESSION, per_million, unlogged, values_of
from vesica_plugins.immune.results import GENOME_WIDE, TABLES, immune_result
from vesica_plugins.methods import deconvolution
from vesica_plugins.reference_matrix import (
    TPM,
    expression_for,
    reference_genes,
    reference_matrix,
    shared_genes,
)
from vesica_plugins.score_families import member_names

METHOD = "quanTIseq"


@analysis(tables=TABLES, figures=fraction_charts(METHOD))
def quantiseq(cohort: Cohort, options: BaseOptions) -> Result:
    library = cohort.library
    signature = reference_matrix(library, "quantiseq")
    unreliable = {
        *reference_genes(library, "quantiseq-noisy"),
        *reference_genes(library, "quantiseq-aberrant"),
    }
    markers = [gene for gene in signature.features if gene not in unreliable]
    mrna = dict(library.table("quantiseq-scaling").select("cell_type", "scaling").iter_rows())
    tpm = unlogged(expression_for(METHOD, cohort, TPM), LOG2_TPM)
    shared_genes(METHOD, tpm, tpm.features, GENOME_WIDE)
    genes, cells = shared_genes(METHOD, tpm, markers), list(signature.samples)
    fractions = deconvolution.quantiseq(
        values_of(signature, genes),
        values_of(tpm, genes) * per_million(tpm),
        np.array([mrna[cell] for cell in cells]),
        cd4=cells.index("T.cells.CD4"),
        tregs=cells.index("Tregs"),
    )
    scores = dict(zip(member_names("quantiseq", [*cells, "other"]), fractions, strict=True))
    return immune_result(METHOD, cohort, tpm, scores, {"TIL10": markers}, why_null=NO_EXPRESSION)
