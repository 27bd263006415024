"""One real PostgreSQL server for the whole run, and a fresh copy of a warehouse for each test."""

import os
import shutil
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import pytest
from filelock import FileLock
from typer.testing import CliRunner

import vesica
from vesica.db.server import EmbeddedServer

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


def pytest_configure(config):
    os.environ.pop("VESICA_DATABASE_URL", None)
    if not hasattr(config, "workerinput"):  # workers inherit the environment
        os.environ["VESICA_HOME"] = tempfile.mkdtemp(prefix="vesica-tests-")


def pytest_unconfigure(config):
    if not hasattr(config, "workerinput"):
        home = Path(os.environ["VESICA_HOME"])
        EmbeddedServer(home).stop()
        shutil.rmtree(home)


class Databases:
    """Makes databases on the run's server. A template is filled once, by whoever asks first."""

    def __init__(self, home):
        self.home = home
        self.server = EmbeddedServer(home)
        self.admin = self.server.connect()
        self.admin.execute("alter system set fsync = off")
        self.admin.execute("select pg_reload_conf()")

    def template(self, name, fill=None, base="empty"):
        """A database that `fill(warehouse)` has filled, starting from a copy of `base`."""
        if base == "empty":
            self.template("empty", base="template0")
        with FileLock(self.home / f"{name}.lock"):
            if not (self.home / f"{name}.ready").exists():
                self.admin.execute(f"drop database if exists {name} with (force)")
                self.admin.execute(f"create database {name} template {base}")
                with vesica.connect(self.server.url(name)) as warehouse:
                    if fill:
                        fill(warehouse)
                (self.home / f"{name}.ready").touch()
        return name

    @contextmanager
    def copy(self, template):
        """The URL of a copy, which VESICA_DATABASE_URL names meanwhile."""
        name = f"test_{uuid.uuid4().hex}"
        self.admin.execute(f"create database {name} template {template} strategy file_copy")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("VESICA_DATABASE_URL", self.server.url(name))
            yield self.server.url(name)
        self.admin.execute(f"drop database {name} with (force)")

    def demo(self):
        from vesica.api.demo import load_demo

        return self.template("demo", load_demo)


@pytest.fixture(scope="session")
def databases():
    made = Databases(Path(os.environ["VESICA_HOME"]))
    yield made
    made.admin.close()


@pytest.fixture
def warehouse(request, databases):
    """Empty, unless the test also asks for `demo_warehouse`."""
    is_demo = "demo_warehouse" in request.fixturenames
    template = databases.demo() if is_demo else databases.template("empty", base="template0")
    with databases.copy(template) as url, vesica.connect(url) as opened:
        yield opened


@pytest.fixture
def demo_warehouse(warehouse):
    return warehouse


@pytest.fixture
def cli(warehouse):
    """Runs `vesica` in this process, on the test's warehouse. A bug keeps its traceback."""
    from vesica.cli import app

    def run(*arguments, input=None):
        return CliRunner().invoke(app, list(map(str, arguments)), input, catch_exceptions=False)

    return run


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the real data is not in ../shared/data")
    return SHARED_DATA


def pytest_make_parametrize_id(val, argname):
    """Compressed bytes hold the time, and workers must agree on the tests' names."""
    return argname if isinstance(val, bytes) else None
