"""HTTP transfers that keep to a host's limits, and that leave a whole file or none."""

import gzip
import logging
import os
import re
import time
import zipfile
import zlib
from collections.abc import Callable
from email.utils import parsedate_to_datetime
from functools import partial
from pathlib import Path
from time import sleep
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import unquote, urlsplit

if TYPE_CHECKING:
    from requests import Response

ATTEMPTS = 4
FIRST_PAUSE = 1.0  # seconds; doubled after each failure
LONGEST_PAUSE = 120.0
REQUEST_INTERVAL = 0.34  # NCBI allows three requests a second
_TIMEOUT = (15, 120)
_CHUNK = 1 << 18
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_WEB_PAGE = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype|html|head|body|\?xml|!--)", re.IGNORECASE)

T = TypeVar("T")
_last_request = 0.0
# Offline, a load of many files would otherwise sit through the pauses for each.
_unreachable: set[str] = set()
_UNREACHABLE = "the host could not be reached"


class TransferError(Exception):
    """The message is a clause that says what went wrong."""


class _PassingError(TransferError):
    """Another attempt may succeed, after the pause that the host asks for."""

    def __init__(self, message: str, pause: float = 0.0) -> None:
        super().__init__(message)
        self.pause = pause


def download(url: str, target: Path, checksum: str | None) -> None:
    """Nothing is requested when the target is there already, with the right checksum."""
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)

    def stream(url: str, output: str, _: object) -> None:
        _stream(url, Path(output), target.name)
        _check_whole(Path(output), target.name)

    retrieve = partial(pooch.retrieve, url, checksum, target.name, target.parent, downloader=stream)
    try:
        _with_retries(url, retrieve)
    except ValueError as error:
        raise TransferError("its checksum is not the published file's") from error


def folder_index(url: str) -> list[str]:
    page = _with_retries(url, lambda: _get(url).text)
    return sorted({unquote(link) for link in re.findall(r'href="([^"/?#]+)"', page, re.IGNORECASE)})


def _with_retries(url: str, action: Callable[[], T]) -> T:
    import requests

    host = urlsplit(_mirrored(url)).netloc
    attempts = 1 if host in _unreachable else ATTEMPTS
    for attempt in range(attempts):
        try:
            return action()
        except requests.exceptions.ChunkedEncodingError:
            failure = _PassingError("it arrived incomplete")
        except requests.exceptions.SSLError as error:
            raise TransferError("the host's certificate could not be verified") from error
        except requests.RequestException:
            failure = _PassingError(_UNREACHABLE)
        except _PassingError as error:
            failure = error
        if failure.pause > LONGEST_PAUSE:
            raise TransferError(f"{failure} and asks for a wait of {failure.pause:,.0f} seconds")
        if attempt < attempts - 1:
            sleep(max(failure.pause, FIRST_PAUSE * 2**attempt))
    if str(failure) == _UNREACHABLE:
        _unreachable.add(host)
    raise failure


def _mirrored(url: str) -> str:
    mirror = os.environ.get("VESICA_MIRROR")
    return f"{mirror.rstrip('/')}/{url.partition('://')[2]}" if mirror else url


def _get(url: str) -> "Response":
    import requests

    global _last_request
    sleep(max(0.0, _last_request + REQUEST_INTERVAL - time.monotonic()))
    _last_request = time.monotonic()
    # Asking for no compression in transit keeps the bytes those of the checksum.
    headers = {"User-Agent": "vesica", "Accept-Encoding": "identity"}
    response = requests.get(_mirrored(url), stream=True, timeout=_TIMEOUT, headers=headers)
    if response.ok:
        return response
    response.close()
    answer = f"the host answered {response.status_code} {response.reason}"
    if response.status_code in _PASSING_STATUSES:
        raise _PassingError(answer, _seconds(response.headers.get("Retry-After", "0")))
    raise TransferError(answer)


def _seconds(retry_after: str) -> float:
    if retry_after.isdecimal():
        return float(retry_after)
    try:
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    except ValueError:
        return 0.0


def _stream(url: str, output: Path, name: str) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TextColumn, TransferSpeedColumn

    label = TextColumn("Downloading {task.description}", markup=False)
    columns = label, BarColumn(), DownloadColumn(), TransferSpeedColumn()
    progress = Progress(*columns, console=Console(stderr=True), redirect_stdout=False)
    with _get(url) as response, output.open("wb") as file, progress:
        size = response.headers.get("Content-Length", "")
        task = progress.add_task(name, total=int(size) if size.isdecimal() else None)
        for chunk in response.iter_content(_CHUNK):
            progress.advance(task, file.write(chunk))


def _check_whole(path: Path, name: str) -> None:
    with path.open("rb") as file:
        start = file.read(512)
    if _WEB_PAGE.match(start) or start.startswith(b"version https://git-lfs"):
        raise TransferError("the host sent a web page in its place")
    if start.startswith(b"PK\x03\x04"):
        is_whole = zipfile.is_zipfile(path)
    else:
        is_whole = bool(start) and _ends_properly(path, name, start.startswith(b"\x1f\x8b"))
    if not is_whole:
        raise _PassingError("it arrived incomplete")


def _ends_properly(path: Path, name: str, is_gzipped: bool) -> bool:
    """Whether gzip's own check passes, and a GEO table that begins also ends."""
    tail, is_open = b"", "series_matrix" in name
    try:
        with gzip.open(path) if is_gzipped else path.open("rb") as file:
            while chunk := file.read(_CHUNK):
                text = tail + chunk
                if marks := re.findall(rb"\n![a-z_]+_table_(begin|end)", text):
                    is_open = marks[-1] == b"begin"
                tail = text[-40:]
    except (EOFError, gzip.BadGzipFile, zlib.error):
        return False
    return not is_open
