import pytest
from alembic import command

import vesica
from tests.warehouse.datasets import dataset, load
from vesica.db import setup
from vesica.db.migrate import alembic_config
from vesica.db.tables import metadata
from vesica.errors import VesicaError

PUBLIC = {
    "cohorts": "cohort title unit is_simulated",
    "samples": "cohort sample patient tissue",
    "genes": "gene_id symbol biotype",
    "expression": "cohort sample symbol value",
    "clinical": "cohort patient age sex stage t_stage n_stage m_stage grade setting",
    "survival": "cohort patient endpoint days event",
    "mutations": "cohort sample symbol classification",
    "analysis_set": "cohort endpoint patient sample days event",
    "exclusions": "cohort item reason",
    "sample_scores": "cohort sample name value",
    "sample_groups": "cohort sample name label confidence",
    "validation": "signature cohort endpoint role metric horizon_days estimate ci_low ci_high"
    " p_value n events",
    "verdicts": "signature endpoint setting holds beats_random adds_to_clinic reason",
    "gene_survival": "cohort endpoint symbol log_hr se p_value fdr",
    "claims": "study claim cohort paper_value our_value verdict",
    "runs": "run_id analysis options seed versions input_checksums status seconds",
}


def test_the_tables_equal_the_migrations(warehouse):
    with alembic_config(warehouse.db) as config:
        command.check(config)
    # Alembic does not compare checks.
    stored = warehouse.query(
        "select conname from pg_constraint"
        " where contype = 'c' and connamespace = 'core'::regnamespace"
    )
    declared = {c.name for t in metadata.tables.values() for c in t.constraints}
    assert set(stored["conname"]) == {name for name in declared if name.endswith("_ck")}


def test_the_public_names_work_unqualified_for_any_client(warehouse):
    for name, columns in PUBLIC.items():
        assert warehouse.query(f"select {', '.join(columns.split())} from {name}").is_empty()
    twice = warehouse.query(
        "select table_name from information_schema.tables"
        " where table_schema in ('marts', 'results') group by 1 having count(*) > 1"
    )
    assert twice.is_empty()


def test_every_view_and_column_is_described(warehouse):
    bare = warehouse.query(
        """select relname, attname from pg_class join pg_attribute on attrelid = pg_class.oid
        where relnamespace::regnamespace::text in ('staging', 'marts', 'results', 'history')
            and relkind in ('r', 'v') and attnum > 0
            and (col_description(attrelid, attnum) is null or obj_description(attrelid) is null)"""
    )
    assert bare.rows() == []


def test_a_build_passes_its_tests_keeps_an_analysts_view_and_mends_a_dropped_mart(
    demo_warehouse, cli
):
    load(demo_warehouse, dataset())
    demo_warehouse.db.execute("create view mine as select * from analysis_set where cohort = 'lab'")
    demo_warehouse.db.execute("drop view sex_check")
    assert not setup.is_ready(demo_warehouse.db)
    built = cli("build")
    assert built.exit_code == 0 and "ERROR=0" in built.stdout
    assert demo_warehouse.query("table mine").height == 12
    assert setup.is_ready(demo_warehouse.db)


def test_a_newer_database_is_refused(warehouse):
    warehouse.db.execute("update core.alembic_version set version_num = '9999'")
    with pytest.raises(VesicaError, match="newer vesica"):
        vesica.connect()
