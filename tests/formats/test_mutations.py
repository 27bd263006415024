import pytest

from vesica.errors import VesicaError
from vesica_etl.formats.maf import read_mutations
from vesica_etl.formats.seg import read_segments

HEADER = (
    "Hugo_Symbol Chromosome Start_Position Variant_Classification Reference_Allele"
    " Tumor_Seq_Allele1 Tumor_Seq_Allele2 Tumor_Sample_Barcode FILTER Note"
)
TP53 = "TP53 chr17 100 Missense_Mutation C C T S1 PASS x"


def tabbed(*rows):
    return "".join(row.replace(" ", "\t") + "\n" for row in rows)


def test_comment_lines_are_skipped_and_a_hash_in_a_field_is_text(saved):
    text = "#version 2.4\n#filedate 1\n" + tabbed(HEADER, TP53.replace("S1", "S#1"))
    assert read_mutations(saved(text)).calls.rows() == [
        ("S#1", "TP53", "Missense_Mutation", "17", 100, None, "C", "T", "SNP", None)
    ]


def test_samples_without_a_mutation_stay_in_the_denominator(saved):
    rows = [TP53, TP53.replace("S1", "S2"), "RB1 13 5 Silent G G A S3 PASS x"]
    found = read_mutations(saved("#sequenced_samples: S1 S2 S3 S4\n" + tabbed(HEADER, *rows)))
    assert found.sequenced == ["S1", "S2", "S3", "S4"]
    assert found.calls.filter(gene="TP53").height == 2


def test_repeats_and_failed_calls_are_left_out_and_counted(saved):
    failed = "RB1 13 5 Silent G G A S2 oxog x"
    amplified = "RB1 13 9 Silent G G A S1 wga x"
    found = read_mutations(saved(tabbed(HEADER, TP53, TP53[:-1] + "y", HEADER, failed, amplified)))
    assert found.calls["gene"].to_list() == ["TP53", "RB1"]
    assert found.sequenced == ["S1", "S2"]
    assert found.left_out == [
        ("1 mutation row", "did not pass the caller's FILTER"),
        ("1 mutation row", "repeat of a call in the same sample"),
    ]


def test_the_variant_may_be_in_the_first_allele(saved):
    found = read_mutations(saved(tabbed(HEADER, TP53.replace("C C T", "C T C"))))
    assert found.calls["tumour_allele"].to_list() == ["T"]


def test_xenas_table_has_vep_terms_and_a_row_for_a_quiet_sample(saved):
    text = tabbed(
        "sample gene chrom start end ref alt effect",
        "S1 A chr1 5 5 C T splice_region_variant;missense_variant",
        "S1 B chr1 9 10 - T frameshift_variant",
        "S1 C chrX 9 11 TTG - inframe_deletion",
        "S1 D chr2 9 9 C T synonymous_variant",
        "S2   -1 -1   ",
    )
    found = read_mutations(saved(text))
    assert found.sequenced == ["S1", "S2"]
    assert found.calls["classification"].to_list() == [
        *("Missense_Mutation", "Frame_Shift_Ins", "In_Frame_Del", "Silent")
    ]


def test_a_folder_of_files_and_a_choice_of_samples(saved, tiny_blocks):
    saved(tabbed(HEADER, *(TP53.replace("S1", f"other{i}") for i in range(30)), TP53), "a/1.maf.gz")
    path = saved(tabbed(HEADER, TP53.replace("S1", "S2")), "2.maf")
    found = read_mutations(path.parent, keep=lambda sample: sample.str.starts_with("S"))
    assert (found.sequenced, found.calls.height) == (["S1", "S2"], 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            tabbed(HEADER, TP53.replace("Missense_Mutation", "bad")),
            "line 2: the classification 'bad'",
        ),
        (tabbed(HEADER, TP53.replace("100", "1.5")), "line 2: the start position '1.5'"),
        (tabbed(HEADER, TP53.replace("chr17", "17q")), "line 2: the chromosome '17q'"),
        (tabbed(HEADER, TP53, "RB1 13 5 Silent G G"), "line 3: the sample is missing"),
        (tabbed("gene sample", "TP53 S1"), "no column Variant_Classification"),
    ],
)
def test_a_faulty_maf_is_refused(saved, text, cause):
    with pytest.raises(VesicaError, match=cause):
        read_mutations(saved(text))


@pytest.mark.parametrize(
    "text",
    [
        tabbed("Sample Chromosome Start End Num_Probes Segment_Mean", "S1 23 1 2000000 9 -0.5"),
        tabbed(
            "ID chrom loc.start loc.end num.mark seg.mean",
            "S1 chrX 1 2e+06 9 -0.5",
            "S1 chrM 1 9 2 0",
        ),
        "sample;chr;start;end;probes;log2\nS1;x;1;2.000.000;9;-0,5\nS1;1;1;9;1;NA\n",
    ],
)
def test_segments_in_each_tools_words(saved, text):
    assert read_segments(saved(text)).rows() == [("S1", "X", 1, 2_000_000, 9, -0.5)]


def test_a_segment_cannot_end_before_it_starts(saved):
    with pytest.raises(VesicaError, match="line 2: the end position '5' lies before the start"):
        read_segments(saved(tabbed("sample Chrom Start End value", "S1 1 9 5 0.1")))
