"""The results of the benchmarks as Markdown."""

from collections.abc import Iterator, Sequence

from benchmarks.harness import Comparison, Measurement


def _comparison(row: Comparison) -> str:
    ratio = row.peer_seconds / row.seconds
    goal = (
        "" if row.goal is None else f"{row.goal:g}x" + ("" if ratio >= row.goal else ", **missed**")
    )
    times = f"{_seconds(row.seconds)} | {row.peer} | {_seconds(row.peer_seconds)}"
    return f"| {row.job} | {times} | {ratio:.1f}x | {goal} | {row.note} |"


def _measurement(row: Measurement) -> str:
    return (
        f"| {row.job} | {row.value} | {row.goal}{', **missed**' if row.is_met is False else ''} |"
    )


def tables(rows: Sequence[Comparison | Measurement]) -> Iterator[str]:
    if comparisons := [_comparison(row) for row in rows if isinstance(row, Comparison)]:
        header = "| job | vesica | peer | its time | ratio | goal | note |\n" + "|---" * 7 + "|"
        yield "\n".join(["### Against peers\n", header, *comparisons])
    if measurements := [_measurement(row) for row in rows if isinstance(row, Measurement)]:
        header = "| job | measured | goal |\n|---|---|---|"
        yield "\n".join(["### Without a peer\n", header, *measurements])


def _seconds(value: float) -> str:
    return f"{value:.3g} s" if value < 100 else f"{value:,.0f} s"
