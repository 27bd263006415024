"""A validation in a few lines, for the terminal."""

import polars as pl

from .findings import Row
from .flow import Validated
from .rules import NOT_TESTABLE, TOO_FEW
from .tables import VALIDATION, VALIDATION_COHORTS
from .verdict_tables import VERDICTS

_ANSWERS = ("holds", "beats_random", "adds_to_clinic")


def _with_interval(row: Row) -> str:
    if row["estimate"] is None:
        return "–"
    if row["ci_low"] is None or row["ci_high"] is None:
        return f"{row['estimate']:.2f}"
    return f"{row['estimate']:.2f} ({row['ci_low']:.2f}–{row['ci_high']:.2f})"


def _label(name: str, row: Row) -> str:
    marks = ", ".join(filter(None, ["simulated" * row["is_simulated"], row["variant"]]))
    return f"{name} ({marks})" if marks else name


def by_cohort(done: Validated) -> pl.DataFrame:
    rows = []
    for (cohort, endpoint), step in done.validations.items():
        if not step:
            continue
        head = step.table(VALIDATION_COHORTS).row(0, named=True)
        metrics = {row["metric"]: row for row in step.table(VALIDATION).to_dicts()}
        title, ratio = "HR per SD", metrics["hr_per_sd"]
        if head["kind"] == "grouping":
            title, ratio = "HR per level", metrics["hr_per_unit"]
        rows.append(
            {
                "cohort": _label(cohort, head),
                "endpoint": endpoint,
                "role": head["role"],
                "events": f"{head['events']}/{head['n']}",
                "C": _with_interval(metrics["c_index"]),
                title: _with_interval(ratio),
            }
        )
    return pl.DataFrame(rows)


def remarks(done: Validated) -> list[str]:
    lines = [f"Not tested: {reason}" for reason in done.skipped.values()]
    for (cohort, endpoint), step in done.validations.items():
        if not step:
            lines += [] if cohort in done.skipped else [f"Not tested: {step.skipped}"]
            continue
        ratio = step.table(VALIDATION).filter(metric="hr_per_sd").row(0, named=True)
        if ratio["reason"]:
            lines.append(f"No hazard ratio for {endpoint} in {cohort}: {ratio['reason']}.")
        clinic = step.table(VALIDATION).filter(metric="likelihood_ratio")["reason"].item()
        if clinic and f"{cohort} has no" in clinic:
            lines.append(f"No clinical model: {clinic}.")
    return list(dict.fromkeys(lines))


def _verdict_rows(done: Validated) -> list[Row]:
    return [row for step in done.verdicts.values() for row in step.table(VERDICTS).to_dicts()]


def verdicts(done: Validated) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "endpoint": row["endpoint"],
            "setting": _label(row["setting"], row),
            "cohorts": row["cohorts"],
            "events": row["events"],
            **{
                name.replace("_", " "): row[name].replace(TOO_FEW, "too few events")
                for name in _ANSWERS
            },
        }
        for row in _verdict_rows(done)
    )


def reasons(done: Validated) -> list[str]:
    """Verdicts with the same reason share a line. One for which the table says it all has none."""
    labels: dict[str, list[str]] = {}
    rows = _verdict_rows(done)
    for row in rows:
        is_open = {row[name] for name in _ANSWERS} <= {TOO_FEW, NOT_TESTABLE}
        if len(rows) <= 2 or not (is_open and row["cohorts"]):
            label = _label(f"{row['endpoint']} in {row['setting']}", row)
            labels.setdefault(row["reason"], []).append(label)
    return [f"{', '.join(names)}: {reason}" for reason, names in labels.items()]
