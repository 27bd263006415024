"""What every benchmark shares: the clock, the R peer, the real cohort and the form of a result."""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import vesica
from vesica.api.warehouse import Warehouse
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError

Answer = TypeVar("Answer")

VESICA = str(Path(sys.executable).with_name("vesica"))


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


def run_vesica(*arguments: object) -> str:
    """The whole command, as a user waits for it."""
    command = [VESICA, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="vesica-bench-") as folder:
        yield Path(folder)


@cache
def warehouse() -> Warehouse:
    """The one that `make reproduce` filled."""
    return vesica.connect()


def tcga() -> Cohort:
    """The patients of TCGA-BLCA who are analysable for overall survival."""
    return warehouse().library.cohort("tcga-blca").analysable("os")
