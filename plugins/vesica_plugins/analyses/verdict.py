"""Pool a signature's stored validations into its verdict.

Does it hold, does it beat random signatures, does it add to the clinic? Only independent external
cohorts of one endpoint and one setting count. Simulated cohorts, partial scores and subsets of
patients have verdicts of their own.
"""

import polars as pl

from vesica import variants
from vesica.analysis import BaseOptions, Result, pooled_analysis
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError
from vesica.vocabulary import Endpoint
from vesica_plugins.signatures.scoring import score_cohort
from vesica_plugins.signatures.signature import find_signature
from vesica_plugins.signatures.training import patient_keys
from vesica_plugins.validation.current import current_evidence
from vesica_plugins.validation.findings import Findings, Row
from vesica_plugins.validation.pool import judge
from vesica_plugins.validation.tables import VALIDATION_COHORTS
from vesica_plugins.validation.verdict_tables import POOLED_ESTIMATES, VERDICT_COHORTS, VERDICTS

_TABLES = (VERDICTS, POOLED_ESTIMATES, VERDICT_COHORTS)
_APART = ("is_simulated", "variant", "setting")
_MOST_GENES_NAMED = 4


class Options(BaseOptions):
    signature: str
    """What `validate` was run on."""
    endpoint: Endpoint = "os"
    """The endpoint."""
    explain: list[str] | None = None
    """Say which genes are lacking only for these cohorts; by default, for all that gave nothing."""


@pooled_analysis(tables=_TABLES)
def verdict(cohorts: list[Cohort], options: Options) -> Result:
    evidence, found = _evidence(cohorts, options), Findings(signature=options.signature)
    validated = set(evidence["cohort"])
    patients = {cohort.name: patient_keys(cohort) for cohort in cohorts if cohort.name in validated}
    for values, rows in evidence.sort(*_APART, "cohort").group_by(_APART, maintain_order=True):
        judge(found, dict(zip(_APART, values, strict=True)), rows.to_dicts(), patients)
    for cohort in cohorts:
        if cohort.name not in validated:
            row = {"cohort": cohort.name, "is_simulated": cohort.is_simulated, "variant": ""}
            found.row(VERDICT_COHORTS, row, is_pooled=False, reason=_why_absent(cohort, options))
    tables = found.frames(*_TABLES)
    lines = [
        f"{', '.join(filter(None, [setting, 'simulated' * is_simulated, variant]))}: {reason}"
        for is_simulated, variant, setting, reason in tables[VERDICTS][*_APART, "reason"].rows()
    ]
    return Result(tables, name=options.signature, summary="\n".join(lines))


def _evidence(cohorts: list[Cohort], options: Options) -> pl.DataFrame:
    frames = [
        current_evidence(
            cohort, signature=options.signature, endpoint=options.endpoint
        ).with_columns(cohort=pl.lit(cohort.name), is_simulated=cohort.is_simulated)
        for cohort in cohorts
    ]
    if not any(frame.height for frame in frames):
        raise NotApplicableError(
            f"{options.signature} has no validation for {options.endpoint}: run `vesica validate`."
        )
    rows = pl.concat(frames)
    # What was last said about a score's training holds for all its cohorts.
    rows = rows.filter(pl.col("basis") == pl.col("basis").sort_by("run_id").last())
    return _partial_scores_apart(rows, {cohort.name: cohort for cohort in cohorts})


def _partial_scores_apart(evidence: pl.DataFrame, cohorts: dict[str, Cohort]) -> pl.DataFrame:
    """Two scores of "2 of 3" terms are different scores where they lack different genes."""
    rows = evidence.sort("cohort").to_dicts()
    lacking: dict[str, dict[str, list[Row]]] = {}
    for row in (row for row in rows if row["variant"]):
        head = cohorts[row["cohort"]].results(VALIDATION_COHORTS, run_id=row["run_id"])
        genes = head["missing_genes"].item() or ""
        lacking.setdefault(row["variant"], {}).setdefault(genes, []).append(row)
    for variant, by_genes in lacking.items():
        for genes, alike in by_genes.items() if len(by_genes) > 1 else ():
            is_short = len(genes.split(", ")) <= _MOST_GENES_NAMED
            named = genes if is_short else f"the genes that {alike[0]['cohort']} lacks"
            for row in alike:
                row["variant"] = variants.combined(variant, f"without {named}")
    return pl.DataFrame(rows, evidence.schema)


def _why_absent(cohort: Cohort, options: Options) -> str:
    try:
        cohort.analysable(options.endpoint)
        is_asked = options.explain is None or cohort.name in options.explain
        if is_asked and (signature := find_signature(cohort.library, options.signature)):
            score_cohort(signature, cohort)
    except NotApplicableError as error:
        return str(error)
    return "It has not been validated here, as it now stands."
