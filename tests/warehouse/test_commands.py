import subprocess
import sys

import pytest

IMPORTED = """import sys
from vesica.cli import app
app(sys.argv[1:], standalone_mode=False)
print(*{name.partition(".")[0] for name in sys.modules}, file=sys.stderr)"""
HEAVY = {"numpy", "polars", "scipy", "numba", "sklearn", "matplotlib", "dbt", "sqlalchemy", "jax"}


@pytest.mark.parametrize("arguments", [["--help"], ["list"], ["run", "--help"], ["sql", "select"]])
def test_light_commands_import_nothing_heavy(warehouse, arguments):
    command = [sys.executable, "-c", IMPORTED, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert HEAVY & set(done.stderr.split()) == set()


def test_csv_is_a_header_and_rows_in_which_text_stays_text(cli):
    done = cli(
        "sql",
        "select 'a,b' as x, null as y, -1.5 as z, true as t, '=1+1' as f, '-2' as n, '9%' as p",
        "--csv",
    )
    assert (done.stdout, done.stderr) == ('x,y,z,t,f,n,p\n"a,b",,-1.5,true,\'=1+1,-2,9%\n', "")


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("create table mine ()", "--write"),
        ("commit; create table mine ()", "one statement"),
        ("select * from nowhere", '"nowhere" does not exist'),
    ],
)
def test_a_query_is_read_only_and_a_mistake_is_one_line(cli, warehouse, query, cause):
    refused = cli("sql", query)
    assert refused.exit_code == 1 and cause in refused.stderr and refused.stderr.count("\n") == 1
    assert warehouse.query("select to_regclass('mine')::text").item() is None


def test_a_query_may_write_when_asked(cli):
    assert cli("sql", "--write", "create view mine as select 1 as one").exit_code == 0
    assert cli("sql", "--csv", "-", input="table mine;").stdout == "one\n1\n"
