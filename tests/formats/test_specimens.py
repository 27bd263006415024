"""Real files, against the counts in their manifests."""

import numpy as np
import polars as pl
import pytest

from vesica_etl.formats import biotab, firehose, gdc, geo, maf, magetab, rdata, seg, soft
from vesica_etl.formats.matrix import read_matrix
from vesica_etl.formats.table import read_table


@pytest.mark.parametrize(
    ("name", "probes", "samples"),
    [
        ("GSE42872", 33297, 6),
        ("GSE14520-GPL571", 22268, 43),
        ("GSE25302", 39429, 3),
        ("GSE78220", 0, 28),
    ],
)
def test_series_matrices(shared_data, name, probes, samples):
    series = geo.read_series_matrix(shared_data / f"cohorts/formats/{name}_series_matrix.txt.gz")
    assert series.samples.height == samples
    assert (len(series.matrix.features) if series.matrix else 0) == probes


def test_gse13507s_sliding_fields(shared_data):
    table = geo.read_sample_table(shared_data / "cohorts/gse13507/GSE13507_full_pdata.csv.gz")
    assert (table["survival month"].count(), (table["overall survival"] == "death").sum()) == (
        165,
        69,
    )


def test_soft_and_mage_tab(shared_data):
    folder = shared_data / "cohorts/formats"
    assert soft.read_platform(folder / "GPL97.annot.gz").height == 22645
    assert soft.read_family(folder / "GSM11805.txt.gz").matrix.values.shape == (22283, 1)
    assert soft.read_family(folder / "GSE993_family.soft.txt.gz").platform == "GPL973"
    assert magetab.read_sdrf(folder / "E-MTAB-5171.sdrf.txt.gz").height == 17
    assert magetab.read_sdrf(folder / "E-MTAB-3624.sdrf.txt.gz").height == 36


def test_an_expression_set_equals_its_text_copy(shared_data):
    eset = rdata.read_eset(shared_data / "cohorts/gse1827/GSE1827_eset.rda")
    text = read_matrix(shared_data / "cohorts/gse1827/GSE1827_expr.tsv.gz")
    assert (eset.matrix.features, np.isnan(text.values).sum()) == (text.features, 80680)
    np.testing.assert_allclose(eset.matrix.values, text.values, rtol=1e-5)


def test_a_count_data_set(shared_data):
    eset = rdata.read_eset(shared_data / "cohorts/formats/pasillaGenes.RData")
    assert eset.matrix.values.shape == (14470, 7)


def test_a_gdc_file_equals_its_column_of_the_matrix(shared_data):
    counts = read_matrix(shared_data / "tcga/expression/TCGA-BLCA.htseq_counts.raw.tsv.gz")
    folder = gdc.read_gdc_folder(shared_data / "tcga/specimens/htseq").matrix.rows(counts.features)
    assert counts.values.shape == (60483, 430)
    both = ["TCGA-2F-A9KO-01A", "TCGA-BL-A13J-11A"]
    np.testing.assert_array_equal(folder.columns(both).values, counts.columns(both).values)


def test_mc3_loses_its_repeats(shared_data):
    found = maf.read_mutations(shared_data / "tcga/mutation/TCGA-BLCA.mc3.maf.gz")
    assert (found.calls.height, len(found.sequenced)) == (149836, 411)


def test_tcgas_other_files(shared_data):
    folder = shared_data / "tcga"
    assert (
        seg.read_segments(folder / "copy_number/TCGA-BLCA.snp6_segments.hg19.seg.gz").height
        == 104349
    )
    mirna = firehose.read_mirna(folder / "mirna/TCGA-BLCA.mirnaseq.illuminahiseq.txt.gz")
    assert mirna.values.shape == (1046, 429)
    patients = biotab.read_biotab(
        folder / "clinical/nationwidechildrens.org_clinical_patient_blca.txt.gz",
        sorted(folder.glob("clinical/*follow_up*")),
    )
    assert (patients.height, (patients["vital_status"] == "Dead").sum()) == (412, 182)
    outcomes = read_table(folder / "clinical/TCGA-CDR-SupplementalTableS1.xlsx", sheet="TCGA-CDR")
    assert outcomes.filter(type="BLCA")["OS"].cast(pl.Int64).sum() == 181
