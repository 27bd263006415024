"""The manual's links lead somewhere, and its generated page is current."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
SOURCES = ("warehouse", "etl", "plugins", "scripts", "benchmarks", "dbt_project", "examples")
TEXT = {".py", ".sh", ".sql", ".yml", ".toml", ".html", ".json", ".R"}


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)


def links(page):
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)) if "://" not in link]


def leads_somewhere(link, start):
    """Anchors are spelled as GitHub spells them."""
    path, _, anchor = link.partition("#")
    target = start.parent / path if path else start
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"^#+ (.*)", prose(target), flags=re.M)
    return anchor in {re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    assert [link for link in links(page) if not leads_somewhere(link, page)] == []


def test_the_readme_links_to_every_page():
    linked = {ROOT / link.partition("#")[0] for link in links(PAGES[0])}
    assert set(PAGES[1:]) - linked == set()


def test_messages_and_comments_name_pages_that_exist():
    files = [
        path for folder in SOURCES for path in (ROOT / folder).rglob("*") if path.suffix in TEXT
    ]
    named = {
        (link, path.name)
        for path in [*files, ROOT / "Makefile", ROOT / "docker-compose.yml"]
        for link in re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", path.read_text(encoding="utf-8"))
    }
    assert named
    assert [pair for pair in named if not leads_somewhere(pair[0], ROOT / "README.md")] == []


def test_the_page_of_analyses_is_current(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    import analyses_page

    is_current = analyses_page.PAGE.read_text(encoding="utf-8") == analyses_page.page()
    assert is_current, "docs/analyses.md is out of date: run `make docs`"
