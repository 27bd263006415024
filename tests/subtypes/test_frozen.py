import io
import json
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from vesica.dataset import Resource
from vesica.errors import NotApplicableError
from vesica.layer import Layer
from vesica.library import Library
from vesica.models import FrozenModel
from vesica.tables import SAMPLE_GROUPS, SAMPLE_SCORES
from vesica_plugins.analyses.classify import CLASSIFICATIONS, classify
from vesica_plugins.analyses.subtype_classifier import subtype_classifier
from vesica_plugins.analyses.subtype_classifier.tables import CLASSIFIER_PERFORMANCE

QUICK = {"groups": "truth", "algorithm": ["naive-bayes", "knn"], "repeats": 1, "top_genes": 30}


@pytest.fixture(scope="module")
def library(make_cohort):
    """Both kinds of classifier, after a trip through JSON and an npz file."""
    models = {}
    for scaling in ("cohort", "single-sample"):
        (model,) = subtype_classifier(make_cohort(), **QUICK, name=scaling, scaling=scaling).models
        np.savez(file := io.BytesIO(), **model.arrays)
        arrays = dict(np.load(io.BytesIO(file.getvalue()), allow_pickle=False))
        models[scaling] = FrozenModel(scaling, json.loads(json.dumps(model.document)), arrays)
    return Library(models=models)


def with_values(cohort, change):
    matrix = cohort.matrix()
    return replace(cohort, layers={"expression": Layer(change(matrix), cohort.layer().unit)})


def accuracy(result, cohort):
    return (result.tables[SAMPLE_GROUPS]["label"] == cohort.groups("truth").cast(pl.String)).mean()


def test_a_single_sample_call_ignores_the_other_samples_and_the_unit(make_cohort, library):
    cohort = replace(make_cohort(seed=1), library=library)
    linear = with_values(cohort, lambda m: replace(m, values=np.exp2(m.values))).take([4])
    together, alone = (classify(c, classifier="single-sample") for c in (cohort, linear))
    assert accuracy(together, cohort) > 0.9
    scores = together.tables[SAMPLE_SCORES].filter(sample=cohort.samples[4])
    np.testing.assert_allclose(alone.tables[SAMPLE_SCORES]["value"], scores["value"])
    assert not scores["is_cohort_scaled"].any()


def test_log_ratios_take_only_the_cohort_scaled_classifier(make_cohort, library):
    ratios = replace(make_cohort(seed=2, unit="log-ratio"), library=library)
    result = classify(ratios, classifier="cohort")
    assert accuracy(result, ratios) > 0.9
    assert result.tables[SAMPLE_SCORES]["is_cohort_scaled"].all()
    with pytest.raises(NotApplicableError, match="cannot be compared within a sample"):
        classify(ratios, classifier="single-sample")
    with pytest.raises(NotApplicableError, match="needs 20 patients"):
        classify(ratios.take(np.arange(19)), classifier="cohort")


def test_the_share_of_features_is_reported_and_too_few_are_refused(make_cohort, library):
    cohort = replace(make_cohort(seed=3), library=library)
    ((_, genes),) = library.models["cohort"].document["features"]

    def without(count):
        return with_values(cohort, lambda m: m.keep(~np.isin(m.features, genes[:count])))

    assert (
        classify(without(6), classifier="cohort").tables[CLASSIFICATIONS]["share_found"][0] == 0.8
    )
    with pytest.raises(NotApplicableError, match=r"20 of the 30 features .* 70% are needed"):
        classify(without(10), classifier="cohort")


def test_weak_calls_and_unmeasured_patients_are_unclassified(make_cohort, library):
    noise = replace(make_cohort(seed=4, signal=0), library=library)
    noise.layer().read().values[:, 0] = np.nan
    own = classify(noise, classifier="cohort").tables[SAMPLE_GROUPS]
    is_weak = ~(own["confidence"].to_numpy() >= 0.6)
    assert is_weak[0] and 1 < is_weak.sum() < len(noise)
    assert (own["label"] == "unclassified").to_list() == is_weak.tolist()


def test_selection_inside_the_folds_finds_nothing_in_noise(make_cohort):
    aucs = [
        subtype_classifier(make_cohort(seed, size=60, signal=0), **QUICK | {"top_genes": 10})
        .tables[CLASSIFIER_PERFORMANCE]
        .filter(assessment="cross-validated")["auc"]
        .mean()
        for seed in range(6)
    ]
    assert np.mean(aucs) == pytest.approx(0.5, abs=0.08)


def test_a_classifier_for_a_narrow_platform_reads_only_its_genes(make_cohort):
    narrow = with_values(make_cohort(name="narrow"), lambda m: m.keep(np.arange(120) % 3 == 0))
    cohort = replace(make_cohort(), library=Library(cohorts={"narrow": narrow}))
    (model,) = subtype_classifier(cohort, **QUICK, measured_in="narrow").models
    ((_, genes),) = model.document["features"]
    assert 5 <= len(genes) < 30
    assert set(genes) <= set(narrow.layer().features)


def test_centroids_are_centred_for_log_ratios_and_say_so(make_cohort):
    training = make_cohort().matrix()
    means = {label: training.values[:, code::3].mean(axis=1) for code, label in enumerate("abc")}
    table = pl.DataFrame({"gene": training.features, **means})
    library = Library({"tcga-2017": Resource("tcga-2017", "Simulated centroids", "", "", table)})
    for unit, variant in {"log2": "", "log-ratio": "cohort-scaled"}.items():
        cohort = replace(make_cohort(seed=5, unit=unit), library=library)
        result = classify(cohort, classifier="tcga-2017")
        assert accuracy(result, cohort) > 0.95
        assert result.variant == variant
