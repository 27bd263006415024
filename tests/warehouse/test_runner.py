import json
import pickle

import numpy as np
import pytest

import vesica
from tests.warehouse.datasets import dataset, load
from tests.warehouse.lab_analyses import shifted
from vesica import registry
from vesica.db.result_tables import create_tables
from vesica.errors import NotApplicableError, VesicaError
from vesica.hookspecs import hookimpl
from vesica.runner import WorkflowSteps
from vesica.store.cohorts import drop_cohort
from vesica.store.read_cache import ReadCache
from vesica.tables import Table, number, text


class Plugin:
    @hookimpl
    def vesica_analyses(self):
        return ["tests.warehouse.lab_analyses"]


@pytest.fixture
def lab(warehouse):
    plugin = Plugin()
    registry.plugin_manager().register(plugin)
    load(warehouse, dataset())
    yield warehouse
    registry.plugin_manager().unregister(plugin)


def shown(warehouse):
    return warehouse.query(
        "select name, variant, count(*) from sample_scores group by 1, 2 order by 1, 2"
    ).rows()


def test_a_run_supersedes_its_like_and_a_failed_one_nothing(lab):
    lab.run("shifted", "lab", of="age")
    second = lab.run("shifted", "lab", of="age", by=1)
    shifted.meanwhile.append(lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        lab.run("shifted", "lab", of="age", by=2)
    assert lab.query("select min(value), count(*) from sample_scores").rows() == [(51, 12)]
    assert lab.query("select count(*) from history.sample_scores").item() == 24
    runs = lab.query("select * from runs order by run_id")
    assert runs["status"].to_list() == ["succeeded", "succeeded", "failed"]
    assert runs["is_current"].to_list() == [False, True, False]
    row = runs.row(1, named=True)
    assert (row["run_id"], row["seed"], json.loads(row["options"])["by"]) == (second.run_id, 3, 1)
    assert "cohort:lab" in json.loads(row["input_checksums"])
    assert {"vesica", "numpy"} <= set(json.loads(row["versions"]))


def test_a_variant_follows_the_result(lab):
    lab.run("shifted", "lab", of="age", name="a", label="partial 2 of 3")
    lab.run("shifted", "lab", where="age < 55", of="a", name="b")
    assert shown(lab) == [("a", "partial 2 of 3", 12), ("b", "partial 2 of 3; where age < 55", 5)]
    with pytest.raises(NotApplicableError, match="only for a subset"):
        lab.run("shifted", "lab", of="b", name="c")
    with pytest.raises(NotApplicableError, match=r"only for a subset.*'b@partial"):
        lab.run("shifted", "lab", of="B", name="c")


def test_changed_inputs_withdraw_what_rested_on_them(lab):
    lab.run("shifted", "lab", of="KRT5", name="a")
    lab.run("shifted", "lab", of="a", name="b")
    lab.run("shifted", "lab", of="b", name="c")
    lab.run("shifted", "lab", of="KRT5", name="a")
    assert [name for name, *_ in shown(lab)] == ["a", "b", "c"]
    lab.run("shifted", "lab", of="KRT7", name="a")
    assert [name for name, *_ in shown(lab)] == ["a"]
    load(lab, dataset(seed=9), replace=True)
    assert shown(lab) == []
    assert lab.query("select bool_and(is_stale) from runs").item()


def test_a_reload_during_a_run_stores_nothing(lab):
    def reload():
        with vesica.connect() as other:
            load(other, dataset(seed=9), replace=True)

    shifted.meanwhile.append(reload)
    with pytest.raises(VesicaError, match="changed during the run"):
        lab.run("shifted", "lab", of="KRT5")
    assert lab.query("select count(*) from history.sample_scores").item() == 0


def test_a_workflow_runs_again_only_what_has_changed(lab):
    assert lab.run("chain", "lab").summary == "False False False 12"
    assert lab.run("chain", "lab").summary == "True True False 12"
    assert lab.run("chain", "lab", by=1).summary == "True False False 12"
    load(lab, dataset(n=7), replace=True)
    assert lab.run("chain", "lab", by=1).summary == "False False False 7"


def test_a_step_runs_again_when_what_it_looked_for_has_come(lab):
    steps = WorkflowSteps(lab.db, ReadCache(), [], None)

    def tallies():
        done = [steps.run("tally", "lab", of=of) for of in ("names", "a")]
        return [(step.summary, step.was_reused) for step in done]

    assert tallies() == [("0", False), ("0", False)]
    lab.run("shifted", "lab", of="age", name="a", label="partial")
    assert tallies() == [("1", False), ("12", False)]
    assert tallies() == [("1", True), ("12", True)]
    assert steps.run("shifted", "lab", of="a", name="b").variant == "partial"
    assert tallies() == [("2", False), ("12", True)]
    lab.run("shifted", "lab", of="age", name="a")
    assert steps.run("shifted", "lab", of="a", name="b").variant == ""
    assert not lab.query("select bool_or(is_stale) from runs where is_current").item()


def test_a_step_runs_again_when_its_model_has_been_replaced(lab):
    load(lab, dataset("other"))
    steps = WorkflowSteps(lab.db, ReadCache(), [], None)
    done = [steps.run("tally", name, of="model") for name in ("lab", "other", "lab", "lab")]
    assert [step.was_reused for step in done] == [False, False, False, True]
    assert lab.library.model("mine").document["title"] == "lab"


def test_a_misspelt_cohort_a_bad_seed_and_a_condition_that_fits_none_are_refused(lab, cli):
    refused = cli("run", "shifted", "--cohort", "lab,lob", "--of", "age")
    assert refused.exit_code == 1 and "'lob' is not loaded" in refused.stderr
    with pytest.raises(VesicaError, match="--seed"):
        lab.run("shifted", "lab", of="age", seed=-1)
    with pytest.raises(NotApplicableError, match="called 'agee'"):
        lab.run("headcount", [], "agee > 50")
    assert shown(lab) == []


def test_dropping_a_cohort_takes_its_results_and_no_others(lab, capsys):
    load(lab, dataset("other"))
    for cohort in ("lab", "other"):
        lab.run("shifted", cohort, of="age")
    lab.run("headcount", [])
    with lab.transaction() as db:
        drop_cohort(db, "lab")
    assert "Changing lab withdraws results of headcount" in capsys.readouterr().err
    assert lab.query("select distinct cohort from history.sample_scores").item() == "other"


def test_a_cohort_goes_to_a_worker_with_what_was_read(lab):
    cohort = lab.library.cohort("lab").take([3, 1])
    values = cohort.matrix().values
    assert np.array_equal(pickle.loads(pickle.dumps(cohort)).matrix().values, values)


@pytest.mark.parametrize("condition", ["age <", "age = 'old'", "age; drop table core.runs", "age"])
def test_a_bad_condition_is_explained(lab, condition):
    with pytest.raises(VesicaError, match="cannot be used"):
        lab.run("shifted", "lab", where=condition, of="age")


def test_options_become_flags_and_a_broken_module_stops_only_itself(lab, cli):
    assert "Any variable plus a constant." in cli("list", "analyses").stdout
    assert "The constant. [default: 0]" in cli("run", "shifted", "--help").stdout
    assert cli("run", "shifted", "--cohort", "lab", "--of", "age", "--by", "-2").exit_code == 0
    assert lab.query("select min(value) from sample_scores").item() == 48
    refused = cli("run", "shifted", "--cohort", "lab", "--of", "age", "--by", "much")
    assert refused.exit_code == 1 and refused.stderr.startswith("Error: --by")
    assert "lab_analyses.broken fails on import" in cli("run", "broken").stderr


def test_a_new_column_is_added_and_a_changed_type_refused(warehouse):
    create_tables(warehouse.db, [Table("mine", "One row.", value=number("A number."))])
    warehouse.db.execute("create view theirs as select value from mine")
    wider = Table("mine", "One row.", note=text("New."), value=number("A number."))
    create_tables(warehouse.db, [wider])
    assert set(warehouse.query("table mine").columns) == set(wider.columns)
    assert warehouse.query("table theirs").columns == ["value"]
    with pytest.raises(VesicaError, match="could lose data"):
        create_tables(warehouse.db, [Table("mine", "One row.", value=text("Now text."))])
