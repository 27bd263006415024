"""A sample of unclear kind never passes for a tumour."""

import pytest

from vesica.errors import VesicaError

MATRIX = "gene,A,B,C\nTP53,5,6,7\n"


def table(column, *cells):
    rows = [
        f"{name},{cell},{n},1" for n, (name, cell) in enumerate(zip("ABC", cells, strict=False), 1)
    ]
    return "\n".join([f"id,{column},time,event", *rows, ""])


@pytest.mark.parametrize(
    "cells",
    [
        ("tissue", "Tumor", "Normal", ""),
        ("Group", "Tumor", "Normal", "NA"),
        ("sample type", "Tumor", "Tumor", "unknown"),
        ("tissue", "Normal", "Normal", ""),
    ],
)
@pytest.mark.parametrize("matrix", [MATRIX, None])
def test_a_blank_among_tissues_is_refused(read, cells, matrix):
    with pytest.raises(VesicaError, match=rf"'{cells[0]}' gives the tissue .* not of 'C'"):
        read(table(*cells), matrix)


@pytest.mark.parametrize(("kind", "analysed"), [("primary", ["A", "C"]), ("other", ["A"])])
def test_the_way_out_that_the_message_gives(load, rows, kind, analysed):
    flags = "--column", "tissue=Group", "--recode", f"tissue:={kind}"
    load(table("Group", "Tumor", "Normal", ""), MATRIX, *flags)
    assert rows("select sample from analysis_set order by 1") == [(name,) for name in analysed]


@pytest.mark.parametrize(
    ("cells", "matrix", "tissues"),
    [
        (("", "", ""), MATRIX, "primary primary primary"),
        (("bladder", "ureter", ""), MATRIX, "primary primary primary"),
        (("Tumor", "Normal", ""), "gene,A,B\nTP53,5,6\n", "primary normal primary"),
        (("Tumor", "Tumor"), MATRIX, "primary primary primary"),
        (("Tumor", "Normal"), MATRIX, "primary normal other"),
    ],
    ids=["no words", "sites", "not measured", "no row, no normals", "no row"],
)
def test_blanks_that_need_no_answer(read, cells, matrix, tissues):
    assert read(table("tissue", *cells), matrix).samples["tissue"].to_list() == tissues.split()
