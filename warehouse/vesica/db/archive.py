"""A backup file: its list of entries, and playing some of them into the database."""

import re
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path

from vesica.db import clients
from vesica.db.connection import Connection
from vesica.errors import VesicaError


class Archive:
    def __init__(self, db: Connection, path: Path) -> None:
        if not path.is_file():
            raise VesicaError(f"There is no file {path}.")
        self._db, self._path = db, path.absolute()

    def revision(self) -> str:
        """Of the schema that it holds."""
        rows = self._read("--data-only", "--schema=core", "--table=alembic_version", "--file=-")
        if not (found := re.search(r"FROM stdin;\n(\w+)", rows)):
            raise VesicaError(f"{self._path} is not a backup of a vesica warehouse.")
        return found[1]

    def entries(self, schema: str | None = None) -> dict[str, str]:
        """By number, in order. Each reads as `KIND schema name owner`, with - for no schema."""
        listed = self._read("--list", *([f"--schema={schema}"] if schema else []))
        return dict(re.findall(r"(?m)^(\d+); \d+ \d+ (.*)$", listed))

    def play(
        self, numbers: Iterable[str], *flags: str, opening: str = "", closing: str = ""
    ) -> tuple[bool, str]:
        """Whether these entries ran, and what was said. A cut file never reaches `closing`."""
        with tempfile.TemporaryFile("w+") as said, tempfile.NamedTemporaryFile("w") as listing:
            listing.writelines(f"{number};\n" for number in numbers)
            listing.flush()
            script = [*flags, "--no-owner", f"--use-list={listing.name}", "--file=-"]
            reader = [str(clients.program(self._db, "pg_restore")), *script, str(self._path)]
            with subprocess.Popen(
                [clients.program(self._db, "psql"), "--no-psqlrc", "--quiet"],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=said,
                env=clients.environment(self._db),
            ) as player:
                assert player.stdin
                player.stdin.write(f"{opening}\n".encode())
                is_read = not subprocess.run(reader, stdout=player.stdin, stderr=said).returncode
                player.communicate(f"\n{closing}\n".encode() if is_read else b"")
            said.seek(0)
            return is_read and not player.returncode, said.read()

    def _read(self, *flags: str) -> str:
        try:
            return clients.run(self._db, "pg_restore", *flags, str(self._path))
        except VesicaError as error:
            if "unsupported version" not in str(error):
                raise
            major = self._db.info.server_version // 10000
            raise VesicaError(
                f"{self._path} comes from a newer PostgreSQL than this server's {major}: set"
                " VESICA_DATABASE_URL to one that is as new."
            ) from None
