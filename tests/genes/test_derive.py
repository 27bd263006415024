import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

from vesica.catalogue import Catalogue
from vesica.dataset import Measured
from vesica.matrix import Matrix
from vesica_etl.harmonize.derive import derive, expression_notes
from vesica_etl.harmonize.scales import unlog

NAN = float("nan")


def first_sample(derived):
    return dict(zip(derived.matrix.features, derived.matrix.values[:, 0].tolist(), strict=True))


def unlogged(derived):
    return {gene: 2**value - 1 for gene, value in first_sample(derived).items()}


def test_spreadsheet_dates(measure, catalogue):
    rows = [("9-Sep", 1), ("1-Mar", 2), ("TP53", 3)]
    derived = derive("expression", measure("log2", rows), catalogue)
    assert first_sample(derived) == {"SEPTIN9": 1, "TP53": 3}
    assert derived.mapping["symbol"].to_list() == ["SEPTIN9", None, "TP53"]
    assert "MARCHF1 or MTARC1" in derived.mapping["reason"][1]


def test_a_day_number_among_symbols_is_a_date(measure, catalogue):
    rows = [("44448", 1), ("KRT5", 2), ("TP53", 3)]
    assert first_sample(derive("expression", measure("log2", rows), catalogue))["SEPTIN9"] == 1


def test_spot_numbers_are_not_entrez_ids(measure, catalogue):
    rows = [(str(number), 1) for number in range(7100, 7200)]
    assert "TP53" not in derive("expression", measure("log2", rows), catalogue).matrix.features


@pytest.mark.parametrize("has_catalogue", [True, False])
@pytest.mark.parametrize("y_copy", ["ENSG00000000001.4_PAR_Y", "ENSGR0000000001.4"])
@pytest.mark.parametrize("scale", ["tpm", "linear", "log2"])
def test_a_y_copy_does_not_halve_its_gene(measure, catalogue, has_catalogue, y_copy, scale):
    measured = measure(scale, [(y_copy, 0), ("ENSG00000000001.4", 12)])
    derived = derive("expression", measured, catalogue if has_catalogue else Catalogue())
    values = first_sample(derived) if scale == "log2" else unlogged(derived)
    assert values == pytest.approx({"PLCXD1" if has_catalogue else "ENSG00000000001": 12})


def test_a_genes_own_row_is_not_averaged_with_one_under_an_old_name(measure, catalogue):
    rows = [("CXCL8", 9), ("IL8", 0), ("TP53", 1), ("TP53", 3), ("SEPT9", 5)]
    derived = derive("expression", measure("log2", rows), catalogue)
    assert first_sample(derived) == {"CXCL8": 9, "TP53": 2, "SEPTIN9": 5}
    assert "has a row of its own" in derived.mapping["reason"][1]


def test_summary_rows_are_not_in_the_total(measure, catalogue):
    rows = [("PLCXD1", 30), ("TP53", 20), ("__no_feature", 999), ("N_unmapped", 999)]
    derived = derive("expression", measure("counts", rows), catalogue)
    assert derived.unit == "log2(TPM+1)"
    assert unlogged(derived) == pytest.approx({"PLCXD1": 750_000, "TP53": 250_000}, rel=1e-5)
    assert derived.mapping["reason"].null_count() == 2


def test_counts_without_lengths_become_cpm(measure):
    measured = measure("counts", [("A", 1), ("B", 2), ("A", 1), ("1-Mar", 4)])
    derived = derive("expression", measured, Catalogue())
    assert derived.unit == "log2(CPM+1)"
    assert unlogged(derived) == pytest.approx({"A": 250_000, "B": 250_000}, rel=1e-5)
    assert any("CPM" in note for note in expression_notes(measured, Catalogue()))


def test_the_sources_own_lengths_win(measure, catalogue):
    lengths = pl.DataFrame({"length": [100, 300]})
    measured = measure("counts", [("PLCXD1", 10), ("TP53", 10)], lengths)
    for known in (catalogue, Catalogue()):
        values = unlogged(derive("expression", measured, known))
        assert values == pytest.approx({"PLCXD1": 750_000, "TP53": 250_000}, rel=1e-5)


def test_a_few_unknown_lengths_still_give_tpm_but_many_do_not(measure, catalogue):
    few = measure("counts", [("TP53", 95), ("NEW1", 5)])
    assert unlogged(derive("expression", few, catalogue))["NEW1"] == pytest.approx(5e4, rel=1e-5)
    assert any("no known length" in note for note in expression_notes(few, catalogue))
    many = measure("counts", [("TP53", 50), ("NEW1", 50)])
    assert derive("expression", many, catalogue).unit == "log2(CPM+1)"


