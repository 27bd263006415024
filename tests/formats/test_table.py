import csv
import gzip
import io
import random
from datetime import date, datetime

import polars as pl
import pytest

from vesica.errors import VesicaError
from vesica_etl.formats import table
from vesica_etl.formats.table import LINE, find_column, read_table

CLEAN = "id,age,note\nP1,65,café\nP2,NA,#2 of 3\nP3,58,\n"
ROWS = [("P1", "65", "café"), ("P2", None, "#2 of 3"), ("P3", "58", None)]
SAVED_AS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": CLEAN.replace(",", ";"),
    "pipes": CLEAN.replace(",", "|"),
    "spaces": 'id age note\nP1 65 café\nP2 NA "#2 of 3"\nP3 58 NA\n',
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "decomposed accent": CLEAN.replace("é", "e\u0301"),
    "padded": CLEAN.replace(",", " , "),
    "title": "Our cohort, final\n\n" + CLEAN,
    "padded title": "Our cohort,,\n,,\n" + CLEAN,
    "export details": "Exported:,2024-01-31\nBy:,the registry\n" + CLEAN,
    "group names": "Who,,Other\n" + CLEAN,
    "comments": "# a, b, c\n#\n" + CLEAN.replace("P2", "# checked\nP2"),
    "commented header": "#" + CLEAN,
    "cbioportal": "#Id,Age,Note\n#STRING,NUMBER,STRING\n#1,1,1\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": CLEAN.replace("P2", "\n,,\n  \nP2") + ",,\n\n",
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "short row": CLEAN.replace("58,", "58"),
    "units": CLEAN.replace("P1", ",years,\nP1"),
    "two files joined": CLEAN.replace("P3", "id,age,note\nP3"),
    "totals": CLEAN + "Total,123,\n",
    "footnote": CLEAN + "\nAges are at surgery\n",
    "words for missing": CLEAN.replace("NA", "[Not Available]"),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_table_reads_the_same_however_it_was_saved(saved, way):
    found = read_table(saved(SAVED_AS[way]))
    assert (found.columns, found.rows()) == (["id", "age", "note"], ROWS)


def test_the_content_and_not_the_name_tells_the_format(saved):
    assert read_table(saved(gzip.compress(CLEAN.encode()), "a[1].xls")).rows() == ROWS


def test_parquet_is_read_as_text_with_the_index_of_pandas_first(saved):
    content = io.BytesIO()
    columns = {"age": [65, None], "on": [date(2020, 1, 2), None], "__index_level_0__": ["a", "b"]}
    pl.DataFrame(columns).write_parquet(content)
    for name in ("t[1].parquet", "t.parquet.gz"):
        found = read_table(saved(content.getvalue(), name))
        assert found.rows() == [("a", "65", "2020-01-02"), ("b", None, None)]
    with pytest.raises(VesicaError, match="incomplete"):
        read_table(saved(content.getvalue()[:-30]))


def test_r_leaves_out_the_cell_above_the_row_names(saved):
    found = read_table(saved('"sex","stage"\n"P1","m","T2"\n"P2","f","T1"\n'))
    assert found.row(0, named=True) == {"column_1": "P1", "sex": "m", "stage": "T2"}


@pytest.mark.parametrize(
    "text",
    [
        "id,age,,,\nP1,5,x,y,z\nP2,6,u,v,w\n",
        "id,sex,age\n\nP1,m,old\nP2,f,5\n",
        "sex,age\nP1,m,unknown\nP2,f,5\n",
        "# id,sex\nP1,m\nP2,f\n",
        "Patient:,Age:\nP1,5\nP2,6\n",
        "id,age\n# 1,5\n# 2,6\n",
        "id,age\nSample 1,5\n\nSample 2,\n",
    ],
)
def test_no_patient_is_taken_for_a_header_a_comment_or_a_footnote(saved, text):
    assert read_table(saved(text)).height == 2


def test_repeated_headers_and_odd_ids_are_all_kept(saved):
    found = read_table(saved("id,age,age,therapy\n#1,60,61,None\n007,70,71,-\n"))
    assert found.columns == ["id", "age", "age (2)", "therapy"]
    assert found.rows() == [("#1", "60", "61", "None"), ("007", "70", "71", "-")]


def test_a_narrow_table_under_a_title_and_a_list_of_names(saved):
    assert read_table(saved("Signature\ngene,weight\nA,1\n")).rows() == [("A", "1")]
    assert read_table(saved("Gene name\nTP53\nKRT5\n")).rows() == [("TP53",), ("KRT5",)]
    assert read_table(saved("TP53\nKRT5\n"), header=False).height == 2


def test_lines_are_those_of_the_file(saved):
    text = 'Title\n\nid,note\nP1,"two\nlines"\n\nP2,x\n'
    assert read_table(saved(text), numbered=True)[LINE].to_list() == [4, 7]


@pytest.mark.parametrize("seed", range(20))
def test_any_text_comes_back_across_the_edges_of_blocks(saved, tiny_blocks, seed):
    rng = random.Random(seed)
    words = ["a,b", "x;y", 'say "hi"', "two\nlines", "5'", "é", "plain", "1.5"]
    rows = [(f"P{i}", str(i), rng.choice(words), rng.choice(words)) for i in range(40)]
    text = io.StringIO()
    csv.writer(text, delimiter=rng.choice(",;\t")).writerows([("id", "n", "a", "b"), *rows])
    assert read_table(saved(text.getvalue())).rows() == rows


def test_a_workbook_keeps_dates_small_numbers_and_line_numbers(workbook):
    rows = [[], ["Title"], ["id", "on", "p"], [1, datetime(2020, 2, 29), 1e-12], ["007", None, 2.5]]
    found = read_table(workbook(Data=rows, Notes=[["Read me"]]), numbered=True)
    assert found.rows() == [("1", "2020-02-29", "1e-12", 4), ("007", None, "2.5", 5)]


def test_of_several_tables_one_must_be_named(workbook):
    path = workbook(Old=[["id", "n"], ["a", 1]], New=[["id", "n"], ["b", 2]])
    assert read_table(path, sheet="new").rows() == [("b", "2")]
    with pytest.raises(VesicaError, match="several sheets; name one of 'Old', 'New'"):
        read_table(path)
    with pytest.raises(VesicaError, match="no sheet 'Next'"):
        read_table(path, sheet="Next")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (gzip.compress(CLEAN.encode() * 50)[:-12], "is incomplete"),
        (CLEAN.encode("cp1252"), "CSV UTF-8"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        (b"<!DOCTYPE html><title>404</title>", "web page"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (b"PK\x03\x04cut", "cannot be read as a workbook"),
        (CLEAN.replace("#2 of 3", "a, b"), "line 3: 4 cells under a header of 3"),
        (CLEAN.replace("café", '"café'), "line 2: a quotation mark is never closed"),
        (CLEAN.replace("P3", '"P3'), "line 4: a quotation mark is never closed"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(saved, content, cause):
    with pytest.raises(VesicaError, match=cause):
        read_table(saved(content))


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(VesicaError, match="no file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(VesicaError, match="directory"):
        read_table(tmp_path)


def test_a_table_past_the_limit_is_refused(saved, monkeypatch):
    monkeypatch.setattr(table, "MAX_CELLS", 8)
    with pytest.raises(VesicaError, match="limit of 8 cells"):
        read_table(saved(CLEAN))


def test_columns_are_found_whatever_their_case_and_punctuation():
    assert find_column(["Gene.Symbol", "id"], "hugo", "gene symbol") == "Gene.Symbol"
    assert find_column(["id"], "age") is None
