"""Verdicts and comparisons rest on many validations, and are withdrawn with any one of them.

Each is then run again on those that remain, or they would leave `verdicts` and `leaderboard` too.
"""

from contextlib import suppress
from typing import Any

from vesica.errors import VesicaError
from vesica.runner import Runner

# Those that were withdrawn, and have neither been replaced nor tried again since.
_WITHDRAWN = """
with summaries as (
    select *,
        max(run_id) over (partition by output_key) as last_stored,
        max(run_id) over (partition by analysis, cohort, options - 'cohorts') as last_tried
    from core.runs where analysis in ('compare', 'verdict') and status <> 'failed'
)
select analysis, cohort, options from summaries
where retired_because like 'withdrawn%' and run_id = last_stored and run_id = last_tried
order by run_id"""


def restore_summaries(runner: Runner) -> int:
    """Returns the number of verdicts that stand again."""
    withdrawn = runner.db.execute(_WITHDRAWN).fetchall()
    restored = [name for name, *asked in withdrawn if _run_again(runner, name, *asked)]
    return restored.count("verdict")


def _run_again(runner: Runner, analysis: str, cohort: str | None, options: dict[str, Any]) -> bool:
    named = [cohort] if cohort else options.pop("cohorts", [])
    remaining = [name for name in named if name in runner.library.cohorts]
    if remaining or not named:
        with suppress(VesicaError):  # no validation is left, or its --where no longer applies
            return bool(runner.run(analysis, remaining, **options))
    return False
