"""A study whose paper builds a risk score: rebuild it, test both models, and explain one."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
import polars as pl
from pydantic import model_validator

from vesica.analysis import Result, Step, Steps
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.vocabulary import GENE_CENTRED_UNITS, Endpoint
from vesica_plugins.recipes.honest import Resampling
from vesica_plugins.recipes.replay import Call
from vesica_plugins.recipes.study import LONGEST_NAME, Study, StudyOptions
from vesica_plugins.score_families import slug
from vesica_plugins.selection.lists import FEATURE_LISTS, find_list
from vesica_plugins.signatures.freezing import completed
from vesica_plugins.signatures.signature import Signature
from vesica_plugins.validation.flow import validate_everywhere
from vesica_plugins.validation.options import Options as ValidationOptions

# The trials in metastatic disease end before three years.
SHORT_HORIZONS = ["10m", "20m"]
# The share of a signature's genes below which a partial score says nothing of a claim.
FEWEST_FOUND = 0.8
FEWEST_TO_MERGE = 1000
# The two-way splits of the papers' tables.
CONDITIONS = {
    "stage-3-4": "stage in ('III', 'IV')",
    "t3-4": "t_stage in ('T3', 'T4')",
    "t2-4": "t_stage in ('T2', 'T3', 'T4')",
    "node-positive": "n_stage <> 'N0'",
    "over-65": "age > 65",
    "over-69": "age > 69",
}


class SignatureOptions(StudyOptions, Resampling):
    genes: str
    train: str = "tcga-blca"
    """The cohort to build on. --cohort names those to test in; by default, all others."""
    endpoint: Endpoint = "os"
    """The endpoint."""

    @model_validator(mode="before")
    @classmethod
    def _named_after_other_genes(cls, given: dict[str, Any]) -> dict[str, Any]:
        study, usual = (cls.model_fields[option].default for option in ("name", "genes"))
        if (genes := str(given.get("genes", usual))) == usual:
            return given
        name = slug(f"{study}-{genes.rpartition(':')[2]}")
        if len(name) > LONGEST_NAME:
            name = f"{name[: LONGEST_NAME - 8]}{crc32(genes.encode()):08x}"
        return {"name": name} | given

    @property
    def has_other_subject(self) -> bool:
        """Other genes under another name: of the paper, only the recipe is left."""
        return {"genes", "name"} <= self.model_dump(exclude_defaults=True).keys()


@dataclass(frozen=True)
class Scored:
    """A signature in one cohort, and the way to the steps that explain it there."""

    study: Study
    name: str
    cohort: str
    validation: Step
    # Keeps a claim about the paper's own model from being answered by the rebuilt one.
    prefix: str = ""

    @property
    def groups(self) -> str:
        return f"groups:{self.name}"

    @property
    def is_training(self) -> bool:
        return self.cohort == self.study.options.train

    def step(self, label: str, analysis: str, /, *needs: Step, **options: Any) -> Step:
        needed = [self.validation, *needs]
        return self.study.step(self.prefix + label, analysis, self.cohort, needed, **options)

    def associate(self, label: str, against: Sequence[str], *needs: Step, **options: Any) -> Step:
        """Both the score and its risk groups. A partial score has no groups."""
        of = [self.name] if self.validation.variant else [self.name, self.groups]
        return self.step(label, "association", *needs, of=of, against=list(against), **options)

    def split(self, *names: str) -> list[str]:
        for name in names:
            self.step(name, "condition", name=name, test=CONDITIONS[name])
        return list(names)

    def survival_by(self, label: str, other: str, *needs: Step) -> Step:
        """The curves of the risk groups within each class of another variable."""
        joint = f"{other}-x-{self.name}"
        crossed = self.step(joint, "joint-groups", *needs, groups=[other, self.groups], name=joint)
        return self.step(
            label, "validate", crossed, signature=joint, trained_on=[self.study.options.train]
        )


class SignatureStudy(Study):
    options: SignatureOptions

    def __init__(self, steps: Steps, options: SignatureOptions, paper: Path) -> None:
        super().__init__(steps, options, paper)
        self._findings: list[str] = []
        if options.has_other_subject:
            # A misspelt list is a mistake, not a reason to skip every step.
            find_list(steps.cohort(options.train), options.genes)

    @property
    def rebuilt(self) -> str:
        return f"{self.options.name}-rebuilt"

    def rebuild(self, recipe: dict[str, Call], resampled: dict[str, Call] | None = None) -> Step:
        """Run the recipe's steps, then its honest figure, in which `resampled` replaces steps."""
        train, endpoint, last = self.options.train, self.options.endpoint, Step("", None)
        for label, call in recipe.items():
            last = self.step(label, call.analysis, train, last, **call.options)
        lines = [str(call) for call in (recipe | (resampled or {})).values()]
        options = {"step": lines, "endpoint": endpoint, **self.options.resampling()}
        honest = self.step("honest figure", "honest", train, last, **options)
        if last and last.table(FEATURE_LISTS).is_empty():
            last = replace(last, skipped=f"{self.rebuilt} is empty: its fit kept no term.")
        outcome = f"Built {self.rebuilt}: {last.summary}" if last else f"No model. {last.skipped}"
        self._findings += [outcome, honest.summary] if honest else [outcome]
        return last

    def test(self, published: str, built: Step, **options: Any) -> list[Scored]:
        """Validate both models everywhere. Returns the one to explain, in the paper's cohorts.

        That is the published one, unless the recipe is another than the paper's.
        """
        train, as_published = self.options.train, {}
        if not self.options.has_other_subject:
            as_published = self._validate("published", published, Step("", None), options)
        rebuilt = self._validate("rebuilt", self.rebuilt, built, options)
        cohorts = [name for name in rebuilt if name == train or name in self.paper.cohorts]
        if as_published.get(train) and set(self.options.departures()) <= {"--train"}:
            return [Scored(self, published, name, as_published[name]) for name in cohorts]
        return [Scored(self, self.rebuilt, name, rebuilt[name], "rebuilt: ") for name in cohorts]

    def result(self) -> Result:
        if not self.options.has_other_subject:
            return super().result()
        lines = [*self._findings, "These are not the paper's genes, so no claim is judged."]
        title = f"{self.paper.title} (its recipe alone, on {self.options.genes})"
        return self._result([], [title], "\n".join(lines))

    def merged_picture(self, groups: str) -> Step:
        """ComBat, without centred values or small panels, which would leave no gene in common."""
        wide, train = [], self.options.train
        for name in self.others():
            with suppress(NotApplicableError):
                layer = self.steps.library.cohort(name).layer()
                if len(layer.features) >= FEWEST_TO_MERGE and layer.unit not in GENE_CENTRED_UNITS:
                    wide.append(name)
        name = f"{self.options.name}-merged"
        return self.step("merged picture", "merge", [train, *wide], groups=groups, name=name)

    def _validate(self, label: str, name: str, built: Step, options: Any) -> dict[str, Step]:
        endpoint, cohorts = self.options.endpoint, [self.options.train, *self.others()]
        steps = {cohort: Step("validate", cohort, skipped=built.skipped) for cohort in cohorts}
        alike: dict[tuple[bool, bool], list[str]] = {}
        for cohort in cohorts if built else ():
            try:
                kind = self._is_metastatic_and_partial(self.steps.library.cohort(cohort), name)
            except NotApplicableError as error:
                steps[cohort] = replace(steps[cohort], skipped=str(error))
                continue
            alike.setdefault(kind, []).append(cohort)
        usual = ValidationOptions.model_fields["horizon"].default
        for (is_short, partial), members in alike.items():
            horizon = usual + SHORT_HORIZONS * is_short
            done = validate_everywhere(
                self.steps, name, members, [endpoint], horizon=horizon, partial=partial, **options
            )
            for cohort in members:
                unscored = replace(steps[cohort], skipped=done.skipped.get(cohort))
                steps[cohort] = done.validations.get((cohort, endpoint), unscored)
        for cohort, step in steps.items():
            self.record(label, cohort, step)
        if steps[self.options.train]:
            self.note(f"{label} model", self.options.train, model=self._describe(name))
        return steps

    def _is_metastatic_and_partial(self, cohort: Cohort, name: str) -> tuple[bool, bool]:
        """A paper's own test cohort is tried with a few genes missing, and is labelled so."""
        genes, found = Signature.from_model(cohort.library.model(name)).genes, 0
        if cohort.name in self.paper.cohorts and cohort.name != self.options.train:
            found = len(cohort.find_genes(genes))
        is_partial = FEWEST_FOUND * len(genes) <= found < len(genes)
        return "metastatic" in cohort.patients["setting"], is_partial

    def _describe(self, name: str) -> pl.DataFrame:
        """One row per term, with the cut-off also as a relative risk, as R's `predict` gives it."""
        library = self.steps.library
        signature = completed(Signature.from_model(library.model(name)), library)
        cutoff = signature.cutoff.value if signature.cutoff else np.nan
        centre = signature.risk.centre if signature.risk else np.nan
        terms = pl.DataFrame([term.model_dump() for term in signature.terms])
        return terms.with_columns(
            genes=len(signature.genes), cutoff=cutoff, relative_cutoff=np.exp(cutoff - centre)
        )
