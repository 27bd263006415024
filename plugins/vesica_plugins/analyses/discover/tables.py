"""The result tables of a search."""

from vesica.tables import Table, flag, integer, number, text

_MODEL, _ENDPOINT = text("The name under which the winner is frozen."), text("The endpoint.")
_CANDIDATE = text(
    "A learner, alone or with the covariates, or a yardstick. `discovered` is whichever won the"
    " inner folds."
)
_REPETITION, _FOLD = integer("The repeat of the outer folds."), integer("The outer fold.")
DISCOVERY = Table(
    "discovery",
    "One row per search and candidate: Harrell's C in the outer folds.",
    model=_MODEL,
    endpoint=_ENDPOINT,
    candidate=_CANDIDATE,
    c_index=number("The mean over the outer folds, weighted by their events."),
    ci_low=number("The lower end of its approximate 95% interval."),
    ci_high=number("The upper end."),
    behind=number("The C of `discovered` less this one's, in the same folds."),
    behind_low=number("The lower end of that difference's approximate 95% interval."),
    behind_high=number("The upper end."),
    folds_won=integer("Outer folds whose inner folds chose it."),
    inner_c=number("Its C in the last search, on all patients. That chose it, so it flatters."),
    frozen_as=text("The signature that it became, if any."),
)
DISCOVERY_FITS = Table(
    "discovery_fits",
    "One row per search, outer fold and candidate.",
    model=_MODEL,
    endpoint=_ENDPOINT,
    repetition=_REPETITION,
    fold=_FOLD,
    candidate=_CANDIDATE,
    c_index=number("Harrell's C in the held-out patients."),
)
DISCOVERY_FOLDS = Table(
    "discovery_folds",
    "One row per search, repeat and patient: the fold that held the patient out.",
    model=_MODEL,
    endpoint=_ENDPOINT,
    repetition=_REPETITION,
    patient=text("The patient."),
    fold=_FOLD,
)
DISCOVERY_SHUFFLES = Table(
    "discovery_shuffles",
    "One row per search and shuffle of the outcomes.",
    model=_MODEL,
    endpoint=_ENDPOINT,
    shuffle=integer("The shuffle."),
    c_index=number("The nested C of `discovered`, over one repeat of the outer folds."),
    is_found=flag("Whether the search would have said that it found something."),
)
TABLES = (DISCOVERY, DISCOVERY_FITS, DISCOVERY_FOLDS, DISCOVERY_SHUFFLES)
