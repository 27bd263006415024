"""Names that fit beside an axis."""

import re
from collections.abc import Iterable, Sequence


def widest(texts: Iterable[str], points: float) -> float:
    """The inches that the longest takes."""
    from vesica.report.svg import text_width

    return max((text_width(text, points) for text in texts), default=0.0)


def short_names(names: Sequence[str], width: int = 48) -> list[str]:
    """Without the family that all the names begin with, and cut to a width."""
    for family in (r"[^:,]+:", r"[A-Z]+_(MEDICUS_)?"):
        found = re.match(family, names[0]) if len(set(names)) > 1 else None
        if found and all(name.startswith(found[0]) for name in names):
            names = [name.removeprefix(found[0]) for name in names]
    return [cut(name.replace("_", " "), width) for name in names]


def cut(name: str, width: int) -> str:
    # Names that begin alike often differ at the end.
    end = width // 3
    return name if len(name) <= width else f"{name[: width - end - 1]}…{name[-end:]}"
