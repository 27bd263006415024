"""A list may be typed with commas, by repeating its flag, or both."""

from collections.abc import Iterable


def listed(values: str | Iterable[str] | None) -> list[str]:
    entries = [values] if isinstance(values, str) else values or ()
    return [part.strip() for entry in entries for part in entry.split(",") if part.strip()]
