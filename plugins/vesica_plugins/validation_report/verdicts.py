"""The verdicts, each with its forest plot."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import polars as pl

from vesica.blocks import Block, Chart, Listing, Query, Section, Text, literal
from vesica_plugins.figures.forest import forest, forest_inches
from vesica_plugins.validation.rules import NO, REVERSED, YES
from vesica_plugins.validation_report.words import ENDPOINT_NAMES, ENDPOINT_ORDER, SETTING_NAMES

_ORDER = f"""is_simulated, signature, cohorts = 0, variant <> '', {ENDPOINT_ORDER},
    events desc, setting, variant"""
_ANSWERS = (YES, NO, REVERSED)
_IS_ANSWERED = f"array[holds, beats_random, adds_to_clinic] && array{list(_ANSWERS)}"
_SUMMARY = """select concat_ws(', ', signature, nullif(variant, ''), endpoint || ' in ' || setting,
        case when is_simulated then 'simulated' end) as tested,
    holds, beats_random, adds_to_clinic,
    round(hazard_ratio::numeric, 2) || ' (' || round(ci_low::numeric, 2) || '–'
        || round(ci_high::numeric, 2) || ') ' || effect as hazard_ratio,
    cohorts as external_cohorts, events, 'signature-' || signature as section
from verdicts
where {shown}
order by {order}"""
_OPEN = f"""select signature, string_agg(distinct holds, '; ') as why,
    string_agg(distinct concat_ws(', ', endpoint || ' in ' || setting,
        case when is_simulated then 'simulated' end), '; ') as tested,
    max(events) as most_external_events, 'signature-' || signature as section
from verdicts
where not {_IS_ANSWERED}
group by signature
order by signature"""
# Beyond this many verdicts, those with no answer would bury the others.
_MOST_IN_ONE_TABLE = 12
_OVERVIEW = f"""select concat_ws(chr(10), endpoint || ' in ' || setting, nullif(variant, ''),
        case when is_simulated then 'simulated' end) as label,
    hazard_ratio, ci_low, ci_high, case when cohorts > 1 then 'pooled' else 'cohort' end as kind,
    events || '/' || n || ', ' || cohorts
        || case when cohorts > 1 then ' cohorts' else ' cohort' end as note
from verdicts
where signature = {{signature}} and hazard_ratio is not null
order by {_ORDER}"""
_FOREST = """select 1 as part,
    cohort || case when is_pooled then '' else ' (' || role || ')' end as label,
    hazard_ratio, ci_low, ci_high, case when is_pooled then 'cohort' else 'aside' end as kind,
    events || '/' || n || coalesce(', weight ' || round(weight) || '%', ', not pooled') as note
from verdict_cohorts
where {verdict}
union all
select 2, 'Pooled', estimate, ci_low, ci_high, 'pooled',
    events || '/' || n || ', I² ' || round(i_squared) || '%'
from pooled_estimates
where {verdict} and metric = 'hazard_ratio' and cohorts > 1
union all
select 3, 'A new cohort', null, prediction_low, prediction_high, 'range', 'prediction interval'
from pooled_estimates
where {verdict} and metric = 'hazard_ratio' and prediction_low is not null
order by part, kind, label"""
_LEFT_OUT = """select cohort,
    string_agg(distinct concat_ws(' ', endpoint, setting), ', ') as verdicts, reason
from verdict_cohorts
where signature = {signature} and not is_pooled and reason not like '% has no % endpoint %'
group by cohort, reason
order by cohort, reason"""

# In `marts.runs`, since a narrowed report may leave out a verdict that is there.
_OUTDATED = """select name, string_agg(distinct endpoint, ', ')
from (select name, endpoint from marts.runs
    where is_current and name in (select signature from validation_cohorts)
    group by name, endpoint, options ->> 'where'
    having max(run_id) filter (where analysis = 'validate')
        > coalesce(max(run_id) filter (where analysis = 'verdict'), 0)) as outdated
