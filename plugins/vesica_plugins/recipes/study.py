"""A study in progress: its steps by label, and at the end the verdict on each claim."""

import re
from collections import ChainMap
from collections.abc import Sequence
from functools import cached_property
from math import inf
from pathlib import Path
from typing import Annotated, Any, ClassVar

import polars as pl
from pydantic import StringConstraints

from vesica import variants
from vesica.analysis import BaseOptions, Result, Step, Steps
from vesica.errors import NotApplicableError, VesicaError
from vesica.library import Library
from vesica.tables import Table, integer, text
from vesica_plugins.recipes.claims import (
    CLAIMS,
    DIFFERS,
    NOT_TESTABLE,
    REPRODUCED,
    VERDICTS,
    Claim,
    Paper,
)
from vesica_plugins.recipes.rule import LEVELS, is_reproduced

STUDY_STEPS = Table(
    "study_steps",
    "One row per step of a study and cohort: its run, or why it was skipped.",
    study=text("The study."),
    position=integer("The step's place in the recipe."),
    step=text("What the step is for."),
    analysis=text("The analysis that it runs."),
    step_run_id=integer("The step's own run; NULL where it was skipped."),
    skipped=text("Why the step was skipped."),
    changed=text("The flags by which the study is not the paper's recipe; empty where it is."),
)
STUDY_NOTES = Table(
    "study_notes",
    "One row per note on a study: first the paper's title, then what it leaves open or gets wrong.",
    study=text("The study."),
    position=integer("0 for the title, then the notes in order."),
    note=text("The note."),
)
STUDY_TABLES = (CLAIMS, STUDY_STEPS, STUDY_NOTES)

# With fewer than this share of the paper's patients, a cohort is named as a part.
WHOLE = 0.9
# These change who or what is measured, so that not even the paper's own model is tested as it was.
OF_THE_DATA = frozenset({"--endpoint", "--patients", "--layer"})

Name = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9_.-]{0,40}$")]


class StudyOptions(BaseOptions):
    """A study gives `name` and `train` its own defaults, and adds the paper's thresholds."""

    # Options that leave the recipe as the paper's. Any other change makes it another study.
    NEUTRAL: ClassVar[frozenset[str]] = frozenset(
        {"name", "seed", "honest_folds", "honest_repeats", "shuffles"}
    )

    name: Name
    train: str
    seed: int = 0
    """The seed of every random step."""

    def departures(self) -> list[str]:
        """The flags by which this is not the paper's recipe."""
        changed = self.model_dump(exclude_defaults=True, exclude=set(self.NEUTRAL))
        return [f"--{name.replace('_', '-')}" for name in changed]


