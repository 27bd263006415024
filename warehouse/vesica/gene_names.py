"""What can be told from the spelling of a gene's name alone."""

import re
from datetime import date, timedelta

# GENCODE wrote the Y copy of a pseudoautosomal gene as ENSGR… up to release 24, then as …_PAR_Y.
_ENSEMBL = re.compile(r"ENSG([R\d])(\d{10})(?:\.\d+)?(_PAR_Y)?(?:[_|: ].*)?", re.IGNORECASE)
_ENTREZ = re.compile(r"(?:LOC)?(\d+)(?:\.0|_at)?", re.IGNORECASE)

_MONTHS = {"mar": 3, "mär": 3, "mrz": 3, "march": 3, "sep": 9, "sept": 9, "oct": 10, "okt": 10}
_MONTHS |= {"dec": 12, "dez": 12, "feb": 2, "apr": 4, "nov": 11}
_MONTH = f"(?P<month>{'|'.join(_MONTHS)})"
_DAY_FIRST = re.compile(rf"X?(?P<day>\d\d?)[-./ ]+{_MONTH}\.?(?:[-./ ]\d{{1,4}})?", re.IGNORECASE)
_MONTH_FIRST = re.compile(rf"{_MONTH}[-./ ]+(?P<day>\d\d?)", re.IGNORECASE)
_ISO_DATE = re.compile(r"(\d{4})[-/](\d\d?)[-/](\d\d?)(?:[ T]00:00.*)?")
_NUMERIC_DATE = re.compile(r"(\d\d?)[-./](\d\d?)[-./](\d{4}|\d\d)(?: 0?0:00.*)?")

# (month, day) -> the genes whose symbol a spreadsheet turns into that date
_GENES_OF_DATE = {
    **{(9, day): (f"SEPTIN{day}",) for day in (*range(1, 13), 14)},
    **{(3, day): (f"MARCHF{day}",) for day in range(3, 12)},
    (3, 1): ("MARCHF1", "MTARC1"),
    (3, 2): ("MARCHF2", "MTARC2"),
    (9, 13): ("SEPTIN7P2",),
    (9, 15): ("SELENOF",),
    (10, 4): ("POU5F1",),
    (12, 1): ("DELEC1",),
}


def ensembl_id(name: str) -> str | None:
    """The Ensembl gene id without its version, and of the X copy where there are two."""
    found = _ENSEMBL.fullmatch(name)
    return found and f"ENSG{found[1] if found[1].isdigit() else 0}{found[2]}"


def is_y_copy(name: str) -> bool:
    return name.startswith("ENSGR") or name.endswith("_PAR_Y")


def entrez_id(name: str) -> str | None:
    found = _ENTREZ.fullmatch(name)
    return found and found[1]


def as_r_writes(name: str) -> str:
    """The name after R's make.names."""
    dotted = re.sub(r"[^\w.]", ".", name)
    return f"X{dotted}" if dotted[:1].isdigit() else dotted


def genes_of_date(name: str) -> list[str] | None:
    """The genes that a spreadsheet may have turned into this date; None if it is not a date."""
    if found := _DAY_FIRST.fullmatch(name) or _MONTH_FIRST.fullmatch(name):
        readings = {(_MONTHS[found["month"].casefold()], int(found["day"]))}
    elif found := _ISO_DATE.fullmatch(name):
        year, month, day = map(int, found.groups())
        readings = _readings(year, month, day)
    elif found := _NUMERIC_DATE.fullmatch(name):
        first, second, year = map(int, found.groups())
        readings = _readings(year, first, second) | _readings(year, second, first)
    else:
        return None
    return sorted(gene for reading in readings for gene in _GENES_OF_DATE.get(reading, ()))


def _readings(year: int, month: int, day: int) -> set[tuple[int, int]]:
    # Some locales take SEPT9 for September 2009, and store its first day.
    return {(month, day), (month, year % 100)} if day == 1 else {(month, day)}


def date_of_serial(name: str) -> str | None:
    """The date behind a spreadsheet's day number, if it is one that a gene turns into."""
    if not (len(name) == 5 and name.isdecimal() and "36526" <= name <= "51136"):  # 2000 to 2040
        return None
    day = (date(1899, 12, 30) + timedelta(int(name))).isoformat()
    return day if genes_of_date(day) else None
