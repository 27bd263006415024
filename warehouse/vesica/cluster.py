"""Runs tasks on a Dask cluster, and survives the loss of its workers.

joblib's own Dask backend scatters large arguments, and what is scattered dies with its worker.
Here the data is part of the graph, so the scheduler can always send it again.
"""

import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from functools import cached_property, partial
from typing import Any, Self

import cloudpickle
import distributed

from vesica import provenance
from vesica.errors import VesicaError
from vesica.progress import say
from vesica.workers import Task, run_task

_CONNECT_SECONDS = 10
_SAME_INSTALL = "install the same vesica and plugins on every worker, and start them again"


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            self._client = distributed.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError):
            raise VesicaError(
                "No Dask scheduler answers at the address of --scheduler: give the one that"
                " `dask scheduler` prints, such as tcp://HOST:8786."
            ) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def map(self, function: Callable[..., Any], tasks: Sequence[Task]) -> Iterator[Any]:
        if not self._client.nthreads():
            say("The cluster has no worker yet: waiting for one.")
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            job = self._client.submit(_Job, _pack(function, tasks), pure=False)
        futures = [self._client.submit(_Job.run, job, i, pure=False) for i in range(len(tasks))]
        try:
            for future in futures:
                yield future.result()
        except distributed.KilledWorker:
            raise VesicaError(
                "One task ended several workers in turn, so nothing was stored: give them more"
                f" memory, or {_SAME_INSTALL}."
            ) from None
        except CancelledError:
            raise VesicaError(
                "The Dask scheduler was lost, so nothing was stored: start it, and run this again."
            ) from None
        except ImportError as error:
            raise VesicaError(f"A worker lacks some code ({error}): {_SAME_INSTALL}.") from None


def _pack(function: Callable[..., Any], tasks: Sequence[Task]) -> bytes:
    """In one pickle, a matrix that all the tasks share is sent once."""
    return bytes(cloudpickle.dumps((_code_of(function), function, tasks)))


def _code_of(function: Callable[..., Any]) -> dict[str, str]:
    return provenance.code_checksums(
        (function.func if isinstance(function, partial) else function).__module__
    )


class _Job:
    def __init__(self, packed: bytes) -> None:
        self._packed = packed

    def __reduce__(self) -> tuple[Any, ...]:
        return _Job, (self._packed,)

    @cached_property
    def _unpacked(self) -> tuple[Callable[..., Any], Sequence[Task]]:
        code, function, tasks = pickle.loads(self._packed)
        if code != _code_of(function):
            raise VesicaError(f"A worker has other code than this machine: {_SAME_INSTALL}.")
        return function, tasks

    def run(self, index: int) -> Any:
        function, tasks = self._unpacked
        return run_task(function, tasks[index])
