"""The published signatures on real TCGA-BLCA, against what R computed from the same files."""

import pytest

import vesica
from vesica.api.loading import load
from vesica.api.reference import load_reference
from vesica.api.validation import validate

EXPECTED = {
    "pyroptosis-6": {
        "scores": [0.19084, 0.27881],
        "c": [0.6485, 0.0214],
        "auc": [0.6877, 0.6432, 0.6137],
        "auc_se": [0.0328, 0.0367, 0.0460],
        "hazard_ratios": [1.645, 10.78],
        "high": 203,
        "log_rank_p": 1.09e-6,
        "zph_p": 0.018,
        "clinic": [0.658, 0.707],
    },
    "immune-pairs-30": {
        "scores": [-0.944, 0.830],
        "c": [0.7152, 0.0205],
        "auc": [0.7534, 0.7503, 0.7338],
        "auc_se": [0.0312, 0.0318, 0.0396],
        "hazard_ratios": [2.217, 4.169],
        "high": 165,
        "log_rank_p": 1.8e-19,
        "zph_p": 0.047,
        "clinic": [0.658, 0.742],
    },
}
SCREEN = {
    "ECM1": (0.202026, 0.047627),
    "FER1L4": (-0.154529, 0.032921),
    "GSDMB": (-0.358874, 0.062414),
    "KRT7": (-0.045315, 0.025230),
}


@pytest.fixture(scope="module")
def tcga(databases, shared_data):
    def fill(warehouse):
        counts = shared_data / "tcga/expression/TCGA-BLCA.htseq_counts.raw.tsv.gz"
        load_reference(warehouse, shared_data, only=["genes"])
        load(
            warehouse,
            "tcga-blca",
            folder=shared_data / "tcga",
            expression=counts,
            scale="counts",
            layers=["expression"],
        )

    with databases.copy(databases.template("tcga", fill)) as url, vesica.connect(url) as warehouse:
        yield warehouse


@pytest.mark.parametrize("name", EXPECTED)
def test_published_signature(tcga, name):
    validate(tcga, name, endpoints=["os"])
    expected = EXPECTED[name]

    def values(column, *metrics):
        query = f"""select {column} from validation where signature = %s and cohort = 'tcga-blca'
            and endpoint = 'os' and metric = any(%s) order by metric, horizon_days"""
        return tcga.query(query, [name, list(metrics)])[column].to_list()

    scores = """select value from sample_scores where name = %s
        and sample in ('TCGA-2F-A9KO-01A', 'TCGA-2F-A9KP-01A') order by sample"""
    assert tcga.query(scores, [name])["value"].to_list() == pytest.approx(
        expected["scores"], abs=1e-5
    )
    assert [values(column, "c_index") for column in ("role", "n", "events")] == [
        ["training"],
        [406],
        [178],
    ]
    assert values("estimate", "c_index") + values("se", "c_index") == pytest.approx(
        expected["c"], abs=1e-4
    )
    # Pair scores that are equal on paper tie here, where R's rounding may part them.
    assert values("estimate", "auc") == pytest.approx(expected["auc"], abs=3e-4)
    assert values("se", "auc") == pytest.approx(expected["auc_se"], abs=2e-4)
    assert values("estimate", "hr_per_sd", "hr_per_unit") == pytest.approx(
        expected["hazard_ratios"], 5e-4
    )
    assert values("p_value", "log_rank") == pytest.approx([expected["log_rank_p"]], rel=0.03, abs=0)
    assert values("p_value", "proportional_hazards") == pytest.approx([expected["zph_p"]], abs=5e-4)
    assert values("estimate", "c_clinical", "c_combined") == pytest.approx(
        expected["clinic"], abs=5e-4
    )
    assert values("n", "c_combined") == [404]
    assert values("estimate", "c_gain", "null_percentile") == [None, None]
    high = tcga.query("select n from km_groups where signature = %s and label = 'high'", [name])
    assert high.item() == expected["high"]


def test_cox_screen(tcga):
    rows = tcga.run("cox-screen", "tcga-blca").table("gene_survival")
    for symbol, expected in SCREEN.items():
        assert rows.filter(symbol=symbol)["log_hr", "se"].row(0) == pytest.approx(
            expected, abs=1e-6
        )
    assert (rows["log_hr"].is_null() == rows["reason"].is_not_null()).all()
