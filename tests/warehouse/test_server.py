import json
import os
import signal
import socket
import stat
import subprocess
import sys

import psycopg
import pytest

from vesica.db.connection import open_connection
from vesica.db.server import EmbeddedServer
from vesica.errors import VesicaError

CONNECT = "from vesica.db.connection import *; print(open_connection().info.port)"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Closed to others, as root's home is. Four commands start its server at once."""
    folder = tmp_path_factory.mktemp("private") / "a home"
    folder.parent.chmod(0o700)
    environment = {**os.environ, "VESICA_HOME": str(folder), "VESICA_DATABASE_URL": ""}
    commands = [
        subprocess.Popen([sys.executable, "-c", CONNECT], env=environment, stdout=subprocess.PIPE)
        for _ in range(4)
    ]
    try:
        ports = {command.communicate()[0] for command in commands}
        assert [command.returncode for command in commands] == [0] * 4
        assert len(ports) == 1
        yield folder
    finally:
        EmbeddedServer(folder).stop()


def test_it_listens_on_loopback_and_wants_its_password(home):
    with EmbeddedServer(home).connect() as db:
        assert db.execute("show listen_addresses").fetchone() == ("127.0.0.1",)
        methods = db.execute("select distinct auth_method from pg_hba_file_rules").fetchall()
        assert methods == [("scram-sha-256",)]
        with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
            psycopg.connect(host="127.0.0.1", port=db.info.port, user="vesica", password="guess")
    assert stat.S_IMODE((home / "server.json").stat().st_mode) == 0o600
    assert stat.S_IMODE(home.parent.stat().st_mode) == 0o700


def test_a_lost_password_file_is_named_at_once_while_the_server_runs(tmp_path):
    server = EmbeddedServer(tmp_path)
    (tmp_path / "postgres" / "data").mkdir(parents=True)
    with server._lock(), pytest.raises(VesicaError, match="is gone"):
        server.connect()


def test_it_comes_back_after_a_kill_even_where_its_process_number_is_taken(home):
    server = EmbeddedServer(home)
    with server.connect() as db:
        db.execute("create table kept as select 7 as answer")
    pid_file = home / "postgres" / "data" / "postmaster.pid"
    pid, *rest = pid_file.read_text().splitlines()
    os.kill(int(pid), signal.SIGKILL)
    pid_file.write_text("\n".join(["1", *rest]))
    with server.connect() as db:
        assert db.execute("table kept").fetchall() == [(7,)]


def test_it_keeps_its_port_unless_that_is_taken(home):
    server = EmbeddedServer(home)
    server.connect().close()
    port = json.loads((home / "server.json").read_text())["port"]
    assert server.stop() and not server.stop()
    with server.connect() as db:
        assert db.info.port == port
    server.stop()
    with socket.create_server(("127.0.0.1", port)), server.connect() as db:
        assert db.info.port != port


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://vesica:hush-hush@127.0.0.1:{port}/vesica",
        "postgresql://vesica:hush-hush%@127.0.0.1:{port}/vesica",
        "hush-hush",
        "postgresql://127.0.0.1:hush-hush/vesica",
    ],
)
def test_a_bad_address_is_explained_without_its_password(home, url):
    with EmbeddedServer(home).connect() as db, pytest.raises(VesicaError) as refused:
        open_connection(url.format(port=db.info.port))
    assert "VESICA_DATABASE_URL" in str(refused.value)
    assert "hush" not in str(refused.value)
