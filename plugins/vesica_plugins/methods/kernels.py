"""How every numba kernel is compiled: once, to disk, and without the GIL."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])


class _MachineCode(FunctionCache):
    """Loads compiled code with numba's runtime alone.

    numba's own cache first sets up the whole compiler, which is a sixth of `vesica validate`. A
    kernel that is not on disk still gets that, from the compilation. These are numba's internals,
    so pyproject.toml holds it to the tested minor version.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def compiled(**options: Any) -> Callable[[Function], Function]:
    """A decorator, with `njit`'s options."""

    def decorate(function: Function) -> Function:
        kernel = njit(nogil=True, **options)(function)
        kernel._cache = _MachineCode(function)
        return cast(Function, kernel)

    return decorate
