"""Taking one file out of a zip or tar archive."""

import shutil
import tarfile
import tempfile
import zipfile
from pathlib import Path, PurePosixPath
from typing import IO


def extract(archive: Path, member: str, target: Path) -> bool:
    """Whether the archive has a path that ends in `member`. The target is whole or absent."""
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as zipped:
            for name in zipped.namelist():
                if PurePosixPath(name).match(member):
                    return _save(zipped.open(name), target)
        return False
    with tarfile.open(archive) as tarred:
        for entry in tarred:
            if entry.isfile() and PurePosixPath(entry.name).match(member):
                return _save(tarred.extractfile(entry), target)
    return False


def _save(source: IO[bytes] | None, target: Path) -> bool:
    assert source is not None
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        partial = Path(scratch) / target.name
        with source, partial.open("wb") as output:
            shutil.copyfileobj(source, output)
        partial.replace(target)
    return True
