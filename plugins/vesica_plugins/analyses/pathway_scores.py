"""A score for each sample and gene set, by ssGSEA or GSVA.

The scores are named `COLLECTION-METHOD:SET`, so `--against 'hallmark-gsva:*'` takes them all. An
ssGSEA score is raw: it depends on its own sample alone. A GSVA score depends on the cohort.
"""

from typing import Literal

import numpy as np
import polars as pl

from vesica.analysis import Result, analysis
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.library import Library
from vesica.matrix import Matrix
from vesica.tables import SAMPLE_SCORES, score_rows
from vesica.vocabulary import GENE_CENTRED_UNITS
from vesica_plugins.explain.design import informative
from vesica_plugins.explain.gene_sets import measured_sets
from vesica_plugins.explain.options import SetSizeOptions
from vesica_plugins.methods.gsva import gsva
from vesica_plugins.methods.ssgsea import scale_by_range, ssgsea

FEWEST_SAMPLES_FOR_GSVA = 10
SHARE_EXPRESSED = 0.1


class Options(SetSizeOptions):
    sets: str = "hallmark"
    """A collection of gene sets."""
    method: Literal["ssgsea", "gsva"] = "ssgsea"
    """ssGSEA ranks genes within a sample; GSVA first places each gene within the cohort."""
    scaled: bool = False
    """Divide ssGSEA scores by their range, as R's GSVA does. They then depend on the cohort."""
    all_genes: bool = False
    """Rank every gene. By default ssGSEA leaves out non-coding genes that are in no set, and GSVA
    those that reach 1 TPM in under a tenth of the samples."""


@analysis(tables=[SAMPLE_SCORES])
def pathway_scores(cohort: Cohort, options: Options) -> Result:
    is_gsva, unit, matrix = options.method == "gsva", cohort.layer().unit, cohort.matrix()
    n_samples = int((~np.isnan(matrix.values)).any(axis=0).sum())
    if is_gsva and n_samples < FEWEST_SAMPLES_FOR_GSVA:
        raise NotApplicableError(
            f"GSVA needs {FEWEST_SAMPLES_FOR_GSVA} samples and {cohort.name} has {n_samples}:"
            " use --method ssgsea."
        )
    if not is_gsva and unit in GENE_CENTRED_UNITS:
        raise NotApplicableError(
            f"ssGSEA ranks genes within a sample, which {cohort.name}'s {unit} values do not"
            " allow: use --method gsva."
        )
    if is_gsva:
        matrix = informative(matrix, "" if options.all_genes else unit, SHARE_EXPRESSED * n_samples)
    elif not options.all_genes:
        matrix = _without_non_coding(matrix, cohort.library, options.sets)
    sets = measured_sets(cohort, options.sets, matrix.row_of, options)
    scores = (gsva if is_gsva else ssgsea)(matrix.values, list(sets.values()))
    is_scaled = options.scaled and not is_gsva
    name = f"{options.sets}-{options.method}" + "-scaled" * is_scaled
    named = zip(sets, scale_by_range(scores) if is_scaled else scores, strict=True)
    rows = score_rows(
        cohort.samples,
        {f"{name}:{gene_set}": values for gene_set, values in named},
        is_cohort_scaled=is_gsva or is_scaled,
    )
    return Result(
        {SAMPLE_SCORES: rows},
        name=name,
        summary=f"{len(sets)} sets scored in {n_samples} samples, on {len(matrix.features):,}"
        f" genes, as {name}:*.",
    )


def _without_non_coding(matrix: Matrix, library: Library, collection: str) -> Matrix:
    # Mostly zeros, they would make every score follow the depth of sequencing. They are told by
    # the catalogue, since a filter on the values would make a score depend on other samples.
    non_coding = library.catalogue.genes.filter(pl.col("biotype") != "protein_coding")["symbol"]
    left_out = set(non_coding) - set(library.genes_in(collection))
    return matrix.keep(np.array([gene not in left_out for gene in matrix.features]))
