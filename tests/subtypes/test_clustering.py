import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from vesica_plugins.methods import consensus
from vesica_plugins.methods.agreement import adjusted_rand, ambiguous_share, silhouette_widths
from vesica_plugins.methods.partitions import cut_tree, k_means, number_by_size


@pytest.mark.parametrize("case", ["pearson average", "pearson complete", "euclidean ward"])
def test_consensus_equals_consensusclusterplus_on_the_same_subsamples(from_r, case):
    distance, linkage = case.split()
    values = np.array(from_r["values"])
    solutions = consensus.consensus_clusters(
        consensus.inner_products(values, distance),
        np.array(from_r["subsamples"]),
        [2, 3, 4],
        np.random.default_rng(0),
        distance=distance,
        linkage=linkage,
    )
    gaps = consensus.distances(consensus.inner_products(values, "pearson"), "pearson")
    for ours, theirs in zip(solutions, from_r["clusters"][case], strict=True):
        np.testing.assert_allclose(ours.consensus[:6], theirs["consensus"], atol=1e-9)
        assert adjusted_rand(ours.labels, theirs["labels"]) == 1
        widths = silhouette_widths(gaps, ours.labels)
        np.testing.assert_allclose(widths, theirs["silhouettes"], atol=1e-9)


@pytest.mark.parametrize("linkage", ["average", "complete", "ward"])
def test_trees_are_cut_as_scipy_cuts_them(linkage):
    points = np.random.default_rng(1).normal(size=(70, 4))
    drawn, ks = np.arange(5, 65), [1, 2, 7, 30]
    tree = hierarchy.linkage(points[drawn], linkage)
    for k, labels in zip(ks, cut_tree(squareform(pdist(points)), drawn, ks, linkage), strict=True):
        assert adjusted_rand(labels, hierarchy.fcluster(tree, k, "maxclust")) == 1


def test_identical_samples_still_give_k_clusters():
    rng = np.random.default_rng(0)
    assert set(cut_tree(np.zeros((9, 9)), np.arange(9), [4], "average")[0]) == {0, 1, 2, 3}
    assert set(k_means(np.ones((9, 9)), 4, rng)) == {0, 1, 2, 3}


def test_k_means_is_as_tight_as_scikit_learn():
    from sklearn.cluster import KMeans

    points = np.random.default_rng(2).normal(size=(120, 5))
    labels = k_means(points @ points.T, 4, np.random.default_rng(0), starts=20)
    squares = sum(
        np.square(points[labels == c] - points[labels == c].mean(0)).sum() for c in range(4)
    )
    assert squares <= KMeans(4, n_init=20, random_state=0).fit(points).inertia_ + 1e-9


@pytest.mark.parametrize("algorithm", ["hierarchical", "k-means"])
def test_the_planted_k_is_unambiguous(algorithm):
    rng = np.random.default_rng(3)
    truth = np.repeat([0, 1, 2], 20)
    gram = consensus.inner_products(
        rng.normal(size=(80, 3))[:, truth] + rng.normal(size=(80, 60)), "pearson"
    )
    subsamples = consensus.draw_subsamples(60, 50, 0.8, rng)
    solutions = consensus.consensus_clusters(gram, subsamples, [2, 3, 4], rng, algorithm=algorithm)
    assert ambiguous_share(solutions[1].consensus) == 0 < ambiguous_share(solutions[2].consensus)
    assert adjusted_rand(solutions[1].labels, truth) == 1
    # A third of pairs, less the diagonal, are always together and the rest never.
    assert solutions[1].area() == pytest.approx(1 - 19 / 59, abs=0.03)


def test_adjusted_rand_equals_scikit_learn():
    from sklearn.metrics import adjusted_rand_score

    first, second = np.random.default_rng(4).integers(0, 4, (2, 50))
    assert adjusted_rand(first, second) == pytest.approx(adjusted_rand_score(first, second))


def test_clusters_are_numbered_largest_first():
    assert number_by_size(np.array([5, 2, 2, 7, 7, 7, 1])).tolist() == [2, 1, 1, 0, 0, 0, 3]
