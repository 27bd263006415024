import gzip
import io
import re
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

from vesica.errors import VesicaError
from vesica_etl.reference.descriptor import descriptors
from vesica_etl.reference.layouts import READERS
from vesica_etl.reference.resources import own_gene_sets, read_resources

ORACLE = Path(__file__).parent / "oracle"
SETS = [("A", "TP53"), ("A", "KRT5"), ("B", "IL8")]


def tables(name, folder=None, **files):
    found = read_resources(descriptors()[name], folder, files)
    return {resource.name: resource.table for resource in found}


def urls(name):
    descriptor = descriptors()[name]
    return [(table.file or descriptor.file).url for table in descriptor.tables]


def workbook(rows):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet("Results")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return buffer.getvalue()


def zipped(name, content):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(name, content)
    return buffer.getvalue()


def test_descriptors_are_complete_and_pinned():
    names = [table.name for each in descriptors().values() for table in each.tables]
    assert len(names) == len(set(names))
    for descriptor in descriptors().values():
        for table in descriptor.tables:
            file = table.file or descriptor.file
            assert table.reader in (None, *READERS)
            assert (file.url is None) == (descriptor.download == "never") == bool(file.how)
            if "githubusercontent" in (file.url or ""):
                assert re.search("/[0-9a-f]{40}/", file.url)
                assert file.checksum or table.parts


@pytest.mark.parametrize(
    "text",
    [
        "A\tabout, this\tTP53\tKRT5\nB\t\tIL8\n",
        "\ufeffA\tna\tTP53\tKRT5\tTP53\t\t\r\n\r\nB\tna\t IL8 \t\t\r\n",
        '# my sets\n"A"\t"x"\t"TP53"\t"KRT5"\nB\ta 5" gel\tIL8\nEmpty\tna\n',
        "A,na,TP53,KRT5\nB,na,IL8,\n",
        "A\t\tTP53,1.0\tKRT5,0.5\nB\t\tIL8,1.0\n",
    ],
)
def test_a_gmt_as_people_save_it(tmp_path, text):
    (tmp_path / "mine.gmt").write_bytes(text.encode())
    assert own_gene_sets("mine", tmp_path / "mine.gmt").table.rows() == SETS


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no gene set"),
        ("TP53\nKRT5\n", "no gene set"),
        ("A\tna\tTP53\nA\tna\tKRT5\n", "line 2.*twice"),
        ("A\tna\tTP53, KRT5, IL8\n", "line 1.*by tabs"),
        ("A\tTP53\tKRT5\tIL8\nB\tKRT5\tTP53\n", "lacks the description"),
    ],
)
def test_a_broken_gmt_is_refused(tmp_path, text, cause):
    (tmp_path / "mine.gmt").write_text(text)
    with pytest.raises(VesicaError, match=cause):
        own_gene_sets("mine", tmp_path / "mine.gmt")


def test_a_table_of_signed_sets(tmp_path):
    (tmp_path / "net.csv").write_text("source,target,weight\nMYC,TP53,-1\nMYC,KRT5,1\n")
    rows = own_gene_sets("net", tmp_path / "net.csv").table.rows(named=True)
    assert rows[0] == {"gene_set": "MYC", "gene": "TP53", "weight": -1}


def test_trrust_and_cytobands_by_download(mirror):
    mirror.serve(
        urls("trrust")[0],
        b"AR\tKLK3\tActivation\t1;2\nAR\tKLK3\tUnknown\t3\nAR\tMYC\tActivation\t4\n"
        b"AR\tMYC\tRepression\t5\nAR\tTERT\tRepression\t6\n",
    )
    assert tables("trrust")["trrust"]["weight"].to_list() == [1, 0, -1]
    for end, url in enumerate(urls("cytobands"), start=100):
        bands = f"chr1\t0\t{end}\tp36.33\tgneg\nchrUn_KI270302v1\t0\t2274\t\tgneg\n"
        mirror.serve(url, gzip.compress(bands.encode()))
    assert tables("cytobands")["cytobands-hg38"].rows() == [("1", 1, 101, "p36.33", "gneg")]


