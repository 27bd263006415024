"""Opening a file, gzipped or not, with its failures put in the user's terms."""

import gzip
import hashlib
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TextIO, cast

from vesica.errors import VesicaError

_GZIP = b"\x1f\x8b"


@contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's content. Gzip is told by content, since browsers unpack and keep the name."""
    try:
        with path.open("rb") as stream:
            if stream.peek(2).startswith(_GZIP):
                with gzip.open(stream) as unpacked:
                    yield cast(IO[bytes], unpacked)
            else:
                yield stream
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise incomplete(path, "its gzip stream is cut or damaged") from error
    except FileNotFoundError as error:
        raise VesicaError(f"There is no file {path}; check the path.") from error
    except (IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise VesicaError(f"{path} cannot be read ({error.strerror}); check the path.") from error


@contextmanager
def open_text(path: Path, *, errors: str = "strict") -> Iterator[TextIO]:
    """The file as UTF-8 text, with every kind of line end read as a newline."""
    try:
        with open_bytes(path) as stream:
            yield io.TextIOWrapper(stream, encoding="utf-8-sig", errors=errors)
    except UnicodeDecodeError as error:
        raise VesicaError(
            f"{path.name} is not UTF-8 text; save it as 'CSV UTF-8' or as an Excel workbook."
        ) from error


def incomplete(path: Path, sign: str) -> VesicaError:
    return VesicaError(f"{path.name} is incomplete ({sign}); download or copy it again.")


def unpacked_size(path: Path) -> int:
    """The size of the content in bytes. For a large gzip it is an estimate from the first 2 MB."""
    size = path.stat().st_size
    with path.open("rb") as stream:
        head = stream.read(2 << 20)
    if not head.startswith(_GZIP):
        return size
    unpacker = zlib.decompressobj(wbits=31)
    unpacked = len(unpacker.decompress(head, 64 << 20))
    used = len(head) - len(unpacker.unconsumed_tail) - len(unpacker.unused_data)
    return unpacked * size // used


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()