def test_probes_are_averaged_and_those_of_several_genes_left_out(measure, catalogue):
    genes = pl.DataFrame({"gene": ["KRT5 /// KRT6A", "KRT5", "IL8", "CXCL8", ""]})
    rows = [("p1", 9), ("p2", 4), ("p3", 1), ("p4", 2), ("p5", 7)]
    derived = derive("expression", measure("log2", rows, genes), catalogue)
    assert first_sample(derived) == {"CXCL8": 1.5, "KRT5": 4}
    assert derived.mapping["reason"].drop_nulls().len() == 2


def test_a_known_id_wins_over_the_symbol_beside_it(measure, catalogue):
    genes = pl.DataFrame({"gene": ["SHARED", "IL8"]})
    measured = measure("log2", [("ENSG00000000004.1", 1), ("ENSG00000999999.1", 2)], genes)
    assert first_sample(derive("expression", measured, catalogue)) == {"KRT5": 1, "CXCL8": 2}
    assert first_sample(derive("expression", measured, Catalogue())) == {"SHARED": 1, "IL8": 2}


def test_the_log_is_taken_once(measure, catalogue):
    logged = measure("log2", [("TP53", 10)])
    xena = Measured(unlog(logged.matrix), "tpm")
    for measured in (measure("tpm", [("TP53", 1023)]), logged, xena):
        assert first_sample(derive("expression", measured, catalogue)) == {"TP53": 10}


def test_fpkm_of_a_library_become_tpm_and_those_of_a_panel_stay(measure, catalogue):
    whole = derive("expression", measure("fpkm", [("TP53", 1e5), ("KRT5", 3e5)]), catalogue)
    assert whole.unit == "log2(TPM+1)"
    assert unlogged(whole)["TP53"] == pytest.approx(250_000, rel=1e-5)
    panel = derive("expression", measure("fpkm", [("TP53", 7), ("KRT5", 255)]), catalogue)
    assert (panel.unit, first_sample(panel)) == ("log2(x+1)", {"KRT5": 8, "TP53": 3})


@pytest.mark.parametrize("scale", ["counts", "tpm", "fpkm", "linear", "log2", "z-score"])
def test_missing_stays_missing_and_the_input_is_untouched(measure, catalogue, scale):
    measured = measure(scale, [("TP53", NAN, 2), ("IL8", NAN, 3), ("CXCL8", 4, 5)])
    before = measured.matrix.values.copy()
    derived = derive("expression", measured, catalogue).matrix
    assert np.isnan(derived.rows(["TP53", "CXCL8"]).values).tolist() == [[1, 0], [0, 0]]
    assert derived.values.dtype == np.float32
    assert_allclose(measured.matrix.values, before)


def test_other_layers(measure, catalogue):
    betas = measure("beta", [("cg02", 0.5), ("cg01", NAN)])
    assert derive("methylation", betas, catalogue).matrix is betas.matrix
    calls = derive("copy_number", measure("linear", [("IL8", -2), ("TP53", 1)]), catalogue)
    assert (calls.unit, first_sample(calls)) == ("linear", {"CXCL8": -2, "TP53": 1})
    mirna = derive("mirna", measure("counts", [("hsa-mir-21", 3), ("hsa-let-7b", 1)]), catalogue)
    assert mirna.unit == "log2(CPM+1)"
    assert unlogged(mirna)["hsa-mir-21"] == pytest.approx(750_000, rel=1e-5)


@pytest.mark.parametrize("seed", range(5))
def test_tpm_ignores_row_order_depth_and_the_other_samples(catalogue, seed):
    rng = np.random.default_rng(seed)
    names = [*catalogue.genes["symbol"], "IL8", "ENSG00000000002.3"]
    counts = rng.integers(0, 5000, (len(names), 4)).astype(np.float32)
    every = derive("expression", Measured(Matrix(names, list("abcd"), counts), "counts"), catalogue)
    order = rng.permutation(len(names))
    alone = Matrix([names[row] for row in order], ["c"], counts[order, 2:3] * 7)
    one = derive("expression", Measured(alone, "counts"), catalogue)
    assert_allclose(one.matrix.values, every.matrix.columns(["c"]).values, atol=1e-5)
    assert_allclose(unlog(every.matrix).values.sum(axis=0), 1e6, rtol=1e-5)
