"""Tests of every gene, normalization, gene sets and maps."""

from functools import partial

import numpy as np
import polars as pl

from benchmarks.harness import held, scratch
from benchmarks.methods.case import LIBRARY, Case, Data, correlated, size, within
from vesica_etl.formats.matrix import read_matrix
from vesica_plugins.methods import batch_correction, overlap, projection, row_tests
from vesica_plugins.methods.coexpression import find_partners
from vesica_plugins.methods.deseq2 import deseq2 as fit_deseq2
from vesica_plugins.methods.gene_set_index import index_sets
from vesica_plugins.methods.gsea import gsea as run_gsea
from vesica_plugins.methods.limma import moderated_t

PERMUTATIONS, NEIGHBOURS = 100, 10


def matrix_file(data: Data) -> Case:
    counts, path = data.cohort.matrix("counts"), held.enter_context(scratch()) / "counts.tsv"
    table = pl.DataFrame(counts.values.astype(np.int64), list(counts.samples), orient="row")
    table.insert_column(0, pl.Series("gene", counts.features)).write_csv(path, separator="\t")
    return Case(
        f"Read a text file of counts, {size(counts.values)} (polars)",
        "data.table::fread",
        lambda: read_matrix(path).values.sum(axis=0, dtype=np.float64),
        {"path": str(path)},
        within(0.5, "the samples' totals"),
        LIBRARY,
    )


def limma(data: Data) -> Case:
    x, groups = data.expressed.values, data.is_advanced
    job, given = f"Moderated t, {size(x)}", {"x": x, "groups": groups}
    return Case(job, "limma", lambda: moderated_t(x, groups).t, given, within(1e-6, "t"))


def deseq2(data: Data) -> Case:
    x, groups = data.cohort.matrix("counts").values, data.is_advanced
    x = np.rint(x[np.median(x, axis=1) >= 10][::20])
    return Case(
        f"DESeq2, {size(x)} (PyDESeq2)",
        "DESeq2",
        lambda: fit_deseq2(x, groups).t,
        {"x": x, "groups": groups},
        correlated(0.99, "Wald's statistics"),
        LIBRARY,
    )


def wilcoxon(data: Data) -> Case:
    x, groups = data.expressed.values, data.is_advanced
    return Case(
        f"Wilcoxon's test of each row, {size(x)}",
        "R, on matrixStats' ranks",
        lambda: np.log(row_tests.rank_sum_test(x, groups).p_value),
        {"x": x, "groups": groups},
        within(1e-8, "log p"),
    )


def kruskal_wallis(data: Data) -> Case:
    x, groups = data.expressed.values, data.subtypes
    return Case(
        f"Kruskal–Wallis test of each row, {size(x)}",
        "R, on matrixStats' ranks",
        lambda: np.log(row_tests.kruskal_wallis(x, groups).p_value),
        {"x": x, "groups": groups},
        within(1e-8, "log p"),
    )


def spearman(data: Data) -> Case:
    x, score = data.expressed.values, data.cohort.score("GATA3")
    return Case(
        f"Spearman's correlation of each row, {size(x)}",
        "R, on matrixStats' ranks",
        lambda: row_tests.correlate(x, score).effect,
        {"x": x, "score": score},
        within(1e-10, "r"),
    )


def coexpression(data: Data) -> Case:
    targets, x = np.split(data.expressed.values, [1700])
    return Case(
        f"Co-expression, {size(x)} against {len(targets):,} genes",
        "R's tcrossprod",
        lambda: find_partners(x, targets, 0.4, 0.001).r,
        {"x": x, "targets": targets},
        within(1e-5, "r"),
    )


def combat(data: Data) -> Case:
    x, batches = data.most_variable(10_000), data.subtypes
    return Case(
        f"ComBat, {size(x)} in three batches",
        "sva",
        lambda: batch_correction.combat(x, batches).values[::50],
        {"x": x, "batches": batches},
        within(1e-3, "values"),
    )


def quantiles(data: Data) -> Case:
    x = data.expressed.values
    return Case(
        f"Quantile normalization, {size(x)}",
        "limma",
        lambda: batch_correction.quantile_normalize(x)[::50],
        {"x": x},
        within(1e-8, "values"),
    )


def gsea(data: Data) -> Case:
    import gseapy
    import pandas as pd

    matrix, groups = data.expressed, data.is_advanced
    sets = index_sets(data.cohort.library.gene_sets("hallmark"), matrix.row_of, min_size=15)
    frame = pd.DataFrame(matrix.values, matrix.features, matrix.samples)
    named = {name: list(frame.index[rows]) for name, rows in sets.items()}

    def theirs() -> np.ndarray:
        classes = np.where(groups, "advanced", "early").tolist()
        test = gseapy.GSEA(
            frame, named, classes, permutation_num=PERMUTATIONS, method="t_test", threads=1
        )
        test.pheno_pos, test.pheno_neg = "advanced", "early"
        test.run()
        return test.res2d.set_index("Term").loc[list(sets), "ES"].to_numpy(dtype=float)

    ours = partial(run_gsea, matrix.values, groups, list(sets.values()), permutations=PERMUTATIONS)
    job = f"GSEA, Hallmark, {size(matrix.values)}, {PERMUTATIONS} permutations of the samples"
    return Case(job, "gseapy", lambda: ours().es, theirs, correlated(0.98, "the scores"))


def over_representation(data: Data) -> Case:
    matrix, library = data.expressed, data.cohort.library
    sets = list(index_sets(library.gene_sets("go-bp"), matrix.row_of, 10, 500).values())
    listed = np.abs(moderated_t(matrix.values, data.is_advanced).t) > 4
    return Case(
        f"Over-representation of {listed.sum()} genes in {len(sets):,} GO sets",
        "R's phyper",
        lambda: np.log(overlap.over_representation(listed, sets).p_value),
        {"listed": listed, "sets": [rows + 1 for rows in sets]},
        within(1e-8, "log p"),
    )


def pca(data: Data) -> Case:
    x = data.most_variable(2000)
    return Case(
        f"Five principal components, {size(x)} (LAPACK)",
        "irlba",
        lambda: np.abs(projection.pca(x, 5).scores),
        {"x": x},
        within(0.05, "scores"),
        LIBRARY,
    )


def tsne(data: Data) -> Case:
    from sklearn.manifold import trustworthiness

    x = data.most_variable(2000)

    def agree(*maps: np.ndarray) -> tuple[bool, str]:
        ours, theirs = (trustworthiness(x.T, each, n_neighbors=NEIGHBOURS) for each in maps)
        return abs(ours - theirs) < 0.02, f"trustworthiness {ours:.3f} and {theirs:.3f}"

    job = f"t-SNE, {size(x)} (scikit-learn)"
    return Case(job, "Rtsne", partial(projection.tsne, x), {"x": x}, agree, LIBRARY)


CASES = (
    *(matrix_file, limma, deseq2, wilcoxon, kruskal_wallis, spearman, coexpression),
    *(combat, quantiles, gsea, over_representation, pca, tsne),
)
