import json
from importlib import resources

import pytest

from vesica.dataset import Measured
from vesica_etl.formats.matrix import read_matrix
from vesica_etl.harmonize.derive import derive
from vesica_etl.harmonize.scales import check_scale
from vesica_etl.reference.genes import read_catalogue


def terms(signature):
    file = resources.files("vesica_plugins.signatures") / f"{signature}.json"
    return json.loads(file.read_text())["terms"]


def test_real_counts_give_the_scores_that_r_computed(shared_data):
    catalogue = read_catalogue(shared_data)
    counts = read_matrix(shared_data / "tcga/expression/TCGA-BLCA.htseq_counts.raw.tsv.gz")
    check_scale(counts, "counts")
    two = counts.columns(["TCGA-2F-A9KO-01A", "TCGA-2F-A9KP-01A"])
    derived = derive("expression", Measured(two, "counts"), catalogue)
    assert derived.mapping["symbol"].null_count() == 0

    def value(name):
        return derived.matrix.rows(catalogue.symbols([name])).values[0]

    linear = sum(term["weight"] * value(term["gene"]) for term in terms("pyroptosis-6"))
    assert linear == pytest.approx([0.19084, 0.27881], abs=1e-5)
    pairs = sum(
        term["weight"] * (value(term["gene"]) > value(term["other"]))
        for term in terms("immune-pairs-30")
    )
    assert pairs == pytest.approx([-0.944, 0.830])
    assert catalogue.symbols(["AL359881.1"])[0] in derived.matrix.row_of
