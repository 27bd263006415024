"""The three regression studies on TCGA-BLCA: the whole command, against an R script of its steps.

vesica's time runs from start to exit, with nothing reused, and includes reading the warehouse and
storing every table. R starts with the data in memory, stores nothing, and validates with fewer
metrics. Neither draws, and neither tests in another cohort. R's time includes loading its
packages, and its glmnet gets a shortened path (see steps.R). `STUDIES=pyroptosis` runs only that.
"""

import os
from collections.abc import Iterator

from benchmarks.exchange import ask_r
from benchmarks.harness import VESICA, Comparison, measured, warehouse
from benchmarks.studies import inputs
from benchmarks.studies.checks import disagreements

COHORT = "tcga-blca"
# What R is handed, and the shares of its steps that are timed and scaled.
STUDIES = {
    "pyroptosis": (inputs.of_pyroptosis, "1 of 30 NMF runs a rank, ssGSEA of 1/8 of the samples"),
    "immune-pairs": (inputs.of_immune_pairs, "20 of 1,000 permutations"),
    "lncrna-pairs": (inputs.of_lncrna_pairs, "10 of 1,000 LASSOs, xCell of 1/16 of the samples"),
}
_HONEST = """select max(seconds), count(*) filter (where kind <> 'apparent' and not is_empty)
from honest_fits join runs using (run_id) where model = %s and honest_fits.variant = ''"""


def run() -> Iterator[Comparison]:
    problems = []
    for study in filter(None, os.environ.get("STUDIES", ",".join(STUDIES)).split(",")):
        with warehouse().transaction() as db:
            db.execute("update core.runs set request = '' where request <> ''")
        seconds = measured(VESICA, "study", study, "--cohort", COHORT).seconds
        try:
            yield from beside_r(study, seconds)
        except Exception as error:
            problems.append(error)
    if problems:
        raise ExceptionGroup("Some studies failed", problems)


def beside_r(study: str, seconds: float) -> Iterator[Comparison]:
    cohort, (inputs_of, shares) = warehouse().library.cohort(COHORT), STUDIES[study]
    honest, reruns = warehouse().query(_HONEST, [f"{study}-rebuilt"]).row(0)
    peer = ask_r(f"studies/{study}.R", **inputs_of(cohort), reruns=reruns)
    apart = disagreements(study, peer["answers"], cohort.samples[0])
    assert not apart, f"{study} differs from R in {apart}"
    steps = peer["seconds"]
    whole, rerunning = sum(steps.values()), steps.pop("honest figure")
    longest = ", ".join(f"{s} {steps[s]:.0f} s" for s in sorted(steps, key=steps.get)[:-4:-1])
    note = (
        f"{len(peer['answers'])} steps agree; R ran for {peer['timed_seconds']:.0f} s, scaled from"
        f" {shares}, and 1 of {reruns} reruns"
    )
    yield Comparison(f"vesica study {study}", seconds, "R script", whole, 10, note)
    job, note = f"{study} without its honest figure", f"R's longest: {longest}"
    yield Comparison(job, seconds - honest, "R script", whole - rerunning, 10, note)
