"""Follow-up in days and what ended it, from a declared unit and coding."""

import re

import polars as pl

from vesica.errors import VesicaError
from vesica.vocabulary import DAYS_PER
from vesica.words import word
from vesica_etl.descriptor import Outcome
from vesica_etl.formats.numbers import parse_numbers
from vesica_etl.harmonize.dates import days_between
from vesica_etl.harmonize.events import as_words, read_events
from vesica_etl.harmonize.remarks import Remarks
from vesica_etl.harmonize.words import known, name_words, require_column

DEFINITIONS = {
    "os": "Death from any cause",
    "dss": "Death from bladder cancer",
    "pfs": "Progression",
    "dfs": "A new tumour event after being free of disease",
    "rfs": "Recurrence",
}
# Longer follow-up than this means that the unit is wrong, or that the column holds dates.
LONGEST_YEARS = {"days": 100, "months": 50, "years": 50}
# So does a cohort of this many in which nobody was followed for this long.
MANY_TIMES, SHORTEST_YEARS = 20, 0.75
# A unit after a number is a horizon, as in "5 year survival".
UNIT_NAMES = {
    unit: re.compile(rf"(?<!\d )\b({spellings})\b")
    for unit, spellings in {
        "days": "days?",
        "months": "months?|mos?",
        "years": "years?|yrs?",
    }.items()
}
NOT_KNOWN = ("?", "unk", "unknown", "not known", "missing", "not recorded")


def read_outcome(
    table: pl.DataFrame, ids: pl.Series, endpoint: str, outcome: Outcome, remarks: Remarks
) -> pl.DataFrame:
    """days, event and competing, row for row with the table. `ids` names its rows."""

    def column(name: str) -> pl.Series:
        return table[require_column(name, table.columns)]

    status = column(outcome.event)
    ends = [column(name) for name in outcome.end]
    is_dated = len(ends) > 1 and status.name in [end.name for end in ends]
    if outcome.start:
        ends.sort(key=lambda end: end.name != status.name)
        days = days_between(column(outcome.start), ends, outcome.date_order)
        _check_span(days, ids)
    else:
        days = _days([column(name) for name in outcome.time], ids, str(outcome.unit))
    if is_dated:
        is_open = days.is_null() | as_words(status).is_in(NOT_KNOWN).fill_null(False)
        event = known(status).is_not_null().set(is_open, None)
    else:
        event = read_events(status, endpoint, outcome, remarks)
        _check_order(ends, event)
    other_cause = column(outcome.competing) if outcome.competing else status
    competing = ~event & as_words(other_cause).is_in([word(v) for v in outcome.competing_values])
    competing = competing.fill_null(False).set(event.is_null(), None)
    return pl.DataFrame({"days": days, "event": event, "competing": competing})


def columns_read(outcome: Outcome) -> list[str]:
    named = (outcome.event, *outcome.time, outcome.start, *outcome.end, outcome.competing)
    return [name for name in named if name]


def _check_span(days: pl.Series, ids: pl.Series) -> None:
    years = days.abs() / DAYS_PER["years"]
    for row in (years > LONGEST_YEARS["years"]).arg_true():
        raise VesicaError(
            f"The dates of {ids[row]!r} are {years[row]:,.0f} years apart; correct them, or leave"
            " a date that is not known empty."
        )


def _check_order(ends: list[pl.Series], event: pl.Series) -> None:
    """The first end that has a date is taken, so the event's own date must come first."""
    dated = [known(end).is_not_null() for end in ends]
    for end, has_date in list(zip(ends, dated, strict=True))[1:]:
        is_the_events = (dated[0] & ~event).any() and not (has_date & ~event).any()
        if is_the_events and (has_date & dated[0]).any():
            raise VesicaError(
                f"Only those with the event have a date in {end.name!r}, but {ends[0].name!r} would"
                f" be taken before it; give --end-date {end.name!r} first."
            )


def _days(columns: list[pl.Series], ids: pl.Series, unit: str) -> pl.Series:
    times = pl.select(pl.coalesce([_times(column, ids, unit) for column in columns])).to_series()
    longest = max(times.drop_nulls(), default=0.0)
    years = longest * DAYS_PER[unit] / DAYS_PER["years"]
    found = f"The longest time in {columns[0].name!r} is {longest:,g} {unit}"
    if years > LONGEST_YEARS[unit]:
        raise VesicaError(
            f"{found}, or {years:,.0f} years; correct the value, or the unit (--time-unit)."
        )
    is_short = 0 < years < SHORTEST_YEARS and times.count() >= MANY_TIMES
    if is_short and unit not in _units_named(columns[0]):
        raise VesicaError(
            f"{found}, which is too short for a cohort; correct --time-unit or, if it is right,"
            f" put {unit!r} in the column's name."
        )
    # Rounded, so that one time written in two units is stored as one number.
    return (times * DAYS_PER[unit]).round(6)


def _times(column: pl.Series, ids: pl.Series, unit: str) -> pl.Series:
    if (named := _units_named(column)) and unit not in named:
        raise VesicaError(
            f"Column {column.name!r} is declared in {unit}, but its name says {named[0]};"
            " correct --time-unit, or the name."
        )
    text = _ungrouped(known(column)) if unit == "days" else known(column)
    return parse_numbers(text, lambda row: f"Column {column.name!r}, in the row of {ids[row]!r}")


def _units_named(column: pl.Series) -> list[str]:
    return [unit for unit, names in UNIT_NAMES.items() if names.search(name_words(column.name))]


def _ungrouped(days: pl.Series) -> pl.Series:
    """Among whole days in the hundreds, 1,594 and 1.594 can only be 1594."""
    is_plain = days.str.contains(r"^-?\d{1,3}$")
    is_grouped = days.str.contains(r"^[1-9]\d?[.,]\d{3}$")
    if (is_plain | is_grouped).all() and days.str.contains(r"^\d{3}$").any():
        return days.str.replace(r"[.,]", "")
    return days
