"""Output files that overwrite nothing unasked, and appear only once they are whole."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vesica.errors import VesicaError


def check_destination(path: Path, replace: bool) -> None:
    if not path.parent.is_dir():
        raise VesicaError(f"There is no folder {path.parent}: make it, or name another file.")
    if path.exists() and not (replace and path.is_file()):
        raise VesicaError(f"{path} exists: name a new file, or add --replace to overwrite a file.")


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """Where to write. It takes the place of `path` if the block ends well."""
    with tempfile.TemporaryDirectory(prefix=".vesica-", dir=path.parent) as folder:
        draft = Path(folder) / path.name
        yield draft
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.replace(path)
