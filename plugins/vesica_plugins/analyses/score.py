"""Score a cohort with a frozen signature.

The score, and the risk group by the frozen cut-off, both take the signature's name.
"""

import numpy as np
import polars as pl

from vesica.analysis import BaseOptions, Result, analysis
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.tables import (
    SAMPLE_GROUPS,
    SAMPLE_SCORES,
    Table,
    flag,
    group_rows,
    integer,
    number,
    score_rows,
    text,
)
from vesica_plugins.signatures.freezing import completed
from vesica_plugins.signatures.scoring import Scored, first_few, risk_labels, score_cohort
from vesica_plugins.signatures.signature import Signature, Term

SIGNATURE_TERMS = Table(
    "signature_terms",
    "One row per scored cohort, signature and term.",
    signature=text("The signature."),
    position=integer("The term's place in the signature, from 0."),
    gene=text("The gene, as the signature names it."),
    other_gene=text("In a pair: the term is 1 where `gene` is strictly above this one."),
    coefficient=number("The term's weight."),
    is_used=flag("False where a partial score leaves it out."),
)


class Options(BaseOptions):
    signature: str
    """A name from `vesica list signatures`; `vesica validate FILE` adds your own."""
    partial: bool = False
    """Leave out terms whose genes the cohort lacks, and label the score as partial."""


@analysis(tables=[SAMPLE_SCORES, SAMPLE_GROUPS, SIGNATURE_TERMS])
def score(cohort: Cohort, options: Options) -> Result:
    signature = Signature.from_model(cohort.library.model(options.signature))
    if not signature.terms:
        raise NotApplicableError(f"{signature.name} is empty: its fit kept no gene.")
    scored = score_cohort(signature, cohort, partial=options.partial)
    scores, is_scaled = {signature.name: scored.values}, signature.transform == "cohort-z"
    tables = {
        SAMPLE_SCORES: score_rows(cohort.samples, scores, is_cohort_scaled=is_scaled),
        SIGNATURE_TERMS: _terms(scored),
    }
    summary = f"{np.isfinite(scored.values).sum()} of {len(cohort)} patients scored"
    if scored.missing:
        summary += f", without {first_few(scored.missing)}; no cut-off fits a partial score"
    elif cutoff := signature.cutoff or completed(signature, cohort.library).cutoff:
        labels = risk_labels(scored.values, cutoff.value)
        tables[SAMPLE_GROUPS] = group_rows(cohort.samples, signature.name, labels)
        summary += f"; {labels.count('high')} lie above {cutoff.value:.4g} ({cutoff.source})"
    return Result(tables, name=signature.name, variant=scored.variant, summary=summary + ".")


def _terms(scored: Scored) -> pl.DataFrame:
    used = set(scored.terms)
    rows = [
        (*((t.gene, t.other) if isinstance(t, Term) else (t.label, None)), t.weight, t in used)
        for t in scored.signature.terms
    ]
    schema = {"gene": pl.String, "other_gene": pl.String, "coefficient": float, "is_used": bool}
    terms = pl.DataFrame(rows, schema, orient="row").with_row_index("position")
    return terms.with_columns(signature=pl.lit(scored.signature.name))