class Study:
    """`paper` is the file of claims. A claim finds its step by the step's label and cohort."""

    def __init__(self, steps: Steps, options: StudyOptions, paper: Path) -> None:
        self.steps, self.options, self.paper = steps, options, Paper.read(paper)
        self._done: dict[tuple[str, str], Step] = {}
        self._spare_the_papers_own(options.departures())

    def _spare_the_papers_own(self, flags: Sequence[str]) -> None:
        """A changed study takes the place of the paper's only where --name asks for that."""
        options, library = self.options, self.steps.library
        train = type(options).model_fields["train"].default
        if not flags or "name" in options.model_fields_set or train not in library.cohorts:
            return
        own = library.cohort(train).results(STUDY_STEPS, study=options.name, changed="", variant="")
        if own["step_run_id"].count():
            raise VesicaError(
                f"With {', '.join(flags)} this is another study, and would replace the stored"
                f" {options.name} and its model: give it its own --name, or --name {options.name}"
                " to replace them."
            )

    def others(self) -> list[str]:
        """The cohorts that the user named; else all that are as real as the training cohort."""
        cohorts, train = self.steps.library.cohorts, self.options.train
        simulated = train in cohorts and cohorts[train].is_simulated
        alike = (name for name in sorted(cohorts) if cohorts[name].is_simulated == simulated)
        return [name for name in self.steps.cohorts or alike if name != train]

    def step(
        self,
        label: str,
        analysis: str,
        cohort: str | Sequence[str],
        /,
        needs: Step | Sequence[Step] = (),
        **options: Any,
    ) -> Step:
        """Attempt an analysis. If a step that it `needs` was skipped, so is this, and as it was."""
        cohorts = [cohort] if isinstance(cohort, str) else list(cohort)
        missing = [step for step in ([needs] if isinstance(needs, Step) else needs) if not step]
        if missing:
            done = Step(analysis, None, skipped=missing[0].skipped)
        else:
            done = self.steps.attempt(analysis, cohort, **options)
            # A --where on the whole study shows in its first run, which never freezes a model.
            is_first = done and not any(step.run_id for step in self._done.values())
            if is_first and variants.subset_in(done.variant) != variants.of_subset(
                options.get("where")
            ):
                self._spare_the_papers_own(["--where"])
        for name in cohorts:
            self.record(label, name, done)
        return done

    def record(self, label: str, cohort: str, step: Step) -> None:
        """Take in a step that was run some other way."""
        self._done[label, cohort] = step

    def done(self, label: str, cohort: str) -> Step:
        return self._done[label, cohort]

    def note(self, label: str, cohort: str, /, **tables: pl.DataFrame) -> None:
        """Offer the claims tables that the recipe put together itself, as if from a step."""
        self.record(label, cohort, Step("", cohort, tables=tables))

    def result(self) -> Result:
        claims = [self._judge(claim) for claim in self.paper.each_claim()]
        steps = [
            {
                "step": label,
                "cohort": cohort,
                "analysis": step.analysis,
                "step_run_id": step.run_id,
                "skipped": step.skipped,
                "changed": ", ".join(self.options.departures()),
            }
            for (label, cohort), step in self._done.items()
            if step.analysis
        ]
        notes = [{"note": note} for note in (self.paper.title, *self.paper.notes)]
        frames = {
            table: pl.DataFrame(rows, infer_schema_length=None)
            .with_row_index("position")
            .with_columns(study=pl.lit(self.options.name))
            for table, rows in zip(STUDY_TABLES, (claims, steps, notes), strict=True)
        }
        verdicts = [row["verdict"] for row in claims]
        counts = ", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in VERDICTS)
        return Result(frames, name=self.options.name, summary=f"{len(claims)} claims: {counts}.")

    @cached_property
    def _library(self) -> Library:
        """Read once, when the steps are over."""
        return self.steps.library

    def _judge(self, claim: Claim) -> dict[str, Any]:
        group = claim.group
        row = {
            "cohort": claim.cohort,
            "part": group.part,
            "claim": claim.text,
            "kind": claim.kind,
            "relation": claim.relation,
            "paper_value": claim.paper_value,
            "verdict": NOT_TESTABLE,
        }
        try:
            cohort, step = self._step_of(claim)
            found = _look_up(step, cohort, claim)
        except NotApplicableError as error:
            return row | {"reason": str(error)}
        ours, same_direction = (
            float([*found.values()][claim.column]),
            found.get("same_direction", True),
        )
        row |= {"our_value": ours, "tested_on": self._part(claim, cohort, step, found.get("n"))}
        if flags := self._departures_for(claim):
            return row | {"reason": f"Not the paper's recipe: {', '.join(flags)} changed."}
        if claim.kind == "patients" and cohort != claim.cohort:
            return row | {"reason": "A count of the whole cohort cannot be checked on a part."}
        held = is_reproduced(claim.kind, claim.relation, claim.paper_value, ours, same_direction)
        is_reversed = not held and ours < LEVELS.get(claim.kind, -inf) and same_direction is False
        reason = "The effect is in the other direction." if is_reversed else group.remark or None
        return row | {"verdict": REPRODUCED if held else DIFFERS, "reason": reason}

    def _departures_for(self, claim: Claim) -> list[str]:
        flags = self.options.departures()
        if claim.group.part == "rebuilt":
            return flags
        return [flag for flag in flags if flag in OF_THE_DATA and claim.step != "cohort"]

    def _step_of(self, claim: Claim) -> tuple[str, Step]:
        """The step on the claim's cohort, or else on a part of it; and which of them that is."""
        label, name = claim.step, claim.cohort
        if claim.group.untestable:
            raise NotApplicableError(claim.group.untestable)
        for cohort in (name, *self.paper.parts.get(name, ())):
            if step := self._done.get((label, cohort)):
                return cohort, step
        if name not in self._library.cohorts:
            raise NotApplicableError(f"The cohort {name} is not loaded.")
        if label == "cohort":
            whole = self._library.cohort(name)
            marts: Any = whole.frames
            return name, Step("", name, tables=ChainMap({"analysis_set": whole.survival}, marts))
        step = self._done.get((label, name))
        raise NotApplicableError(
            f"This step was not run on {name}." if step is None else step.skipped
        )

    def _part(self, claim: Claim, cohort: str, step: Step, patients: int | None) -> str | None:
        whole = self.paper.patients.get(claim.cohort, 0)
        is_part = patients is not None and patients < WHOLE * whole
        parts = [
            cohort if cohort != claim.cohort else "",
            f"{patients} of {whole} patients" if is_part else "",
            *(
                part
                for part in variants.parts(step.variant)
                if part.startswith(("partial", "where"))
            ),
        ]
        return ", ".join(part for part in parts if part) or None


def _of(cohort: str, rows: pl.DataFrame) -> pl.DataFrame:
    """A step on several cohorts answers a claim with that claim's cohort alone."""
    if "cohort" not in rows.columns:
        return rows
    return rows.filter(pl.col("cohort").is_null() | (pl.col("cohort") == cohort))


def _look_up(step: Step, cohort: str, claim: Claim) -> dict[str, Any]:
    query = claim.query
    named = (name for name in step.tables if re.search(rf"\b{name}\b", query))
    context = pl.SQLContext({name: _of(cohort, step.tables[name]) for name in named})
    rows = context.execute(query, eager=True).fill_nan(None)
    if rows.height > 1:
        raise ValueError(f"A claim's query gives {rows.height} rows: {query}")
    if rows.is_empty() or rows[0, claim.column] is None:
        raise NotApplicableError(claim.group.if_absent)
    return rows.row(0, named=True)
