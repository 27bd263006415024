"""A view that is expected to give one row gets a join that runs its partner for each real one."""

import json

import pytest

from vesica.api.demo import COHORTS


@pytest.mark.parametrize("view", ["analysis_set", "patient_scores"])
def test_the_planner_expects_many_rows(demo_warehouse, view):
    for cohort in COHORTS:
        demo_warehouse.run("score", cohort, signature="pyroptosis-6", partial=True)
    demo_warehouse.db.execute("analyze")
    plan = demo_warehouse.query(f"explain (analyze, format json) select * from {view}").item()
    top = json.loads(plan)[0]["Plan"]
    assert top["Plan Rows"] > top["Actual Rows"] / 25 > 20