group by name
order by name"""


def verdict_section(query: Query) -> Section:
    caption = (
        "From independent external cohorts only. Holds: a higher score means a higher risk in other"
        " patients. Beats random: better than random signatures that were treated alike. Adds to"
        " clinic: tells more than the clinical model."
    )
    verdicts = _verdicts(query)
    if verdicts["variant"].str.contains("partial").any():
        caption += (
            " A partial score lacks some genes, and its verdict is not the whole signature's."
        )
    used = {*verdicts["endpoint"], *verdicts["setting"]} - {"metastatic", "unknown"}
    names = (ENDPOINT_NAMES | SETTING_NAMES).items()
    caption += f" {'; '.join(f'{short}: {name}' for short, name in names if short in used)}."
    are_many = verdicts.height > _MOST_IN_ONE_TABLE and verdicts["signature"].n_unique() > 1
    summary = _SUMMARY.format(shown=_IS_ANSWERED if are_many else "true", order=_ORDER)
    blocks = [Listing("The three answers", summary, caption, link="section", bold=_ANSWERS)]
    if are_many:
        caption = "Each signature's own section has these verdicts, with their estimates."
        blocks.append(Listing("No answer yet", _OPEN, caption, link="section"))
    return Section("Verdict", [*blocks, *_outdated(query)], 10, anchor="verdict")


def verdicts_of(signature: str, query: Query) -> Iterator[Block]:
    verdicts = _verdicts(query).filter(signature=signature)
    effects = verdicts.drop_nulls("hazard_ratio")["effect"]
    has_overview = len(effects) > 1 and effects.n_unique() == 1
    if has_overview:
        yield Chart(
            f"{signature}: every verdict",
            _OVERVIEW.format(signature=literal(signature)),
            partial(forest, x_label=f"Hazard ratio {effects[0]}"),
            "With 95% intervals, and events/patients. Verdicts may rest on the same patients.",
            forest_inches(len(effects)),
        )
    for row in verdicts.iter_rows(named=True):
        yield from _verdict(row, query, has_overview)
    yield Listing(
        "Cohorts that do not count, and why", _LEFT_OUT.format(signature=literal(signature))
    )


def _verdicts(query: Query) -> pl.DataFrame:
    return query(f"select * from verdicts order by {_ORDER}")


def _outdated(query: Query) -> Iterator[Block]:
    if names := [f"{name} ({endpoints})" for name, endpoints in query(_OUTDATED).rows()]:
        yield Text(
            f"{'; '.join(names)}: never judged, or a cohort or a validation has changed since."
            " `vesica validate` gives the verdict.",
            "No up-to-date verdict",
        )


def _verdict(row: dict[str, Any], query: Query, has_overview: bool) -> Iterator[Block]:
    labels = ["simulated" * row["is_simulated"], row["variant"]]
    title = f"{ENDPOINT_NAMES[row['endpoint']].capitalize()} in {SETTING_NAMES[row['setting']]}"
    title += "".join(f" ({label})" for label in labels if label)
    yield Text(row["reason"], title)
    keys = ("run_id", "setting", "variant", "is_simulated")
    sql = _FOREST.format(verdict=" and ".join(f"{key} = {literal(row[key])}" for key in keys))
    # A lone cohort is in the overview or, where it does not count, in its own section.
    if (rows := query(sql)).height > 1 or (row["cohorts"] and not has_overview):
        yield Chart(
            f"{row['signature']}: {title[0].lower()}{title[1:]}",
            sql,
            partial(forest, x_label=f"Hazard ratio {row['effect'] or ''}".strip()),
            _forest_caption(rows),
            forest_inches(rows.height),
        )


def _forest_caption(rows: pl.DataFrame) -> str:
    meanings = {
        "aside": "Grey cohorts do not count.",
        "pooled": "The diamond is the random-effects mean, with Hartung and Knapp's interval.",
        "range": "The dotted line is where a new cohort's true hazard ratio may lie.",
    }
    shown = [meaning for kind, meaning in meanings.items() if kind in rows["kind"]]
    return " ".join(["With 95% intervals, and events/patients.", *shown])
