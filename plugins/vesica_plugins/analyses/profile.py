"""Everything that tells a grouping's classes apart, as far as the cohort's data allows.

Clinical columns, checkpoints, differing genes, miRNAs and methylation, pathways, regulators, immune
cells, mutations, copy number, drugs, and maps of the samples. Each step is a run of its own, and is
not repeated while its inputs stand. A step that cannot run is skipped, with the reason.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import polars as pl
from pydantic import Field

from vesica import registry
from vesica.analysis import BaseOptions, Result, Step, Steps, workflow
from vesica.blocks import Block, Listing, Run
from vesica.errors import NotApplicableError, VesicaError
from vesica.tables import Table, integer, text
from vesica_plugins.explain.options import Names
from vesica_plugins.explain.variables import grouping_or_score
from vesica_plugins.immune import ESTIMATORS

GENES_FOR_DRUGS = 6

PROFILE_STEPS = Table(
    "profile_steps",
    "One row per step of a profile, whether it ran or not.",
    groups=text("The grouping that was profiled."),
    step=integer("The step's place, from 1."),
    analysis=text("The analysis."),
    subject=text("What it was asked."),
    status=text("done or skipped."),
    detail=text("What it found, or why it was skipped."),
    step_run_id=integer("The step's own run."),
)


class Options(BaseOptions):
    groups: str
    """The grouping. A score is first split at its median."""
    score: str | None = None
    """A score to correlate with the same things: by default the one named like the grouping."""
    sets: Names = Field(default=["hallmark", "kegg", "reactome", "go-bp"], min_length=1)
    """A collection of gene sets; repeat the flag for more. The first is also scored per sample."""
    skip: Names = Field(default_factory=list)
    """An analysis to leave out, or `deseq2`, which is the slowest; repeat the flag for more."""


@dataclass
class Profile:
    """One cohort's steps so far."""

    steps: Steps
    cohort: str
    groups: str
    # The grouping and the score, as `association` takes them.
    subjects: list[str]
    skip: list[str]
    rows: list[dict[str, Any]] = field(default_factory=list)

    def attempt(self, analysis: str, subject: str = "", /, **options: Any) -> Step:
        if analysis in self.skip or options.get("method") in self.skip:
            step = Step(analysis, self.cohort, skipped="Left out by --skip.")
        else:
            step = self.steps.attempt(analysis, self.cohort, **options)
        return self.note(step, subject)

    def note(self, step: Step, subject: str) -> Step:
        self.rows.append(
            {
                "cohort": self.cohort,
                "groups": self.groups,
                "step": len(self.rows) + 1,
                "analysis": step.analysis,
                "subject": subject,
                "status": "done" if step else "skipped",
                "detail": step.skipped or step.summary.partition("\n  ")[0],
                "step_run_id": step.run_id,
            }
        )
        return step

    def by_groups(self, analysis: str, subject: str = "", /, **options: Any) -> Step:
        return self.attempt(analysis, subject, groups=self.groups, **options)

    def associate(self, against: list[str], subjects: list[str] | None = None) -> None:
        for subject in (self.subjects if subjects is None else subjects) if against else []:
            asked = f"{subject} against {', '.join(against)}"
            self.attempt("association", asked, of=subject, against=against)


def figures(run: Run) -> Iterator[Block]:
    columns = "cohort, analysis, subject, status, detail"
    yield Listing(
        f"The profile of {run.name}", run.select(PROFILE_STEPS, columns, order_by="cohort, step")
    )


@workflow(tables=[PROFILE_STEPS], figures=figures)
def profile(steps: Steps, options: Options) -> Result:
    if not steps.cohorts:
        raise VesicaError("Name the cohort with --cohort; `vesica list cohorts` shows them.")
    for name in set(options.skip) - {"deseq2"}:
        registry.load_analysis(name)
    rows, lines = [], []
    for cohort in steps.cohorts:
        each = _begin(steps, cohort, options)
        _clinic(each)
        genes = _differences(each)
        _pathways(each, options.sets)
        _immune(each)
        _genome(each)
        _drugs(each, genes)
        each.by_groups("pca")
        each.by_groups("tsne")
        rows += each.rows
        lines += _account(each)
    steps_run = pl.DataFrame(rows, infer_schema_length=None)
    return Result({PROFILE_STEPS: steps_run}, name=options.groups, summary="\n".join(lines))


