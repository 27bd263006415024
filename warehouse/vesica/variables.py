"""Scores, groupings and clinical columns, which any analysis takes by name."""

import re
from collections.abc import Iterable
from typing import Literal, NamedTuple

import polars as pl

from vesica import variants
from vesica.errors import VesicaError
from vesica.vocabulary import CLINICAL_LEVELS

Kind = Literal["score", "groups", "column"]

_FIRST_LEVELS = ("normal", "no", "false", "low", "intermediate", "high", "yes", "true")


class VariableKey(NamedTuple):
    kind: Kind
    name: str
    variant: str = ""


def choose(keys: Iterable[VariableKey], kind: Kind, name: str, subset: str) -> VariableKey | None:
    """The variable that a name means: `name@variant` exactly, or else the plainest variant.

    One that was computed on other patients than those at hand is never taken unasked.
    """
    of_kind = [key for key in keys if key.kind == kind]
    for key in of_kind:
        if key.variant and name == f"{key.name}@{key.variant}":
            return key
    named = [key for key in of_kind if key.name == name]
    named = named or [key for key in of_kind if key.name.lower() == name.lower()]
    usable = [key for key in named if variants.subset_in(key.variant) == subset]
    usable = usable or [key for key in named if not variants.subset_in(key.variant)]
    if not usable:
        return None
    fewest = min(len(variants.parts(key.variant)) for key in usable)
    plainest = [key for key in usable if len(variants.parts(key.variant)) == fewest]
    if len(plainest) > 1:
        choices = " or ".join(repr(f"{key.name}@{key.variant}".rstrip("@")) for key in plainest)
        raise VesicaError(f"{name!r} could mean several things: ask for {choices}.")
    return plainest[0]


def as_levels(values: pl.Series) -> pl.Series:
    """An Enum of the labels present, the reference first: low before high, T2 before T3."""
    if values.dtype == pl.Boolean:
        values = values.replace_strict({False: "no", True: "yes"}, return_dtype=pl.String)
    labels = values.cast(pl.String)
    known = CLINICAL_LEVELS.get(values.name, _FIRST_LEVELS)
    rank = {level.lower(): position for position, level in enumerate(known)}

    def order(label: str) -> tuple[int, list[str]]:
        natural = [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", label)]
        return rank.get(label.lower(), len(rank)), natural

    return labels.cast(pl.Enum(sorted(labels.drop_nulls().unique(), key=order)))
