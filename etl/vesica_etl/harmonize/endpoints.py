"""Follow-up in days and what ended it, from a declared unit and coding."""

import re

import polars as pl

from vesica.errors import VesicaError
from vesica.vocabulary import DAYS_PER
from vesica_etl.descriptor import Outcome
from vesica_etl.formats.numbers import to_numbers
from vesica_etl.harmonize.dates import days_between
from vesica_etl.harmonize.remarks import Remarks
from vesica_etl.harmonize.words import NO, YES, known, listed, require_column, word

DEFINITIONS = {
    "os": "Death from any cause",
    "dss": "Death from bladder cancer",
    "pfs": "Progression",
    "dfs": "A new tumour event after being free of disease",
    "rfs": "Recurrence",
}
EVENT_WORDS = frozenset(
    {"dead", "deceased", "death", "died", "event", "uncensored"}
    | {"progression", "progressed", "recurrence", "recurred", "relapse", "relapsed"}
)
CENSORED_WORDS = frozenset(
    {"alive", "living", "censored", "no event", "no progression", "no recurrence", "no relapse"}
)
# In a column of such a name, "yes" may well mean that there was no event.
INVERTED_NAME = re.compile(
    r"((is|os|pfs|dss|dfs|rfs)[\W_]*)?(censor(ed)?|alive|living|survived)\W*"
)
# Longer follow-up than this means that the unit is wrong, or that the column holds dates.
LONGEST_YEARS = {"days": 100, "months": 50, "years": 50}


def read_outcome(table: pl.DataFrame, outcome: Outcome, remarks: Remarks) -> pl.DataFrame:
    """days, event and competing, row for row with the table."""

    def column(name: str) -> pl.Series:
        return table[require_column(name, table.columns)]

    status = column(outcome.event)
    ends = [column(name) for name in outcome.end]
    if outcome.start:
        days = days_between(column(outcome.start), ends, outcome.date_order)
    else:
        days = _days([column(name) for name in outcome.time], str(outcome.unit), remarks)
    if len(ends) > 1 and status.name == ends[0].name:
        event = known(status).is_not_null().set(days.is_null(), None)
    else:
        event = _events(status, outcome, remarks)
    other_cause = column(outcome.competing) if outcome.competing else status
    competing = ~event & _words(other_cause).is_in([word(v) for v in outcome.competing_values])
    competing = competing.fill_null(False).set(event.is_null(), None)
    return pl.DataFrame({"days": days, "event": event, "competing": competing})


def columns_read(outcome: Outcome) -> list[str]:
    named = (outcome.event, *outcome.time, outcome.start, *outcome.end, outcome.competing)
    return [name for name in named if name]


def _days(columns: list[pl.Series], unit: str, remarks: Remarks) -> pl.Series:
    columns = [_ungrouped(known(column)) if unit == "days" else known(column) for column in columns]
    numbers = [to_numbers(column, source="the clinical table") for column in columns]
    times = pl.select(pl.coalesce(numbers)).to_series()
    longest = max(times.drop_nulls(), default=0.0)
    years = longest * DAYS_PER[unit] / DAYS_PER["years"]
    found = f"The longest time in {columns[0].name!r} is {longest:,g} {unit}"
    if years > LONGEST_YEARS[unit]:
        raise VesicaError(
            f"{found}, or {years:,.0f} years; correct the value, or the unit (--time-unit)."
        )
    if 0 < years < 0.75 and times.count() >= 20:
        remarks.note(f"{found}, which is short for a cohort: is the unit right?")
    # Rounded, so that one time written in two units is stored as one number.
    return (times * DAYS_PER[unit]).round(6)


def _ungrouped(days: pl.Series) -> pl.Series:
    """Among whole days in the hundreds, 1,594 and 1.594 can only be 1594."""
    is_plain = days.str.contains(r"^-?\d{1,3}$")
    is_grouped = days.str.contains(r"^[1-9]\d?[.,]\d{3}$")
    if (is_plain | is_grouped).all() and days.str.contains(r"^\d{3}$").any():
        return days.str.replace(r"[.,]", "")
    return days


def _words(column: pl.Series) -> pl.Series:
    return column.replace({text: word(text) for text in column.drop_nulls().unique()})


def _events(status: pl.Series, outcome: Outcome, remarks: Remarks) -> pl.Series:
    words = _words(status)
    competing = [] if outcome.competing else outcome.competing_values
    meaning = {word(value): False for value in (*outcome.censored_values, *competing)}
    meaning |= {word(value): True for value in outcome.event_values}
    found = sorted(set(known(words).drop_nulls()) | (set(words) & set(meaning)))
    rest = [value for value in found if value not in meaning]
    if not outcome.event_values:
        meaning |= _evident(status.name, rest, found)
    elif rest:
        _check_rest_is_censored(status.name, rest, found, outcome)
        meaning |= dict.fromkeys(rest, False)
        if len(rest) > 1:
            remarks.note(f"{listed(rest, 12)} in {status.name!r} count as censored.")
    return words.replace_strict(meaning, default=None, return_dtype=pl.Boolean)


def _spelled(value: str) -> bool | None:
    if value in YES | EVENT_WORDS or re.fullmatch(r"1 ?: ?[a-z].*", value):
        return True
    if value in NO | CENSORED_WORDS or re.fullmatch(r"0 ?: ?[a-z].*", value):
        return False
    return None


def _evident(name: str, values: list[str], found: list[str]) -> dict[str, bool]:
    is_inverted = INVERTED_NAME.fullmatch(word(name)) and set(values) & (YES | NO)
    if is_inverted or any(_spelled(value) is None for value in values):
        raise VesicaError(
            f"Column {name!r} holds {listed(found, 8)}, which does not show who had the event;"
            " name the value that means an event with --event-value."
        )
    return {value: bool(_spelled(value)) for value in values}


def _check_rest_is_censored(name: str, rest: list[str], found: list[str], outcome: Outcome) -> None:
    occurs = any(word(value) in found for value in outcome.event_values)
    if not occurs and any(_spelled(value) is not False for value in rest):
        raise VesicaError(
            f"Column {name!r} never holds {listed(outcome.event_values)}, only"
            f" {listed(found, 8)}; name one of those with --event-value."
        )
    unlisted = rest if outcome.censored_values else [v for v in rest if v in EVENT_WORDS]
    if unlisted:
        raise VesicaError(
            f"Column {name!r} also holds {listed(unlisted)}; say what that means with"
            " --event-value, --competing-value or --censored-value."
        )
