"""What a BI tool sees."""

import json
import re

import pytest
import yaml

from tests.warehouse.datasets import dataset, load
from vesica.db import dbt


def test_every_table_and_column_of_core_is_described(warehouse):
    bare = warehouse.query(
        """select relname, attname from pg_class join pg_attribute on attrelid = pg_class.oid
        where relnamespace = 'core'::regnamespace and relkind = 'r' and attnum > 0
            and relname <> 'alembic_version'
            and (col_description(attrelid, attnum) is null or obj_description(attrelid) is null)"""
    )
    assert bare.rows() == []


def test_every_public_view_states_its_grain(warehouse):
    silent = warehouse.query(
        """select relname from pg_class
        where relnamespace::regnamespace::text in ('marts', 'results')
            and coalesce(obj_description(oid), '') !~* 'one (wide )?row per'"""
    )
    assert silent.rows() == []


def test_columns_have_plain_types_but_for_a_runs_provenance(warehouse):
    others = warehouse.query(
        """select table_name, column_name from information_schema.columns
        where table_schema in ('marts', 'results') and data_type not in ('text', 'boolean',
            'integer', 'bigint', 'real', 'double precision', 'timestamp with time zone')
        order by 1, 2"""
    )
    assert others.rows() == [("runs", name) for name in ("input_checksums", "options", "versions")]


def test_run_details_hold_a_runs_provenance_in_plain_columns(warehouse):
    load(warehouse, dataset())
    warehouse.run("split", "lab", score="age")
    run = warehouse.query("table runs").row(0, named=True)
    details = {
        kind: dict(rows["key", "value"].rows())
        for (kind,), rows in warehouse.query("table run_details").group_by("kind")
    }
    assert details["version"] == json.loads(run["versions"])
    assert details["input"] == json.loads(run["input_checksums"])
    assert details["option"].keys() == json.loads(run["options"]).keys()
    assert details["option"]["score"] == "age"
    warehouse.query("""update core.runs set options = '{"a": 0.5, "b": ["x"], "c": null}'""")
    options = warehouse.query("select value, number from run_details where kind = 'option'")
    assert set(options.rows()) == {("0.5", 0.5), ('["x"]', None), (None, None)}


def test_the_dashboards_exposure_names_what_it_reads():
    exposures = yaml.safe_load((dbt.PROJECT / "models" / "_exposures.yml").read_text())
    [superset] = [found for found in exposures["exposures"] if found["name"] == "superset"]
    dashboard = (dbt.PROJECT.parent / "dashboard" / "dashboard.yml").read_text()
    read = set(re.findall(r"(?:from|join) (?:marts|results)\.(\w+)", dashboard))
    assert {node.split("'")[-2] for node in superset["depends_on"]} == read


@pytest.mark.slow
def test_dbts_docs_are_one_file_with_the_exposures_and_no_password(warehouse, cli, tmp_path):
    assert cli("build", "--docs", tmp_path / "lineage.html").exit_code == 0
    page = (tmp_path / "lineage.html").read_text(encoding="utf-8")
    assert "exposure.vesica.superset" in page and "model.vesica.patient_scores" in page
    assert "# The vesica warehouse" in page
    assert warehouse.db.info.password not in page
