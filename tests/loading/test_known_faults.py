"""Faults of other tools in samples, clinical data and mutations, each through the real load."""

import pytest

VIALS = "patient,time,event\nTCGA-ZZ-0001,100,1\nTCGA-ZZ-0002,200,0\n"


def test_dots_from_r_join_the_patient(load, rows):
    load(VIALS, "gene,TCGA.ZZ.0001.01A,TCGA.ZZ.0002.01A.11R.A000.07\nTP53,5,7\n")
    assert rows("select patient, sample, days from analysis_set order by 1") == [
        ("TCGA-ZZ-0001", "TCGA-ZZ-0001-01A", 100),
        ("TCGA-ZZ-0002", "TCGA-ZZ-0002-01A", 200),
    ]


def test_a_header_without_a_cell_above_the_row_names(load, rows):
    load("id,time,event\nS1,5,1\nS2,6,0\n", "S1,S2\nTP53,5,7\n")
    assert rows("select sample, value from expression order by 1") == [("S1", 5), ("S2", 7)]


def test_the_first_vial_stands_for_the_patient_whatever_the_order(load, rows):
    load(VIALS, "gene,TCGA-ZZ-0001-01B,TCGA-ZZ-0001-01A\nTP53,5,7\n")
    again = load(VIALS, "gene,TCGA-ZZ-0001-01A,TCGA-ZZ-0001-01B\nTP53,7,5\n")
    assert "nothing changed" in again.stdout
    assert rows(
        "select sample, value from analysis_set join expression using (cohort, sample)"
    ) == [("TCGA-ZZ-0001-01A", 7)]
    assert ("TCGA-ZZ-0001-01B",) in rows("select item from exclusions")


def test_normal_tissue_is_never_scored(load, rows):
    load(VIALS, "gene,TCGA-ZZ-0001-11A,TCGA-ZZ-0001-01A,TCGA-ZZ-0002-11A\nTP53,1,2,3\n")
    assert rows("select sample from analysis_set") == [("TCGA-ZZ-0001-01A",)]
    [(reason,)] = rows("select reason from exclusions where item = 'TCGA-ZZ-0002'")
    assert "normal" in reason


def test_status_coded_one_and_two_must_be_declared(load, rows):
    table = "id,time,event\nA,1,1\nB,2,2\nC,3,2\nD,4,1\n"
    refused = load(table)
    assert refused.exit_code == 1
    assert "--event-value" in refused.stderr
    assert rows("select * from cohorts") == []
    load(table, None, "--event-value", "2")
    assert rows("select patient from survival where event order by 1") == [("B",), ("C",)]


def test_days_and_months_are_stored_alike(load, rows):
    load("id,time,event\nA,730.5,1\n", name="days")
    load("id,time,event\nA,24,1\n", None, "--time-unit", "months", name="months")
    assert rows("select days from survival") == [(730.5,), (730.5,)]


def test_unusable_follow_up_is_kept_and_each_has_its_reason(load, rows):
    load("id,time,event\nA,-30,alive\nB,0,alive\nC,,dead\nD,9,dead\n")
    assert rows("select days from survival order by patient") == [(-30,), (0,), (None,), (9,)]
    assert rows("select patient from analysis_set") == [("D",)]
    items, reasons = zip(*rows("select item, reason from exclusions order by 1"), strict=True)
    assert items == ("A", "B", "C")
    assert len(set(reasons)) == 3


def test_sliding_characteristics_and_a_cut_series_matrix(cli, write, rows):
    whole = """
        !Series_title\t"Simulated"
        !Sample_geo_accession\t"GSM1"\t"GSM2"
        !Sample_characteristics_ch1\t"stage: T2"\t"grade: low"
        !Sample_characteristics_ch1\t"grade: high"\t""
        !series_matrix_table_begin
        "ID_REF"\t"GSM1"\t"GSM2"
        "TP53"\t5\t7
        !series_matrix_table_end
        """
    cut = write("cut.txt", whole.replace("!series_matrix_table_end", ""))
    assert "incomplete" in cli("load", "geo", "--expression", cut, "--scale", "log2").stderr
    assert rows("select * from cohorts") == []
    cli("load", "geo", "--expression", write("whole.txt", whole), "--scale", "log2")
    assert rows("select patient, t_stage, grade from clinical order by 1") == [
        ("GSM1", "T2", "high"),
        ("GSM2", None, "low"),
    ]


def test_the_log_is_taken_once(load, rows):
    table = "id,time,event\nS1,5,1\n"
    load(table, "gene,S1\nTP53,1023\n", "--scale", "tpm", name="plain")
    load(table, "gene,S1\nTP53,10\n", name="logged")
    load(table, "gene,S1\nTP53,10\n", "--scale", "tpm", "--logged", name="xena")
    assert [value for (value,) in rows("select value from expression")] == pytest.approx([10] * 3)
    assert "1,023" in load(table, "gene,S1\nTP53,1023\n", name="wrong").stderr


def test_a_maf_keeps_its_comments_out_and_its_quiet_samples_in(load, cli, write, rows):
    maf = write(
        "calls.maf",
        """
        #version 2.4
        #filter none
        Hugo_Symbol\tNote\tVariant_Classification\tTumor_Sample_Barcode
        TP53\tsee #3\tMissense_Mutation\tS1
        TP53\t\tMissense_Mutation\ts2
        TP53\t\tSilent\tS3
        """,
    )
    sequenced = write("sequenced.txt", "S1\nS2\nS3\nS4\n")
    table = "id,time,event\n" + "".join(f"S{n},{n},1\n" for n in range(1, 6))
    load(table, None, "--mutations", maf, "--sequenced", sequenced)
    assert rows("select sample, classification from mutations order by 1") == [
        ("S1", "Missense_Mutation"),
        ("S2", "Missense_Mutation"),
        ("S3", "Silent"),
    ]
    assayed = rows("select sample from assay_samples where assay = 'mutations' order by 1")
    assert assayed == [("S1",), ("S2",), ("S3",), ("S4",)]
    cli("run", "tmb", "--cohort", "lab", "--megabases", "1")
    assert rows("select value from sample_scores order by sample") == [
        (1,),
        (1,),
        (0,),
        (0,),
        (None,),
    ]
