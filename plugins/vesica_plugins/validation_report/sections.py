"""The verdicts and the leaderboard first; then each signature, with its cohorts and formula."""

from collections.abc import Iterator

import polars as pl

from vesica.blocks import Listing, Query, Section, Text, literal
from vesica_plugins.validation_report.checklist import checklist_section
from vesica_plugins.validation_report.cohort import cohort_section
from vesica_plugins.validation_report.leaderboard import leaderboard_sections
from vesica_plugins.validation_report.methods import methods_section
from vesica_plugins.validation_report.verdicts import verdict_section, verdicts_of
from vesica_plugins.validation_report.words import ENDPOINT_ORDER

_ORDER = f"{ENDPOINT_ORDER}, role <> 'external', cohort, variant"
_COHORTS = f"""select concat_ws(', ', cohort, endpoint, nullif(variant, ''),
        case when is_simulated then 'simulated' end) as cohort,
    role, n, events, estimate as "Harrell's C", ci_low, ci_high, 'run-' || run_id as section
from validation_cohorts
left join (select run_id, estimate, ci_low, ci_high from validation where metric = 'c_index') as c
    using (run_id)
where signature = {{signature}}
order by {_ORDER}"""


def validation_sections(query: Query) -> Iterator[Section]:
    heads = query(f"select * from validation_cohorts order by {_ORDER}")
    if heads.is_empty():
        return
    yield verdict_section(query)
    yield from leaderboard_sections(query)
    # A report of some cohorts has every verdict, though a signature may be tested in none of them.
    for signature in sorted(
        {*heads["signature"], *query("select signature from verdicts")["signature"]}
    ):
        yield _signature_section(signature, heads.filter(signature=signature), query)
    yield methods_section(query)
    yield checklist_section()


def _signature_section(signature: str, heads: pl.DataFrame, query: Query) -> Section:
    cohorts = Listing(
        "Cohort by cohort", _COHORTS.format(signature=literal(signature)), link="section"
    )
    parts = [cohort_section(head, query) for head in heads.iter_rows(named=True)]
    about = []
    for last in heads.sort("run_id").tail(1).iter_rows(named=True):
        if last["formula"]:
            source = "".join(
                f"{text.rstrip('.')}. " for text in (last["title"], last["citation"]) if text
            )
            about = [Text(f"{source}Trained on: {last['trained_on'] or 'not stated'}.")]
            parts.append(Section(f"The formula of {signature}", [Text(last["formula"], "", True)]))
    blocks = [*about, *verdicts_of(signature, query), cohorts]
    return Section(signature, blocks, 20, parts, anchor=f"signature-{signature}")
