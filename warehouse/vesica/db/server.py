"""The embedded server under VESICA_HOME: made on first use, and started whenever it is down.

One lock file does two jobs. Whoever takes it starts the server, and the server's processes inherit
it. So it is held exactly while a server is starting or alive, whatever a kill or a reboot left.
"""

import fcntl
import json
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psycopg

from vesica.db import binaries
from vesica.errors import VesicaError
from vesica.progress import say

NAME = "vesica"
_PATIENCE_SECONDS = 300
_CONFIGURATION = """
listen_addresses = '127.0.0.1'
unix_socket_directories = ''
shared_buffers = 256MB
work_mem = 32MB
max_wal_size = 4GB
random_page_cost = 1.1
jit = off
"""


class EmbeddedServer:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._folder = home / "postgres"
        self._state_file = home / "server.json"

    @property
    def exists(self) -> bool:
        return (self._folder / "data").exists()

    def url(self, database: str = NAME) -> str:
        state = self._state()
        return f"postgresql://{NAME}:{state['password']}@127.0.0.1:{state['port']}/{database}"

    def connect(self) -> psycopg.Connection[Any]:
        """A connection, once the server answers."""
        if self.exists and "password" not in self._state():
            raise VesicaError(
                f"{self._state_file}, which holds the database's password, is gone: put it back,"
                " or restore a backup into a new VESICA_HOME."
            )
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            with self._lock() as lock:
                if lock is not None:
                    self._start(lock)
            try:
                return self._connect_to_own_database()
            except (psycopg.OperationalError, KeyError) as error:
                if "authentication failed" in str(error) or time.monotonic() > deadline:
                    raise VesicaError(
                        f"The embedded database does not let vesica in ({_first_line(error)}):"
                        f" see {self._folder / 'server.log'} and {self._state_file}."
                    ) from None
                time.sleep(0.1)

    def is_running(self) -> bool:
        with self._lock() as lock:
            return lock is None

    def stop(self) -> bool:
        """Whether there was a server to stop."""
        if not self.exists or not self.is_running():
            return False
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while self.is_running():
            if time.monotonic() > deadline:
                raise VesicaError(f"The database did not stop: see {self._folder / 'server.log'}.")
            try:
                pid = (self._folder / "data" / "postmaster.pid").read_text().split()[0]
                os.kill(int(pid), signal.SIGINT)
            except (FileNotFoundError, ProcessLookupError, IndexError):
                pass  # it is between two states
            time.sleep(0.1)
        return True

    def _connect_to_own_database(self) -> psycopg.Connection[Any]:
        options: dict[str, Any] = {"autocommit": True, "connect_timeout": 10, "sslmode": "disable"}
        try:
            return psycopg.connect(self.url(), **options)
        except psycopg.OperationalError as error:
            if "does not exist" not in str(error):
                raise
        with psycopg.connect(self.url("postgres"), **options) as db:
            db.execute("select pg_advisory_lock(1)")
            if not db.execute("select from pg_database where datname = %s", [NAME]).rowcount:
                db.execute(f"create database {NAME}")
        return psycopg.connect(self.url(), **options)

    @contextmanager
    def _lock(self) -> Iterator[int | None]:
        try:
            self._home.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = os.open(self._home / "server.lock", os.O_RDWR | os.O_CREAT, 0o600)
        except OSError as error:
            raise VesicaError(
                f"{self._home} cannot be written ({error.strerror}): set VESICA_HOME to a folder"
                " of your own."
            ) from None
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            taken = None
        else:
            taken = lock
        try:
            yield taken
        finally:
            os.close(lock)  # no unlock: a server that inherited it keeps it

    def _start(self, lock: int) -> None:
        state = self._state()
        data = self._folder / "data"
        run_as = self._prepare_folder()
        major = int((data / "PG_VERSION").read_text()) if self.exists else None
        remembered = Path(state["programs"]) if "programs" in state else None
        programs = binaries.server_folder(remembered, major, run_as)
        port = _free_port(state.get("port", 0))
        password = state.get("password") or secrets.token_urlsafe(24)
        saved = json.dumps({"password": password, "port": port, "programs": str(programs)})
        _write_private(self._state_file, saved)
        if not self.exists:
            say(f"Making a PostgreSQL database in {self._folder}")
            self._initialize(programs, password, lock, run_as)
        # The lock proves that no server is alive, even where another process has its old number.
        (data / "postmaster.pid").unlink(missing_ok=True)
        start = ["start", "-D", "{}/data", "-l", "{}/server.log", "-o", f"-p {port}", "-s"]
        self._run(programs / "pg_ctl", [*start, "-t", str(_PATIENCE_SECONDS)], lock, run_as)

    def _prepare_folder(self) -> dict[str, Any]:
        """Who runs the server. PostgreSQL refuses root, so root gives the folder away."""
        self._folder.mkdir(mode=0o700, exist_ok=True)
        if os.geteuid() != 0:
            return {}
        if self._folder.stat().st_uid == 0:
            accounts = {account.pw_name: account for account in pwd.getpwall()}
            account = accounts.get("postgres") or accounts["nobody"]
            for path in [self._folder, *self._folder.rglob("*")]:
                os.chown(path, account.pw_uid, account.pw_gid, follow_symlinks=False)
        owner = self._folder.stat()
        return {"user": owner.st_uid, "group": owner.st_gid, "extra_groups": []}

    def _initialize(self, programs: Path, password: str, lock: int, run_as: dict[str, Any]) -> None:
        unfinished, password_file = self._folder / "new", self._folder / "password"
        shutil.rmtree(unfinished, ignore_errors=True)
        _write_private(password_file, password)
        if run_as:
            os.chown(password_file, run_as["user"], run_as["group"])
        arguments = ["-D", "{}/new", "-U", NAME, "--pwfile", "{}/password", "-A", "scram-sha-256"]
        try:
            self._run(programs / "initdb", [*arguments, "-E", "UTF8", "--no-locale"], lock, run_as)
        finally:
            password_file.unlink()
        with (unfinished / "postgresql.conf").open("a") as configuration:
            configuration.write(_CONFIGURATION)
        unfinished.rename(self._folder / "data")

    def _run(self, program: Path, arguments: list[str], lock: int, run_as: dict[str, Any]) -> None:
        """`{}` is the server's folder: passed open where its user could not reach it by name."""
        opened = os.open(self._folder, os.O_RDONLY)
        folder = f"/proc/self/fd/{opened}" if run_as else str(self._folder)
        try:
            done = subprocess.run(
                [program, *(argument.replace("{}", folder) for argument in arguments)],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                cwd="/",
                env={"PATH": os.defpath, "LC_ALL": "C"},
                pass_fds=(lock, opened),
                start_new_session=True,
                **run_as,
            )
        finally:
            os.close(opened)
        if done.returncode:
            raise VesicaError(
                f"The embedded database did not start ({_first_line(done.stderr)}): see"
                f" {self._folder / 'server.log'}, or set VESICA_DATABASE_URL to another server."
            )

    def _state(self) -> dict[str, Any]:
        return json.loads(self._state_file.read_text()) if self._state_file.exists() else {}


def _write_private(path: Path, content: str) -> None:
    draft = path.with_suffix(".draft")
    with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _free_port(preferred: int) -> int:
    """The port used before, so that BI tools keep working, unless something else has taken it."""
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", preferred))
        except OSError:
            probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def _first_line(message: object) -> str:
    return next(iter(str(message).splitlines()), "no message")
