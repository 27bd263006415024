"""A job for each registered analysis and study.

A new analysis needs nothing here if each required option has a usual name, or `examples` in its
Field. It then runs with its defaults.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from benchmarks.sweep.job import GROUPS, N_LOG_N, SIGNATURE, SQUARE, YES_OR_NO, Job, Setting
from vesica import registry
from vesica.api.warehouse import Warehouse

USUAL = {"groups": GROUPS, "signature": SIGNATURE, "score": SIGNATURE}
_STAINED = "stained"


@dataclass(frozen=True)
class Case:
    options: dict[str, Any] = field(default_factory=dict)
    # Repeats, fewer than the default and the same at each size. The row shows them.
    fewer: dict[str, Any] = field(default_factory=dict)
    growth: int = N_LOG_N


_IMMUNE = {"genes": "immport"}
_RECIPE = ["cox-filter --genes pyroptosis --max-p 0.5 --name kept", "lasso --genes kept"]
_HONEST = {"honest_folds": 2, "honest_repeats": 1}
CASES = {
    "agreement": Case({"against": ["stage"]}),
    "association": Case({"of": [SIGNATURE]}),
    "cibersort": Case(fewer={"permutations": 100}),
    "classify": Case({"classifier": "consensus-mibc"}),
    "coexpression": Case({"genes": "biotype:lncRNA", "against": "immport"}),
    "compare-groups": Case({"reference": "low"}),
    "compare-roc": Case({"signature": [SIGNATURE, "immune-pairs-30"]}),
    "condition": Case({"test": "stage in ('III', 'IV')", "name": "late"}),
    "consensus-clusters": Case(fewer={"resamples": 20}, growth=SQUARE),
    "cox-filter": Case(_IMMUNE),
    "cox-model": Case({"term": [SIGNATURE, "age", "sex", "stage"]}),
    "cox-refit": Case({"genes": "pyroptosis"}),
    "differential-filter": Case({"genes": "all"}),
    "discover": Case(fewer={"folds": 2, "repeats": 1}),
    "drug-correlation": Case({"signature": SIGNATURE, "partial": True}),
    "gene-pairs": Case(_IMMUNE | {"most_variable": 500}),
    "gsea": Case(fewer={"permutations": 200}),
    "honest": Case({"step": _RECIPE}, _HONEST),
    "immune-groups": Case({"family": ["mcp-counter"]}),
    "joint-groups": Case({"groups": [GROUPS, YES_OR_NO]}),
    "lasso": Case(_IMMUNE),
    "multiomics-clusters": Case(fewer={"epochs": 2, "folds": 0, "seeds": 1}, growth=SQUARE),
    "network-classifier": Case(fewer={"epochs": 5}),
    "nmf": Case({"genes": "pyroptosis"}, {"runs": 3, "max_rank": 3}, SQUARE),
    "over-representation": Case({"groups": GROUPS}),
    "sankey": Case({"groups": [GROUPS, "stage", "event:os"]}),
    "subtype-classifier": Case(fewer={"folds": 3, "repeats": 1}),
    "treatment-benefit": Case({"treatment": YES_OR_NO, "endpoint": "os"}),
    "study:immune-pairs": Case(fewer=_HONEST),
    "study:lncrna-pairs": Case(fewer=_HONEST | {"repeats": 5, "resampled_repeats": 1}),
    "study:msp888": Case({"patients": "setting = 'mibc'"}, {"resamples": 20, "epochs": 5}, SQUARE),
    "study:multiomics": Case(
        fewer={"epochs": 1, "honest_folds": 0, "seeds": 1, "folds": 2, "repeats": 1}
        | {"algorithm": ["naive-bayes"], "method": "limma"}
    ),
    "study:pyroptosis": Case(fewer=_HONEST | {"nmf_runs": 2, "rank": 2}, growth=SQUARE),
}
# Options that choose another method, and so get a row of their own.
OTHER_METHODS = {
    "differences": {"method": "deseq2"},
    "pathway-scores": {"method": "gsva"},
}


def options_of(name: str) -> dict[str, Any]:
    case, fields = CASES.get(name, Case()), registry.load_analysis(name).options.model_fields
    required = {key: spec for key, spec in fields.items() if spec.is_required()}
    usual = {key: USUAL[key] for key in required if key in USUAL}
    examples = {key: spec.examples[0] for key, spec in required.items() if spec.examples}
    return usual | examples | case.options | case.fewer


def flags(options: dict[str, Any]) -> Iterator[str]:
    for key, value in options.items():
        flag = key.replace("_", "-")
        if isinstance(value, bool):
            yield f"--{flag}" if value else f"--no-{flag}"
        else:
            for each in value if isinstance(value, list) else [value]:
                yield from (f"--{flag}", str(each))


def analyses(setting: Setting) -> Iterator[Job]:
    for name in registry.analyses():
        yield _job(name, _cohorts(name, setting), {}, setting)
        if name in OTHER_METHODS:
            yield _job(name, [setting.cohort], OTHER_METHODS[name], setting)


def studies(setting: Setting) -> Iterator[Job]:
    for name in registry.studies():
        yield _job(f"study:{name}", [setting.companion], {}, setting)


def _cohorts(name: str, setting: Setting) -> list[str]:
    special = {
        "discover": [setting.cohort],
        "discover-holdout": [setting.companion],
        "drug-correlation": [],
        "ihc-score": [_STAINED],
    }
    is_pooled = registry.load_analysis(name).kind == "pooled"
    return special.get(name, [setting.cohort, setting.companion][: 1 + is_pooled])


def _job(name: str, cohorts: list[str], method: dict[str, Any], setting: Setting) -> Job:
    case, bare = CASES.get(name, Case()), name.removeprefix("study:")
    of_study = {} if bare == name else {"train": setting.cohort, "name": bare}
    options = options_of(name) | method | of_study
    return Job(
        " ".join([bare, *flags(method)]),
        ["run" if bare == name else "study", bare, *flags({"cohort": cohorts} | options)],
        lambda warehouse: warehouse.run(name, cohorts, **options),
        partial(_load_stains, setting) if _STAINED in cohorts else None,
        case.growth,
        " ".join(flags(case.fewer)),
    )


def _load_stains(setting: Setting, warehouse: Warehouse) -> None:
    samples, rng = warehouse.cohort(setting.cohort).samples, np.random.default_rng(0)
    stains = {"proportion": 101, "strength": 5}
    columns = {name: rng.integers(top, size=len(samples)) for name, top in stains.items()}
    path = setting.folder / "stains.csv"
    pl.DataFrame({"id": [f"S{n}" for n in range(len(samples))], **columns}).write_csv(path)
    warehouse.load(_STAINED, clinical=path, no_survival=True, simulated=True)
