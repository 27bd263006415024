"""One row of the sweep, and what its jobs may count on."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.sweep.sizes import Size
from vesica.api.warehouse import Warehouse

# How many times longer a method itself takes for 4,000 patients than for 400.
N_LOG_N, SQUARE = 14, 100

# Made before any job, in the cohort and its companion: a score, and two groupings.
SIGNATURE, GROUPS, YES_OR_NO = "pyroptosis-6", "krt5-halves", "over-65"


@dataclass(frozen=True)
class Setting:
    size: Size
    # A second, smaller cohort, for jobs that need two.
    companion: str
    # For the files that jobs write.
    folder: Path

    @property
    def cohort(self) -> str:
        return self.size.cohort


@dataclass(frozen=True)
class Job:
    name: str
    arguments: Sequence[object]
    # The same through Python, where the API has it.
    call: Callable[[Warehouse], object] | None = None
    # Run before each timing, and not timed.
    before: Callable[[Warehouse], object] | None = None
    growth: int = N_LOG_N
    # What was reduced from the defaults.
    note: str = ""
    # It acts on the server, so it gets one of its own.
    has_own_server: bool = False
