"""The one way to get a published file: from a folder that holds it, or by download."""

import hashlib
import os
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import IO

from vesica.errors import VesicaError
from vesica.settings import home
from vesica_etl.transfer import TransferError, download, folder_index


class UnavailableError(VesicaError):
    """A file is not in the folder given, or could not be downloaded."""


@dataclass(frozen=True)
class RemoteFile:
    name: str
    url: str | None = None
    checksum: str | None = None  # of what the address serves: "sha256:…" or "md5:…"
    member: str | None = None  # where the file is a tar or zip archive: the end of a path in it
    also: tuple[str, ...] = ()  # other names, or globs, that it may have in a folder
    how: str | None = None  # where to get it by hand


def obtain(file: RemoteFile, folder: Path | None = None) -> Path:
    """With a folder, nothing is downloaded."""
    if folder is not None:
        if found := find(file, folder):
            return found
        raise UnavailableError(f"{file.name} is not under {folder}; {_by_hand(file, 'there')}.")
    way_out = f"{_by_hand(file, 'in a folder')}, then pass that folder with --from."
    if file.url is None:
        raise UnavailableError(f"{file.name} cannot be downloaded; {way_out}")
    target = _cache(file.url) / file.name
    try:
        download(file.url, target, file.checksum)
    except TransferError as error:
        raise UnavailableError(f"{file.name} was not downloaded ({error}); {way_out}") from error
    return _unpacked(target, file.member) if file.member else target


def find(file: RemoteFile, folder: Path) -> Path | None:
    """The file anywhere under the folder, gzipped or not, unpacked already or in its archive."""
    paths = _files_under(folder)
    if file.member and (unpacked := _matching(paths, file.member)):
        return unpacked[0]
    if found := _matching(paths, file.name):
        return _unpacked(found[0], file.member) if file.member else found[0]
    return next((path for name in file.also for path in _matching(paths, name)), None)


def find_all(pattern: str, folder: Path) -> list[Path]:
    """Every file under the folder whose path ends as the glob does, with or without .gz."""
    return _matching(_files_under(folder), pattern)


def listing(url: str) -> list[str]:
    """The names of the files in a server's folder. It is remembered, like any download."""
    remembered = _cache(url) / "listing.txt"
    if not remembered.exists():
        try:
            names = folder_index(url)
        except TransferError as error:
            raise UnavailableError(
                f"{url} could not be listed ({error}); check the accession, or fetch its files"
                " into a folder and pass that with --from."
            ) from error
        if not names:
            return []
        remembered.parent.mkdir(parents=True, exist_ok=True)
        remembered.write_text("\n".join(names), encoding="utf-8")
    return remembered.read_text(encoding="utf-8").splitlines()


def _by_hand(file: RemoteFile, where: str) -> str:
    renamed = " under that name" if file.url and not file.url.endswith(file.name) else ""
    return f"get it from {file.how or file.url or 'its publisher'} and put it {where}{renamed}"


def _cache(key: str) -> Path:
    return home() / "downloads" / hashlib.sha256(key.encode()).hexdigest()[:16]


def _files_under(folder: Path) -> list[str]:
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


def _matching(paths: list[str], pattern: str) -> list[Path]:
    pattern = pattern.lower().removesuffix(".gz")
    depth = pattern.count("/") + 1

    def tail(path: str) -> str:
        return "/".join(path.lower().removesuffix(".gz").split("/")[-depth:])

    found = (Path(path) for path in paths if fnmatchcase(tail(path), pattern))
    return [path for path in found if path.is_file()]


def _unpacked(archive: Path, member: str) -> Path:
    status = archive.stat()
    key = f"{archive.resolve()} {status.st_size} {status.st_mtime_ns} {member}"
    # Only the name that was asked for is written to, whatever paths the archive holds.
    target = _cache(key) / PurePosixPath(member).name
    try:
        if target.exists() or _extract(archive, member, target):
            return target
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise UnavailableError(
            f"{archive} is incomplete or is not an archive; fetch it again."
        ) from error
    raise UnavailableError(f"{archive} does not hold {member}; check that it is the right file.")


def _extract(archive: Path, member: str, target: Path) -> bool:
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
