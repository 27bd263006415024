"""The dashboard on the demo, in a real Superset and headless Chromium: `make test-dashboard`.

It runs in Superset's environment. Arguments: the `vesica` program, and a file for the picture.
"""

import csv
import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

START = Path(__file__).parents[2] / "dashboard" / "start.py"
QUIET = "gpu quic background-networking component-update sync"
CURVES = "pyroptosis-6, demo-tcga (simulated), os"


def vesica(*arguments):
    command = [sys.argv[1], *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def rows_of(query):
    return list(csv.reader(vesica("sql", "--csv", query).splitlines()))[1:]


@contextmanager
def superset(home, password):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = os.environ | {
        "SUPERSET_HOME": str(home),
        "SUPERSET_ADMIN_PASSWORD": password,
        "VESICA_READ_ONLY_URL": vesica("db", "url", "--read-only").strip(),
    }
    server = subprocess.Popen([sys.executable, START, f"--bind=127.0.0.1:{port}"], env=environment)
    try:
        while not is_listening(port):
            assert server.poll() is None, "Superset ended"
            time.sleep(1)
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def dashboard(address, password):
    """The page, logged in. It may ask no other host for anything, and no query may fail."""
    faults = []

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or sys.exit("Install chromium."),
            args=[f"--disable-{feature}" for feature in QUIET.split()],
        )
        page = browser.new_page(viewport={"width": 1500, "height": 1240}, locale="en-GB")
        page.set_default_timeout(120_000)
        expect.set_options(timeout=120_000)
        page.route(lambda url: not url.startswith(address), refuse)
        page.on("response", lambda r: "/chart/data" in r.url and not r.ok and faults.append(r.url))
        page.goto(f"{address}/login/?next=/superset/dashboard/vesica/")
        page.fill("#username", "admin")
        page.fill("#password", password)
        page.keyboard.press("Enter")
        page.wait_for_url(lambda url: "/login/" not in url)
        yield page
        browser.close()
    assert faults == [], faults


def chart(page, title):
    return page.locator(".dashboard-component-chart-holder").filter(
        has=page.get_by_text(title, exact=True)
    )


def check_table(page, title, columns, query):
    expected = rows_of(query)
    rows = chart(page, title).locator("tbody tr")
    expect(rows).to_have_count(len(expected))
    shown = [row.locator("td").all_inner_texts() for row in rows.all()]
    shown = [[cells[i].strip() for i in columns] for cells in shown]
    assert expected and sorted(shown) == sorted(expected), (title, shown, expected)


def check_tables(page):
    verdicts = (
        "select signature, holds, beats_random, round(hazard_ratio::numeric, 2) from verdicts"
    )
    check_table(page, "Verdicts", (0, 3, 4, 8), verdicts)
    ranks = (
        "select cohort || ' (simulated)', signature, round(c_index::numeric, 2) from leaderboard"
    )
    check_table(page, "Leaderboard", (0, 3, 6), ranks)
    cohorts = "select cohort || ' (simulated)', patients from cohort_overview"
    check_table(page, "Cohort overview", (0, 2), cohorts)


def check_curves(page):
    """Choosing a validation draws its own Kaplan–Meier steps, with no gap."""
    expect(chart(page, "Survival curves").locator("canvas")).to_be_visible()
    page.locator(".ant-select-selector").first.click()
    page.keyboard.type("pyroptosis-6")
    page.locator(".ant-select-item-option", has_text=CURVES).click()
    with page.expect_response(
        lambda r: "/chart/data" in r.url and "min(survival)" in (r.request.post_data or "")
    ) as answer:
        page.get_by_role("button", name="Apply").click()
    points = answer.value.json()["result"][0]["data"]
    by_day = {round(point["years"] * 365.25, 3): point for point in points}
    steps = rows_of(
        "select label, days, survival from km_curves"
        " where signature = 'pyroptosis-6' and cohort = 'demo-tcga'"
    )
    assert len(steps) > 100
    for label, days, survival in steps:
        (line,) = (name for name in points[0] if name.endswith(label))
        assert abs(by_day[round(float(days), 3)][line] - float(survival)) < 1e-9
        assert all(point[line] is not None for day, point in by_day.items() if day < float(days))


def check(address, password):
    with dashboard(address, password) as page:
        check_tables(page)
        check_curves(page)
        expect(page.locator(".dashboard-component-chart-holder canvas")).to_have_count(2)
        page.mouse.click(750, 80)
        page.wait_for_timeout(3000)  # the lines are drawn in an animation
        page.screenshot(path=sys.argv[2])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="vesica-dashboard-") as scratch:
        os.environ.pop("VESICA_DATABASE_URL", None)
        os.environ["VESICA_HOME"] = scratch
        password = secrets.token_urlsafe()
        try:
            vesica("demo")
            with superset(Path(scratch) / "superset", password) as address:
                check(address, password)
        finally:
            vesica("db", "stop")
    print(f"The dashboard shows the warehouse's numbers: see {sys.argv[2]}")
