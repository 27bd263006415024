"""Searching the folder of --from for published files, by name."""

import os
from fnmatch import fnmatchcase
from pathlib import Path

from vesica.errors import VesicaError


def files_under(folder: Path) -> list[str]:
    """The nearest first. A data folder is often a set of links to others, so those are entered."""
    if not folder.is_dir():
        raise VesicaError(f"{folder} is not a folder; give --from the folder that holds the files.")
    paths: list[str] = []
    seen = set()
    for parent, folders, names in os.walk(folder.absolute(), followlinks=True):
        if (real := os.path.realpath(parent)) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths += (f"{parent}/{name}" for name in names if not name.startswith("."))
    return sorted(paths, key=lambda path: (path.count("/"), path))


def matching(paths: list[str], pattern: str) -> list[Path]:
    """The files whose path ends as the glob does, in any case, with or without .gz."""
    pattern = pattern.lower().removesuffix(".gz")
    depth = pattern.count("/") + 1

    def tail(path: str) -> str:
        return "/".join(path.lower().removesuffix(".gz").split("/")[-depth:])

    found = (Path(path) for path in paths if fnmatchcase(tail(path), pattern))
    return [path for path in found if path.is_file()]
