"""A mapping whose values are read when first asked for."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class NotReadError(LookupError):
    """Raised on a worker, which cannot reach the database."""


class OnDemand(Mapping[Key, Value]):
    """This is how the runner learns what an analysis read, and reads nothing else.

    A copy that is sent to a worker holds the values that had been read by then.
    """

    def __init__(
        self,
        keys: Iterable[Key],
        read: Callable[[Key], Value],
        on_absent: Callable[[Key], None] | None = None,
    ) -> None:
        self._keys = dict.fromkeys(keys)
        self._read = read
        self._on_absent = on_absent
        self._values: dict[Key, Value] = {}

    def __getitem__(self, key: Key) -> Value:
        if key not in self:
            raise KeyError(key)
        if key not in self._values:
            self._values[key] = self._read(key)
        return self._values[key]

    def __contains__(self, key: Any) -> bool:
        if key not in self._keys and self._on_absent:
            self._on_absent(key)
        return key in self._keys

    def __iter__(self) -> Iterator[Key]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_read": _was_not_read, "_on_absent": None}


def _was_not_read(key: object) -> Any:
    raise NotReadError(f"{key!r} had not been read when the cohort was sent to a worker")
