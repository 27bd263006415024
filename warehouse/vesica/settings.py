"""What the environment decides."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    """The folder of the embedded database and the download cache."""
    chosen = os.environ.get("VESICA_HOME")
    return Path(chosen).expanduser().absolute() if chosen else platformdirs.user_data_path("vesica")


def database_url() -> str | None:
    """An outside PostgreSQL server, where the user has named one."""
    return os.environ.get("VESICA_DATABASE_URL") or None
