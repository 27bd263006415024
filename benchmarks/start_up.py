"""How long the light commands keep a user waiting."""

from collections.abc import Iterator
from functools import partial

from benchmarks.harness import Measurement, run_vesica, timed


def run() -> Iterator[Measurement]:
    for arguments in (["--help"], ["list"], ["run", "--help"], ["sql", "select 1"]):
        seconds, _ = timed(partial(run_vesica, *arguments), repeats=5)
        job = f"`vesica {' '.join(arguments)}`"
        yield Measurement(job, f"{seconds:.2f} s", "well under 1 s", seconds < 0.7)
