"""The files in oracle/ were saved by R, with oracle/esets.R."""

import gzip
from pathlib import Path

import numpy as np
import pytest

from vesica.errors import VesicaError
from vesica_etl.formats.rdata import foundation_calls, read_eset

ORACLE = Path(__file__).parent / "oracle"


@pytest.mark.parametrize(
    ("file", "name", "corner"),
    [("one.rds", None, 1.5), ("listed.rds", None, 1.5), ("several.RData", "second", 1)],
)
def test_values_and_annotation_are_as_r_had_them(file, name, corner):
    eset = read_eset(ORACLE / file, name=name)
    assert (eset.matrix.features, eset.matrix.samples) == (["TP53", "KRT5"], ["S1", "S2", "S3"])
    np.testing.assert_array_equal(eset.matrix.values, [[corner, np.nan, 5], [2, 4, 6]])
    assert eset.features.rows() == [("TP53", "10"), ("KRT5", "20")]
    assert eset.samples.rows() == [
        ("S1", "61", "1.5", "T2", "TRUE", "2020-02-29", "Zürich"),
        ("S2", None, "24", None, "FALSE", None, "Malmö"),
        ("S3", "70", None, "T1", None, "1969-12-31", None),
    ]


def test_foundation_calls_are_split_and_classified():
    found = foundation_calls(read_eset(ORACLE / "several.RData", name="calls"))
    assert found.sequenced == ["S1", "S2", "S3"]
    assert found.calls["sample", "gene", "classification", "protein_change"].rows() == [
        ("S1", "TP53", "Missense_Mutation", "p.R248Q"),
        ("S1", "TP53", "Nonsense_Mutation", "p.Y236*"),
        ("S2", "KRT5", "Frame_Shift_Ins", "p.N133fs*7"),
    ]


def test_a_file_with_no_single_set_says_what_it_holds():
    with pytest.raises(VesicaError, match="holds first, second, calls; name one"):
        read_eset(ORACLE / "several.RData")
    with pytest.raises(VesicaError, match=r"frame \(data.frame\) and no ExpressionSet"):
        read_eset(ORACLE / "frame.rds")


@pytest.mark.parametrize("file", ["one.rds", "listed.rds", "several.RData", "esets.R"])
def test_a_cut_or_foreign_file_is_refused(saved, file):
    with pytest.raises(VesicaError, match="incomplete"):
        read_eset(saved((ORACLE / file).read_bytes()[:-40], "cut.rds"))


def test_an_unpacked_file_cut_anywhere_is_refused(saved):
    content = gzip.decompress((ORACLE / "one.rds").read_bytes())
    for length in range(0, len(content) - 1, 37):
        with pytest.raises(VesicaError, match="incomplete"):
            read_eset(saved(content[:length], "cut.rds"))
