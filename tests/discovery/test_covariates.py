from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from vesica.errors import NotApplicableError
from vesica.library import Library
from vesica_plugins.discovery.covariates import baseline_columns, design, encode, read_covariates
from vesica_plugins.portable.document import to_json
from vesica_plugins.signatures.scoring import score_cohort
from vesica_plugins.signatures.signature import Signature, Term, Training
from vesica_plugins.signatures.terms import Covariate
from vesica_plugins.validation.chance import random_scores
from vesica_plugins.validation.clinic import adjust
from vesica_plugins.validation.options import Options
from vesica_plugins.validation.subject import Analysed, find_subject

HISTOLOGY = ["Urothelial"] * 100 + ["Small cell"] * 49 + ["Seen by Dr Jones, MRN 4711"]


def with_columns(cohort, **columns):
    for name, values in columns.items():
        cohort = cohort.with_variable("column", name, (values * len(cohort))[: len(cohort)])
    return cohort


def model_of(cohort, name, *genes):
    """The column's terms have the weights 1, 2, …"""
    terms = encode(read_covariates([cohort], [name], []))
    terms = [term.model_copy(update={"weight": i + 1.0}) for i, term in enumerate(terms)]
    return Signature(name="m", title="m", kind="composite", terms=(*terms, *genes))


@pytest.mark.parametrize(
    "spelled", [["YES", "NO"], ["Present", "absent "], [1, 0], [True, False], ["y", "N"]]
)
@pytest.mark.parametrize("trained", [["Yes", "no", "yes", "No"], [1, 0]])
def test_yes_and_no_match_in_any_spelling(simulate, trained, spelled):
    model = model_of(with_columns(simulate(), lvi=trained), "lvi")
    assert score_cohort(model, with_columns(simulate(n=2), lvi=spelled)).values.tolist() == [1, 0]


def test_classes_match_whatever_their_case_and_spacing_and_unknown_is_no_class(simulate):
    model = model_of(with_columns(simulate(), histology=HISTOLOGY), "histology")
    new = with_columns(simulate(n=4), histology=["small-CELL", " urothelial", "Not reported", None])
    mean = (49 + 2 * 100) / 150
    assert score_cohort(model, new).values == pytest.approx([1, 2, mean, mean])


@pytest.mark.parametrize(
    ("trained", "new", "cause"),
    [
        (HISTOLOGY, ["TCC", "Small cell"], "x is 'TCC', and the model knows 'Small cell', 'Uroth"),
        (["yes", "no"], [1, 2], "x is 2, and the model knows 'no', 'yes'"),
        ([1.5, 2.5, 4.0], [">3", "2"], "which is no number"),
        ([*[1.0] * 30, 900.0], [-999, 1], "x is -999, which is below zero"),
    ],
)
def test_a_value_that_the_model_does_not_know_is_refused_by_name(simulate, trained, new, cause):
    model = model_of(with_columns(simulate(), x=trained), "x", Term(gene="G0", weight=1))
    cohort = with_columns(simulate(n=2), x=new)
    with pytest.raises(NotApplicableError, match=cause):
        score_cohort(model, cohort)
    partial = score_cohort(model, cohort, partial=True)
    assert cause in partial.missing[0] and len(partial.terms) == 1


def test_a_rare_class_is_scored_but_not_exported_in_words(simulate):
    cohort = with_columns(simulate(), histology=HISTOLOGY)
    text = to_json(model_of(cohort, "histology").to_model(), Library())
    assert "jones" not in text.lower()
    assert score_cohort(Signature.model_validate_json(text), cohort).values[-1] == 0


def test_a_model_of_format_1_keeps_its_scores_and_refuses_strange_classes(simulate):
    def scores(levels, new, name="new"):
        terms = [Covariate(covariate="x", weight=1, levels=(lv,), unknown=0.5) for lv in levels]
        training = Training(cohorts=("own",))
        model = Signature(name="m", title="m", kind="composite", terms=terms, training=training)
        return score_cohort(model, with_columns(simulate(n=2, name=name), x=new)).values.tolist()

    assert scores(["YES"], ["yes", "No"]) == scores(["smoker"], ["Smoker", "never"]) == [1, 0]
    assert scores(["a", "b"], ["a", "rare"], "own") == [1, 0]
    for levels, new in [(["YES"], ["yes", "maybe"]), (["a", "b"], ["a", "c"])]:
        with pytest.raises(NotApplicableError, match=f"x is '{new[1]}'"):
            scores(levels, new)


def test_uncounted_nodes_are_positive_and_no_worse():
    trained = pl.DataFrame({"column:n_stage": ["N0"] * 20 + ["N1"] * 10 + ["N2"] * 10})
    new = pl.DataFrame({"column:n_stage": ["N0", "N+", "N3"]})
    assert design(encode(trained), new).tolist() == [[0, 1, 1], [0, 0.25, 1]]


def test_race_enters_only_where_it_is_named(simulate):
    names = ["Race", "self_reported_race", "patientRace", "ethnicity.demographic", "tracer"]
    cohort = with_columns(simulate(), **{name: ["a", "b"] for name in names})
    assert baseline_columns([cohort]) == ["age", "stage", "tracer"]
    assert model_of(cohort, "Race").covariate_names == ["Race"]


def test_a_default_covariate_must_be_coded_alike_in_every_cohort(simulate):
    first = with_columns(simulate(), lvi=["YES", "NO"], histology=HISTOLOGY)
    second = with_columns(simulate(1), lvi=[1, 0], histology=["TCC", "SCC"])
    assert baseline_columns([first, second]) == ["age", "stage", "lvi"]
    assert read_covariates([first, second], ["lvi"], []).n_unique() == 2


def test_a_signature_gets_no_credit_for_its_own_covariates(simulate):
    cohort = simulate(n=300, effect=1.5)
    cohort = with_columns(cohort, nodes=cohort.matrix().values[0].tolist())

    def judged(*genes):
        model = model_of(cohort, "nodes", *genes).to_model()
        known, options = (
            replace(cohort, library=Library(models={"m": model})),
            Options(signature="m"),
        )
        subject = find_subject(known, options)
        patients = Analysed.of(known, subject, "os")
        return adjust(subject, patients, options), random_scores(subject, patients, options)

    useless, reason = judged(Term(gene="G20", weight=0.1))
    assert np.abs(useless.signed_z) < 1.96 and "would beat random genes by those alone" in reason
    assert judged(Term(gene="G2", weight=0.5))[0].signed_z > 4
    assert "only clinical covariates" in judged()[0]
