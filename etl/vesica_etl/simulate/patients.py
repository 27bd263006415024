"""Simulated patients: their hidden factors, their clinical features and what becomes of them.

Times are in days. The hazards are exponential, so every planted hazard ratio is exact.
"""

import numpy as np
import polars as pl

from vesica.vocabulary import DAYS_PER
from vesica_etl.simulate.biology import Floats

YEAR = DAYS_PER["years"]
LOG_HAZARD_PER_RISK = 0.7
BCG_HAZARD_RATIO = 0.25  # in the progressing subtype; 1 in the others


def invasive(rng: np.random.Generator, prefix: str, size: int) -> pl.DataFrame:
    """Two subtypes. Risk, stage and age each raise the hazard of death."""
    people = _with_two_subtypes(rng, prefix, size)
    risk, age = people["risk"].to_numpy(), people["age"].to_numpy()
    spread = 0.3 * risk + rng.normal(size=size)
    t_stage = 2 + (spread > -0.4) + (spread > 1.0)
    nodes = np.where(spread + rng.normal(size=size) > 0.7, rng.integers(1, 3, size), 0)
    stage = np.where(nodes > 0, 4, np.minimum(t_stage, 3))
    hazard = np.exp(LOG_HAZARD_PER_RISK * risk + 0.4 * (stage - 3) + 0.02 * (age - 68))
    cancer_death = _wait(rng, 0.2 * hazard)
    death = np.minimum(cancer_death, _wait(rng, 0.035 * np.exp(0.06 * (age - 68))))
    progression = np.minimum(cancer_death, _wait(rng, 0.08 * hazard))
    seen = rng.uniform(1.5, 9, size) * YEAR
    return people.with_columns(
        t_stage=t_stage,
        n_stage=nodes,
        stage=stage,
        is_high_grade=risk + rng.normal(size=size) > -2,
        **_outcome("os", death, seen),
        **_outcome("dss", cancer_death, np.minimum(death, seen)),
        **_outcome("pfs", progression, np.minimum(death, seen)),
    )


def metastatic(rng: np.random.Generator, prefix: str, size: int) -> pl.DataFrame:
    """All on immunotherapy. A response is likelier with many mutations and a low risk."""
    people = _with_two_subtypes(rng, prefix, size)
    risk, burden = people["risk"].to_numpy(), rng.normal(size=size)
    benefit = 0.8 * burden - 0.7 * risk + rng.logistic(size=size)
    response = np.array(["PD", "SD", "PR", "CR"])[np.digitize(benefit, [0.3, 1.3, 2.7])]
    death = _wait(rng, np.exp(0.4 * risk - 1.4 * (benefit > 1.3)))
    return people.with_columns(
        response=np.where(rng.random(size) < 0.1, "NE", response),
        tmb=np.round(8 * np.exp(0.7 * burden)),
        **_outcome("os", death, rng.uniform(1.4, 2.05, size) * YEAR),
    )


def non_invasive(rng: np.random.Generator, prefix: str, size: int) -> pl.DataFrame:
    """Three subtypes. BCG is given at random, and helps the progressing subtype alone."""
    subtype = rng.choice(["progressing", "recurring", "quiet"], size, p=[0.36, 0.32, 0.32])
    progressing, recurring = subtype == "progressing", subtype == "recurring"
    risk = np.where(progressing, 0.3, -0.7) + rng.normal(0, 0.4, size)
    bcg = rng.random(size) < 0.5
    is_t1 = risk + rng.normal(size=size) > 0.2
    modifier = np.where(bcg & progressing, BCG_HAZARD_RATIO, 1) * np.exp(0.4 * is_t1)
    progression = _wait(rng, np.where(progressing, 0.22, 0.022) * modifier)
    relapse = _wait(rng, np.select([progressing, recurring], [0.2, 0.4], 0.08) * modifier)
    seen = rng.uniform(2.5, 9, size) * YEAR
    return _people(rng, prefix, size).with_columns(
        subtype=subtype,
        risk=risk,
        basal=np.full(size, -1.0),
        progressing=progressing,
        recurring=recurring,
        quiet=subtype == "quiet",
        bcg=bcg,
        is_t1=is_t1,
        is_high_grade=risk + rng.normal(size=size) > -0.1,
        **_outcome("pfs", progression, seen),
        **_outcome("rfs", np.minimum(relapse, progression), seen),
    )


def normal_tissue(rng: np.random.Generator, donors: pl.DataFrame) -> pl.DataFrame:
    """The factors of each donor's normal sample."""
    return donors.select("patient", "male").with_columns(
        normal=1.0, immune=rng.normal(0, 0.6, donors.height), risk=-0.5, basal=0.0
    )


def truth() -> list[pl.Expr]:
    """What was planted, as clinical columns."""
    return [pl.col("subtype").alias("true_subtype"), pl.col("risk").round(3).alias("true_risk")]


def months(column: str) -> pl.Expr:
    return (pl.col(column) / DAYS_PER["months"]).round(2)


def worded(column: str, yes: str, no: str) -> pl.Expr:
    return pl.when(pl.col(column)).then(pl.lit(yes)).otherwise(pl.lit(no))


def _people(rng: np.random.Generator, prefix: str, size: int) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "patient": [f"{prefix}{number:03}" for number in range(1, size + 1)],
            "age": rng.normal(68, 10, size).clip(35, 89).astype(int),
            "male": rng.random(size) < 0.74,
            **{factor: rng.normal(size=size) for factor in ("immune", "stroma", "hypoxia")},
        }
    )


def _with_two_subtypes(rng: np.random.Generator, prefix: str, size: int) -> pl.DataFrame:
    basal = np.where(rng.random(size) < 0.48, 1.0, -1.0)
    return _people(rng, prefix, size).with_columns(
        subtype=np.where(basal > 0, "basal", "luminal"),
        basal=basal,
        risk=0.72 * basal + rng.normal(0, 0.7, size),
    )


def _wait(rng: np.random.Generator, per_year: Floats) -> Floats:
    return rng.exponential(YEAR / per_year)


def _outcome(name: str, happens: Floats, seen_until: Floats) -> dict[str, np.ndarray]:
    days = np.ceil(np.minimum(happens, seen_until)).astype(int)
    return {f"{name}_days": days, name: happens <= seen_until}
