import os
import shutil
import subprocess

import pytest

from tests.resilience.lab import SPLIT, Lab, write_cohort
from vesica.db import binaries

pytestmark = pytest.mark.slow


@pytest.fixture
def small_disk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("disk")
    mount = ["mount", "-t", "tmpfs", "-o", "size=160m", "tmpfs", folder]
    if (mounted := subprocess.run(mount, capture_output=True, text=True)).returncode:
        pytest.skip(f"a small disk cannot be mounted here: {mounted.stderr.strip()}")
    yield folder
    subprocess.run(["umount", folder], check=True)


def leave_free(disk, size):
    with (disk / "filler").open("wb") as filler:
        os.posix_fallocate(filler.fileno(), 0, shutil.disk_usage(disk).free - size)


def test_a_full_disk_loses_nothing(small_disk, backup, tmp_path):
    large = write_cohort(tmp_path, seed=2, genes=12_000, patients=300)
    with Lab(small_disk / "home") as lab:
        lab.vesica("db", "restore", backup)
        lab.vesica("db", "backup", small_disk / "lab.dump")
        before, saved = lab.state(), (small_disk / "lab.dump").read_bytes()
        leave_free(small_disk, 2_000_000)
        assert "No space left" in lab.vesica("load", large, "--replace", status=1)
        assert "free some space" in lab.vesica("doctor", status=1)
        (small_disk / "filler").unlink()
        assert lab.state() == before

        leave_free(small_disk, 8192)
        lab.vesica("db", "backup", small_disk / "lab.dump", "--replace", status=1)
        assert (small_disk / "lab.dump").read_bytes() == saved
        lab.kill_server()
        (small_disk / "filler").unlink()
        assert lab.state() == before
        lab.vesica("load", large, "--replace")


def test_a_restore_into_a_newer_postgresql_has_the_same_checksums(backup, tmp_path):
    states, file = [], backup
    for major in (binaries.OLDEST_MAJOR, binaries.INSTALLED_MAJOR):
        with Lab(home := tmp_path / str(major), major) as lab:
            assert lab.rows("select current_setting('server_version_num')::int / 10000") == [
                (major,)
            ]
            lab.vesica("db", "restore", file)
            states.append(lab.state())
            lab.vesica("db", "backup", file := home / "lab.dump")
            lab.vesica(*SPLIT, "G1")
    assert states[0] == states[1] and states[0]["ann.notes"] != (None,)
    with Lab(tmp_path / str(binaries.OLDEST_MAJOR)) as older:
        assert "newer PostgreSQL" in older.vesica("db", "restore", file, "--replace", status=1)
