"""The cookbook's queries and the dashboard's, on the demo, as a BI tool's read-only login."""

import re
from pathlib import Path

import polars as pl
import pytest
import yaml

import vesica
from vesica.api.validation import validate
from vesica.cli.demo import SIGNATURES
from vesica.db.roles import read_only_address

ROOT = Path(__file__).parents[2]
COOKBOOK = (ROOT / "docs" / "cookbook.md").read_text(encoding="utf-8")
RECIPES = dict(re.findall(r"### (.*?)\n.*?```sql\n(.*?)```", COOKBOOK, re.DOTALL))
DASHBOARD = yaml.safe_load((ROOT / "dashboard" / "dashboard.yml").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def reader(databases):
    with databases.copy(databases.demo()) as url, vesica.connect(url) as owner:
        for signature in SIGNATURES:
            validate(owner, signature, ["demo-tcga", "demo-geo-c"], ["os"])
        with vesica.connect(read_only_address(owner.db)) as opened:
            yield opened


def answer(reader, words):
    (query,) = (query for question, query in RECIPES.items() if words in question)
    return reader.query(query)


@pytest.mark.parametrize("question", RECIPES)
def test_each_question_has_an_answer(reader, question):
    assert len(RECIPES) == COOKBOOK.count("```sql")
    rows = answer(reader, question)
    assert rows.height and all(column.null_count() < rows.height for column in rows)


def test_the_answers_add_up(reader):
    assert answer(reader, "normal tissue").height == 20
    assert answer(reader, "same patients").filter(cohort="demo-tcga")["patients"].sum() == 240
    assert answer(reader, "forest plot")["weight"].sum() == pytest.approx(200)


def test_patient_scores_holds_what_the_validation_used(reader):
    rows = reader.query(
        """select used.score = shown.score and used.label = shown.label and used.days = os_days
        from validation_patients as used
        left join patient_scores as shown on (shown.cohort, shown.patient, name, shown.variant)
            = (used.cohort, used.patient, signature, used.variant)"""
    )
    analysed = reader.query("select sum(n) from validation_cohorts").item()
    assert rows.to_series().to_list() == [True] * int(analysed)


def test_the_dashboards_datasets_have_rows_marked_as_simulated(reader):
    for name, query in DASHBOARD["datasets"].items():
        marks = pl.any_horizontal(pl.col(pl.String).str.contains("(simulated)", literal=True))
        assert set(reader.query(query).select(marks).to_series()) == {True}, name
    for view in DASHBOARD["views"]:
        assert reader.query(f"select * from {view}").width


def test_the_dashboards_exposure_names_what_it_reads():
    exposures = yaml.safe_load((ROOT / "dbt_project" / "models" / "_exposures.yml").read_text())
    (named,) = (e["depends_on"] for e in exposures["exposures"] if e["name"] == "superset")
    read = re.findall(r"(?:marts|results)\.(\w+)", " ".join(DASHBOARD["datasets"].values()))
    assert {name.split("'")[-2] for name in named} == set(read)
