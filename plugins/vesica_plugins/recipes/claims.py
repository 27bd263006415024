"""A paper's claims as data: what it states, and the query that finds our value beside it."""

import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

import pydantic

from vesica.tables import Table, integer, number, text
from vesica_plugins.recipes.rule import Kind, Relation

Part = Literal["data", "as published", "rebuilt"]
VERDICTS = REPRODUCED, DIFFERS, NOT_TESTABLE = "reproduced", "differs", "not testable"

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
    text: str
    relation: Relation
    paper_value: float
    query: str


class Group(pydantic.BaseModel, frozen=True, extra="forbid"):
    """Claims of one kind that one query answers."""

    part: Part
    cohort: str
    kind: Kind
    # Each is [words, the paper's value, what fills {0}, {1}… in the query]. The value is a number,
    # true or false, or a bound such as "< 0.001"; "not significant" is "> 0.05".
    stated: list[list[bool | int | float | str]]
    # The label of a step, and SQL on its tables that gives at most one row: our value first, then
    # optionally `n` (the patients behind it) and `same_direction` (as the paper's effect).
    step: str = ""
    query: str = ""
    # In place of those: why nothing here can test the claims.
    untestable: str = ""
    remark: str = ""

    @pydantic.model_validator(mode="after")
    def _says_how_or_why_not(self) -> "Group":
        if bool(self.step and self.query) == bool(self.untestable):
            raise ValueError("give either `step` and `query`, or `untestable`")
        return self


class Paper(pydantic.BaseModel, frozen=True, extra="forbid"):
    title: str
    # How many patients the paper had in each cohort.
    patients: dict[str, int]
    # Decisions that the paper leaves open, and its slips. The report prints them.
    notes: list[str] = []
    claims: list[Group]

    @classmethod
    def read(cls, path: Path) -> "Paper":
        return cls(**tomllib.loads(path.read_text(encoding="utf-8")))

    def each_claim(self) -> Iterator[Claim]:
        for group in self.claims:
            for words, value, *arguments in group.stated:
                relation, paper_value = _split(value)
                query = group.query.format(*arguments)
                yield Claim(group, str(words), relation, paper_value, query)


def _split(value: float | str) -> tuple[Relation, float]:
    if not isinstance(value, str):
        return "=", float(value)
    relations: dict[str, Relation] = {"<": "<", ">": ">"}
    return relations[value[0]], float(value[1:])