def _begin(steps: Steps, name: str, options: Options) -> Profile:
    cohort, groups, score = steps.cohort(name), options.groups, options.score
    if grouping_or_score(cohort, groups).dtype.is_numeric():
        groups, score = steps.run("split", name, score=groups).name, score or groups
    elif groups in cohort.names("score"):
        score = score or groups
    if score:
        cohort.score(score)
    subjects = [f"groups:{groups}" if groups in cohort.names("score") else groups]
    return Profile(steps, name, groups, [*subjects, score] if score else subjects, options.skip)


def _clinic(each: Profile) -> None:
    each.associate(["clinical"])
    each.associate(["set:checkpoints"])
    cohort = each.steps.cohort(each.cohort)
    stages = [c for c in ("stage", "t_stage") if cohort.patients[c].drop_nulls().n_unique() > 1]
    outcomes = [f"event:{e}" for e in ("os", "pfs", "rfs", "dss", "dfs") if e in cohort.endpoints]
    columns = list(dict.fromkeys([each.groups, *stages[:1], *outcomes[:1]]))
    if len(columns) > 1:
        each.attempt("sankey", ", ".join(columns), groups=columns)
    else:
        each.note(Step("sankey", each.cohort, skipped="There is no stage and no outcome."), "")


def _differences(each: Profile) -> list[str]:
    """Returns the genes that differ most."""
    expression = each.by_groups("differences", "expression")
    each.by_groups("differences", "counts", method="deseq2")
    for layer in ("mirna", "methylation", "copy_number"):
        each.by_groups("differences", layer, layer=layer)
    each.attempt("differences", "tumour against normal", groups="tissue")
    if not expression:
        return []
    called = expression.table("differences").drop_nulls("direction").sort("p_value", "feature")
    return called["feature"].unique(maintain_order=True).to_list()


def _pathways(each: Profile, collections: list[str]) -> None:
    for collection in collections:
        each.by_groups("over-representation", collection, sets=collection)
        each.by_groups("gsea", collection, sets=collection)
    each.by_groups("regulons", "trrust")
    for method in ("ssgsea", "gsva"):
        subject = f"{collections[0]}, {method}"
        if scored := each.attempt("pathway-scores", subject, sets=collections[0], method=method):
            each.associate([f"{scored.name}:*"], each.subjects[:1])


def _immune(each: Profile) -> None:
    ran = [estimator for estimator in ESTIMATORS if each.attempt(estimator)]
    each.by_groups("immune-groups")
    overall = {"estimate": ["estimate:*"], "ips": ["ips", "ips:*"]}
    each.associate([name for estimator in ran for name in overall.get(estimator, [])])
    cell_types = [f"{estimator}:*" for estimator in ran if estimator not in overall]
    each.associate(cell_types, each.subjects[1:])


def _genome(each: Profile) -> None:
    if each.attempt("tmb"):
        each.associate(["tmb"])
    each.by_groups("mutations")
    each.by_groups("cytobands")


def _drugs(each: Profile, genes: list[str]) -> None:
    if each.attempt("ic50"):
        each.associate(["ic50:*"])
    try:
        measured = set(each.steps.library.table("nci60-expression")["gene"])
        genes = [gene for gene in genes if gene in measured][:GENES_FOR_DRUGS]
        if not genes:
            raise NotApplicableError("No gene that differs was measured in the cell lines.")
        each.attempt("drug-correlation", ", ".join(genes), gene=genes)
    except NotApplicableError as error:
        each.note(Step("drug-correlation", each.cohort, skipped=str(error)), "")


def _account(each: Profile) -> list[str]:
    skipped = [row for row in each.rows if row["status"] == "skipped"]
    done = len(each.rows) - len(skipped)
    return [f"{each.groups} in {each.cohort}: {done} steps done, {len(skipped)} skipped."] + [
        f"  {row['analysis']}{row['subject'] and ', '}{row['subject']}: {row['detail']}"
        for row in skipped
    ]
