"""Files as a lab keeps them, and what the load says of them."""

import pytest

from vesica.api.signature_files import read_signature
from vesica.catalogue import Catalogue
from vesica.errors import VesicaError
from vesica_etl.reference.resources import own_gene_sets


def test_the_account_shows_which_clinical_fields_were_taken(load):
    table = "id,time,event,age,Tiefe\nS1,5,1,60,pT2a\nS2,6,0,,pT3\n"
    account = load(table, None, "--dry-run").stdout
    assert "with their patients: age 1\n" in account
    assert "no stage to adjust a verdict for" in account
    named = load(table, None, "--dry-run", "--column", "stage=Tiefe").stdout
    assert "age 1, t_stage 2, setting 2\n" in named
    assert "to adjust" not in named


def test_usual_names_and_a_patient_who_was_lost_need_no_flags(read):
    lab = read("""
        id,time,event,Pathological stage,Pathological N stage
        S1,5,Dead,pT2a,pN0
        S2,6,Alive,pT3b,positive
        S3,7,Lost to follow-up,pTa,pNx
    """)
    assert lab.patients["t_stage", "n_stage"].rows() == [("T2", "N0"), ("T3", "N+"), ("Ta", None)]
    assert lab.survival["event"].to_list() == [True, False, False]


def test_a_dry_run_of_corrected_files_needs_no_replace(load, rows):
    load("id,time,event\nS1,5,1\n")
    assert "would replace" in load("id,time,event\nS1,9,1\n", None, "--dry-run").stdout
    assert rows("select days from survival") == [(5,)]


@pytest.mark.parametrize(
    "text",
    [
        "GPX4\nACSL4\n",
        "Gene symbol\nGPX4\n\nACSL4\nGPX4\n",
        "Our ferroptosis list\n\ngene\nGPX4\nACSL4",
        "Gene,Full name\nGPX4,glutathione peroxidase 4\nACSL4,acyl-CoA synthetase\n",
    ],
)
def test_a_list_of_genes_is_one_set(write, text):
    loaded = own_gene_sets("mine", write("genes.txt", text)).table
    assert loaded.rows() == [("mine", "GPX4"), ("mine", "ACSL4")]


@pytest.mark.parametrize("text", ["GPX4,ACSL4,TFRC\n", "GPX4\nFTH1\nACSL4 TFRC\n"])
def test_several_genes_on_a_line_are_refused(write, text):
    with pytest.raises(VesicaError, match=r"one \w+ a line"):
        own_gene_sets("mine", write("genes.txt", text))


@pytest.mark.parametrize("weight", ["LASSO coefficient", "Coefficient (β)", "β"])
def test_a_supplements_table_of_coefficients(write, weight):
    table = f"Table S3. The model\nGene symbol,HR,{weight},P\nGSDMB,0.81,−0.21,<0.001\n"
    [term] = read_signature(write("s3.csv", table), Catalogue()).terms
    assert (term.gene, term.weight) == ("GSDMB", -0.21)
