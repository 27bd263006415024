"""Spans of time, in the unit that suits them."""

from vesica.vocabulary import DAYS_PER


def time_unit(longest_days: float) -> tuple[str, float]:
    """For an axis: its title, and the days in one."""
    unit = "years" if longest_days > 3 * DAYS_PER["years"] else "months"
    return unit.capitalize(), DAYS_PER[unit]


def horizon_label(days: float) -> str:
    """In the largest unit of which it is a whole number."""
    for unit in ("years", "months", "days"):
        count = round(days / DAYS_PER[unit], 6)
        if count.is_integer() or unit == "days":
            break
    return f"{count:g} {unit.removesuffix('s') if count == 1 else unit}"
