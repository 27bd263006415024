import gzip
import hashlib
import io
import tarfile
import zipfile

import pytest

from vesica.errors import VesicaError
from vesica_etl.download import RemoteFile, UnavailableError, find, listing, obtain

FOLDER = "https://ftp.ncbi.nlm.nih.gov/geo/series/GSE13nnn/GSE13507/matrix/"
NAME = "GSE13507_series_matrix.txt.gz"
SERIES = RemoteFile(NAME, FOLDER + NAME)
UNENDED = b'!Series_title\t"x"\n!series_matrix_table_begin\n"ID_REF"\t"GSM1"\n"p1"\t1\n'
WHOLE = gzip.compress(UNENDED + b"!series_matrix_table_end\n")


def cached(tmp_path):
    return [path for path in (tmp_path / "home").rglob("*") if path.is_file()]


def archive(kind, members):
    buffer = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(buffer, "w") as zipped:
            for name, content in members.items():
                zipped.writestr(name, content)
        return buffer.getvalue()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tarred:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            tarred.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def test_a_file_is_downloaded_once_with_progress_on_stderr(mirror, capfd):
    mirror.serve(SERIES.url, (302, {"Location": "/elsewhere/file"}, b""))
    mirror.serve("https://elsewhere/file", WHOLE)
    assert obtain(SERIES).read_bytes() == obtain(SERIES).read_bytes() == WHOLE
    assert len(mirror.requests) == 2
    shown = capfd.readouterr()
    assert not shown.out
    assert "Downloading" in shown.err


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (WHOLE[:-9], "incomplete"),
        (gzip.compress(UNENDED), "incomplete"),
        (gzip.compress(UNENDED[:12]), "incomplete"),
        ((200, {"Content-Length": 9999}, WHOLE), "incomplete"),
        (archive("zip", {"a": b"a"})[:-30], "incomplete"),
        (b"", "incomplete"),
        (b"\n<!DOCTYPE html><html>Please sign in</html>", "web page"),
        ((404, {}, b""), "404"),
        ((503, {}, b""), "503"),
    ],
)
def test_a_bad_answer_is_never_cached(mirror, tmp_path, answer, cause):
    mirror.serve(SERIES.url, answer)
    with pytest.raises(UnavailableError, match=f"{NAME}.*{cause}.*{SERIES.url}.*--from"):
        obtain(SERIES)
    assert not cached(tmp_path)
    mirror.serve(SERIES.url, WHOLE)
    assert obtain(SERIES).read_bytes() == WHOLE


def test_retries_wait_as_long_as_the_host_asks(mirror):
    mirror.serve(SERIES.url, (429, {"Retry-After": 7}, b""), WHOLE[:20], WHOLE)
    assert obtain(SERIES).read_bytes() == WHOLE
    assert [pause for pause in mirror.pauses if pause >= 1] == [7, 2]


@pytest.mark.parametrize("wait", ["3600", "Fri, 31 Dec 2100 23:59:59 GMT"])
def test_a_long_wait_is_reported_and_not_cut_short(mirror, wait):
    mirror.serve(SERIES.url, (429, {"Retry-After": wait}, b""))
    with pytest.raises(UnavailableError, match="asks for a wait"):
        obtain(SERIES)
    assert len(mirror.requests) == 1


def test_a_host_that_is_down_is_waited_for_once(mirror):
    mirror.shutdown()
    mirror.server_close()
    for _ in range(2):
        with pytest.raises(UnavailableError, match="could not be reached"):
            obtain(SERIES)
    assert [pause for pause in mirror.pauses if pause >= 1] == [1, 2, 4]


def test_checksums(mirror, tmp_path):
    mirror.serve(SERIES.url, WHOLE)
    with pytest.raises(UnavailableError, match="checksum"):
        obtain(RemoteFile(NAME, SERIES.url, "md5:" + "0" * 32))
    assert not cached(tmp_path)
    file = RemoteFile(NAME, SERIES.url, "sha256:" + hashlib.sha256(WHOLE).hexdigest())
    obtain(file).write_bytes(b"damaged on disk")
    assert obtain(file).read_bytes() == WHOLE


@pytest.mark.parametrize("kind", ["zip", "tar.gz"])
def test_a_member_of_an_archive(mirror, tmp_path, kind):
    content = archive(kind, {"pkg/man/cds.RData": b"no", "pkg/data/cds.RData": b"yes"})
    file = RemoteFile(f"pkg.{kind}", f"https://example.org/pkg.{kind}", member="data/cds.RData")
    mirror.serve(file.url, content)
    assert obtain(file).read_bytes() == b"yes"
    folder = tmp_path / "data"
    folder.mkdir()
    (folder / file.name).write_bytes(content)
    assert obtain(file, folder).read_bytes() == b"yes"
    assert [path.name for path in folder.iterdir()] == [file.name]
    with pytest.raises(UnavailableError, match="does not hold other"):
        obtain(RemoteFile(file.name, member="other"), folder)
    (folder / file.name).write_bytes(content[:40])
    with pytest.raises(UnavailableError, match="incomplete"):
        obtain(file, folder)


def test_a_folder_is_searched_and_nothing_is_downloaded(mirror, tmp_path):
    with pytest.raises(UnavailableError, match=f"not under {tmp_path}.*{SERIES.url}"):
        obtain(SERIES, tmp_path)
    unzipped = tmp_path / "a [1]" / "b" / NAME.removesuffix(".gz")
    unzipped.parent.mkdir(parents=True)
    unzipped.touch()
    (unzipped.parent / "loop").symlink_to(tmp_path)
    assert obtain(SERIES, tmp_path) == unzipped
    assert find(RemoteFile("other", also=("b/gse*_matrix.txt.gz",)), tmp_path) == unzipped
    assert not mirror.requests
    with pytest.raises(VesicaError, match="not a folder"):
        obtain(SERIES, unzipped)


def test_a_file_without_an_address_says_where_to_get_it():
    with pytest.raises(UnavailableError, match=r"LM22.txt.*from its authors.*--from"):
        obtain(RemoteFile("LM22.txt", how="its authors"))


def test_a_servers_folder_is_listed(mirror):
    page = (
        '<html><a href="/geo/series/">Parent Directory</a>'
        f'<a href="{NAME}">{NAME}</a><a href="https://www.hhs.gov/policy">HHS</a></html>'
    )
    mirror.serve(FOLDER, page.encode())
    assert listing(FOLDER) == listing(FOLDER) == [NAME]
    assert len(mirror.requests) == 1
