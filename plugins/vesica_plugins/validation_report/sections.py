"""For each signature: the verdict first, then its cohorts, then its formula."""

from collections.abc import Iterator

from vesica.blocks import Listing, Query, Section, Text
from vesica_plugins.validation_report.checklist import checklist_section
from vesica_plugins.validation_report.cohort import cohort_section
from vesica_plugins.validation_report.methods import methods_section
from vesica_plugins.validation_report.verdicts import ENDPOINT_ORDER, verdict_section

_LEADERBOARD = f"""select cohort, endpoint, subset, rank,
    concat_ws(', ', signature, nullif(variant, '')) as signature, role, n, events, c_index, ci_low,
    ci_high, difference, difference_low, difference_high, p_value
from leaderboard
where signatures > 1 and run_id in (select run_id from runs)
order by cohort, {ENDPOINT_ORDER}, subset, role <> 'external', rank"""


def validation_sections(query: Query) -> Iterator[Section]:
    heads = query(f"select * from validation_cohorts order by signature, {ENDPOINT_ORDER}, cohort")
    if heads.is_empty():
        return
    yield verdict_section(query)
    for (signature,), rows in heads.group_by("signature", maintain_order=True):
        parts = [cohort_section(head, query) for head in rows.iter_rows(named=True)]
        last = rows.sort("run_id").row(-1, named=True)
        if last["formula"]:
            source = ". ".join(filter(None, [last["title"], last["citation"]]))
            trained = f"Trained on: {last['trained_on'] or 'not stated'}."
            formula = [Text(f"{source.rstrip('.')}. {trained}"), Text(last["formula"], "", True)]
            parts.append(Section(f"The formula of {signature}", formula))
        yield Section("Cohort by cohort: " + signature, [], position=20, subsections=parts)
    caption = (
        "Harrell's C on the patients that every signature can score, with each one's paired"
        " difference from the best. Only external signatures are ranked against each other."
    )
    yield Section("Signatures compared", [Listing("Leaderboard", _LEADERBOARD, caption)], 30)
    yield methods_section(query)
    yield checklist_section()
