"""Finds PostgreSQL's programs on the machine, or installs conda-forge's."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from vesica import settings
from vesica.errors import VesicaError
from vesica.progress import say

OLDEST_MAJOR = 15
INSTALLED_MAJOR = 18
_USUAL_FOLDERS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)


def server_folder(remembered: Path | None, major: int | None, run_as: dict[str, Any]) -> Path:
    """A folder of programs that this user can run: of the data folder's version, if it has one."""
    for folder in [*([remembered] if remembered else []), *_candidates()]:
        found = _major(folder / "postgres", run_as)
        fits = found == major if major else found >= OLDEST_MAJOR
        if fits and (folder / "initdb").exists():
            return folder
    return _install(major or INSTALLED_MAJOR)


def client_program(name: str, major: int) -> Path:
    """Of the server's version: an older one refuses, and a newer one writes SQL that it lacks."""
    on_path = [Path(found).parent] if (found := shutil.which(name)) else []
    for folder in [*_candidates(), *on_path]:
        if _major(folder / name, {}) == major:
            return folder / name
    return _install(major) / name


def _candidates() -> Iterator[Path]:
    if on_path := shutil.which("pg_ctl"):
        yield Path(on_path).resolve().parent
    for pattern in _USUAL_FOLDERS:
        yield from sorted(Path("/").glob(pattern), reverse=True)
    yield from sorted(_installs().glob("postgresql-*/bin"), reverse=True)


def _major(program: Path, run_as: dict[str, Any]) -> int:
    try:
        answer = subprocess.run([program, "--version"], capture_output=True, cwd="/", **run_as)
    except OSError:
        return 0
    version = re.search(rb"\(PostgreSQL\) (\d+)", answer.stdout)
    return int(version[1]) if version else 0


def _installs() -> Path:
    # Root's home is closed to the unprivileged user who runs the server.
    return Path("/opt/vesica") if os.geteuid() == 0 else settings.home() / "programs"


def _install(major: int) -> Path:
    import asyncio

    import rattler

    prefix = _installs() / f"postgresql-{major}"
    say(f"Installing PostgreSQL {major} from conda-forge into {prefix}")

    async def install() -> None:
        packages = await rattler.solve(
            ["conda-forge"],
            [f"postgresql {major}.*"],
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(
            packages, prefix, cache_dir=_installs() / "packages", show_progress=False
        )

    # The server's user must be able to read the programs, whatever the caller's umask.
    umask = os.umask(0o022)
    try:
        prefix.mkdir(parents=True, exist_ok=True)
        asyncio.run(install())
    except Exception as error:  # rattler's errors share no base class
        raise VesicaError(
            f"PostgreSQL {major} could not be installed from conda-forge"
            f" ({str(error).splitlines()[0]}): install it with your package manager, or set"
            " VESICA_DATABASE_URL to a server."
        ) from error
    finally:
        os.umask(umask)
    return prefix / "bin"
