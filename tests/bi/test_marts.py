"""What a BI tool sees."""

import pytest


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


@pytest.mark.slow
def test_dbts_docs_are_one_file_with_the_exposures_and_no_password(warehouse, cli, tmp_path):
    assert cli("build", "--docs", tmp_path / "lineage.html").exit_code == 0
    page = (tmp_path / "lineage.html").read_text(encoding="utf-8")
    assert "exposure.vesica.superset" in page and "model.vesica.patient_scores" in page
    assert warehouse.db.info.password not in page
