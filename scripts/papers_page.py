"""Write the page of each paper against ours, from `claims` and the tables beside it."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl
from markdown_table import table

import vesica
from vesica import registry
from vesica.api.warehouse import Warehouse
from vesica_plugins.recipes.claims import DIFFERS, MEASURE, NOT_TESTABLE, REPRODUCED, VERDICTS
from vesica_plugins.recipes.honest import KINDS

OPENING = """# The papers against ours

`make reproduce` writes this page from the `claims` table; do not edit it. [Studies](studies.md)
gives the rule behind each verdict.

*Reproduced* means that we get the paper's number, not that the number is a fair one: most were
measured on the patients that the model was built on. The cross-validated C says what to expect
elsewhere, and the shuffled C what the same recipe makes of no signal.
"""
HONEST = """select s.study, h.kind, h.c_index, h.lowest, h.highest, h.fits, h.empty_fits
from honest_figures as h join study_steps as s on s.step_run_id = h.run_id"""
EXTERNAL = """select distinct s.study, v.signature, v.cohort, v.variant, v.n, v.events, v.estimate,
  v.ci_low, v.ci_high
from validation as v join study_steps as s on s.step_run_id = v.run_id
where s.step in ('published', 'rebuilt') and v.metric = 'c_index' and v.role = 'external'
order by v.signature, v.cohort"""


def page(warehouse: Warehouse) -> str:
    claims = warehouse.query(
        "select * from claims where study = any(%s) and variant = '' order by study, position",
        [list(registry.studies())],
    )
    notes = warehouse.query("select * from study_notes where variant = '' order by position")
    honest, external = warehouse.query(HONEST), warehouse.query(EXTERNAL)
    parts = [OPENING, _overview(claims, honest)]
    for (study,), rows in claims.group_by("study", maintain_order=True):
        title, *remarks = notes.filter(study=study)["note"]
        parts += [
            f"## {study}",
            f"{title}.",
            *_plainly(rows),
            _external(external.filter(study=study)),
        ]
        parts += _details(rows, remarks)
    return "\n\n".join(part.strip() for part in parts if part) + "\n"


def _overview(claims: pl.DataFrame, honest: pl.DataFrame) -> str:
    lines = []
    for (study,), rows in claims.group_by("study", maintain_order=True):
        of_study = honest.filter(study=study)
        figures = [
            "; ".join(map(_c_index, of_study.filter(kind=k).to_dicts())) or "–" for k in KINDS
        ]
        counts = [(rows["verdict"] == verdict).sum() for verdict in VERDICTS]
        lines.append([f"[{study}](#{study})", *counts, *figures])
    return table(["study", *VERDICTS, "rebuilt C: apparent", "cross-validated", "shuffled"], lines)


def _c_index(row: dict[str, Any]) -> str:
    spread = f" ({row['lowest']:.2f}–{row['highest']:.2f})" if row["fits"] > 1 else ""
    empty = f"; no model in {row['empty_fits']} of {row['fits']}" if row["empty_fits"] else ""
    return f"{row['c_index']:.3f}{spread}{empty}"


def _plainly(claims: pl.DataFrame) -> Iterator[str]:
    sentences = []
    for (part,), rows in claims.group_by("part", maintain_order=True):
        held, failed, untested = ((rows["verdict"] == verdict).sum() for verdict in VERDICTS)
        on_part = rows.filter(pl.col("tested_on").is_not_null(), verdict=DIFFERS).height
        sentences.append(
            f"- **{str(part).capitalize()}:** {held} held and {failed} did not"
            + f" ({on_part} of those on a part of the cohort only)" * (on_part > 0)
            + f"; {untested} could not be tested" * (untested > 0)
            + "."
        )
    yield "\n".join(sentences)


def _external(rows: pl.DataFrame) -> str:
    if rows.is_empty():
        return ""
    lines = (
        [
            row["signature"] + f" ({row['variant']})" * bool(row["variant"]),
            row["cohort"],
            f"{row['n']} / {row['events']}",
            "{estimate:.3f} ({ci_low:.2f}–{ci_high:.2f})".format(**row),
        ]
        for row in rows.drop_nulls().iter_rows(named=True)
    )
    return table(["model", "in new patients", "patients / events", "C (95% interval)"], lines)


def _details(claims: pl.DataFrame, remarks: Sequence[str]) -> Iterator[str]:
    """The numbers of one statement share a line, and stand under the worst of their verdicts."""
    words = pl.col("claim").str.split_exact(MEASURE, 1).struct.rename_fields(["words", "measure"])
    statements = claims.with_columns(words).unnest("claim").partition_by("cohort", "part", "words")
    lines: dict[str, list[list[str]]] = {DIFFERS: [], REPRODUCED: [], NOT_TESTABLE: []}
    for rows in statements:
        verdict = next(verdict for verdict in lines if verdict in rows["verdict"])
        lines[verdict].append(_line(rows))
    head = ["claim", "cohort", "paper", "ours"]
    if lines[DIFFERS]:
        yield _folded("What did not hold (ours in bold)", table(head, lines[DIFFERS]), is_open=True)
    if lines[REPRODUCED]:
        yield _folded("What held", table(head, lines[REPRODUCED]))
    reasons = claims.filter(verdict=NOT_TESTABLE).group_by("cohort", "reason", maintain_order=True)
    if lines[NOT_TESTABLE]:
        yield _folded(
            "What could not be tested", table(["cohort", "why", "claims"], reasons.len().rows())
        )
    yield _folded("What the paper leaves open", "\n".join(f"- {remark}" for remark in remarks))


def _line(rows: pl.DataFrame) -> list[str]:
    paper, ours, first = [], [], rows.row(0, named=True)
    for row in rows.iter_rows(named=True):
        stated = [
            row["measure"],
            row["relation"].strip("="),
            _number(row["paper_value"], row["kind"]),
        ]
        paper.append(" ".join(filter(None, stated)))
        value = _number(row["our_value"], row["kind"])
        ours.append(f"**{value}**" if row["verdict"] == DIFFERS else value)
    is_reversed = any("other direction" in (reason or "") for reason in rows["reason"])
    return [
        first["words"] + " (rebuilt)" * (first["part"] == "rebuilt"),
        first["cohort"] + (f" ({first['tested_on']})" if first["tested_on"] else ""),
        "; ".join(paper),
        "; ".join(ours) + ", in the other direction" * is_reversed,
    ]


def _number(value: float | None, kind: str) -> str:
    if value is None:
        return "–"
    if kind == "fact":
        return "yes" if value else "no"
    return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"


def _folded(title: str, body: str, is_open: bool = False) -> str:
    return f"<details{' open' * is_open}><summary>{title}</summary>\n\n{body}\n\n</details>"


if __name__ == "__main__":
    with vesica.connect() as opened:
        Path(sys.argv[1]).write_text(page(opened), encoding="utf-8")
