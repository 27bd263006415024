"""A paper's claims as data: what it states, and the query that finds our value beside it."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import pydantic

from vesica.tables import Table, integer, number, text
from vesica_plugins.recipes.rule import Kind, Relation

Part = Literal["data", "as published", "rebuilt"]
Value = bool | int | float | str
VERDICTS = REPRODUCED, DIFFERS, NOT_TESTABLE = "reproduced", "differs", "not testable"
# Between a statement and one of its several numbers.
MEASURE = " — "

CLAIMS = Table(
    "claims",
    "One row per number that a paper states, beside ours.",
    study=text("The study."),
    position=integer("The claim's place in the study's list."),
    part=text("`data`, `as published` (the paper's own model) or `rebuilt` (its recipe, rerun)."),
    claim=text("What the paper states."),
    kind=text("The kind of number, which decides the tolerance."),
    relation=text("`=`, or `<` or `>` where the paper gives a bound."),
    paper_value=number("The paper's number. For a statement, 1 is yes and 0 is no."),
    our_value=number("Our number; NULL where there is none."),
    verdict=text("`reproduced`, `differs` or `not testable`."),
    tested_on=text("Where only a part of the cohort or of the model was at hand: which part."),
    reason=text("Why the claim is not testable, or a remark on the comparison."),
)


class Claim(NamedTuple):
    group: "Group"
    cohort: str
    step: str
    text: str
    kind: Kind
    relation: Relation
    paper_value: float
    query: str
    # The query's column that holds our value.
    column: int


class Group(pydantic.BaseModel, frozen=True, extra="forbid"):
    """Claims that one query answers."""

    part: Part
    # One for all the statements, or one for each.
    cohort: str | list[str]
    # A kind; or several numbers to a statement, each as [words, kind], such as an r and its p.
    kind: Kind | list[tuple[str, Kind]]
    # Each is [words, the paper's value, what fills {0}, {1}… in the step and the query]. The value
    # is a number, true or false, or a bound such as "< 0.001"; "not significant" is "> 0.05". With
    # several kinds it is a list of as many. In the query, {words} is the words.
    stated: list[list[Value | list[Value]]]
    # The label of a step, and SQL on its tables that gives at most one row: our values first, then
    # optionally `n` (the patients behind it) and `same_direction` (as the paper's effect).
    step: str = ""
    query: str = ""
    # In place of those: why nothing here can test the claims.
    untestable: str = ""
    # Said beside the verdict; and said where the query finds nothing.
    remark: str = ""
    if_absent: str = "The data at hand give no estimate of this."

    @pydantic.model_validator(mode="after")
    def _says_how_or_why_not(self) -> "Group":
        if bool(self.step and self.query) == bool(self.untestable):
            raise ValueError("give either `step` and `query`, or `untestable`")
        return self


class Paper(pydantic.BaseModel, frozen=True, extra="forbid"):
    title: str
    # How many patients the paper had in each cohort.
    patients: dict[str, int]
    # Cohorts that hold a part of one of those, to be used where a step on the whole is skipped.
    parts: dict[str, list[str]] = {}
    # Decisions that the paper leaves open, and its slips. The report prints them.
    notes: list[str] = []
    claims: list[Group]

    @classmethod
    def read(cls, path: Path) -> "Paper":
        return cls(**tomllib.loads(path.read_text(encoding="utf-8")))

    @property
    def cohorts(self) -> set[str]:
        return {*self.patients, *(part for parts in self.parts.values() for part in parts)}

    def each_claim(self) -> Iterator[Claim]:
        for group in self.claims:
            cohorts = (
                [group.cohort] * len(group.stated)
                if isinstance(group.cohort, str)
                else group.cohort
            )
            for cohort, (words, value, *arguments) in zip(cohorts, group.stated, strict=True):
                step, query = (
                    group.step.format(*arguments),
                    group.query.format(*arguments, words=words),
                )
                kinds = [("", group.kind)] if isinstance(group.kind, str) else group.kind
                values = value if isinstance(value, list) else [value]
                for column, ((measure, kind), each) in enumerate(zip(kinds, values, strict=True)):
                    said = f"{words}{MEASURE}{measure}" if measure else str(words)
                    yield Claim(group, cohort, step, said, kind, *_split(each), query, column)


def _split(value: float | str) -> tuple[Relation, float]:
    if not isinstance(value, str):
        return "=", float(value)
    relations: dict[str, Relation] = {"<": "<", ">": ">"}
    return relations[value[0]], float(value[1:])
