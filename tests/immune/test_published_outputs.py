"""ESTIMATE and quanTIseq on their authors' example data."""

import numpy as np
import polars as pl
from numpy.testing import assert_allclose

from vesica_etl.formats.matrix import read_matrix
from vesica_etl.reference.descriptor import descriptors
from vesica_etl.reference.resources import read_resources
from vesica_plugins.analyses.estimate import estimate
from vesica_plugins.analyses.quantiseq import quantiseq


def reference(shared_data, name):
    resources = read_resources(descriptors()[name], shared_data / "reference", {})
    return {resource.name: resource.table for resource in resources}


def test_estimate_equals_its_published_scores(shared_data, cohort_of, scores_in):
    folder = shared_data / "reference/immune/estimate"
    tumours = read_matrix(folder / "sample_input.txt.gz")
    published = pl.read_csv(folder / "sample_estimate.gct", separator="\t", skip_rows=2)
    cohort = cohort_of(tumours.features, tumours.values, "log2", reference(shared_data, "estimate"))

    scores = scores_in(estimate(cohort))

    found = [scores[f"estimate:{name}"] for name in ("stromal", "immune", "score")]
    # Single precision makes a few close values tie.
    assert_allclose(found, published.select(tumours.samples).to_numpy(), atol=0.01)


def test_quantiseq_equals_its_published_fractions(shared_data, cohort_of, scores_in):
    folder = shared_data / "reference/immune/examples"
    tpm = read_matrix(folder / "racle_tpm.tsv.gz")
    published = read_matrix(folder / "racle_quantiseq_expected.tsv")
    tables = reference(shared_data, "quantiseq")

    scores = scores_in(quantiseq(cohort_of(tpm.features, np.log2(tpm.values + 1), tables=tables)))

    assert_allclose(list(scores.values()), published.values, atol=0.005)  # it has two decimals
