"""Give each patient a subtype, by a published classifier or a frozen one of your own.

The published ones are consensus-mibc, uromol-2021, tcga-2017 and base47. The calls become a
grouping, and each class's correlation or probability the score NAME:CLASS. A weak call is
`unclassified`. A cohort with too few of the classifier's features is refused.
"""

from collections.abc import Iterator

import polars as pl

from vesica.analysis import BaseOptions, Result, analysis
from vesica.blocks import Block, Listing, Run
from vesica.cohort import Cohort
from vesica.errors import NotApplicableError, VesicaError
from vesica.library import similar
from vesica.tables import (
    SAMPLE_GROUPS,
    SAMPLE_SCORES,
    UNCLASSIFIED,
    Table,
    group_rows,
    integer,
    number,
    score_rows,
    text,
)
from vesica_plugins.classifiers.calls import Calls, tally
from vesica_plugins.classifiers.features import Scaling
from vesica_plugins.classifiers.frozen import apply_frozen
from vesica_plugins.classifiers.published import PUBLISHED, apply_published
from vesica_plugins.score_families import member_names
from vesica_plugins.validation.settings import UNKNOWN, settings_of

CLASSIFICATIONS = Table(
    "classifications",
    "One row per classifier and cohort that it was applied to.",
    name=text("The grouping."),
    classifier=text("The classifier."),
    scaling=text("single-sample, or cohort: then a call depends on the mix of the patients."),
    measure=text("correlation, with the separation level as confidence, or probability."),
    threshold=number("A patient whose best class has less is unclassified."),
    features=integer("The classifier's features."),
    found=integer("Of those, the ones that the cohort has."),
    share_found=number("Their share."),
    n=integer("Patients."),
    unclassified=integer("Of those, with a weak call or too few features."),
    note=text("A caution, such as tumours of another setting than the classifier's."),
)


class Options(BaseOptions):
    classifier: str
    """consensus-mibc, uromol-2021, tcga-2017, base47, or a frozen classifier."""
    name: str | None = None
    """The grouping's name; by default the classifier's."""
    scaling: Scaling | None = None
    """For a published classifier; by default single-sample, unless the values are gene-centred."""


def figures(run: Run) -> Iterator[Block]:
    columns = "classifier, scaling, found, features, share_found, n, unclassified, note"
    yield Listing("How the classifier was applied", run.select(CLASSIFICATIONS, columns))
    classes = "label, count(*) as patients, avg(confidence) as mean_confidence"
    calls = run.select(SAMPLE_GROUPS, classes) + "\ngroup by 1 order by 2 desc, 1"
    yield Listing("Its calls", calls)


@analysis(tables=[SAMPLE_GROUPS, SAMPLE_SCORES, CLASSIFICATIONS], figures=figures)
def classify(cohort: Cohort, options: Options) -> Result:
    name, calls = options.name or options.classifier, _calls(cohort, options)
    labels, is_cohort_scaled = calls.labels, calls.scaling == "cohort"
    scores = dict(zip(member_names(name, calls.classes), calls.scores.T, strict=True))
    row = {
        field: getattr(calls, field)
        for field in ("scaling", "measure", "threshold", "features", "found")
    }
    row |= {
        "name": name,
        "classifier": options.classifier,
        "share_found": calls.found / calls.features,
    }
    row |= {"n": len(cohort), "unclassified": labels.count(UNCLASSIFIED)}
    row["note"] = _caution(cohort, options.classifier)
    tables = {
        SAMPLE_GROUPS: group_rows(cohort.samples, name, labels, calls.confidence),
        SAMPLE_SCORES: score_rows(cohort.samples, scores, is_cohort_scaled=is_cohort_scaled),
        CLASSIFICATIONS: pl.DataFrame([row]),
    }
    how = "cohort-scaled" if is_cohort_scaled else "single-sample"
    summary = (
        f"{tally(labels)}; {how}, on {calls.found:,} of {calls.features:,} features"
        f" ({row['share_found']:.0%}). {row['note'] or ''}"
    )
    is_adapted = is_cohort_scaled and options.classifier in PUBLISHED
    return Result(tables, name=name, variant=how * is_adapted, summary=summary.strip())


def _calls(cohort: Cohort, options: Options) -> Calls:
    name, models = options.classifier, cohort.library.models
    if name in PUBLISHED:
        return apply_published(cohort, name, options.scaling)
    if name not in models:
        raise NotApplicableError(
            f"There is no classifier {name!r}{similar(name, [*PUBLISHED, *models])}: choose one of"
            f" {', '.join(PUBLISHED)}, or train one with `vesica run subtype-classifier`."
        )
    if options.scaling not in (None, models[name].document.get("scaling")):
        raise VesicaError(f"--scaling is part of the frozen {name}: train another to change it.")
    return apply_frozen(cohort, models[name])


def _caution(cohort: Cohort, classifier: str) -> str | None:
    made_for = PUBLISHED[classifier].setting if classifier in PUBLISHED else None
    alike = {made_for, UNKNOWN, "metastatic" if made_for == "mibc" else made_for}
    others = sum(setting not in alike for setting in settings_of(cohort))
    if made_for is None or not others:
        return None
    return f"It was made for {made_for.upper()}, which {others} of these tumours are not."
