"""Runs tasks on a Dask cluster, and survives the loss of its workers.

joblib's own Dask backend scatters large arguments, and what is scattered dies with its worker.
Here the data is part of the graph, so the scheduler can always send it again.
"""

import importlib
import logging
import pickle
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from functools import cached_property, partial
from typing import Any, Self

import cloudpickle
import distributed
from distributed.client import ClosedClientError

from vesica import provenance
from vesica.errors import VesicaError
from vesica.progress import say
from vesica.workers import Task, run_task

_CONNECT_SECONDS = 10
_SAME_INSTALL = "install the same vesica and plugins on every worker, and start them again"
_LOST = "The Dask scheduler was lost, so nothing was stored: start it, and run this again."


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
        # Closing a client that still looks for its scheduler logs pages of tracebacks.
        log = logging.getLogger("distributed.client")
        was_disabled, log.disabled = log.disabled, True
        try:
            self._client.close()
        finally:
            log.disabled = was_disabled

    def _submit(self, function: Callable[..., Any], tasks: Sequence[Task]) -> list[Any]:
        try:
            if not self._client.nthreads():
                say("The cluster has no worker yet: waiting for one.")
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                job = self._client.submit(_Job, *_pack(function, tasks), pure=False)
            return [self._client.submit(_Job.run, job, i, pure=False) for i in range(len(tasks))]
        except (OSError, CancelledError, ClosedClientError):
            raise VesicaError(_LOST) from None

    def map(self, function: Callable[..., Any], tasks: Sequence[Task]) -> Iterator[Any]:
        futures = self._submit(function, tasks)
        try:
            for future in futures:
                yield future.result()
        except distributed.KilledWorker:
            raise VesicaError(
                "One task ended several workers in turn, so nothing was stored: give them more"
                f" memory, or {_SAME_INSTALL}."
            ) from None
        except CancelledError:
            raise VesicaError(_LOST) from None
        except ImportError as error:
            raise VesicaError(f"A worker lacks some code ({error}): {_SAME_INSTALL}.") from None


def _pack(function: Callable[..., Any], tasks: Sequence[Task]) -> tuple[str, dict[str, str], bytes]:
    """In one pickle, a matrix that all the tasks share is sent once."""
    module = (function.func if isinstance(function, partial) else function).__module__
    return module, provenance.code_checksums(module), cloudpickle.dumps((function, tasks))


class _Job:
    def __init__(self, module: str, code: dict[str, str], packed: bytes) -> None:
        self._module, self._code, self._packed = module, code, packed

    def __reduce__(self) -> tuple[Any, ...]:
        return _Job, (self._module, self._code, self._packed)

    @cached_property
    def _unpacked(self) -> tuple[Callable[..., Any], Sequence[Task]]:
        # First, since other code may not even know the names in the pickle.
        importlib.import_module(self._module.partition(".")[0])
        if self._code != provenance.code_checksums(self._module):
            raise VesicaError(f"A worker has other code than this machine: {_SAME_INSTALL}.")
        return pickle.loads(self._packed)

    def run(self, index: int) -> Any:
        function, tasks = self._unpacked
        return run_task(function, tasks[index])
