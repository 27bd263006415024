"""Where resampling runs: on this machine's cores, or on a Dask cluster.

A task gets its folds or its seed as arguments, so no number depends on where or when it runs.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from vesica.errors import VesicaError
from vesica.on_demand import NotReadError
from vesica.progress import track, without_bars

if TYPE_CHECKING:
    from vesica.cluster import Cluster

Value = TypeVar("Value")
Task = tuple[Any, ...]

MOST_JOBS = 256


class _Choice(NamedTuple):
    jobs: int
    cluster: "Cluster | None" = None


_chosen: ContextVar[_Choice | None] = ContextVar("workers", default=None)


@contextmanager
def using(jobs: int = 0, scheduler: str | None = None) -> Iterator[None]:
    """What --jobs and --scheduler choose, for all that runs inside."""
    if not 0 <= jobs <= MOST_JOBS:
        raise VesicaError(f"--jobs: give a number from 1 to {MOST_JOBS}, or 0 for one a core.")
    with _connect(scheduler) if scheduler else nullcontext() as cluster:
        token = _chosen.set(_Choice(jobs, cluster))
        try:
            yield
        finally:
            _chosen.reset(token)


def threads() -> int:
    """How many to use here."""
    if (choice := _chosen.get()) and choice.jobs:
        return choice.jobs
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spread(
    function: Callable[..., Value],
    tasks: Iterable[Task],
    description: str,
    on_threads: bool = True,
) -> list[Value]:
    """`function(*task)` for each task, in order.

    Work that holds the GIL, or much memory, is not for threads: it runs on processes where --jobs
    asks for them, and otherwise one task after another.
    """
    tasks, choice = list(tasks), _chosen.get() or _Choice(0)
    jobs = threads() if on_threads else choice.jobs or 1
    if len(tasks) <= 1:
        return [function(*task) for task in tasks]
    if choice.cluster:
        outcomes = choice.cluster.map(function, tasks)
    elif jobs == 1:
        outcomes = (_without_bars(function, task) for task in tasks)
    else:
        from joblib import Parallel, delayed

        pool = Parallel(jobs, prefer="threads" if on_threads else None, return_as="generator")
        outcomes = pool(delayed(run_task)(function, task) for task in tasks)
    return [
        function(*task) if isinstance(outcome, NotReadError) else outcome
        for outcome, task in zip(track(outcomes, description, len(tasks)), tasks, strict=True)
    ]


def run_task(function: Callable[..., Value], task: Task) -> Value | NotReadError:
    """On a worker, which has no database: a task that needs more data is handed back."""
    try:
        with using(jobs=1):
            return _without_bars(function, task)
    except NotReadError as error:
        return error


def _without_bars(function: Callable[..., Value], task: Task) -> Value:
    with without_bars():
        return function(*task)


def _connect(scheduler: str) -> "Cluster":
    try:
        from vesica.cluster import Cluster
    except ModuleNotFoundError as error:
        raise VesicaError(
            f"--scheduler needs Dask ({error}): install vesica with its extra, as `vesica[dask]`."
        ) from None
    return Cluster(scheduler)
