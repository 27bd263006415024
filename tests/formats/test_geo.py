import numpy as np
import pytest

from vesica.errors import VesicaError
from vesica_etl.formats.geo import read_sample_table, read_series_matrix
from vesica_etl.formats.soft import read_family, read_platform

HEAD = """!Series_title\t"A "small" series"
!Series_geo_accession\t"GSE1"

!Sample_title\t"one"\t"two"
!Sample_geo_accession\t"GSM1"\t"GSM2"
!Sample_characteristics_ch1\t"stage:T2"\t"Grade: low"
!Sample_characteristics_ch1\t"grade: high"\t""
!Sample_platform_id\t"GPL1"\t"GPL1"
!series_matrix_table_begin
"ID_REF"\t"GSM1"\t"GSM2"
"""
END = "!series_matrix_table_end\n"
SERIES = HEAD + '"p1"\t1.5\tnull\n7\t\t4\n' + END
FAMILY = """^SERIES = GSE1
!Series_title = A family
!Series_sample_id = GSM1
!Series_sample_id = GSM2
^PLATFORM = GPL1
!platform_table_begin
ID\tGene Symbol\tENTREZ_GENE_ID
p1\tKRT5 /// KRT6A\t3852 /// 3853
p2\tKRT5///KRT5\t3852
p3
!platform_table_end
^SAMPLE = GSM1
!Sample_platform_id = GPL1
!Sample_characteristics_ch1 = age: 60; sex: M
!sample_table_begin
ID_REF\tVALUE
p1\t9
p2\t4
!sample_table_end
^SAMPLE = GSM2
!Sample_platform_id = GPL1
!Sample_characteristics_ch1 = age: 70
!sample_table_begin
ID_REF\tVALUE
p2\t5
p3\t6
!sample_table_end
"""


def test_characteristics_that_slide_are_read_by_key(saved):
    series = read_series_matrix(saved(SERIES))
    assert series.samples["sample", "stage", "grade"].rows() == [
        ("GSM1", "T2", "high"),
        ("GSM2", None, "low"),
    ]
    assert (series.title, series.platform) == ('A "small" series', "GPL1")


def test_the_table_ends_at_its_marker(saved, tiny_blocks):
    found = read_series_matrix(saved(SERIES.replace("\n", "\r\n") + "\n" * 30, "s.txt.gz")).matrix
    assert found.features == ["p1", "7"]
    np.testing.assert_array_equal(found.values, [[1.5, np.nan], [np.nan, 4]])


def test_a_sequencing_series_has_samples_and_no_matrix(saved):
    series = read_series_matrix(saved(HEAD + END))
    assert (series.matrix, series.samples.height) == (None, 2)


def test_a_series_cut_anywhere_is_refused_as_incomplete(saved):
    for length in range(0, len(SERIES) - 1, 3):
        with pytest.raises(VesicaError, match="incomplete"):
            read_series_matrix(saved(SERIES[:length]))


def test_geoquerys_export_is_read_by_key_too(saved):
    text = '"","title","characteristics_ch1","characteristics_ch1.1"\n'
    text += '"GSM1","a","stage: T2","time: 10:30"\n"GSM2","b","time: 9:00",""\n'
    found = read_sample_table(saved(text))
    assert found["sample", "stage", "time"].rows() == [
        ("GSM1", "T2", "10:30"),
        ("GSM2", None, "9:00"),
    ]


def test_a_platform_says_which_probes_have_several_genes_or_none(saved):
    path = saved(FAMILY)
    assert read_platform(path).rows() == [("p1", "KRT5 /// KRT6A"), ("p2", "KRT5"), ("p3", "")]
    assert read_platform(path, gene_column="ENTREZ_GENE_ID").row(1) == ("p2", "3852")


def test_a_plain_table_with_affymetrixs_gene_assignment(saved):
    text = (
        "ID\tseq\tgene_assignment\n1\tx\tNM_1 // EGFR // a // 7p /// NM_2 // EGFR // b\n2\tx\t---\n"
    )
    assert read_platform(saved(text)).rows() == [("1", "EGFR"), ("2", "")]


def test_a_familys_samples_are_lined_up_by_probe(saved):
    series = read_family(saved(FAMILY))
    assert series.samples["age", "sex"].rows() == [("60", "M"), ("70", None)]
    np.testing.assert_array_equal(series.matrix.values, [[9, np.nan], [4, 5], [np.nan, 6]])


@pytest.mark.parametrize("cut_at", ["^SAMPLE = GSM2", "p3\t6", "!platform_table_end"])
def test_a_cut_family_is_refused(saved, cut_at):
    with pytest.raises(VesicaError, match="incomplete"):
        read_family(saved(FAMILY[: FAMILY.index(cut_at)]))


def test_a_family_on_two_platforms_needs_one_named(saved):
    path = saved("GPL2".join(FAMILY.rsplit("GPL1", 1)))
    assert read_family(path, platform="GPL2").matrix.samples == ["GSM2"]
    with pytest.raises(VesicaError, match="GPL1 and on GPL2"):
        read_family(path)
