import csv
import subprocess
import sys
import zipfile
from datetime import UTC, date, datetime
from xml.etree import ElementTree

import fastexcel
import polars as pl
import pytest

from vesica import export

TEXTS = ["=1+1", "{=1+1}", "@A1", "007", "SEPT9", "1E5", "http://a.example", "<r>&</r>", "Ü\n%"]
OF_TEXTS = "select unnest(array[" + ", ".join(f"'{text}'" for text in TEXTS) + ']) as "=name"'
OF_TYPES = """select 7 as whole, 0.25::float8 as share, 1.5 as exact, true as flag, null as nothing,
    date '2020-02-29' as day, timestamptz '2020-01-01 12:00+02' as moment,
    '{"a": "b"}'::jsonb as options, 9007199254740993 as long, 'NaN'::float8 as undefined"""


def test_text_stays_text_in_every_format(cli, tmp_path):
    for suffix in ("csv", "parquet", "xlsx"):
        assert cli("sql", OF_TEXTS, "--output", tmp_path / f"rows.{suffix}").stdout == ""
    assert pl.read_parquet(tmp_path / "rows.parquet")["=name"].to_list() == TEXTS
    sheet = fastexcel.read_excel(tmp_path / "rows.xlsx").load_sheet(0).to_polars()
    assert sheet["=name"].to_list() == TEXTS
    xml = ElementTree.fromstring(
        zipfile.ZipFile(tmp_path / "rows.xlsx").read("xl/worksheets/sheet1.xml")
    )
    assert {cell.get("t") for cell in xml.findall(".//{*}c")} == {"inlineStr"}
    assert xml.find(".//{*}f") is None and xml.find(".//{*}hyperlink") is None
    with (tmp_path / "rows.csv").open(encoding="utf-8", newline="") as file:
        cells = [cell for (cell,) in csv.reader(file)]
    assert cells == ["'=name", "'=1+1", "{=1+1}", "'@A1", *TEXTS[3:]]


def test_other_values_keep_their_types_and_digits(cli, tmp_path):
    for suffix in ("parquet", "xlsx"):
        cli("sql", OF_TYPES, "--output", tmp_path / f"rows.{suffix}")
    plain, moment = (7, 0.25, 1.5, True, None), datetime(2020, 1, 1, 10)
    row = pl.read_parquet(tmp_path / "rows.parquet").row(0)
    assert row[:-1] == (
        *(*plain, date(2020, 2, 29), moment.replace(tzinfo=UTC)),
        *('{"a": "b"}', 9007199254740993),
    )
    row = fastexcel.read_excel(tmp_path / "rows.xlsx").load_sheet(0).to_polars().row(0)
    assert row[:-1] == (*plain, datetime(2020, 2, 29), moment, '{"a": "b"}', "9007199254740993")


def test_a_refusal_leaves_the_file_and_the_database_as_they_were(
    warehouse, cli, tmp_path, monkeypatch
):
    monkeypatch.setattr(export, "EXCEL_ROWS", 2)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old.xlsx").write_text("old")
    refusals = {
        "add --replace": ["select 1", "--output", "old.xlsx"],
        "names no format": ["select 1", "--output", "new.xls"],
        "no folder": ["select 1", "--output", "absent/new.csv"],
        "give one": ["select 1", "--output", "new.csv", "--csv"],
        "gives 3": ["select generate_series(1, 3)", "--output", "old.xlsx", "--replace"],
        "of 40,000": ["select repeat('a', 40000)", "--output", "old.xlsx", "--replace"],
        "no Parquet type": ["select array[[1], [2]]", "--output", "new.parquet"],
        "needs psql": ["copy (select 1) to stdout"],
        "add --write": ["create table mine ()", "--output", "new.parquet"],
        "one statement": ["select 1; select 2", "--output", "new.parquet"],
        "no table": ["create table mine ()", "--output", "new.csv", "--write"],
    }
    for words, arguments in refusals.items():
        refused = cli("sql", *arguments)
        assert refused.exit_code == 1 and words in refused.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old.xlsx", "old")]
    assert warehouse.query("select to_regclass('mine')").item() is None


def test_with_write_several_statements_are_one_transaction_and_vacuum_works(warehouse, cli):
    assert cli("sql", "--write", "create table mine (); select 1 / 0").exit_code == 1
    made = cli("sql", "--write", "--csv", "create table mine as select 7 as x; table mine")
    assert made.stdout.split() == ["x", "7"]
    assert cli("sql", "--write", "vacuum mine").exit_code == 0


def test_a_query_file_may_come_from_a_windows_editor(cli):
    saved = "select 'Ü' as x;\r\n".encode("utf-8-sig")
    assert cli("sql", "--csv", "-", input=saved).stdout.split() == ["x", "Ü"]


@pytest.mark.usefixtures("warehouse")
def test_a_plain_query_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-c", "from vesica.cli import main; main()"]
    done = subprocess.run([*command, "sql", "select 1", "--csv"], capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "psycopg" in imported
    assert not imported & {"polars", "numpy", "xlsxwriter", "sqlalchemy", "dbt"}
