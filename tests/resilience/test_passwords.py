import time
from contextlib import suppress
from urllib.parse import urlsplit

import psutil
import pytest

from tests.resilience.lab import SPLIT, Lab

pytestmark = pytest.mark.slow


def test_no_password_is_in_a_log_an_error_a_process_list_a_report_or_a_table(backup, tmp_path):
    seen, dump, report = set(), tmp_path / "lab.dump", tmp_path / "report.html"

    def watched(*arguments, status=0, url=""):
        command = lab.start(*arguments, url=url)
        process = psutil.Process(command.pid)
        while command.poll() is None:
            with suppress(psutil.Error):
                seen.update(" ".join(child.cmdline()) for child in process.children(True))
                time.sleep(0.02)
        seen.add(lab.finish(command, status))

    with Lab(tmp_path / "home") as lab:
        lab.admin("alter system set log_statement = 'all'", "select pg_reload_conf()")
        watched("db", "restore", backup)
        writer = lab.vesica("db", "add-user", "wes", "--role", "writer").strip()
        reader = lab.vesica("db", "url", "--read-only").strip()
        watched(*SPLIT, "G1", url=writer)
        watched(*SPLIT, "G1", url=reader, status=1)
        watched("sql", "select 1", url=f"{writer}_absent", status=1)
        watched("report", "--output", report, url=writer)
        watched("db", "backup", dump)
        watched("build")
        seen.add(str(lab.rows("table core.runs")))
    seen |= {report.read_text(), (lab.home / "postgres" / "server.log").read_text()}
    everything = "\n".join(seen)
    assert all(sign in everything for sign in ("pg_restore", "dbt.cli", "statement: "))
    for url in (lab.server.url(), writer, reader):
        assert urlsplit(url).password not in everything
