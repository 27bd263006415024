"""Apply a signature to new samples, each by itself."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import polars as pl

from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.library import Library
from vesica_plugins.signatures.covariates import recorded_covariates
from vesica_plugins.signatures.freezing import for_new_patients
from vesica_plugins.signatures.reference import percentiles_of, term_matrix
from vesica_plugins.signatures.scoring import Scored, first_few, risk_labels, score_cohort
from vesica_plugins.signatures.signature import Signature

from .description import training_text
from .prediction import Prediction, samples_alike
from .risk import YEARS, clinical_doubts, survival_at, why_unlike

_COLUMNS = {
    "sample": pl.String,
    "score": pl.Float64,
    "group": pl.String,
    "percentile": pl.Float64,
    **{f"survival_{years}y": pl.Float64 for years in YEARS},
    "note": pl.String,
}


def predict_scores(
    signature: Signature,
    samples: Cohort,
    *,
    partial: bool = False,
    unlisted: Collection[str] = (),
    unlike: str | None = None,
) -> Prediction:
    """`samples.patients` has a column `tissue`.

    The `unlisted` have no row of covariates. `unlike` is a reason to withhold everyone's risks.
    """
    _check(signature, samples, partial)
    signature, rows, terms = for_new_patients(signature, samples.library), [], []
    rows += [{"sample": name, "note": "No score: no clinical row names it."} for name in unlisted]
    samples = samples.take(~samples.patients["sample"].is_in(list(unlisted)).to_numpy())
    refusals = []
    for group in _with_the_same_genes(signature, samples) if partial else [samples]:
        try:
            scored = score_cohort(signature, group, partial=partial, each_alone=True)
        except NotApplicableError as error:
            refusals.append(error)
            rows += [{"sample": name, "note": f"No score: {error}"} for name in group.samples]
            continue
        rows += _rows(scored, group, unlike)
        terms.append(_contributions(scored))
    if not terms:
        raise refusals[0]
    about = f"{signature.name} was trained on {training_text(signature.training)}."
    if signature.risk and signature.endpoint:
        about += f" Survival is {signature.endpoint}, for patients like those."
    contributions = pl.concat(terms).sort("sample", maintain_order=True)
    return Prediction(
        signature.name, about, pl.DataFrame(rows, _COLUMNS).sort("sample"), contributions
    )


def _check(signature: Signature, samples: Cohort, partial: bool) -> None:
    if signature.transform == "cohort-z":
        raise NotApplicableError(
            f"{signature.name} z-scores its genes within a cohort, so a patient's score would"
            " depend on the others: load the cohort, and use `vesica run score`."
        )
    if signature.is_empty:
        raise NotApplicableError(f"{signature.name} is empty: its fit kept no gene.")
    given = {term.covariate for term, *_ in recorded_covariates(signature, samples)}
    if not partial and (needed := [n for n in signature.covariate_names if n not in given]):
        raise NotApplicableError(
            f"{signature.name} needs {', '.join(needed)}: give them as columns of --clinical, or"
            f" as --covariate {needed[0]}=VALUE, where the value may be `unknown`."
        )


def _with_the_same_genes(signature: Signature, samples: Cohort) -> list[Cohort]:
    """A partial score leaves out what that sample lacks, whatever its neighbours have."""
    genes = samples.genes(list(samples.find_genes(signature.weighted_genes)))
    return samples_alike(samples, genes.values)


def _rows(scored: Scored, samples: Cohort, everyone: str | None) -> Iterator[dict[str, Any]]:
    signature, reference = scored.signature, scored.signature.reference
    unlike: list[str | None] = [None] * len(samples)
    if reference and not scored.missing and signature.weighted_genes:
        unlike = why_unlike(scored, reference, samples.layer().unit)
    clinic = clinical_doubts(signature, samples)
    for column, (sample, tissue) in enumerate(samples.patients["sample", "tissue"].iter_rows()):
        score, row = float(scored.values[column]), dict[str, Any](sample=sample)
        if np.isnan(score):
            why = scored.unread.get(column) or f"it has no value for {_unmeasured(scored, column)}"
            yield row | {"note": f"No score: {why}."}
            continue
        if scored.missing:
            without = f"without {first_few(scored.missing)}; no cut-off or risk fits that"
            row |= {"score": score, "note": f"The score is {scored.variant}, {without}."}
        else:
            reason = everyone or unlike[column] or clinic[column].unlike
            reason = "it is normal tissue" if tissue == "normal" else reason
            row |= _place(signature, score) | _risks(signature, score, reason, samples)
        if unrecorded := clinic[column].unrecorded:
            filled = f"Not recorded, and taken as the training mean: {', '.join(unrecorded)}."
            row["note"] = f"{row.get('note', '')} {filled}".lstrip()
        yield row


def _unmeasured(scored: Scored, column: int) -> str:
    genes = scored.genes.keep(np.isnan(scored.genes.values[:, column]))
    return ", ".join(gene for gene in scored.signature.weighted_genes if gene in genes.row_of)


def _place(signature: Signature, score: float) -> dict[str, Any]:
    row: dict[str, Any] = {"score": score}
    if signature.cutoff:
        row["group"] = risk_labels(np.array([score]), signature.cutoff.value)[0]
    if signature.reference:
        row["percentile"] = round(percentiles_of(np.array([score]), signature.reference)[0], 1)
    return row


def _risks(
    signature: Signature, score: float, unlike: str | None, samples: Cohort
) -> dict[str, Any]:
    if unlike:
        doubt = "Doubt its group and percentile too."
        return {"note": f"No risks, as it is unlike the training patients: {unlike}. {doubt}"}
    if not signature.reference:
        return {"note": f"No percentile or risks: {_why_no_reference(signature, samples.library)}."}
    if not signature.risk:
        return {"note": "No risks: the training cohort gives it no baseline hazard."}
    row = {f"survival_{years}y": survival_at(signature.risk, score, years) for years in YEARS}
    if None not in row.values():
        return row
    return {**row, "note": "No risks beyond the training patients' follow-up."}


def _why_no_reference(signature: Signature, library: Library) -> str:
    names = signature.training.cohorts if signature.training else ()
    if not names:
        return "there is no training cohort on record to hold it against"
    if not any(name in library.cohorts for name in names):
        return f"they need the training cohort, {names[0]}; see `vesica load --help`"
    return "too few of the training patients have a score"


def _contributions(scored: Scored) -> pl.DataFrame:
    """They add up to the score, and `above_mean` to its distance from the training mean."""
    signature, values = scored.signature, term_matrix(scored).T
    known = signature.reference.term_means if signature.reference else ()
    mean_of = dict(zip(signature.terms, known, strict=False))
    weights = np.array([term.weight for term in scored.terms])
    means = np.array([mean_of.get(term, np.nan) for term in scored.terms])
    rows = {
        "sample": np.repeat(scored.genes.samples, len(weights)),
        "term": [term.label for term in scored.terms] * len(values),
        "value": values.ravel(),
        "weight": np.tile(weights, len(values)),
        # Adding 0 turns -0 into 0.
        "contribution": (weights * values).ravel() + 0.0,
        "above_mean": (weights * (values - means)).ravel() + 0.0,
    }
    return pl.DataFrame(rows).filter(pl.col("weight") != 0).fill_nan(None)
