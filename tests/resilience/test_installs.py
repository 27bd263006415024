"""The last commit, installed outside the checkout by an ordinary user. It needs a package index."""

import os
import pwd
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.warehouse.test_sharing import managed_database

pytestmark = pytest.mark.slow

CHECKOUT = Path(__file__).parents[2]
_KEPT = ("PIP_", "UV_", "SSL_", "LANG", "OMP_", "OPENBLAS_", "HTTP", "http", "NO_PROXY", "no_proxy")


class User:
    """Whoever runs the tests; for root, VESICA_TEST_USER or `nobody`, with the system's Python."""

    def __init__(self, home):
        self.home, self.python, self.run_as = home, sys.executable, {}
        if os.geteuid() == 0:
            account = pwd.getpwnam(os.environ.get("VESICA_TEST_USER", "nobody"))
            os.chown(home, account.pw_uid, account.pw_gid)
            self.python = "/usr/bin/python3"
            self.run_as = {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        self.uv = [shutil.copy(Path(sys.executable).with_name("uv"), home), "--system-certs"]

    def run(self, *command, **variables):
        kept = {name: value for name, value in os.environ.items() if name.startswith(_KEPT)}
        environment = {**kept, "PATH": os.defpath, "HOME": str(self.home), **variables}
        done = subprocess.run(
            command, cwd=self.home, env=environment, capture_output=True, text=True, **self.run_as
        )
        assert done.returncode == 0, done.stderr
        return done.stdout


@pytest.fixture(scope="module")
def user():
    with tempfile.TemporaryDirectory() as home:
        user = User(Path(home))
        subprocess.run(["git", "bundle", "create", f"{home}/bundle", "HEAD"], cwd=CHECKOUT)
        user.run("git", "clone", "bundle", "clone")
        yield user


@pytest.fixture(scope="module", params=["wheel", "git"])
def program(request, user):
    source = f"git+file://{user.home}/clone"
    if request.param == "wheel":
        user.run(*user.uv, "build", "--python", user.python, "--out-dir", "dist", "clone")
        [source] = (user.home / "dist").glob("*.whl")
    user.run(*user.uv, "venv", "--python", user.python, request.param)
    user.run(*user.uv, "pip", "install", "--python", f"{request.param}/bin/python", source)
    return user.home / request.param / "bin" / "vesica"


@pytest.mark.parametrize("server", ["embedded", "outside"])
def test_the_demo_runs(user, program, server, databases):
    home = program.parents[1] / server
    with managed_database(databases) as url:
        where = {"VESICA_HOME": str(home), "VESICA_DATABASE_URL": url * (server == "outside")}
        try:
            assert "Verdict" in user.run(program, "demo", **where)
            query = "select count(distinct signature) from verdicts"
            assert user.run(program, "sql", "--csv", query, **where).split() == ["count", "2"]
        finally:
            user.run(program, "db", "stop", VESICA_HOME=str(home))
    assert (home / "postgres").exists() == (server == "embedded")
    assert "<img" in (home / "demo" / "report.html").read_text()
