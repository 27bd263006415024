"""Who had the event, from a column's words and what was declared about them."""

import re

import polars as pl

from vesica.errors import VesicaError
from vesica.words import NO, YES, word
from vesica_etl.descriptor import Outcome
from vesica_etl.harmonize.remarks import Remarks
from vesica_etl.harmonize.words import known, listed, name_words

DEATHS = frozenset({"dead", "deceased", "death", "died"})
RELAPSES = frozenset({"progression", "progressed", "recurrence", "recurred", "relapse", "relapsed"})
EVENT_WORDS = DEATHS | RELAPSES | {"event", "uncensored"}
CENSORED_WORDS = frozenset(
    {"alive", "living", "censored", "no event", "no progression", "no recurrence", "no relapse"}
    | {"lost to follow-up", "lost to follow up", "lost to followup"}
)
OF_DEATH = ("os", "dss")
_SAYS_DEAD = re.compile(r"(dead|died|deceased|death|do[cd])\b")
# In a column of such a name, 1 or "yes" may well mean that there was no event,
_INVERTED_NAME = re.compile(
    r"censor|\b(cens|cnsr|alive|living|surviv(ed|or|ing))\b|^survival$"
    r"|\bfree\b(?! (surv|status|event|interval))"
)
# unless the name goes on to give the usual coding.
_USUAL_CODING = re.compile(r"0 ?[=:] ?(alive|living|censor)|1 ?[=:] ?(dead|death|died|event)")


def as_words(column: pl.Series) -> pl.Series:
    return column.replace({text: word(text) for text in column.drop_nulls().unique()})


def read_events(status: pl.Series, endpoint: str, outcome: Outcome, remarks: Remarks) -> pl.Series:
    words = as_words(status)
    competing = [] if outcome.competing else outcome.competing_values
    meaning = {word(value): False for value in (*outcome.censored_values, *competing)}
    meaning |= {word(value): True for value in outcome.event_values}
    found = sorted(set(known(words).drop_nulls()) | (set(words) & set(meaning)))
    rest = [value for value in found if value not in meaning]
    if not outcome.event_values:
        meaning |= _evident(status.name, rest, found)
        _check_kind(status.name, endpoint, set(rest))
    elif rest:
        _check_rest_is_censored(status.name, endpoint, rest, found, outcome)
        meaning |= dict.fromkeys(rest, False)
        if len(rest) > 1:
            remarks.note(f"{listed(rest, 12)} in {status.name!r} count as censored.")
    return words.replace_strict(meaning, default=None, return_dtype=pl.Boolean)


def _spelled(value: str) -> bool | None:
    if coded := re.fullmatch(r"([01]) ?: ?([a-z].*)", value):
        is_event = coded[1] == "1"
        return is_event if _spelled(coded[2]) in (None, is_event) else None
    if value in YES | EVENT_WORDS:
        return True
    return False if value in NO | CENSORED_WORDS else None


def _evident(name: str, values: list[str], found: list[str]) -> dict[str, bool]:
    may_be_inverted = (
        set(values) & (YES | NO)
        and _INVERTED_NAME.search(name_words(name))
        and not _USUAL_CODING.search(word(name))
    )
    if may_be_inverted or any(_spelled(value) is None for value in values):
        raise VesicaError(
            f"Column {name!r} holds {listed(found, 8)}, which does not show who had the event;"
            " name the value that means an event with --event-value."
        )
    return {value: bool(_spelled(value)) for value in values}


def _check_kind(name: str, endpoint: str, values: set[str]) -> None:
    relapses, deaths = sorted(values & RELAPSES), sorted(values & DEATHS)
    if relapses and endpoint in OF_DEATH:
        raise VesicaError(
            f"Column {name!r} holds {listed(relapses)}, but the event of {endpoint} is a death;"
            " name another --endpoint, or the values that mean the event with --event-value."
        )
    if relapses and deaths:
        raise VesicaError(
            f"Column {name!r} holds both {listed(relapses)} and {listed(deaths)}; say what each"
            " means with --event-value, --competing-value or --censored-value."
        )


def _check_rest_is_censored(
    name: str, endpoint: str, rest: list[str], found: list[str], outcome: Outcome
) -> None:
    occurs = any(word(value) in found for value in outcome.event_values)
    if not occurs and any(_spelled(value) is not False for value in rest):
        raise VesicaError(
            f"Column {name!r} never holds {listed(outcome.event_values)}, only"
            f" {listed(found, 8)}; name one of those with --event-value."
        )
    doubtful = [v for v in rest if v in EVENT_WORDS or (endpoint == "os" and _SAYS_DEAD.match(v))]
    if unlisted := rest if outcome.censored_values else doubtful:
        raise VesicaError(
            f"Column {name!r} also holds {listed(unlisted)}; say what that means with"
            " --event-value, --competing-value or --censored-value."
        )
