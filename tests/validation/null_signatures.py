"""Simulated signatures without any effect: how often they are said to hold, and are covered.

The tests run a few hundred, and benchmarks/null_signatures.py runs 2,000.
"""

from collections import defaultdict

import numpy as np

from tests.validation.simulated import simulate
from vesica_plugins.methods.survival.arrays import Z95
from vesica_plugins.validation.evidence import setting_evidence
from vesica_plugins.validation.findings import Findings
from vesica_plugins.validation.pool import judge
from vesica_plugins.validation.subject import Analysed, Subject
from vesica_plugins.validation.tables import VALIDATION_EVIDENCE
from vesica_plugins.validation.verdict_tables import VERDICTS

SIZES = (90, 160, 120, 250)


def null_rates(signatures: int, *, mixed: bool) -> dict[str, float]:
    """Each is tested in one to four new cohorts. In mixed ones it tracks the setting alone."""
    seen = defaultdict(list)
    for draw in range(signatures):
        rows = []
        for index, n in enumerate(SIZES[: 1 + draw % 4]):
            cohort = simulate(
                f"c{index}", [draw, index, mixed], n, effects={}, mixed=mixed, genes=6
            )
            rows += _evidence(cohort)
        found = Findings()
        for setting in {row["setting"] for row in rows}:
            of_setting = [row for row in rows if row["setting"] == setting]
            judge(found, {"setting": setting}, of_setting, defaultdict(set))
        verdicts = found.frames(VERDICTS)[VERDICTS]
        seen["said to hold"].append("yes" in verdicts["holds"].to_list())
        intervals = verdicts["ci_low", "ci_high"].rows()
        seen["pooled hazard ratio covers"] += [low < 1 < high for low, high in intervals if low]
        for row in rows:
            seen["hazard ratio covers"].append(abs(row["log_hr"]) < Z95 * row["log_hr_se"])
            seen["C covers"].append(abs(row["c_index"] - 0.5) < Z95 * row["c_index_se"])
    return {name: float(np.mean(values)) for name, values in seen.items()}


def _evidence(cohort):
    subject = Subject(
        "null", "score", cohort.matrix().values.sum(axis=0, dtype=float), None, "external", ""
    )
    patients = Analysed.of(cohort, subject, "os")
    empty = dict.fromkeys(VALIDATION_EVIDENCE.columns) | {
        "cohort": cohort.name,
        "clinic_reason": "",
    }
    return [
        empty | setting_evidence(subject, patients.take(rows)) for _, rows in patients.by_setting()
    ]
