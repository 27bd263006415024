import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from vesica.errors import NotApplicableError
from vesica.tables import SAMPLE_SCORES
from vesica_plugins.analyses.mutations import (
    MUTATION_FREQUENCIES,
    MUTATION_TESTS,
    WATERFALL_CALLS,
    WATERFALL_SAMPLES,
    mutations,
)
from vesica_plugins.analyses.tmb import tmb
from vesica_plugins.score_families import UNSCORED

MISSENSE = "Missense_Mutation"


def calls(*rows):
    """Each is (sample number, gene, class, position)."""
    schema = {"sample": pl.String, "symbol": pl.String, "classification": pl.String}
    return pl.DataFrame(
        [(f"S{sample}", *rest) for sample, *rest in rows],
        schema | {"start_position": pl.Int64},
        orient="row",
    ).with_columns(
        chromosome=pl.lit("1"),
        reference_allele=pl.lit("C"),
        tumour_allele=pl.lit("T"),
        protein_change=pl.lit(None, pl.String),
    )


def burden(cohort, **options):
    return tmb(cohort, **options).tables[SAMPLE_SCORES]["value"].to_numpy()


def test_quiet_samples_stay_in_the_denominator_and_unsequenced_ones_do_not(assayed):
    rows = calls((0, "TP53", MISSENSE, 5), (1, "TP53", MISSENSE, 5), (2, "TP53", "Silent", 9))
    cohort = assayed("mutations", rows, patients=5, tested=4)

    frequencies = mutations(cohort).tables[MUTATION_FREQUENCIES]

    assert frequencies.select("symbol", "altered", "tested").rows() == [("TP53", 2, 4)]
    assert_allclose(burden(cohort), [1 / 38, 1 / 38, 0, 0, np.nan])
    assert tmb(cohort).tables[UNSCORED].rows() == [("S4", "tmb", "the sample was not sequenced")]


def test_a_call_counts_once_when_repeated_or_annotated_to_two_genes(assayed):
    rows = calls(
        *[(0, "A", MISSENSE, 5)] * 2,
        (0, "B", MISSENSE, 5),
        (0, "A", "Nonsense_Mutation", 6),
        (1, "A", MISSENSE, None),
        (1, "B", MISSENSE, None),
    )
    cohort = assayed("mutations", rows, patients=2)
    cells = mutations(cohort).tables[WATERFALL_CALLS].filter(sample="S0")
    assert_allclose(burden(cohort, megabases=2), [1, 1])
    assert cells.select("symbol", "kind").rows() == [("A", "several"), ("B", "missense")]


def test_a_cohort_with_only_silent_calls_has_no_burden_and_no_mutated_gene(assayed):
    cohort = assayed("mutations", calls((0, "A", "Silent", 1)), 2, groups=["low", "high"])
    assert_allclose(burden(cohort), 0)
    assert set(mutations(cohort, groups="risk").tables) == {WATERFALL_SAMPLES}


def test_a_targeted_panel_is_not_divided_by_an_exome(assayed):
    rows = calls(*[(i % 20, f"G{i % 30}", MISSENSE, i) for i in range(200)])
    cohort = assayed("mutations", rows, patients=20)
    with pytest.raises(NotApplicableError, match=r"only 30 genes.*--megabases"):
        tmb(cohort)
    assert_allclose(burden(cohort, megabases=0.8), 12.5)


def test_calls_without_a_class_are_not_taken_for_silent(assayed):
    with pytest.raises(NotApplicableError, match="have no class"):
        tmb(assayed("mutations", calls((0, "A", "Unknown", 1)), patients=1))


def test_two_groups_are_tested_against_the_reference(assayed):
    carriers = {"COMMON": [*range(5), *range(30, 50)], "RARE": range(30, 36), "ONCE": [0]}
    rows = calls(*[(s, gene, MISSENSE, len(gene)) for gene, who in carriers.items() for s in who])
    cohort = assayed("mutations", rows, 61, groups=["low"] * 30 + ["high"] * 30 + [None])

    common, rare = mutations(cohort, groups="risk").tables[MUTATION_TESTS].iter_rows(named=True)

    chi_square = stats.chi2_contingency([[5, 25], [20, 10]], correction=False)
    assert (common["symbol"], common["most_in"], common["reference"]) == ("COMMON", "high", "low")
    assert_allclose(
        [common[key] for key in ("odds_ratio", "ci_low", "ci_high", "p_value", "fdr")],
        [10, 2.94101, 34.0019, chi_square.pvalue, 2 * chi_square.pvalue],
        rtol=1e-3,
    )
    assert rare["p_value"] == pytest.approx(stats.fisher_exact([[0, 30], [6, 24]]).pvalue)
    assert np.isnan(rare["odds_ratio"])
    assert "nobody" in rare["reason"]


def test_three_groups_get_a_p_value_and_no_odds_ratio(assayed):
    rows = calls(*[(s, "A", MISSENSE, 1) for s in range(20, 38)])
    cohort = assayed("mutations", rows, 60, groups=list(np.repeat(["a", "b", "c"], 20)))
    [test] = mutations(cohort, groups="risk").tables[MUTATION_TESTS].iter_rows(named=True)
    assert (test["most_in"], test["difference"]) == ("b", 0.9)
    assert test["p_value"] == pytest.approx(stats.chi2_contingency([[0, 18, 0], [20, 2, 20]])[1])
    assert np.isnan(test["odds_ratio"])


def test_one_group_among_the_sequenced_cannot_be_compared(assayed):
    rows = calls((0, "A", MISSENSE, 1))
    cohort = assayed("mutations", rows, 3, tested=2, groups=["low", "low", "high"])
    with pytest.raises(NotApplicableError, match="two groups"):
        mutations(cohort, groups="risk")


def test_a_score_is_split_at_the_median_of_the_whole_cohort(assayed):
    rows = calls((0, "TP53", MISSENSE, 5), (4, "TP53", MISSENSE, 5), (5, "TP53", MISSENSE, 5))
    cohort = assayed("mutations", rows, patients=8, tested=6)
    result = mutations(cohort.with_variable("score", "risk", np.arange(8.0)), groups="risk")
    found = result.tables[MUTATION_FREQUENCIES].select("label", "altered", "tested")
    assert found.rows() == [("low", 1, 4), ("high", 2, 2)]
