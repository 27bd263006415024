"""The outer folds as rows, and in words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import groupby

import polars as pl

from vesica.cohort import Cohort
from vesica_plugins.discovery.nested import Tested, beats_chance, overall
from vesica_plugins.discovery.search import CLINICAL, DISCOVERED, Found
from vesica_plugins.methods.survival.arrays import Estimate


def candidate_rows(
    folds: Sequence[Tested], found: Found, frozen: Mapping[str, str]
) -> pl.DataFrame:
    best, won = overall(folds, DISCOVERED), Counter(fold.winners[DISCOVERED] for fold in folds)
    rows = []
    for name in dict.fromkeys(name for fold in folds for name in fold.c):
        c = overall(folds, name)
        row = {"candidate": name, "frozen_as": frozen.get(name)}
        figures = _interval(c.estimate, "c_index", "ci")
        if name != DISCOVERED:
            figures |= _interval(best.minus(c), "behind", "behind")
        if name in found.candidates:
            figures |= {"folds_won": won[name], "inner_c": found.candidates[name].inner_c}
        rows.append(row | figures)
    return pl.DataFrame(rows, infer_schema_length=None)


def _interval(estimate: Estimate, name: str, prefix: str) -> dict[str, float]:
    low, high = estimate.interval
    return {name: estimate.value, f"{prefix}_low": low, f"{prefix}_high": high}


def fit_rows(folds: Sequence[Tested]) -> pl.DataFrame:
    rows = [(f.split.repetition, f.split.fold, n, c.value) for f in folds for n, c in f.c.items()]
    return pl.DataFrame(rows, ["repetition", "fold", "candidate", "c_index"], orient="row")


def fold_rows(folds: Sequence[Tested], cohorts: Sequence[Cohort]) -> pl.DataFrame:
    everyone = pl.concat(c.patients.select("patient", cohort=pl.lit(c.name)) for c in cohorts)
    return pl.concat(
        everyone.filter(split.test).with_columns(repetition=split.repetition, fold=split.fold)
        for split in (fold.split for fold in folds)
    )


def shuffle_rows(shuffled: Sequence[Tested]) -> pl.DataFrame:
    rows = []
    for shuffle, folds in groupby(shuffled, lambda fold: fold.split.shuffle):
        c = overall(list(folds), DISCOVERED).estimate
        rows.append((shuffle, c.value, beats_chance(c)))
    return pl.DataFrame(rows, ["shuffle", "c_index", "is_found"], orient="row")


def in_words(folds: Sequence[Tested], shuffles: pl.DataFrame) -> str:
    c = overall(folds, DISCOVERED)
    low, high = c.estimate.interval
    figure = f"nested C {c.value:.3f} ({low:.3f} to {high:.3f})"
    if not beats_chance(c.estimate):
        said = [f"Found nothing: {figure}, which chance could give."]
    else:
        said = [f"Found a model: {figure}."]
        if CLINICAL in folds[0].c:
            clinical = overall(folds, CLINICAL)
            low, high = (gain := c.minus(clinical)).interval
            said.append(
                f"The covariates alone reach {clinical.value:.3f}, so expression"
                f" {'adds' if low > 0 else 'is not shown to add'} to them:"
                f" {gain.value:+.3f} ({low:+.3f} to {high:+.3f})."
            )
    if shuffles.height:
        said.append(
            f"On {shuffles.height} shuffles it averaged {shuffles['c_index'].to_numpy().mean():.3f}"
            f", and found nothing in {(~shuffles['is_found']).sum()}."
        )
    return " ".join(said)
