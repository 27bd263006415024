from pathlib import Path

import pytest

from vesica.errors import VesicaError
from vesica.runner import Runner, WorkflowSteps
from vesica.store.read_cache import ReadCache
from vesica_plugins import studies
from vesica_plugins.recipes.claims import CLAIMS, Paper
from vesica_plugins.recipes.rule import is_reproduced
from vesica_plugins.recipes.study import Name, Study, StudyOptions

PAPER = """
title = "A simulated paper"
patients = { demo-tcga = 240, absent = 500 }
parts = { absent = ["demo-geo-a"] }

[[claims]]
part = "data"
cohort = ["demo-tcga", "demo-geo-b", "elsewhere"]
kind = "patients"
step = "cohort"
query = "select count(*) from clinical"
stated = [["as stated", 240], ["overstated", 300], ["not loaded", 10]]

[[claims]]
part = "rebuilt"
cohort = "demo-tcga"
kind = "p"
step = "filter"
query = "select p_value, hazard_ratio {1} 1 same_direction from feature_hazards where gene = '{0}'"
stated = [
  ["harmful", "< 0.001", "ECM1", ">"],
  ["protective", "< 0.001", "ECM1", "<"],
  ["no such row", 0.5, "NONE", ">"],
]

[[claims]]
part = "as published"
cohort = ["absent", "demo-tcga"]
kind = "auc"
step = "{0}"
query = "select estimate, n from validation where metric = 'c_index'"
stated = [["on a part", "> 0.5", "gene"], ["after a skipped step", 0.7, "later"]]

[[claims]]
part = "data"
cohort = "absent"
kind = "patients"
step = "gene"
query = "select n from validation where metric = 'c_index'"
stated = [["counted on a part", 500]]
"""


class Options(StudyOptions):
    name: Name = "simulated"
    train: str = "demo-tcga"
    max_p: float = 0.05
    endpoint: str = "os"


def claims(warehouse, folder, **options):
    (path := folder / "paper.toml").write_text(PAPER)
    study = Study(warehouse, Options(**options), path)
    study.step("filter", "cox-filter", "demo-tcga", gene=["ECM1"])
    study.step("gene", "validate", "demo-geo-a", signature="ECM1")
    skipped = study.step("sets", "cox-filter", "demo-tcga", genes="not-loaded")
    study.step("later", "validate", "demo-tcga", skipped, signature="ECM1")
    return {row["claim"]: row for row in study.result().tables[CLAIMS].iter_rows(named=True)}


def test_each_claim_gets_its_verdict_and_its_reason(demo_warehouse, tmp_path):
    found = claims(demo_warehouse, tmp_path)
    assert {claim: row["verdict"] for claim, row in found.items()} == {
        "as stated": "reproduced",
        "overstated": "differs",
        "not loaded": "not testable",
        "harmful": "reproduced",
        "protective": "differs",
        "no such row": "not testable",
        "on a part": "reproduced",
        "after a skipped step": "not testable",
        "counted on a part": "not testable",
    }
    assert found["overstated"]["our_value"] == 150
    assert "other direction" in found["protective"]["reason"]
    assert found["on a part"]["tested_on"].startswith("demo-geo-a, 1")
    assert found["on a part"]["tested_on"].endswith("of 500 patients")
    assert "'not-loaded' is no loaded collection" in found["after a skipped step"]["reason"]

    changed = claims(demo_warehouse, tmp_path, max_p=0.01, seed=5)
    assert changed["harmful"]["reason"] == "Not the paper's recipe: --max-p changed."
    assert changed["on a part"]["verdict"] == "reproduced"
    changed = claims(demo_warehouse, tmp_path, endpoint="dss", train="demo-geo-b")
    assert changed["harmful"]["reason"] == "Not the paper's recipe: --train, --endpoint changed."
    assert changed["on a part"]["reason"] == "Not the paper's recipe: --endpoint changed."
    assert changed["as stated"]["verdict"] == "reproduced"


def test_a_changed_study_replaces_the_papers_own_only_by_name(demo_warehouse, tmp_path):
    (path := tmp_path / "paper.toml").write_text(PAPER)

    def run(where=None, **options):
        steps = WorkflowSteps(demo_warehouse.db, ReadCache(), [], where)
        study = Study(steps, Options(**options), path)
        study.step("filter", "cox-filter", "demo-tcga", gene=["ECM1"])
        Runner(demo_warehouse.db).store("study:simulated", "demo-tcga", study.result())

    run(max_p=0.01)
    run(max_p=0.02)
    run()
    run(seed=1)
    for change in ({"max_p": 0.01}, {"train": "demo-geo-a"}, {"where": "sex = 'male'"}):
        with pytest.raises(VesicaError, match="would replace the stored simulated"):
            run(**change)
    run(max_p=0.01, name="simulated")


@pytest.mark.parametrize(
    ("kind", "relation", "paper", "held", "failed"),
    [
        ("patients", "=", 406, 414, 415),
        ("count", "=", 30, 33, 34),
        ("auc", "=", 0.69, 0.66, 0.659),
        ("auc", ">", 0.7, 0.71, 0.69),
        ("correlation", "=", -0.19, -0.15, 0.19),
        ("ratio", "=", 1.1, 1.3, 0.95),
        ("p", "<", 0.001, 0.04, 0.06),
        ("p", "<", 0.05, 0.04, 0.06),
        ("p", ">", 0.05, 0.9, 0.04),
        ("fdr", "=", 0.1, 0.2, 0.3),
        ("fact", "=", 1, 1, 0),
    ],
)
def test_the_rule(kind, relation, paper, held, failed):
    assert is_reproduced(kind, relation, paper, held)
    assert not is_reproduced(kind, relation, paper, failed)


@pytest.mark.parametrize(
    "path", sorted(Path(studies.__file__).parent.glob("*.toml")), ids=lambda p: p.stem
)
def test_no_study_states_a_claim_twice(path):
    stated = [(c.cohort, c.group.part, c.text) for c in Paper.read(path).each_claim()]
    assert len(stated) == len(set(stated)) > 20
