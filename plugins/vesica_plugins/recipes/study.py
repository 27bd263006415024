"""A study in progress: its steps by label, and at the end the verdict on each claim."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar

import polars as pl
from pydantic import StringConstraints

from vesica import variants
from vesica.analysis import BaseOptions, Result, Step, Steps
from vesica.errors import VesicaError
from vesica.tables import Table, integer, text
from vesica_plugins.recipes.claims import CLAIMS, VERDICTS, Paper
from vesica_plugins.recipes.judging import Judge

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

LONGEST_NAME = 41
Name = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9_.-]*$", max_length=LONGEST_NAME)]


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
        judge = Judge(self.paper, self._done, self.steps.library, self.options.departures())
        claims = judge.rows()
        verdicts = [row["verdict"] for row in claims]
        counts = ", ".join(f"{verdicts.count(verdict)} {verdict}" for verdict in VERDICTS)
        notes = [self.paper.title, *self.paper.notes]
        return self._result(claims, notes, f"{len(claims)} claims: {counts}.")

    def _result(self, claims: list[dict[str, Any]], notes: list[str], summary: str) -> Result:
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
        contents = claims, steps, [{"note": note} for note in notes]
        frames = {
            table: pl.DataFrame(rows, infer_schema_length=None)
            .with_row_index("position")
            .with_columns(study=pl.lit(self.options.name))
            for table, rows in zip(STUDY_TABLES, contents, strict=True)
            if rows
        }
        summary += f"\nFor one page of it all: vesica report --study {self.options.name}"
        return Result(frames, name=self.options.name, summary=summary)
