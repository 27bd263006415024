"""Progress goes to standard error, so that standard output holds results alone."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

Item = TypeVar("Item")

_shows_bars = ContextVar("shows_bars", default=True)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def without_bars() -> Iterator[None]:
    """For work that is one step of another bar."""
    token = _shows_bars.set(False)
    try:
        yield
    finally:
        _shows_bars.reset(token)


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items, with a progress bar where a person is watching."""
    if not (_shows_bars.get() and sys.stderr.isatty()):
        yield from items
        return
    from rich.console import Console
    from rich.progress import track as with_bar

    yield from with_bar(items, description, total, console=Console(stderr=True), transient=True)
