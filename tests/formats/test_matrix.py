import gzip
from datetime import datetime

import numpy as np
import polars as pl
import pytest

from vesica.errors import VesicaError
from vesica_etl.formats import matrix
from vesica_etl.formats.matrix import read_labelled, read_matrix

SAVED_AS = {
    "clean": "gene,S1,S2\nTP53,5,7.5\nKRT5,NA,2\n",
    "R's missing header cell": "S1,S2\nTP53,5,7.5\nKRT5,NA,2\n",
    "write.table": '"S1" "S2"\n"TP53" 5 7.5\n"KRT5" NA 2\n',
    "write.csv": '"","S1","S2"\n"TP53",5,7.5\n"KRT5",NA,2\n',
    "write.csv2": '"";"S1";"S2"\n"TP53";5;7,5\n"KRT5";NA;2\n',
    "numbered rows": ",gene,S1,S2\n0,TP53,5,7.5\n1,KRT5,,2\n",
    "row numbers of a subset": ",gene,S1,S2\n17,TP53,5,7.5\n40,KRT5,,2\n",
    "cbioportal": "Hugo_Symbol\tEntrez_Gene_Id\tS1\tS2\nTP53\t7157\t5\t7.5\nKRT5\t3852\tNA\t2\n",
    "gct": "#1.2\n2\t2\nName\tDescription\tS1\tS2\nTP53\tna\t5\t7.5\nKRT5\tna\t\t2\n",
    "featureCounts": "# x\nGeneid,Chr,Length,S1,S2\nTP53,17,9,5,7.5\nKRT5,12,9,-,2\n",
    "labels last": "S1,S2,gene\n5,7.5,TP53\n#N/A,2,KRT5\n",
    "unknown labels": "x,about,S1,S2,remark\nTP53,a b,5,7.5,ok\nKRT5,c,,2,odd\n",
    "totals and blanks": "gene,S1,S2,\nTP53,5,7.5,\n,,,\n\nKRT5,,2,\nTotal,5,9.5,\n",
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_matrix_reads_the_same_however_it_was_saved(saved, way):
    found = read_matrix(saved(SAVED_AS[way]))
    assert (found.features, found.samples) == (["TP53", "KRT5"], ["S1", "S2"])
    np.testing.assert_array_equal(found.values, [[5, 7.5], [np.nan, 2]])


def test_r_leaves_out_the_header_cell_above_a_single_row(saved):
    found = read_matrix(saved("S1,S2\nTP53,5,7\n"))
    assert dict(zip(found.samples, found.values[0], strict=True)) == {"S1": 5, "S2": 7}


def test_ids_stay_as_typed_for_the_catalogue_to_judge(saved):
    ids = ["ENSG00000000001.4", "ENSG00000000001.4_PAR_Y", "9-Sep", "7157", "__no_feature", "7157"]
    found = read_matrix(saved("id,001\n" + "".join(f"{name},12\n" for name in ids)))
    assert (found.features, found.samples) == (ids, ["001"])


def test_a_symbol_that_a_spreadsheet_made_a_date_arrives_as_that_date(workbook):
    found = read_matrix(workbook(Data=[["gene", "S1"], [datetime(2024, 9, 9), 1], ["TP53", 2]]))
    assert found.features == ["2024-09-09", "TP53"]


def test_label_columns_come_beside_the_matrix_and_one_can_be_the_id(saved):
    found, labels = read_labelled(saved(SAVED_AS["cbioportal"]), id_column="entrez gene id")
    assert (found.features, found.samples) == (["7157", "3852"], ["S1", "S2"])
    assert labels.rows() == [("7157", "TP53"), ("3852", "KRT5")]


@pytest.mark.parametrize("name", ["m.tsv", "m.tsv.gz", "m.parquet"])
def test_random_values_come_back_exactly_across_blocks(saved, tmp_path, tiny_blocks, name):
    rng = np.random.default_rng(0)
    values = rng.lognormal(0, 8, (60, 9)).astype(np.float32)
    values[rng.random(values.shape) < 0.2] = np.nan
    frame = pl.DataFrame({"gene": [f"G{i}" for i in range(60)]}).hstack(pl.DataFrame(values))
    if name.endswith("parquet"):
        frame.write_parquet(tmp_path / name)
    else:
        saved(frame.write_csv(separator="\t"), name)
    np.testing.assert_array_equal(read_matrix(tmp_path / name).values, values)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("gene,S1,S2\nA,1,2\nB,3,x\nC,5,6\n", "line 3, column 'S2': 'x' is not a number"),
        ("gene,S1,S2\nA,1,2\nB,-Inf,4\n", "line 3, column 'S1': '-Inf' is infinite"),
        ("gene,S1,S2\nA,1,2\nB,1e60,4\n", "line 3, column 'S1': 1e60 is too large"),
        ("gene,S1,S2\nA,1,2\nB,3,4\nC,5", "line 4: 2 cells under a header of 3"),
        ("gene,S1,S1\nA,1,2\n", "2 columns named 'S1'"),
        ("gene,S1,,S3\nA,1,2,3\n", "column 3 has values but no name"),
        ("gene,S1,S2\nA,<0.1,1\nB,<0.1,2\n", "line 2, column 'S1': '<0.1' is not a number"),
        ("gene,S1,S2\n", "no rows"),
        ("gene,type\nA,coding\n", "no columns of numbers"),
        ("S1,S2\n1.5,2\n2.5,3\n", "'S1' does not name the features"),
        ("A,1.2345,2.5\nB,3,4\n", "no header"),
    ],
)
def test_what_cannot_be_a_matrix_is_refused_with_its_cause(saved, content, cause):
    with pytest.raises(VesicaError, match=cause):
        read_matrix(saved(content))


def test_the_line_of_a_fault_is_right_in_a_later_block(saved, tiny_blocks):
    text = "gene,S1\n" + "A,1\n" * 50 + "\nB,oops\n"
    with pytest.raises(VesicaError, match="line 53"):
        read_matrix(saved(text))


def test_a_matrix_past_the_limit_is_refused_before_it_is_read(saved, monkeypatch):
    monkeypatch.setattr(matrix, "MAX_VALUES", 10_000)
    # The end is cut, so a reader that got that far would say so instead.
    content = gzip.compress(b"gene,S1,S2\n" + b"A,1,2\n" * 100_000)[:-20]
    with pytest.raises(VesicaError, match="limit of 10,000 values"):
        read_matrix(saved(content))
