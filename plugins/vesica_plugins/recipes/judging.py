"""The verdict on each of a paper's claims, from the steps that a study ran."""

import re
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

import polars as pl

from vesica import variants
from vesica.analysis import Step
from vesica.errors import NotApplicableError
from vesica.library import Library
from vesica_plugins.recipes.claims import DIFFERS, NOT_TESTABLE, REPRODUCED, Claim, Paper
from vesica_plugins.recipes.rule import LEVELS, is_reproduced

# With fewer than this share of the paper's patients, a cohort is named as a part.
WHOLE = 0.9
# These change who or what is measured, so that not even the paper's own model is tested as it was.
OF_THE_DATA = frozenset({"--endpoint", "--patients", "--layer"})


@dataclass(frozen=True)
class Judge:
    paper: Paper
    # By label and cohort, which is how a claim finds its step.
    steps: Mapping[tuple[str, str], Step]
    library: Library
    # The flags by which the study was not the paper's recipe.
    departures: Sequence[str]

    def rows(self) -> list[dict[str, Any]]:
        """Those of `claims`."""
        return [self._judge(claim) for claim in self.paper.each_claim()]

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
        ours = float([*found.values()][claim.column])
        same_direction = found.get("same_direction", True)
        row |= {"our_value": ours, "tested_on": self._part(claim, cohort, step, found.get("n"))}
        if flags := self._departures_for(claim):
            return row | {"reason": f"Not the paper's recipe: {', '.join(flags)} changed."}
        if claim.kind == "patients" and cohort != claim.cohort:
            return row | {"reason": "A count of the whole cohort cannot be checked on a part."}
        held = is_reproduced(claim.kind, claim.relation, claim.paper_value, ours, same_direction)
        is_reversed = not held and ours < LEVELS.get(claim.kind, -inf) and same_direction is False
        reason = "The effect is in the other direction." if is_reversed else group.remark or None
        return row | {"verdict": REPRODUCED if held else DIFFERS, "reason": reason}

    def _departures_for(self, claim: Claim) -> Sequence[str]:
        if claim.group.part == "rebuilt":
            return self.departures
        return [flag for flag in self.departures if flag in OF_THE_DATA and claim.step != "cohort"]

    def _step_of(self, claim: Claim) -> tuple[str, Step]:
        """The step on the claim's cohort, or else on a part of it; and which of them that is."""
        label, name = claim.step, claim.cohort
        if claim.group.untestable:
            raise NotApplicableError(claim.group.untestable)
        for cohort in (name, *self.paper.parts.get(name, ())):
            if step := self.steps.get((label, cohort)):
                return cohort, step
        if name not in self.library.cohorts:
            raise NotApplicableError(f"The cohort {name} is not loaded.")
        if label == "cohort":
            whole = self.library.cohort(name)
            marts: Any = whole.frames
            return name, Step("", name, tables=ChainMap({"analysis_set": whole.survival}, marts))
        step = self.steps.get((label, name))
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
