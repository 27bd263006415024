import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from vesica_plugins.methods import gsva as gsva_module
from vesica_plugins.methods.binary_roc import auc, roc_curve
from vesica_plugins.methods.gsea import gsea
from vesica_plugins.methods.gsva import gsva
from vesica_plugins.methods.overlap import activation_z, over_representation
from vesica_plugins.methods.projection import pca
from vesica_plugins.methods.ssgsea import ssgsea

SETS = [np.arange(start, start + 15) for start in range(0, 300, 15)]


@pytest.fixture
def noise():
    return np.random.default_rng(2).normal(size=(400, 40))


def test_a_single_sample_score_ignores_the_other_samples(noise):
    noise[7, 5] = np.nan
    assert_array_equal(ssgsea(noise[:, :2], SETS)[:, 0], ssgsea(noise[:, :9], SETS)[:, 0])
    assert_array_equal(ssgsea(noise[:, :1], SETS)[:, 0], ssgsea(np.exp(noise), SETS)[:, 0])


def test_a_missing_value_is_a_gene_that_the_sample_lacks(noise):
    noise[-1, 0] = np.nan
    assert_allclose(ssgsea(noise, SETS)[:, 0], ssgsea(noise[:-1], SETS)[:, 0])
    noise[:, 1] = np.nan
    for method in (ssgsea, gsva):
        scores = method(noise, SETS)
        assert np.isnan(scores[:, 1]).all()
        assert_allclose(np.delete(scores, 1, axis=1), method(np.delete(noise, 1, axis=1), SETS))


def test_gsva_of_a_large_cohort_is_close_to_the_exact_one(monkeypatch):
    values = np.random.default_rng(0).gamma(2, size=(300, 1100))
    binned = gsva(values, SETS)
    monkeypatch.setattr(gsva_module, "MOST_EXACT_SAMPLES", 2000)
    differences = np.abs(binned - gsva(values, SETS))
    assert 0 < differences.mean() < 1e-3


def test_gsea_scores_equal_gseapy(noise):
    import gseapy
    import pandas as pd

    group = np.arange(40) % 2
    noise[:15] += group
    noise[15:30] -= 0.6 * group
    t = stats.ttest_ind(noise[:, group == 1], noise[:, group == 0], axis=1).statistic
    sets = {f"set{k}": [f"G{i}" for i in rows] for k, rows in enumerate(SETS)}
    ranking = pd.Series(t, [f"G{i}" for i in range(400)])
    expected = gseapy.prerank(ranking, sets, min_size=5, threads=1, seed=1).res2d
    expected = expected.set_index("Term").loc[list(sets)]
    found = gsea(noise, group, SETS, permute="genes")
    assert_allclose(found.es, expected["ES"].astype(float), atol=1e-5)
    assert_allclose(found.nes, expected["NES"].astype(float), rtol=0.06)
    assert_allclose(found.p_value, expected["NOM p-val"].astype(float), atol=0.08)
    for k in (0, 1):
        edge = {f"G{i}" for i in found.leading_edge(SETS[k])}
        assert edge == set(expected["Lead_genes"].iloc[k].split(";"))
    assert (found.fdr <= 0.05).tolist() == (expected["FDR q-val"] <= 0.05).tolist()


def test_permuting_samples_is_not_fooled_by_co_expressed_sets(noise):
    rng = np.random.default_rng(3)
    for rows in SETS:
        noise[rows] += rng.normal(size=40)
    by_samples, by_genes = (
        gsea(noise, np.arange(40) % 2, SETS, permutations=200, permute=what)
        for what in ("samples", "genes")
    )
    assert (by_samples.p_value < 0.05).sum() <= 3
    assert (by_genes.p_value < 0.05).sum() >= 6
    assert_array_equal(by_samples.fdr, gsea(noise, np.arange(40) % 2, SETS, permutations=200).fdr)


def test_over_representation_is_fishers_test():
    listed = np.arange(400) % 7 == 0
    listed[:10] = True
    found = over_representation(listed, SETS)
    for k, rows in enumerate(SETS):
        inside = np.isin(np.arange(400), rows)
        table = stats.contingency.crosstab(inside, listed).count
        assert found.p_value[k] == pytest.approx(stats.fisher_exact(table, "greater").pvalue)


def test_activation_counts_only_signed_targets_that_moved():
    assert activation_z([1, 1, -1, 1, 0, 1], [1, 1, -1, -1, 1, 0]) == 1
    assert np.isnan(activation_z([1, 0], [0, 1]))


def test_auc_and_delongs_error_follow_their_definitions(noise):
    cases, controls = (noise[0] + 0.5).round(1), noise[1, :25].round(1)
    wins = (cases[:, None] > controls) + 0.5 * (cases[:, None] == controls)
    variance = wins.mean(axis=1).var(ddof=1) / 40 + wins.mean(axis=0).var(ddof=1) / 25
    assert auc(cases, controls) == pytest.approx((wins.mean(), np.sqrt(variance)))
    false_rate, true_rate = roc_curve(cases, controls)
    assert np.trapezoid(true_rate, false_rate) == pytest.approx(wins.mean())


@pytest.mark.parametrize("n_features", [6, 400])
def test_pca_equals_the_singular_value_decomposition(noise, n_features):
    values = noise[:n_features]
    _, singular, right = np.linalg.svd(values - values.mean(axis=1, keepdims=True))
    found = pca(values, 3)
    assert_allclose(np.abs(found.scores), np.abs(right[:3].T * singular[:3]), atol=1e-9)
    assert_allclose(found.variance_shares, singular[:3] ** 2 / (singular**2).sum())
