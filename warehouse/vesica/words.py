"""Comparing the words of clinical tables as a person would."""

import re
import unicodedata

UNKNOWN = frozenset(
    {"", "-", "?", "x", "na", "nd", "n.a", "n.d", "unk", "unknown", "missing"}
    | {f"not {how}" for how in ("known", "specified", "reported", "available", "applicable")}
    | {f"not {how}" for how in ("evaluated", "evaluable", "assessed", "recorded", "done")}
)
YES = frozenset({"1", "true", "t", "yes", "y"})
NO = frozenset({"0", "false", "f", "no", "n"})
_ANSWERS = {
    **dict.fromkeys(YES | {"present", "positive"}, "yes"),
    **dict.fromkeys(NO | {"absent", "negative"}, "no"),
}


def word(text: str) -> str:
    """Lower case with single blanks, less a full stop or the zeros that a spreadsheet added."""
    plain = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).removesuffix(".")
    return re.sub(r"^(\d+)[.,]0+$", r"\1", plain)


def class_of(text: str) -> str | None:
    """The same for every spelling of a class, and None for every way of writing "unknown"."""
    plain = word(text.replace("_", " "))
    if plain in UNKNOWN:
        return None
    return _ANSWERS.get(plain) or re.sub(r"(?<=[^\W\d])[ ,-]+(?=[^\W\d])", "", plain)
