"""Conditions on patients, as `--where` takes them: SQL, in which a slip never passes unseen."""

import re
from collections.abc import Callable, Sequence

import polars as pl

from vesica.errors import NotApplicableError, VesicaError
from vesica.vocabulary import CLINICAL_LEVELS, TREATMENTS

# A variable by its name, and whether a grouping comes before a score of the same name.
Find = Callable[[str, bool], pl.Series]

_TEXT = r"'(?:[^']|'')*'"
_QUOTED = rf"""{_TEXT}|"[^"]*"|`[^`]*`"""
_COMPOUND_NAME = re.compile(rf"{_QUOTED}|(?<![\w.])(?P<first>[^\W\d]\w*)(?:[-:.]\w+)+")
_TEXT_COMPARISON = re.compile(
    rf"""{_TEXT}|(?P<name>"[^"]+"|`[^`]+`|\w+\b)\s*(?:not\s+)?(?:
        (?P<order>[<>]=?\s*{_TEXT}|between\s*{_TEXT}\s*and\s*{_TEXT})
        |(?P<pattern>i?like\s*{_TEXT})
        |(?:==?|<>|!=|is\s+(?:not\s+)?distinct\s+from)\s*{_TEXT}
        |in\s*\((?:\s*{_TEXT}\s*,?)+)""",
    re.IGNORECASE | re.VERBOSE,
)
# With quoted things emptied. SQL takes `50 < age < 70` for `true < 70`, and sorts 'T2' < t_stage
# by the alphabet.
_MISREAD = re.compile(r"""[<>]=?\s*[-\w."`]+\s*[<>]|'\s*(?:<(?!>)|>)""")
_VOCABULARY = {**CLINICAL_LEVELS, **dict.fromkeys(TREATMENTS, ("no", "yes"))}
_IDENTIFIERS = ("patient", "sample")
_LEVELS_SHOWN = 12


def meeting(condition: str, patients: pl.DataFrame, find: Find, cohort: str) -> pl.DataFrame:
    """The rows of `patients` for which the condition is true."""
    if _MISREAD.search(re.sub(_QUOTED, lambda quoted: quoted[0][0] * 2, condition)):
        raise _unusable(condition, "give one comparison at a time, with the name first")
    text = _COMPOUND_NAME.sub(lambda word: _quoted_if_a_name(word, find), condition)
    comparisons = [found for found in _TEXT_COMPARISON.finditer(text) if found["name"]]
    try:
        # Without the brackets, a stray last word would be taken for an alias.
        test = pl.sql_expr(f"({text})")
        operands = [
            _operand(name, [c for c in comparisons if c["name"].strip('"`') == name], find, cohort)
            for name in dict.fromkeys(test.meta.root_names())
        ]
        numbered = patients.select(_row=pl.int_range(pl.len())).with_columns(operands)
        return patients[numbered.filter(test)["_row"]]
    except pl.exceptions.PolarsError as error:
        raise _unusable(condition, str(error).splitlines()[0]) from None


def _unusable(condition: str, cause: str) -> VesicaError:
    return VesicaError(
        f"The condition {condition!r} cannot be used ({cause}): write it as in SQL, such as"
        " \"setting = 'mibc' and age < 70\"."
    )


def _quoted_if_a_name(word: re.Match[str], find: Find) -> str:
    """`HLA-DRA` and `estimate:immune` are names; `age-60` is a difference."""

    def exists(name: str) -> bool:
        try:
            find(name, False)
        except NotApplicableError:
            return False
        return True

    is_name = word["first"] and (exists(word[0]) or not exists(word["first"]))
    return f'"{word[0]}"' if is_name else word[0]


def _operand(name: str, with_text: Sequence[re.Match[str]], find: Find, cohort: str) -> pl.Series:
    """A variable in the type that its comparisons ask for."""
    try:
        values = find(name, bool(with_text)).alias(name)
    except NotApplicableError as error:
        hint = "" if with_text else " If it is meant as text, put it in single quotes."
        raise NotApplicableError(f"{error}{hint}") from None
    if not isinstance(values.dtype, pl.Enum):
        return values
    present, labels = values.dtype.categories.to_list(), values.cast(pl.String)
    bare = name.lower().removeprefix("column:")
    if bare in _IDENTIFIERS:
        return labels
    is_fixed = bare in _VOCABULARY and set(present) <= set(_VOCABULARY[bare])
    levels = _VOCABULARY[bare] if is_fixed else present
    if not with_text and levels and set(levels) <= {"no", "yes"}:
        return labels == "yes"
    for comparison in (c for c in with_text if not c["pattern"]):
        for quoted in re.findall(_TEXT, comparison[0].removeprefix(comparison["name"])):
            if quoted[1:-1].replace("''", "'") not in levels:
                raise _no_such_level(name, quoted, levels, "" if is_fixed else cohort)
    # In their own order, Ta comes before T2 and low before high.
    return labels.cast(pl.Enum(levels)) if any(c["order"] for c in with_text) else labels


def _no_such_level(name: str, quoted: str, levels: Sequence[str], cohort: str) -> VesicaError:
    """Another cohort may have the level, unless the levels are the warehouse's own."""
    shown = ", ".join(map(repr, levels[:_LEVELS_SHOWN])) + ", …" * (len(levels) > _LEVELS_SHOWN)
    if not cohort:
        return VesicaError(f"{quoted} is no level of {name}: choose from {shown}.")
    return NotApplicableError(f"{quoted} is no level of {name} in {cohort}, which has {shown}.")
