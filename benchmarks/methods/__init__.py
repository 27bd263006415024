"""Each method that has a peer and no benchmark of its own: arrays in memory, to the answer.

`CASES=limma,combat` runs only those. R's side of a case has the same name in cases.R.
CIBERSORT, ssGSEA (and so xCell), GSVA, the Cox screens, the LASSO and both clusterings have their
own. The two networks have no installable peer. The other analyses are arithmetic on a few columns,
or chains of these methods.
"""

import os
from collections.abc import Iterator

import numpy as np

from benchmarks.exchange import ask_r
from benchmarks.harness import Comparison, tcga, timed
from benchmarks.methods import expression, immune, learners
from benchmarks.methods.case import Case, Data

LONG_SECONDS = 2


def run() -> Iterator[Comparison]:
    data, chosen = Data(tcga()), os.environ.get("CASES")
    failures = []
    for make in (*expression.CASES, *immune.CASES, *learners.CASES):
        if not chosen or make.__name__ in chosen.split(","):
            try:
                yield _compared(make.__name__, make(data))
            except Exception as error:
                failures.append(error)
    if failures:
        raise ExceptionGroup("Some cases failed", failures)


def _compared(name: str, case: Case) -> Comparison:
    first, ours = timed(case.ours, repeats=1)
    seconds = min(first, timed(case.ours, repeats=1 if first > LONG_SECONDS else 3)[0])
    if callable(case.theirs):
        peer_seconds, theirs = timed(case.theirs, repeats=1)
    else:
        found = ask_r("methods/cases.R", name, LONG_SECONDS, **case.theirs)
        peer_seconds, theirs = found["seconds"], np.array(found["answer"], dtype=float)
    holds, note = case.agree(np.asarray(ours), theirs)
    assert holds, f"{case.job}: {note}"
    return Comparison(case.job, seconds, case.peer, peer_seconds, case.goal, note)
