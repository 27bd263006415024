"""Simulated cell lines in which one hidden programme makes cells sensitive to cisplatin."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from vesica.cohort import Cohort
from vesica.dataset import Resource
from vesica.errors import NotApplicableError, VesicaError
from vesica.layer import Layer
from vesica.library import Library
from vesica.matrix import Matrix
from vesica.store.reference import write_resource
from vesica.tables import SAMPLE_SCORES
from vesica_plugins.analyses.drug_correlation import DRUG_CORRELATIONS, drug_correlation
from vesica_plugins.analyses.ic50 import DRUG_MODELS, ic50
from vesica_plugins.signatures.signature import Signature, Term

RNG = np.random.default_rng(0)
GENES = [f"G{i}" for i in range(1200)]
LINES = [f"L{i}" for i in range(50)]
LOADINGS = np.r_[np.ones(200), np.zeros(1000)][:, None]
IN_LINES, IN_TUMOURS = RNG.normal(size=50), RNG.normal(size=30)
EXPRESSION = 7 + LOADINGS * IN_LINES + RNG.normal(size=(1200, 50))
# Another platform: each gene has its own shift, and all are stretched.
TUMOURS = RNG.normal(9, 2, (1200, 1)) + 2 * (LOADINGS * IN_TUMOURS + RNG.normal(size=(1200, 30)))
ACTIVITY = np.vstack([IN_LINES + RNG.normal(0, 0.4, (2, 50)), RNG.normal(size=(2, 50))])
ACTIVITY[2, :3] = ACTIVITY[3, 10:] = np.nan
DRUGS = ["Cisplatin", "CISPLATIN", "Noise", "Seldom screened"]


def table(key, names, values):
    return (
        pl.DataFrame(values, LINES, orient="row").fill_nan(None).with_columns(pl.Series(key, names))
    )


def tumours(unit="log2", **more):
    tables = {
        "nci60-activity": table("drug", DRUGS, ACTIVITY),
        # The same lines in another order
        "nci60-expression": table("gene", GENES, EXPRESSION).select("gene", *LINES[::-1]),
    } | more
    terms = (Term(gene="G0", weight=1), Term(gene="G1", weight=2), Term(gene="ABSENT", weight=1))
    signature = Signature(name="three", title="Simulated", kind="linear", terms=terms)
    resources = {name: Resource(name, "", "", "", rows) for name, rows in tables.items()}
    samples = [f"S{i}" for i in range(30)]
    return Cohort(
        "simulated",
        pl.DataFrame({"patient": samples, "sample": samples}),
        layers={"expression": Layer(Matrix(GENES, samples, np.float32(TUMOURS)), unit)},
        library=Library(resources, {"three": signature.to_model()}),
    )


def cisplatin(result):
    return result.tables[SAMPLE_SCORES].filter(name="ic50:cisplatin")["value"].to_numpy()


def test_sensitive_tumours_get_a_low_ic50_across_platforms_and_noise_is_flagged():
    result = ic50(tumours(), drug=["all"])
    models = result.tables[DRUG_MODELS].select("drug", "cell_lines", "is_predictive")
    assert np.corrcoef(cisplatin(result), IN_TUMOURS)[0, 1] < -0.95
    assert abs(cisplatin(result).mean() + ACTIVITY[:2].mean()) < 0.15
    assert models.rows() == [("Cisplatin", 50, True), ("Noise", 47, False)]
    assert result.tables[SAMPLE_SCORES]["is_cohort_scaled"].all()
    assert result.variant == "nci60"


def test_gdsc_is_preferred_and_points_the_same_way():
    gdsc = {
        "gdsc-response": table("drug", DRUGS, -ACTIVITY),
        "gdsc-expression": table("gene", GENES, EXPRESSION),
    }
    result = ic50(tumours(**gdsc), drug=["cisplatin"])
    assert result.tables[DRUG_MODELS]["panel"][0] == "GDSC"
    assert_allclose(cisplatin(result), cisplatin(ic50(tumours(), drug=["cisplatin"])))


@pytest.mark.parametrize(
    ("cohort", "options", "message"),
    [
        (tumours(), {"drug": ["cisplatn"]}, "did you mean 'cisplatin'"),
        (tumours(), {"drug": ["seldom screened"]}, "20 or more cell lines"),
        (tumours(), {"panel": "gdsc"}, "--only gdsc"),
        (tumours("z-score"), {"drug": ["cisplatin"]}, "z-score"),
        (tumours().take(range(4)), {"drug": ["cisplatin"]}, "at least 10"),
    ],
)
def test_what_cannot_be_predicted_is_refused(cohort, options, message):
    with pytest.raises(NotApplicableError, match=message):
        ic50(cohort, **options)


def test_correlations_equal_scipys_with_repeated_screens_averaged():
    result = drug_correlation(tumours().library, gene=["g0", "ABSENT"])
    rows = result.tables[DRUG_CORRELATIONS]
    expected = [
        stats.pearsonr(EXPRESSION[0], ACTIVITY[:2].mean(axis=0)),
        stats.pearsonr(EXPRESSION[0, 3:], ACTIVITY[2, 3:]),
    ]
    assert rows.select("subject", "drug", "n").rows() == [
        ("G0", "Cisplatin", 50),
        ("G0", "Noise", 47),
    ]
    assert_allclose(rows.select("r", "p_value"), [tuple(test) for test in expected], rtol=1e-4)
    assert "Not measured there: ABSENT" in result.summary


def test_a_signature_is_scored_in_the_cell_lines_and_never_silently_in_part():
    with pytest.raises(NotApplicableError, match="lacks ABSENT"):
        drug_correlation(tumours().library, signature="three")
    result = drug_correlation(tumours().library, signature="three", partial=True)
    r = result.tables[DRUG_CORRELATIONS].filter(subject="three", drug="Cisplatin")["r"]
    score = EXPRESSION[0] + 2 * EXPRESSION[1]
    assert_allclose(r, stats.pearsonr(score, ACTIVITY[:2].mean(axis=0))[0], rtol=1e-5)
    assert result.variant == "partial 2 of 3"


def test_something_must_be_named():
    with pytest.raises(VesicaError, match="--gene or --signature"):
        drug_correlation(tumours().library)
    with pytest.raises(NotApplicableError, match="ABSENT"):
        drug_correlation(tumours().library, gene=["ABSENT"])


def test_spearmans_correlations_are_labelled_and_do_not_replace_pearsons():
    assert drug_correlation(tumours().library, gene=["G0"]).variant == ""
    assert drug_correlation(tumours().library, gene=["G0"], method="spearman").variant == "spearman"


def test_drug_correlation_needs_no_cohort(cli, warehouse):
    with warehouse.transaction() as db:
        for resource in tumours().library.resources.values():
            write_resource(db, resource)
    assert "G0 with Cisplatin" in cli("run", "drug-correlation", "--gene", "G0").stdout
    assert warehouse.query("select distinct cohort from drug_correlations").rows() == [(None,)]
