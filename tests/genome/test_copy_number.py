import numpy as np
import polars as pl
from numpy.testing import assert_allclose

from vesica.catalogue import Catalogue
from vesica.dataset import Resource
from vesica.library import Library
from vesica_plugins.analyses.cytobands import CYTOBAND_FREQUENCIES, CYTOBAND_TESTS, cytobands
from vesica_plugins.genome.copy_number import gene_copy_number

PLACE = ["chromosome", "start_position", "end_position"]


def bands(genome, boundary):
    rows = [("3", 1, boundary, "p21"), ("3", boundary + 1, boundary + 1000, "q11")]
    rows += [("9", 1, 1000, "p21"), ("X", 1, 1000, "p11")]
    table = pl.DataFrame(rows, [*PLACE, "band"], orient="row")
    return Resource(f"cytobands-{genome}", "", "", "", table)


GENES = [("A", "3", 1101, 1200), ("B", "9", 401, 600), ("C", "MT", 1, 9), ("D", None, None, None)]
LIBRARY = Library(
    {r.name: r for r in (bands("hg38", 1000), bands("hg19", 1500))},
    catalogues={"genes": Catalogue(pl.DataFrame(GENES, ["symbol", *PLACE], orient="row"))},
)


def segments(*rows, genome="hg38"):
    named = [(f"S{sample}", *rest) for sample, *rest in rows]
    table = pl.DataFrame(named, ["sample", *PLACE, "log_ratio"], orient="row")
    return table.with_columns(genome=pl.lit(genome))


def counts(result):
    rows = result.tables[CYTOBAND_FREQUENCIES].select("cytoband", "change", "altered", "tested")
    return {(band, change): (altered, tested) for band, change, altered, tested in rows.rows()}


def test_a_band_is_called_by_its_mean_and_only_where_it_is_covered(assayed):
    rows = segments(
        *[(0, "3", 1, 900, -0.5), (0, "3", 901, 2000, 0.1)],
        *[(1, "3", 1, 50, -2.0), (1, "3", 51, 2000, 0.0)],  # deep, but a twentieth of the band
        *[(2, "3", 1, 400, -1.0), (2, "3", 1001, 2000, 0.3), (2, "X", 1, 1000, -1.0)],
    )
    cohort = assayed("segments", rows, patients=4, tested=3, library=LIBRARY)
    assert counts(cytobands(cohort)) == {
        ("3p21", "gain"): (0, 2),
        ("3p21", "loss"): (1, 2),
        ("3q11", "gain"): (1, 3),
        ("3q11", "loss"): (0, 3),
    }
    looser = cytobands(cohort, threshold=0.05, sex_chromosomes=True)
    assert (counts(looser)["3p21", "loss"], counts(looser)["Xp11", "loss"]) == ((2, 2), (1, 1))
    assert looser.variant == "threshold 0.05"


def test_a_loss_planted_in_one_group_is_the_only_find(assayed):
    rows = segments(
        *[(s, "3", 1, 1000, -0.6 * (s >= 24)) for s in range(40)],
        *[(s, "9", 1, 1000, -0.6 * (s % 2)) for s in range(40)],
    )
    cohort = assayed("segments", rows, 40, groups=["low"] * 20 + ["high"] * 20, library=LIBRARY)
    tests = cytobands(cohort, groups="risk").tables[CYTOBAND_TESTS]
    finds = tests.filter(pl.col("fdr") < 0.05).select("arm", "change", "most_in", "difference")
    assert tests.height == 2
    assert finds.rows() == [("3p", "loss", "high", 0.8)]


def test_a_gene_takes_the_mean_of_the_segments_across_it(assayed):
    rows = segments((0, "3", 1, 2000, 0.4), (0, "9", 1, 450, -1.0), (0, "9", 451, 1000, 1.0))
    matrix = gene_copy_number(assayed("segments", rows, patients=2, tested=1, library=LIBRARY))
    assert matrix.features == ["A", "B"]
    assert_allclose(matrix.values, [[0.4, np.nan], [0.5, np.nan]], rtol=1e-6)


def test_genes_move_with_their_band_onto_an_older_genome(assayed):
    rows = segments((0, "3", 1, 1500, -1.0), (0, "3", 1501, 2500, 1.0), genome="hg19")
    matrix = gene_copy_number(assayed("segments", rows, patients=1, library=LIBRARY))
    assert_allclose(matrix.rows(["A"]).values, 1)
