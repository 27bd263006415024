"""The sweep's rows as Markdown: a table for each part, with a column for each size."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from benchmarks.sweep.sizes import SIZES

NOT_APPLICABLE, FAILED = "n/a", "**failed**"
MOST_GIGABYTES = 8
QUERY_SECONDS = 0.15
# Below this, the ratio of two single runs is mostly noise.
SHORTEST_TO_JUDGE = 3


class Timing(NamedTuple):
    size: str
    part: str
    job: str
    note: str
    own_growth: int
    # Seconds.
    command: float = 0
    cpu: float = 0
    python: float | None = None
    gigabytes: float = 0
    problem: str = ""


def tables(rows: Sequence[Timing]) -> Iterator[str]:
    for part in ("commands", "analyses", "studies", "queries"):
        jobs: dict[str, dict[str, Timing]] = {}
        for row in rows:
            if row.part == part:
                jobs.setdefault(row.job, {})[row.size] = row
        if jobs:
            lines = _queries(jobs) if part == "queries" else _jobs(jobs)
            yield "\n".join([f"### {part.capitalize()}\n", *lines])


def growth(small: Timing, large: Timing) -> float:
    """Of the work itself: start-up, where it is known, is taken from both sides."""
    start_up = max(small.command - small.python, 0) if small.python else 0
    return max(large.command - start_up, 0) / (small.command - start_up)


def _jobs(jobs: Mapping[str, Mapping[str, Timing]]) -> Iterator[str]:
    sizes = [size for size in SIZES if any(size in rows for rows in jobs.values())]
    yield from _header("job", *(SIZES[size].title for size in sizes), "growth", "fewer repeats")
    for job, rows in jobs.items():
        cells = (_cell(rows[size]) if size in rows else "" for size in sizes)
        note = next(iter(rows.values())).note
        yield _line(f"`{job}`", *cells, _growth(rows), note and f"`{note}`")


def _cell(row: Timing) -> str:
    if row.problem:
        return row.problem
    memory = f"{row.gigabytes:.{2 if row.gigabytes < 0.1 else 1}f} GB"
    memory = f"**{memory}**" if row.gigabytes > MOST_GIGABYTES else memory
    python = "" if row.python is None else f" ({_seconds(row.python)})"
    return f"{_seconds(row.command)}{python} s, {memory}"


def _growth(rows: Mapping[str, Timing]) -> str:
    small, large = rows.get("tcga"), rows.get("tenfold")
    if not small or not large or small.problem or large.problem:
        return ""
    if large.command < SHORTEST_TO_JUDGE:
        return ""
    times = growth(small, large)
    text = f"{times:.1f}x of {large.own_growth}x"
    return f"**{text}**" if times > large.own_growth else text


def _queries(jobs: Mapping[str, Mapping[str, Timing]]) -> Iterator[str]:
    yield from _header("question", *(size.title for size in SIZES.values()))
    for question, rows in jobs.items():
        yield _line(question, *(_query_cell(rows[size]) if size in rows else "" for size in SIZES))


def _query_cell(row: Timing) -> str:
    if row.problem or row.python is None:
        return row.problem or f"**{_seconds(row.command)} s**"
    python = f"{1000 * row.python:.0f} ms"
    python = f"**{python}**" if row.python > QUERY_SECONDS else python
    return f"{_seconds(row.command)} s ({python})"


def _seconds(value: float) -> str:
    return f"{value:.{2 if value < 1 else 1 if value < 10 else 0}f}"


def _header(*titles: str) -> Iterator[str]:
    yield _line(*titles)
    yield "|---" * len(titles) + "|"


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
