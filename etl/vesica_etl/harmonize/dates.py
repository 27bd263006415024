"""Follow-up from two dates. Whether 03/04 is in March or April is never guessed."""

import re
from collections.abc import Sequence
from datetime import date, datetime, timedelta

import polars as pl

from vesica.errors import VesicaError
from vesica_etl.harmonize.words import known

TIME_OF_DAY = re.compile(r"[T ,]+\d{1,2}:\d\d.*$")
DAY_AND_MONTH = re.compile(r"(\d{1,2}) (\d{1,2}) (\d{4}|\d\d)")
YEAR_AT_EITHER_END = re.compile(r"\d\d-(0\d|1[0-2])-([0-2]\d|3[01])(?!\d)")
SPREADSHEET_DAY = re.compile(r"([1-6]\d{4})( 0+)?")
SPREADSHEET_EPOCH = date(1899, 12, 30)
UNMISTAKABLE = ("%Y %m %d", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%d%b%Y")
IN_ORDER = {"dmy": ("%d %m %Y", "%d %m %y"), "mdy": ("%m %d %Y", "%m %d %y")}


def days_between(start: pl.Series, ends: Sequence[pl.Series], order: str | None) -> pl.Series:
    """Days from the start to the first of the ends that has a date."""
    columns = [known(column) for column in (start, *ends)]
    order = order or _evident_order([text for column in columns for text in column.drop_nulls()])
    first, *lasts = (_dates(column, order) for column in columns)
    return pl.select((pl.coalesce(lasts) - first).dt.total_days().cast(pl.Float64)).to_series()


def _parts(text: str) -> str:
    return " ".join(re.split(r"[-/.,\s]+", TIME_OF_DAY.sub("", text))).strip()


def _evident_order(texts: Sequence[str]) -> str:
    """The order of day and month that the dates themselves prove."""
    if texts and all(map(YEAR_AT_EITHER_END.match, texts)):
        raise VesicaError(
            f"The date {texts[0]} may begin with the day, the month or the year; write the"
            " years in full, or say --date-order dmy or --date-order mdy."
        )
    proofs: dict[str, str] = {}
    doubtful = None
    for text in texts:
        if found := DAY_AND_MONTH.fullmatch(_parts(text)):
            first, second = int(found[1]), int(found[2])
            if max(first, second) > 12:
                proofs.setdefault("dmy" if first > 12 else "mdy", text)
            elif first != second:
                doubtful = doubtful or text
    if len(proofs) == 2:
        raise VesicaError(
            f"The dates mix day first ({proofs['dmy']}) with month first ({proofs['mdy']});"
            " write them all as year-month-day."
        )
    if doubtful and not proofs:
        raise VesicaError(
            f"The date {doubtful} may have the day or the month first;"
            " say which with --date-order dmy or --date-order mdy."
        )
    return next(iter(proofs), "dmy")


def _dates(column: pl.Series, order: str) -> pl.Series:
    parsed = {text: _date(_parts(text), order) for text in column.drop_nulls().unique().sort()}
    for text, day in parsed.items():
        if day is None:
            raise VesicaError(
                f"{text!r} in column {column.name!r} is not a date in the order {order};"
                " write it as year-month-day, or leave the cell empty."
            )
    return pl.Series(column.name, [parsed.get(text) for text in column], dtype=pl.Date)


def _date(parts: str, order: str) -> date | None:
    if serial := SPREADSHEET_DAY.fullmatch(parts):
        return SPREADSHEET_EPOCH + timedelta(days=int(serial[1]))
    parts = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", parts)
    for layout in (*UNMISTAKABLE, *IN_ORDER[order]):
        try:
            return datetime.strptime(parts, layout).date()
        except ValueError:
            continue
    return None
