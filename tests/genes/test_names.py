import polars as pl
import pytest

from vesica.catalogue import Catalogue
from vesica_etl.reference.genes import build_catalogue


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("IL8", "CXCL8"),  # a previous symbol wins over another gene's alias
        ("TP53", "TP53"),  # and so does a current one
        ("P53", "TP53"),
        (" tp53 ", "TP53"),
        ("C1ORF43", "C1orf43"),
        ("7157", "TP53"),
        ("7157.0", "TP53"),
        ("7157_at", "TP53"),
        ("LOC7157", "TP53"),
        ("HGNC:2", "TP53"),
        ("OLDNAME|7157", "TP53"),
        ("?|7157", "TP53"),
        ("ENSG00000000002", "TP53"),
        ("ENSG00000000002.17", "TP53"),
        ("ENSG00000000002.17|OLDNAME", "TP53"),
        ("ENSG00000000001.4_PAR_Y", "PLCXD1"),
        ("ENSGR0000000001.4", "PLCXD1"),
        ("ENSG00000000009.2", "AC000001.1"),
        ("HLA.DRA", "HLA-DRA"),
        ("AC000001.1", "AC000001.1"),
        ("RP11.34P13.7", "RP11-34P13.7"),
        ("IL8 /// CXCL8", "CXCL8"),
        ("KRT5;KRT5", "KRT5"),
        ("SHARED", "SHARED"),
        ("myGene", "myGene"),
        ("ENSG00000999999.3", "ENSG00000999999"),
    ],
)
def test_a_name_finds_its_gene(catalogue, name, symbol):
    assert catalogue.place(name) == (symbol, None)


@pytest.mark.parametrize(
    "name",
    [
        *("9-Sep", "09-Sep", "Sep-09", "9-Sep-21", "X9.Sep", "09. Sep", "9-sept", "SEPT9"),
        *("2024-09-09", "2024-09-09 00:00:00", "9/9/2021"),
    ],
)
def test_a_date_is_turned_back(catalogue, name):
    assert catalogue.symbols([name]) == ["SEPTIN9"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("1-Mar", "MARCHF1 or MTARC1"),
        ("2024-03-02", "MARCHF2 or MTARC2"),
        ("2009-09-01", "SEPTIN1 or SEPTIN9"),
        ("3/9/2021", "MARCHF9 or SEPTIN3"),
        ("KRT5 /// KRT6A", "several genes"),
        ("7157|3576", "several genes"),
        ("ENSG00000000002|ENSG00000000003", "several genes"),
        ("---", "no gene"),
    ],
)
def test_what_may_be_several_genes_is_not_guessed(catalogue, name, cause):
    symbol, reason = catalogue.place(name)
    assert symbol is None
    assert cause in reason
    assert catalogue.symbols([name]) == [name]


def test_without_a_catalogue_symbols_stay_as_typed():
    names = ["IL8", "tp53", "HLA.DRA", "7157", "SEPT9", "MARCH1"]
    assert Catalogue().symbols(names) == names


def test_a_list_with_repeats(catalogue):
    assert catalogue.symbols(["IL8", "x", "IL8"]) == ["CXCL8", "x", "CXCL8"]


def test_every_symbol_finds_itself(catalogue):
    symbols = catalogue.genes["symbol"].to_list()
    assert catalogue.symbols(symbols) == symbols


def test_lengths_are_the_union_of_the_exons(catalogue):
    genes = {row["symbol"]: row for row in catalogue.genes.iter_rows(named=True)}
    assert [genes[name]["length"] for name in ("PLCXD1", "TP53", "CXCL8")] == [1000, 2000, 3000]
    assert genes["AC000001.1"]["biotype"] == "lncRNA"
    assert genes["TP53"]["cytoband"] == "17p13.1"


def test_members_of_an_rna_family_stay_apart(catalogue):
    ids = ["ENSG00000000011", "ENSG00000000012"]
    assert catalogue.symbols(ids) == ids


def test_an_older_release_adds_its_names_and_retired_ids(gene_files, tmp_path):
    older = pl.DataFrame(
        {
            "gene_id": ["ENSG00000000009.1", "ENSG00000000050.1", "ENSG00000000051.1"],
            "gene_name": ["CTD-1A1.1", "IL8", "AC000001.1"],
            "gene_type": ["antisense", "protein_coding", "lincRNA"],
            "chromosome": ["chr1", "chr4", "chr2"],
            **{"start": [1, 1, 1], "end": [9, 9, 9], "exon_length": [5, 6, 7]},
        }
    )
    older.write_csv(tmp_path / "older.tsv", separator="\t")
    releases = [gene_files / "gencode.v36.annotation.gtf", tmp_path / "older.tsv"]
    both = build_catalogue(gene_files / "hgnc_complete_set.txt", releases)
    assert both.symbols(["CTD-1A1.1", "ENSG00000000050", "ENSG00000000051"]) == [
        "AC000001.1",
        "CXCL8",
        "ENSG00000000051",  # its name has since gone to another gene
    ]
