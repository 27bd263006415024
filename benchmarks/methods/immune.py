"""Immune cells, drug response and mutations. CIBERSORT and ssGSEA have their own benchmarks."""

import numpy as np
import polars as pl

from benchmarks.methods.case import LIBRARY, Case, Data, size, within
from vesica_plugins.analyses.ic50 import FOLDS
from vesica_plugins.drugs.panels import read_panel
from vesica_plugins.genome.calls import non_synonymous
from vesica_plugins.genome.frequencies import Frequencies
from vesica_plugins.methods import deconvolution, ridge_response
from vesica_plugins.methods.gene_set_index import index_sets
from vesica_plugins.methods.ssgsea import ssgsea
from vesica_plugins.reference_matrix import reference_genes, reference_matrix, without_gaps

FEWEST_MUTATED = 5


def estimate(data: Data) -> Case:
    cohort = data.cohort
    genes = cohort.find_genes(reference_genes(cohort.library, "estimate-genes")).values()
    matrix = cohort.matrix(features=sorted(set(genes)))
    sets = list(index_sets(cohort.library.gene_sets("estimate"), matrix.row_of).values())
    return Case(
        f"ESTIMATE, {size(matrix.values)}",
        "plain R",
        lambda: ssgsea(matrix.values, sets, whole_ranks=False),
        {"x": matrix.values, "sets": [rows + 1 for rows in sets]},
        within(1e-6, "scores"),
    )


def _til10(data: Data) -> tuple[np.ndarray, np.ndarray]:
    signature = reference_matrix(data.cohort.library, "quantiseq")
    genes = list(data.cohort.find_genes(signature.features))
    tpm = np.exp2(data.cohort.genes(genes).values.astype(np.float64)) - 1
    return signature.rows(genes).values.astype(np.float64), tpm


def quantiseq(data: Data) -> Case:
    signature, x = _til10(data)
    return Case(
        f"The fit of quanTIseq and EPIC, {size(x)} (SciPy's NNLS)",
        "quadprog",
        lambda: deconvolution.mixing_proportions(signature, x)[:-1],
        {"signature": signature, "x": x},
        within(1e-6, "proportions"),
        LIBRARY,
    )


def timer(data: Data) -> Case:
    signature, x = _til10(data)
    return Case(
        f"The fit of TIMER, on quanTIseq's signature, {size(x)}",
        "R's .lm.fit",
        lambda: deconvolution.timer(signature, x),
        {"signature": signature, "x": x},
        within(1e-6, "abundances"),
    )


def ic50(data: Data) -> Case:
    panel = read_panel(data.cohort.library, "nci60")
    drug = next(name for name in panel.response.features if name.lower() == "cisplatin")
    response = panel.response.rows([drug]).values[0].astype(np.float64)
    known, complete = ~np.isnan(response), without_gaps(panel.expression)
    genes = [gene for gene in complete.features if gene in data.expressed.row_of]
    lines = complete.rows(genes).values[:, known].astype(np.float64)
    x, response = data.expressed.rows(genes).values.astype(np.float64), response[known]
    folds = np.arange(len(response)) % FOLDS

    def ours() -> np.ndarray:
        among_lines, with_lines = ridge_response.inner_products(lines, x)
        ridge_response.cross_validate(among_lines, response, folds)
        return ridge_response.predict(among_lines, with_lines, response)

    return Case(
        f"Ridge IC50 of one drug, cross-validated, from {known.sum()} cell lines to {size(x)}",
        "plain R",
        ours,
        {"lines": lines, "x": x, "response": response, "folds": folds},
        within(1e-3, "predictions"),
    )


def mutations(data: Data) -> Case:
    sequenced, calls = non_synonymous(data.cohort)
    sexes = sequenced.patients.select("patient", "sex")
    cells = calls.drop_nulls("symbol").unique(["symbol", "patient"]).join(sexes, on="patient")
    counts = cells.group_by("symbol").agg(
        (pl.col("sex") == sex).sum().alias(sex) for sex in ("female", "male")
    )
    counts = counts.filter(pl.col("female") + pl.col("male") >= FEWEST_MUTATED).sort("symbol")
    mutated = counts.drop("symbol").to_numpy().astype(np.int64)
    sizes = np.array([(sexes["sex"] == sex).sum() for sex in ("female", "male")])
    tested = np.broadcast_to(sizes, mutated.shape)
    frequencies = Frequencies(counts.select("symbol"), ["female", "male"], mutated, tested)
    return Case(
        f"Mutations of {len(mutated):,} genes between two groups",
        "R's fisher.test, chisq.test",
        lambda: frequencies.tests(FEWEST_MUTATED, 0).sort("symbol")["p_value"].log().to_numpy(),
        {"mutated": mutated, "sizes": sizes},
        within(1e-8, "log p"),
    )


CASES = estimate, quantiseq, timer, ic50, mutations
