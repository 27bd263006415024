"""The one way to get a published file: from a folder that holds it, or by download."""

import hashlib
import tarfile
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from vesica.errors import VesicaError
from vesica.settings import home
from vesica_etl.archives import extract
from vesica_etl.folders import files_under, matching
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
    preferred: tuple[str, ...] = ()  # addresses to try before `url`


def obtain(file: RemoteFile, folder: Path | None = None) -> Path:
    """With a folder, nothing is downloaded."""
    if folder is not None:
        if found := find(file, folder):
            return found
        raise UnavailableError(f"{file.name} is not under {folder}; {_by_hand(file, 'there')}.")
    way_out = f"{_by_hand(file, 'in a folder')}, then pass that folder with --from."
    if file.url is None:
        raise UnavailableError(f"{file.name} cannot be downloaded; {way_out}")
    for url in file.preferred:
        with suppress(UnavailableError):
            return obtain(replace(file, url=url, preferred=()))
    target = _cache(file.url) / file.name
    try:
        download(file.url, target, file.checksum)
    except TransferError as error:
        raise UnavailableError(f"{file.name} was not downloaded ({error}); {way_out}") from error
    return _unpacked(target, file.member) if file.member else target


def find(file: RemoteFile, folder: Path) -> Path | None:
    """The file anywhere under the folder, gzipped or not, unpacked already or in its archive."""
    paths = files_under(folder)
    if file.member and (unpacked := matching(paths, file.member)):
        return unpacked[0]
    if found := matching(paths, file.name):
        return _unpacked(found[0], file.member) if file.member else found[0]
    return next((path for name in file.also for path in matching(paths, name)), None)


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


def _unpacked(archive: Path, member: str) -> Path:
    status = archive.stat()
    key = f"{archive.resolve()} {status.st_size} {status.st_mtime_ns} {member}"
    # Only the name that was asked for is written to, whatever paths the archive holds.
    target = _cache(key) / PurePosixPath(member).name
    try:
        if target.exists() or extract(archive, member, target):
            return target
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise UnavailableError(
            f"{archive} is incomplete or is not an archive; fetch it again."
        ) from error
    raise UnavailableError(f"{archive} does not hold {member}; check that it is the right file.")
