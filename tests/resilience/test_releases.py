"""What a released version stored opens whole in this one: its database, backups and signatures."""

import io
import json
import subprocess
import tarfile
from pathlib import Path

import psycopg
import pytest

from tests.resilience.lab import MAIN, Lab

pytestmark = pytest.mark.slow

RELEASES = ["c4fcb01"]
CHECKOUT = Path(__file__).parents[2]
FITTED = "own"
ANALYSTS = """create table notes as select 'look at S1' as note;
    create view scored as select * from patient_scores where cohort = 'demo-geo-a';
    create view best as select * from leaderboard join cohorts using (cohort, is_simulated)"""
# They say which version built the warehouse.
BOOKKEEPING = {"core.alembic_version": "false", "core.artifacts": "key <> 'marts'"}
COLUMNS = """select oid::regclass::text, relkind = 'r',
        array_agg(quote_ident(attname) order by attnum),
        array_agg(format_type(atttypid, atttypmod) order by attnum)
    from pg_class join pg_attribute on attrelid = oid
    where relkind in ('r', 'v') and attnum > 0 and not attisdropped
        and relnamespace::regnamespace::text in ('core', 'history', 'marts', 'results', 'ann')
    group by 1, 2"""


def program_of(commit, folder):
    """Its own code, on the libraries that are installed here."""
    archive = subprocess.run(["git", "archive", commit], cwd=CHECKOUT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"the release {commit} is not in this checkout's history")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(folder, filter="data")
    paths = [str(folder / name) for name in ("warehouse", "etl", "plugins")]
    is_its_own = f"import vesica; assert vesica.__file__.startswith({str(folder)!r})"
    return f"import sys; sys.path[:0] = {paths}; {is_its_own}; {MAIN}"


def connect(url):
    return psycopg.connect(url, options="-c search_path=pg_catalog -c timezone=UTC")


def shapes(url):
    with connect(url) as db:
        return {name: shape for name, *shape in db.execute(COLUMNS)}


def contents(url, released):
    """A checksum of each table and analyst's view, over the columns that the release gave it."""
    with connect(url) as db:
        return {
            name: db.execute(
                f"select md5(string_agg(hash, '' order by hash)) from ("
                f" select md5(row({', '.join(columns)})::text) as hash from {name}"
                f" where {BOOKKEEPING.get(name, 'true')}) as rows"
            ).fetchone()[0]
            for name, (is_table, columns, _) in released.items()
            if is_table or name.startswith("ann.")
        }


class Release:
    """A lab that has used a release, and what it kept."""

    def __init__(self, lab, program, folder):
        self.lab, self.program = lab, program
        self.backup, self.signature = folder / "lab.dump", folder / "own.json"
        self.vesica("demo")
        fit = ["--learner", "ridge", "--repeats", 1, "--folds", 3, "--most-variable", 100]
        self.vesica("discover", "--cohort", "demo-tcga", "--name", FITTED, "--no-clinical", *fit)
        self.vesica("signature", "export", FITTED, "--output", self.signature)
        self.vesica("run", "score", "--cohort", "demo-geo-a", "--signature", FITTED)
        self.analyst = self.vesica("db", "add-user", "ann").strip()
        self.vesica("sql", "--write", ANALYSTS, url=self.analyst)
        self.vesica("db", "backup", self.backup)
        self.shapes = shapes(lab.server.url())
        self.contents = contents(lab.server.url(), self.shapes)

    def vesica(self, *arguments, **how):
        return self.lab.vesica(*arguments, program=self.program, **how)

    def check_whole(self, url):
        assert None not in [self.contents[f"ann.{name}"] for name in ("notes", "scored", "best")]
        assert contents(url, self.shapes) == self.contents
        present = shapes(url)
        for name, (_, columns, types) in self.shapes.items():
            if not name.startswith("core."):
                assert [part[: len(columns)] for part in present[name][1:]] == [columns, types]


@pytest.fixture(scope="module", params=RELEASES)
def release(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    program = program_of(request.param, folder / "code")
    with Lab(folder / "home") as lab:
        yield Release(lab, program, folder)


@pytest.fixture(scope="module")
def restored(release, tmp_path_factory):
    with Lab(tmp_path_factory.mktemp("restored")) as lab:
        lab.vesica("db", "restore", release.backup)
        yield lab


def test_its_database_opens_and_it_cannot_undo_the_upgrade(release, tmp_path):
    lab = release.lab
    said = lab.vesica("build")
    assert "ERROR=0" in said
    release.check_whole(lab.server.url())
    assert "left out" not in lab.vesica("report", "--output", tmp_path / "report.html")
    lab.vesica("sql", "table scored", url=release.analyst)
    # Changed marts need a migration too, if only an empty one, or the release would rebuild them.
    if "Backing up" in said:
        assert "newer vesica" in release.vesica("list", "cohorts", status=1)
    else:
        assert "Building" not in release.vesica("list", "cohorts")


def test_its_backup_restores(release, restored):
    release.check_whole(restored.server.url())


def test_its_signature_gives_the_same_scores_from_the_file_and_from_the_database(release, restored):
    query = "select sample, value from sample_scores where name = '{}' order by 1"
    stored = dict(restored.rows(query.format(FITTED)))
    assert json.loads(release.signature.read_text())["name"] == FITTED and len(stored) > 50
    restored.vesica("signature", "import", release.signature, "--name", "imported")
    for name in (FITTED, "imported"):
        restored.vesica("run", "score", "--cohort", "demo-geo-a", "--signature", name)
        assert dict(restored.rows(query.format(name))) == pytest.approx(stored, rel=1e-9)
