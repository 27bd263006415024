"""The layouts of the GDC, cBioPortal, Firehose, TCGA's biotab and ArrayExpress."""

import pytest

from vesica.errors import VesicaError
from vesica_etl.formats.biotab import read_biotab
from vesica_etl.formats.cbioportal import read_study
from vesica_etl.formats.firehose import read_mirna
from vesica_etl.formats.gdc import read_gdc_folder
from vesica_etl.formats.magetab import read_sdrf


def sample_sheet(*files):
    rows = (
        f"{file},Gene Expression Quantification,{name[0]},{name},Primary Tumor\n"
        for file, name in files
    )
    return "File Name,Data Type,Case ID,Sample ID,Sample Type\n" + "".join(rows)


def test_of_two_htseq_files_the_one_with_more_assigned_reads_is_kept(saved, tmp_path):
    saved("G1\t1\nG2\t2\n__no_feature\t900\n", "u1/a.counts.gz")
    saved("G1\t10\nG2\t20\n__no_feature\t0\n", "u2/b.counts")
    files = [
        ("a.counts.gz", "A-01"),
        ("b.counts.gz", "A-01"),
        ("c.counts", "C-01"),
        ("d.FPKM.txt", "A-01"),
    ]
    saved(sample_sheet(*files), "gdc_sample_sheet.2024.tsv")
    found = read_gdc_folder(tmp_path)
    assert found.samples.rows() == [("A-01", "A", "Primary Tumor", "b.counts.gz")]
    assert found.matrix.values[:, 0].tolist() == [10, 20, 0]
    assert [item for item, _ in found.left_out] == ["C-01 (c.counts)", "A-01 (a.counts.gz)"]


def test_star_gives_its_unstranded_counts_and_a_cut_file_is_noticed(saved, tmp_path):
    star = "# gene-model: GENCODE v36\ngene_id\tgene_name\tunstranded\ttpm_unstranded\n"
    star += "N_unmapped\t\t7\t\nENSG1.1\tTP53\t5\t0.1\n"
    saved(star + "ENSG2.1\tRB1\t6\t0.2\n", "a.tsv")
    saved(sample_sheet(("a.tsv", "A-01"), ("b.tsv", "B-01")), "gdc_sample_sheet.tsv")
    found = read_gdc_folder(tmp_path)
    assert found.matrix.values[:, 0].tolist() == [7, 5, 6]
    assert found.labels["gene_name"].to_list() == [None, "TP53", "RB1"]
    saved(star, "b.tsv")
    with pytest.raises(VesicaError, match="different features"):
        read_gdc_folder(tmp_path)


def test_a_gdc_folder_needs_its_sample_sheet(tmp_path):
    with pytest.raises(VesicaError, match="no gdc_sample_sheet"):
        read_gdc_folder(tmp_path)


def test_a_cbioportal_study_prefers_values_to_z_scores(saved, tmp_path):
    saved("name: A study: the first\n", "s/meta_study.txt")
    saved(
        "#Id\tStatus\n#1\t1\nPATIENT_ID\tOS_STATUS\nP1\t1:DECEASED\n", "s/data_clinical_patient.txt"
    )
    saved("PATIENT_ID\tSAMPLE_ID\nP1\tS1\nP1\tS2\n", "s/data_clinical_sample.txt")
    saved("case_list_ids: S1\tS2\n", "s/case_lists/cases_sequenced.txt")
    for name in (
        "mrna_seq_v2_rsem",
        "mrna_seq_v2_rsem_zscores_ref_all_samples",
        "cna",
        "mutations",
    ):
        saved("", f"s/data_{name}.txt")
    saved("", "s/data_cna_hg19.seg")
    study = read_study(tmp_path)
    assert study.clinical.rows() == [("S1", "P1", "1:DECEASED"), ("S2", "P1", "1:DECEASED")]
    assert {layer: (path.name, scale) for layer, (path, scale) in study.matrices.items()} == {
        "expression": ("data_mrna_seq_v2_rsem.txt", "linear"),
        "copy_number": ("data_cna.txt", "linear"),
    }
    assert (study.title, study.genome, study.sequenced) == (
        "A study: the first",
        "hg19",
        ["S1", "S2"],
    )
    assert study.mutations.name == "data_mutations.txt"


def test_firehose_has_three_columns_an_aliquot(saved):
    measures = "\tread_count\treads_per_million_miRNA_mapped\tcross-mapped" * 2
    path = saved(
        f"Hybridization REF\tA\tA\tA\tB\tB\tB\nmiRNA_ID{measures}\nm\t1\t0.5\tN\t2\t1.5\tY\n"
    )
    assert read_mirna(path).samples == ["A", "B"]
    assert read_mirna(path).values.tolist() == [[0.5, 1.5]]
    assert read_mirna(path, measure="read_count").values.tolist() == [[1, 2]]


def test_biotab_follow_ups_bring_survival_up_to_date(saved):
    head = "bcr_patient_barcode\tvital_status\tlast_contact_days_to\tdeath_days_to\n" * 2
    head += "CDE_ID:1\tCDE_ID:2\tCDE_ID:\tCDE_ID:\n"
    patients = saved(head + "P1\tAlive\t10\t[Not Applicable]\nP2\tAlive\t20\t[Not Applicable]\n")
    later = saved(
        head + "P1\tDead\t[Not Available]\t300\nP1\tAlive\t200\t[Not Applicable]\n", "f.txt"
    )
    assert read_biotab(patients).row(0) == ("P1", "Alive", "10", None)
    assert read_biotab(patients, [later]).rows() == [
        ("P1", "Dead", "200", "300"),
        ("P2", "Alive", "20", None),
    ]


def test_an_sdrf_gives_one_row_a_source_under_plain_names(saved):
    text = "Source Name\tCharacteristics [age]\tUnit[time unit]\tProtocol REF\tProtocol REF"
    text += "\tComment[RUN]\tFactor Value[age]\tUnit[time unit]\n"
    text += "U1\t60\tyear\tp\tq\tr1\t60\tyear\nU1\t60\tyear\tp\tq\tr2\t60\tyear\n"
    text += "U2\t \t\tp\tq\tr3\t\t\n"
    found = read_sdrf(saved(text))
    assert found.columns == ["Source Name", "age", "age unit", "RUN"]
    assert found.rows() == [("U1", "60", "year", "r1; r2"), ("U2", None, None, "r3")]
