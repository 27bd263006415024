"""Runs the dbt project."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from vesica.db import clients
from vesica.db.connection import Connection
from vesica.errors import VesicaError

_PACKAGE = Path(__file__).parents[1]
# The wheel carries the project inside the package; a checkout has it at the top.
PROJECT = next(
    folder
    for folder in (_PACKAGE / "dbt_project", _PACKAGE.parents[1] / "dbt_project")
    if folder.is_dir()
)

# It ends when its input does. If it outlived a killed command, it would race the next one's build.
_DBT = """import atexit, gc, os, threading
gc.disable(); atexit.register(gc.freeze)  # collecting takes a third of its time, for 40 MB
threading.Thread(target=lambda: (os.read(0, 1), os._exit(1)), daemon=True).start()
from dbt.cli.main import cli
cli()"""


def files() -> list[Path]:
    return sorted(path for path in PROJECT.rglob("*") if path.suffix in (".sql", ".yml"))


def views() -> list[str]:
    """Each model's qualified name. Its first folder is its schema."""
    models = PROJECT / "models"
    return [f"{path.relative_to(models).parts[0]}.{path.stem}" for path in models.rglob("*.sql")]


def build(db: Connection, with_tests: bool) -> str:
    with tempfile.TemporaryDirectory(prefix="vesica-dbt-") as scratch:
        return invoke(db, ["build" if with_tests else "run", "--no-write-json"], Path(scratch))


def invoke(db: Connection, arguments: list[str], target: Path) -> str:
    """dbt's last line, which counts what passed. It writes under `target` alone."""
    connection = clients.environment(db)
    environment = {
        **{name: value for name, value in connection.items() if not name.startswith("DBT_")},
        "DBT_ENV_SECRET_PASSWORD": connection["PGPASSWORD"],
        "DBT_PROJECT_DIR": str(PROJECT),
        "DBT_PROFILES_DIR": str(PROJECT),
        "DBT_TARGET_PATH": str(target),
        "DBT_LOG_PATH": str(target),
        "DBT_LOG_LEVEL_FILE": "none",
        "DBT_USE_COLORS": "false",
        "DO_NOT_TRACK": "1",
    }
    watched, held = os.pipe()
    try:
        command = [sys.executable, "-P", "-c", _DBT, *arguments]
        done = subprocess.run(
            command, env=environment, stdin=watched, capture_output=True, text=True
        )
    finally:
        os.close(watched)
        os.close(held)
    lines = [line.partition("  ")[2].strip() for line in done.stdout.splitlines()]
    lines = [line for line in lines if line] or done.stderr.splitlines()
    if done.returncode:
        finished = [i for i, line in enumerate(lines) if line.startswith("Completed with")]
        raise VesicaError("dbt failed: " + " ".join(lines[finished[0] if finished else -8 :]))
    return lines[-1]
