"""The rule, fixed before any study was run, by which a paper's number counts as reproduced."""

from collections.abc import Callable
from math import log
from typing import Literal, NamedTuple

Kind = Literal[
    "patients", "count", "value", "auc", "share", "correlation", "ratio", "p", "fdr", "fact"
]
Relation = Literal["=", "<", ">"]

# What a test must fall below. GSEA calls a set at an FDR of a quarter.
LEVELS: dict[Kind, float] = {"p": 0.05, "fdr": 0.25}


class Tolerance(NamedTuple):
    covers: str
    in_words: str
    agrees: Callable[[float, float], bool]


def _within(distance: float) -> Callable[[float, float], bool]:
    return lambda paper, ours: abs(ours - paper) <= distance + 1e-12


def _within_share(share: float, at_least: float = 0) -> Callable[[float, float], bool]:
    return lambda paper, ours: abs(ours - paper) <= max(at_least, share * abs(paper)) + 1e-12


def _same_ratio(paper: float, ours: float) -> bool:
    return ours > 0 and (paper > 1) == (ours > 1) and abs(log(ours / paper)) <= log(1.25)


def _same_call(kind: Kind) -> Callable[[float, float], bool]:
    return lambda paper, ours: (paper < LEVELS[kind]) == (ours < LEVELS[kind])


TOLERANCES: dict[Kind, Tolerance] = {
    "patients": Tolerance("patients, deaths", "within 2%, or one patient", _within_share(0.02, 1)),
    "count": Tolerance("genes, pairs, clusters", "within 10%", _within_share(0.1)),
    "value": Tolerance("λ, cut-offs, VIF, NES", "within 10%", _within_share(0.1)),
    "auc": Tolerance("AUC, C", "within 0.03", _within(0.03)),
    "share": Tolerance("proportions, accuracy", "within 0.05", _within(0.05)),
    "correlation": Tolerance("correlations", "within 0.05", _within(0.05)),
    "ratio": Tolerance(
        "hazard ratios and their limits", "on the same side of 1, within 1.25-fold", _same_ratio
    ),
    "p": Tolerance(
        "p-values",
        "on the same side of 0.05 and, if below it, in the same direction",
        _same_call("p"),
    ),
    "fdr": Tolerance("GSEA's FDR", "likewise, at 0.25", _same_call("fdr")),
    "fact": Tolerance("statements (1 is yes, 0 is no)", "the same", _within(0)),
}


def is_reproduced(
    kind: Kind, relation: Relation, paper: float, ours: float, same_direction: bool = True
) -> bool:
    """A stated bound, such as "> 0.7", must be met; that of a p-value only gives its side."""
    if kind in LEVELS:
        stated = paper / 2 if relation == "<" else paper
        return TOLERANCES[kind].agrees(stated, ours) and (same_direction or ours >= LEVELS[kind])
    if relation != "=":
        return ours < paper if relation == "<" else ours > paper
    return TOLERANCES[kind].agrees(paper, ours)
