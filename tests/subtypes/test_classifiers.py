import numpy as np
import polars as pl
import pytest

from vesica_plugins.methods import centroids, classifiers
from vesica_plugins.methods.fold_ranks import kruskal_by_fold


def scikit_learn(algorithm):
    from sklearn import ensemble, naive_bayes, neighbors

    return {
        "random-forest": ensemble.RandomForestClassifier(random_state=7),
        "adaboost": ensemble.AdaBoostClassifier(random_state=7),
        "naive-bayes": naive_bayes.GaussianNB(),
        "knn": neighbors.KNeighborsClassifier(),
    }[algorithm]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("algorithm", ["random-forest", "naive-bayes", "knn", "adaboost"])
def test_frozen_arrays_predict_as_scikit_learn(algorithm, classes):
    rng = np.random.default_rng(0)
    labels = np.arange(200) % classes
    x = (rng.normal(size=(200, 6)) + 0.6 * np.eye(6)[labels]).astype(np.float32)
    arrays = classifiers.fit(algorithm, x[:150], labels[:150], seed=7)
    expected = scikit_learn(algorithm).fit(x[:150], labels[:150]).predict_proba(x[150:])
    ours = classifiers.probabilities(algorithm, arrays, x[150:])
    np.testing.assert_allclose(ours, expected, atol=1e-5)
    assert all(array.dtype != object for array in arrays.values())


@pytest.mark.parametrize("algorithm", ["naive-bayes", "adaboost"])
def test_constant_and_perfect_features_give_finite_probabilities(algorithm):
    labels = np.arange(20) % 2
    for x in (np.zeros((20, 2), np.float32), np.column_stack([labels, labels]).astype(np.float32)):
        found = classifiers.probabilities(algorithm, classifiers.fit(algorithm, x, labels, 0), x)
        np.testing.assert_allclose(found.sum(axis=1), 1)
    assert (found.argmax(axis=1) == labels).all()


def test_each_fold_gets_the_kruskal_statistic_of_its_own_samples():
    from scipy.stats import kruskal

    rng = np.random.default_rng(1)
    values = rng.integers(0, 9, (5, 40)).astype(np.float32)
    values[4] = 3
    labels, folds = np.arange(40) % 3, rng.random((4, 40)) < 0.8
    expected = [
        [kruskal(*(row[fold & (labels == c)] for c in range(3))).statistic for fold in folds]
        for row in values[:4].astype(float)
    ]
    np.testing.assert_allclose(kruskal_by_fold(values, labels, folds), [*expected, [0] * 4])


def test_pam_equals_pamr(from_r):
    values, truth = np.array(from_r["values"]), np.array(from_r["truth"])
    posterior = centroids.pam_probabilities(values[:, 1::2], values[:, ::2], truth[::2])
    np.testing.assert_allclose(posterior, from_r["pam"], atol=1e-8)


def test_a_missing_gene_is_left_out_for_that_sample_alone(from_r):
    values, truth = np.array(from_r["values"]), np.array(from_r["truth"])
    holed = values.copy()
    holed[0, 0] = np.nan
    for classify in (
        lambda x, genes: centroids.centroid_correlations(x[genes], values[genes, -3:]),
        lambda x, genes: centroids.pam_probabilities(x[genes], values[genes], truth),
    ):
        found = classify(holed, slice(None))
        np.testing.assert_allclose(found[0], classify(values, slice(1, None))[0])
        np.testing.assert_allclose(found[1:], classify(values, slice(None))[1:])


def test_uromol_2021_equals_its_published_example(shared_data):
    def read(name):
        return pl.read_csv(shared_data / "reference/classifiers" / name, separator="\t")

    expected = read("uromol2021_example_expected.tsv")
    both = read("uromol2021_centroids.tsv").join(
        read("uromol2021_example_input.tsv.gz"), on="ensembl_gene_ID"
    )
    classes = expected.columns[-4:]
    found = centroids.centroid_correlations(
        both[expected["sample"].to_list()].to_numpy(), both[classes].to_numpy()
    )
    np.testing.assert_allclose(found, expected[classes].to_numpy(), atol=1e-7)
    np.testing.assert_allclose(centroids.separation(found), expected["separationLevel"], atol=1e-7)