def test_cellminer_by_download(mirror):
    notes = [["CellMiner Address:", "https://discover.nci.nih.gov/cellminer/"], ["Date:", "2024"]]
    activity = [
        *(notes * 3),
        [],
        [None] * 6 + ["Average z score"],
        [
            *("NSC # b", "Drug name", "FDA status", "Mechanism of action c", "PubChem SID"),
            *("SMILES d", "BR:MDA_MB_231", "BR:HS578T", "Total experiments e", "Total after QC f"),
        ],
        [1, "tolylquinone", "-", "-", "-", "CC1=O", 0.1, 0.2, 3, 3],
        [740, "METHOTREXATE", "FDA approved", "Df", 1, "CN", -1.22, "na", 9, 8],
    ]
    expression = [
        *(notes * 4),
        [],
        [None] * 6 + ["log2(FPKM+1)"],
        [
            *("Gene name d", "Entrez gene id e", "Chromosome f", "Start f", "End f", "Cytoband f"),
            *("BR:MDA-MB-231", "BR:HS 578T"),
        ],
        ["TP53", 7157, 17, 1, 9, "17p13.1", 4.5, "-"],
    ]
    first, second = urls("nci60")
    mirror.serve(first, zipped("output/DTP_NCI60_ZSCORE.xlsx", workbook(activity)))
    mirror.serve(
        second, zipped("output/RNA__RNA_seq_composite_expression.xls", workbook(expression))
    )
    found = tables("nci60")
    assert found["nci60-activity"].rows(named=True) == [
        {"drug": "METHOTREXATE", "BR:MDA-MB-231": -1.22, "BR:HS 578T": None}
    ]
    assert found["nci60-expression"].rows(named=True) == [
        {"gene": "TP53", "BR:MDA-MB-231": 4.5, "BR:HS 578T": None}
    ]


def test_gdsc_by_download(mirror):
    response = [
        ["DATASET", "COSMIC_ID", "DRUG_ID", "DRUG_NAME", "LN_IC50"],
        ["GDSC2", 906826, 1007, "Docetaxel", -4.0],
        ["GDSC2", 906826, 1819, "Docetaxel", -2.0],
        ["GDSC2", 687983, 1005, "Cisplatin", 3.5],
    ]
    expression = (
        "GENE_SYMBOLS\tGENE_title\tDATA.906826\tDATA.687983\tDATA.687983.1\n"
        "TP53\ttumor protein p53\t7.5\t3.25\t3.5\n\t\t2.5\t2.5\t2.5\nKRT5\tkeratin 5\t9\t4\t4\n"
    )
    first, second = urls("gdsc")
    mirror.serve(first, workbook(response))
    mirror.serve(second, zipped("Cell_line_RMA_proc_basalExp.txt", expression))
    found = tables("gdsc")
    assert found["gdsc-response"].columns == ["drug", "687983", "906826"]
    assert found["gdsc-response"].rows() == [("Cisplatin", 3.5, None), ("Docetaxel", None, -3.0)]
    assert found["gdsc-expression"].columns == ["gene", "906826", "687983"]
    assert found["gdsc-expression"].rows() == [("TP53", 7.5, 3.25), ("KRT5", 9, 4)]


def test_references_that_users_bring(tmp_path):
    (tmp_path / "x.txt").write_text("Gene symbol\tB cells naive\tNeutrophils\nABCB4\t555.7\t4\n")
    assert tables("lm22", lm22=tmp_path / "x.txt")["lm22"].rows() == [("ABCB4", 555.7, 4)]
    epic = tables("epic", epic=ORACLE / "TRef.rda")
    assert epic["epic"].rows(named=True)[1] == {"gene": "CD8A", "Bcells": 2, "CD8_Tcells": 5}
    assert epic["epic-variability"]["Bcells"].to_list() == [0.5, 1, 1.5]
    assert epic["epic-genes"]["gene"].to_list() == ["CD19", "CD8A"]
    timer = tables("timer", ORACLE)
    assert timer["timer"].columns == ["gene", "B_cell", "B_cell (2)", "T_cell.CD8"]
    assert timer["timer-genes"].rows() == [("CD19",), ("CD8A",)]
    assert list(tables("timer", timer=ORACLE / "immune.expression.curated.RData")) == ["timer"]
    with pytest.raises(VesicaError, match="holds no 'refProfiles'"):
        tables("epic", epic=ORACLE / "genes_blca.RData")


def test_the_published_files(shared_data):
    found = {}
    for name, descriptor in descriptors().items():
        if descriptor.download == "always":
            found |= tables(name, shared_data / "reference")
    sets = {"hallmark": 50, "go-bp": 7647, "kegg": 658, "immune-cells": 28, "xcell": 489}
    sets |= {"immport": 17, "trrust": 795, "dorothea": 284}
    assert {name: found[name]["gene_set"].n_unique() for name in sets} == sets
    genes = {"pyroptosis": 33, "checkpoints": 47, "immport": 1793, "quantiseq": 170}
    genes |= {"xcell-genes": 10808, "quantiseq-noisy": 17, "base47": 47, "mcp-counter": 111}
    assert {name: found[name]["gene"].n_unique() for name in genes} == genes
    assert found["nci60-activity"].shape == (860, 61)
    assert sum(found["nci60-activity"].null_count().row(0)) == 2169
    assert set(found["nci60-expression"].columns[1:]) < set(found["nci60-activity"].columns)
    assert "C1QA" in found["immune-cells"]["gene"]
