"""The section that opens the report of a study: its claims beside our values."""

from collections.abc import Iterator

from vesica.blocks import Block, Listing, Query, Section, Text, literal
from vesica_plugins.recipes.rule import TOLERANCES

_STUDIES = """select study, run_id, run_id in (select run_id from claims) as has_claims
from study_notes
where position = 0
order by study, run_id"""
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
    if not _exists(query, "study_notes"):
        return
    for study, run_id, has_claims in query(_STUDIES).rows():
        title = f"Claims of the {study} study" if has_claims else f"The {study} study"
        yield Section(title, list(_blocks(query, run_id, has_claims)), position=0)


def _blocks(query: Query, run_id: int, has_claims: bool) -> Iterator[Block]:
    notes = query(f"select note from study_notes where run_id = {run_id} order by position")["note"]
    yield Text(f"The paper: {notes[0]}.")
    if has_claims:
        yield from _claim_blocks(run_id)
    if _exists(query, "honest_figures"):
        yield Listing(
            "The honest figure",
            _HONEST.format(run_id=run_id),
            "The apparent C is optimistic: expect the cross-validated C.",
        )
    yield from (Text(note) for note in notes[1:])
    yield Listing("Steps that were skipped", _SKIPPED.format(run_id=run_id))


def _claim_blocks(run_id: int) -> Iterator[Block]:
    rule = "; ".join(f"{each.covers}: {each.in_words}" for each in TOLERANCES.values())
    yield Listing("How the claims fared", _COUNTS.format(run_id=run_id))
    yield Listing(
        "The paper against ours",
        _CLAIMS.format(run_id=run_id, test="<>"),
        f"A claim is reproduced where ours is, for {rule}.",
    )
    yield Listing("Claims that could not be tested", _CLAIMS.format(run_id=run_id, test="="))


def _exists(query: Query, table: str) -> bool:
    return bool(query(f"select to_regclass({literal(table)}) is not null as found").item())
