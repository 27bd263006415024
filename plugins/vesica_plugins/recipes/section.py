"""The section that opens the report of a study: its claims beside our values."""

from collections.abc import Iterator

from vesica.blocks import Block, Listing, Query, Section, Text, literal
from vesica_plugins.recipes.rule import TOLERANCES

_CLAIMS = """select claim, cohort, part,
  concat(nullif(relation, '=') || ' ', paper_value) as paper, our_value as ours, verdict,
  concat_ws('. ', 'On ' || tested_on, reason) as note
from claims
where run_id = {run_id} and verdict {test} 'not testable'
order by position"""
_COUNTS = """select part, count(*) filter (where verdict = 'reproduced') as reproduced,
  count(*) filter (where verdict = 'differs') as differs,
  count(*) filter (where verdict = 'not testable') as not_testable
from claims
where run_id = {run_id}
group by part
order by min(position)"""
_HONEST = """select h.model, h.kind, h.c_index, h.lowest, h.highest, h.fits, h.empty_fits
from honest_figures as h
where h.run_id in (select step_run_id from study_steps where run_id = {run_id})
order by h.model, h.kind"""
_SKIPPED = """select string_agg(distinct step, ', ') as steps, cohort, skipped as reason
from study_steps
where run_id = {run_id} and skipped is not null
group by cohort, skipped
order by cohort, min(position)"""


def claim_sections(query: Query) -> Iterator[Section]:
    if not _exists(query, "claims"):
        return
    for study, run_id in query("select distinct study, run_id from claims order by 1, 2").rows():
        yield Section(f"Claims of the {study} study", list(_blocks(query, run_id)), position=0)


def _blocks(query: Query, run_id: int) -> Iterator[Block]:
    notes = query(f"select note from study_notes where run_id = {run_id} order by position")["note"]
    rule = "; ".join(f"{each.covers}: {each.in_words}" for each in TOLERANCES.values())
    yield Text(f"The paper: {notes[0]}.")
    yield Listing("How the claims fared", _COUNTS.format(run_id=run_id))
    yield Listing(
        "The paper against ours",
        _CLAIMS.format(run_id=run_id, test="<>"),
        f"A claim is reproduced where ours is, for {rule}.",
    )
    yield Listing("Claims that could not be tested", _CLAIMS.format(run_id=run_id, test="="))
    if _exists(query, "honest_figures"):
        yield Listing(
            "The honest figure",
            _HONEST.format(run_id=run_id),
            "A reproduced number may still be optimism: expect the cross-validated C.",
        )
    yield from (Text(note) for note in notes[1:])
    yield Listing("Steps that were skipped", _SKIPPED.format(run_id=run_id))


def _exists(query: Query, table: str) -> bool:
    return bool(query(f"select to_regclass({literal(table)}) is not null as found").item())
