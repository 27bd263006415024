"""A VESICA_HOME, and real commands on it."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import numpy as np
import polars as pl
import psutil
import psycopg

from tests.warehouse.test_outside_plugin import EXAMPLE
from tests.warehouse.test_sharing import checksums
from vesica.db import binaries
from vesica.db.connection import SEARCH_PATH
from vesica.db.server import EmbeddedServer
from vesica.db.setup import MIGRATIONS

MAIN = "from vesica.cli import main; main()"
SPLIT = ("run", "split", "--cohort", "lab", "--score")
_NEXT_MIGRATION = """
from alembic import op
revision, down_revision = "9000", {last!r}
def upgrade():
    op.execute("alter table core.left_out add added_first text")
    op.execute("alter table core.genes add added_second text")
"""


def write_cohort(folder, seed, genes=200, patients=60):
    random = np.random.default_rng(seed)
    samples = [f"S{i}" for i in range(patients)]
    values = pl.DataFrame(random.normal(7, 1, (genes, patients)).round(3), samples)
    values.insert_column(0, pl.Series("gene", [f"G{i}" for i in range(genes)]))
    values.write_csv(folder / "expression.csv")
    months, status = random.integers(1, 90, patients), random.choice(["dead", "alive"], patients)
    clinical = pl.DataFrame({"sample": samples, "months": months, "status": status})
    clinical.write_csv(folder / "patients.csv")
    return shutil.copy(EXAMPLE / "mylab" / "data" / "mylab-pilot.toml", folder / "lab.toml")


def fill(warehouse, descriptor):
    warehouse.load(descriptor)
    warehouse.run("split", "lab", score="G0")
    warehouse.db.execute(
        """create schema ann; create table ann.notes as select 'look at S1' as note;
        create view ann.deaths as select * from analysis_set where event"""
    )


def newer_vesica(folder):
    """The program, with one more migration."""
    versions = shutil.copytree(MIGRATIONS, folder / "migrations") / "versions"
    last = max(versions.glob("*_*.py")).name.split("_")[0]
    (versions / "9000_next.py").write_text(_NEXT_MIGRATION.format(last=last))
    moved = f"setup.MIGRATIONS = Path({str(versions.parent)!r})"
    return f"from pathlib import Path; from vesica.db import setup; {moved}; {MAIN}"


def wait_for(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


class Lab:
    def __init__(self, home, major=None):
        self.home, self.server = home, EmbeddedServer(home)
        if major:
            home.mkdir(exist_ok=True)
            programs = binaries.client_program("postgres", major).parent
            (home / "server.json").write_text(json.dumps({"programs": str(programs)}))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.server.stop()

    def start(self, *arguments, program=MAIN, url=""):
        return subprocess.Popen(
            [sys.executable, "-c", program, *map(str, arguments)],
            env={**os.environ, "VESICA_HOME": str(self.home), "VESICA_DATABASE_URL": url},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    def vesica(self, *arguments, status=0, **how):
        return self.finish(self.start(*arguments, **how), status)

    def finish(self, command, status=0):
        said = command.communicate(timeout=300)[0]
        assert command.returncode == status and "Traceback" not in said, said
        return said

    def admin(self, *statements):
        self.server.connect().close()
        with psycopg.connect(self.server.url("postgres"), autocommit=True) as db:
            for statement in statements:
                db.execute(statement)

    def rows(self, query):
        with self.server.connect() as db:
            db.execute(f"set search_path = {SEARCH_PATH}")
            return db.execute(query).fetchall()

    def state(self):
        """A checksum of every table."""
        self.server.connect().close()
        return checksums(self.server.url())

    @contextmanager
    def held_at(self, table, *arguments, mode="exclusive", **how):
        """A command that has got as far as this table, and waits there."""
        gate = self.server.connect()
        try:
            gate.execute(f"begin; lock table {table} in {mode} mode")
            command = self.start(*arguments, **how)
            waiting = "select from pg_locks where not granted and locktype = 'relation'"
            wait_for(lambda: command.poll() is not None or gate.execute(waiting).rowcount)
            assert command.poll() is None, command.communicate()[0]
            yield command
        finally:
            gate.close()

    def kill_server(self):
        """Every process of it, with no chance to write anything."""
        pid = (self.home / "postgres" / "data" / "postmaster.pid").read_text().split()[0]
        postmaster = psutil.Process(int(pid))
        postmaster.suspend()
        for process in [*postmaster.children(), postmaster]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
