"""The published classifiers on the real TCGA-BLCA."""

from collections import Counter

import polars as pl
import pytest

from vesica.cohort import Cohort
from vesica.dataset import Measured
from vesica.layer import Layer
from vesica.library import Library
from vesica_etl.formats.matrix import read_matrix
from vesica_etl.harmonize.derive import derive
from vesica_etl.reference.gather import gather
from vesica_plugins.classifiers.published import apply_published


@pytest.fixture(scope="module")
def tcga(shared_data):
    reference = gather(shared_data, ["genes", "consensus-mibc", "tcga-2017", "base47"], {})
    counts = read_matrix(shared_data / "tcga/expression/TCGA-BLCA.htseq_counts.raw.tsv.gz")
    first = {
        name[:12]: name for name in sorted(counts.samples, reverse=True) if name[13:15] == "01"
    }
    derived = derive("expression", Measured(counts, "counts"), reference.catalogue)
    resources = {each.name: each for group in reference.resources.values() for each in group}
    return Cohort(
        "tcga-blca",
        pl.DataFrame({"patient": list(first), "sample": list(first.values())}),
        layers={"expression": Layer(derived.matrix, derived.unit)},
        library=Library(resources, catalogues={"genes": reference.catalogue}),
    )


def test_tcga_2017_and_base47_agree_with_the_published_subtypes(tcga, shared_data):
    published = pl.read_csv(
        shared_data / "tcga/published/subtypes.robertson2017.tsv.gz",
        separator="\t",
        infer_schema=False,
    )
    calls = {
        name: pl.Series(apply_published(tcga, name).labels) for name in ("tcga-2017", "base47")
    }
    both = tcga.patients.with_columns(**calls).join(
        published, left_on="patient", right_on="Case ID"
    )
    assert both.height == 408
    assert (both["tcga-2017"] == both["mRNA cluster"]).mean() >= 0.9
    for subtype, side in {"Basal_squamous": "Basal", "Luminal_papillary": "Luminal"}.items():
        assert (both.filter(pl.col("mRNA cluster") == subtype)["base47"] == side).mean() >= 0.9


def test_the_consensus_classes_are_near_the_published_ones(tcga, shared_data):
    label_of = dict(zip(tcga.samples, apply_published(tcga, "consensus-mibc").labels, strict=True))
    six = pl.read_csv(
        shared_data / "reference/classifiers/consensusMIBC_tcga_expected.tsv", separator="\t"
    )
    assert [label_of[sample] for sample in six["sample"]] == six["consensusClass"].to_list()
    totals = {"Ba/Sq": 153, "LumP": 128, "LumU": 53, "Stroma-rich": 45, "LumNS": 21, "NE-like": 6}
    # The published input was another quantification of these tumours.
    assert dict(Counter(label_of.values())) == pytest.approx(totals, abs=0.04 * len(tcga))
