"""What every benchmark shares: the clock, the R peer, the real cohort and the form of a result."""

import atexit
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import vesica
from benchmarks.copies import scratch_copy
from vesica.api.warehouse import Warehouse
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError

Answer = TypeVar("Answer")

ROOT = Path(__file__).parents[1]
OUTPUT = ROOT / "output" / "bench"
VESICA = str(Path(sys.executable).with_name("vesica"))
_METER = sys.executable, "-S", "-I", str(Path(__file__).with_name("meter.py"))

# What one benchmark holds. It is closed before the next.
held = ExitStack()
atexit.register(held.close)


@dataclass(frozen=True)
class Comparison:
    """vesica beside a peer, in one run. Yield it only after checking that their answers agree."""

    job: str
    seconds: float
    peer: str
    peer_seconds: float
    # How many times faster it is meant to be; None where a library sets the pace.
    goal: float | None
    note: str = ""


@dataclass(frozen=True)
class Measurement:
    """A figure with no peer, such as peak memory or an error rate."""

    job: str
    value: str
    goal: str = ""
    is_met: bool | None = None


@dataclass(frozen=True)
class Finished:
    """A process from start to exit. Its CPU time and peak memory leave out the database server."""

    seconds: float
    cpu_seconds: float
    gigabytes: float
    output: str


def timed(job: Callable[[], Answer], repeats: int = 3) -> tuple[float, Answer]:
    """The best wall time, so with compilation and caches warm, and the answer."""
    best = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        answer = job()
        best = min(best, time.perf_counter() - start)
    return best, answer


def run_r(script: str, *arguments: object) -> Any:
    """Runs a script of this folder, whose last line of output is JSON."""
    if not shutil.which("Rscript"):
        raise NotApplicableError("R is not installed: docs/speed.md lists the packages.")
    command = ["Rscript", str(Path(__file__).parent / script), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{script} failed: {done.stderr[-2000:]}")
    return json.loads(done.stdout.splitlines()[-1])


def measured(*command: object) -> Finished:
    """Runs any command once."""
    with scratch() as folder:
        metered = [*_METER, str(folder / "figures"), *map(str, command)]
        done = subprocess.run(metered, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{' '.join(map(str, command[1:]))}: {done.stderr[-2000:]}")
        seconds, cpu_seconds, gigabytes = map(float, (folder / "figures").read_text().split())
    return Finished(seconds, cpu_seconds, gigabytes, done.stdout)


def run_vesica(*arguments: object) -> str:
    """The whole command, as a user waits for it, on the copy that `warehouse()` has opened."""
    warehouse()
    done = subprocess.run([VESICA, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"vesica {arguments[0]} failed: {done.stderr[-2000:]}")
    return done.stdout


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="vesica-bench-") as folder:
        yield Path(folder)


@cache
def warehouse() -> Warehouse:
    """A copy, for this benchmark alone, of the one that `make reproduce` filled."""
    held.callback(warehouse.cache_clear)
    return held.enter_context(vesica.connect(held.enter_context(scratch_copy())))


def tcga() -> Cohort:
    """The patients of TCGA-BLCA who are analysable for overall survival."""
    return warehouse().library.cohort("tcga-blca").analysable("os")
