"""Colours that a colour-blind reader can tell apart (Okabe and Ito's), and what each means."""

from collections.abc import Iterable

from vesica.report.style import PALETTE

BLUE, VERMILION, GREEN, ORANGE, PURPLE, SKY, BLACK, YELLOW = PALETTE[:8]
DARK_GREY, GREY, LIGHT_GREY = "#555555", "#777777", "#cccccc"
DIVERGING, SEQUENTIAL = "RdBu_r", "viridis"

_BY_MEANING = {"low": BLUE, "intermediate": ORANGE, "high": VERMILION, "unclassified": GREY}


def group_colours(labels: Iterable[str]) -> dict[str, str]:
    """In the order given, except that low is always blue and high always vermilion."""
    distinct = list(dict.fromkeys(labels))
    fixed = {label: _BY_MEANING[label] for label in distinct if label in _BY_MEANING}
    free = [colour for colour in PALETTE if colour not in fixed.values()]
    others = [label for label in distinct if label not in fixed]
    chosen = fixed | {label: free[i % len(free)] for i, label in enumerate(others)}
    return {label: chosen[label] for label in distinct}
