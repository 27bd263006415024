import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from vesica_plugins.methods import deconvolution
from vesica_plugins.methods.cibersort import absolute_scores, cibersort, permutation_p
from vesica_plugins.methods.immune_scores import estimate_purity, immunophenoscore, ips_classes
from vesica_plugins.methods.nu_svr import BATCH, nu_svr

ORACLE = json.loads((Path(__file__).parent / "oracle" / "deconvolution.json").read_text())
R = {name: np.array(values) for name, values in ORACLE.items()}
SIGNATURE, MIXTURES = R["signature"], R["mixtures"]


def planted(samples=8, total=1.0):
    return total * np.random.default_rng(0).dirichlet(np.ones(5), samples).T


def test_nu_svr_has_e1071s_weights():
    design = (SIGNATURE - SIGNATURE.mean()) / SIGNATURE.std(ddof=1)
    responses = (MIXTURES - MIXTURES.mean(axis=0)) / MIXTURES.std(axis=0, ddof=1)
    assert_allclose(nu_svr(design, responses, 0.5), R["svr_weights"], atol=2e-5)


def test_cibersort_chooses_the_fit_that_r_chooses():
    fit = cibersort(SIGNATURE, MIXTURES)
    for name in ("fractions", "correlation", "rmse"):
        assert_allclose(getattr(fit, name), R[name], atol=2e-5)


def test_cibersort_finds_planted_fractions_despite_genes_that_the_tumour_expresses():
    mixtures = SIGNATURE @ planted()
    mixtures[:3] += 20 * mixtures.mean()
    assert_allclose(cibersort(SIGNATURE, mixtures).fractions, planted(), atol=0.03)


def test_a_samples_fractions_do_not_depend_on_the_others():
    others = np.random.default_rng(1).choice(MIXTURES.ravel(), (len(SIGNATURE), BATCH + 3))
    together = cibersort(SIGNATURE, np.column_stack([others, MIXTURES[:, 0]]))
    alone = cibersort(SIGNATURE, MIXTURES[:, :1])
    assert_allclose(together.fractions[:, -1], alone.fractions[:, 0], atol=1e-7)


@pytest.mark.parametrize("shape", [(5, 5), (12, 5), (60, 2)])
def test_nu_svr_converges_on_small_and_tied_problems(shape):
    counts = np.random.default_rng(2).poisson(1.0, (shape[0], 60)).astype(float)
    totals = cibersort(SIGNATURE[: shape[0], : shape[1]], counts).fractions.sum(axis=0)
    assert np.isfinite(totals).sum() > 15
    assert_allclose(totals[np.isfinite(totals)], 1)


def test_a_sample_that_expresses_no_signature_gene_has_no_fractions():
    fit = cibersort(SIGNATURE, np.column_stack([np.zeros(len(SIGNATURE)), MIXTURES[:, 0]]))
    assert np.isnan(fit.fractions[:, 0]).all()
    assert np.isfinite(fit.fractions[:, 1]).all()


def test_permutation_p_is_small_for_mixtures_even_for_noise_and_never_zero():
    def p_values(mixtures):
        correlation = cibersort(SIGNATURE, mixtures).correlation
        return permutation_p(SIGNATURE, mixtures, correlation, 199, np.random.default_rng(0))

    noise = np.random.default_rng(3).lognormal(4, 1, (len(SIGNATURE), 100))
    assert_array_equal(p_values(SIGNATURE @ planted()), 1 / 200)
    assert np.nanmean(p_values(noise) < 0.05) < 0.12


def test_absolute_scores_follow_the_amount_of_immune_rna():
    mixtures = SIGNATURE @ planted(1) * [1, 3]
    totals = absolute_scores(cibersort(SIGNATURE, mixtures).fractions, mixtures, 10).sum(axis=0)
    assert_allclose(totals, np.median(mixtures, axis=0) / 10)
    assert totals[1] == pytest.approx(3 * totals[0])


def test_constrained_least_squares_equals_quadprog_inside_and_on_the_bound():
    proportions = deconvolution.mixing_proportions(SIGNATURE, MIXTURES)
    assert_allclose(proportions[:-1], R["proportions"], atol=1e-8)
    assert proportions[-1].min() == 0 < proportions[-1].max()


def test_epic_weighs_genes_by_their_steadiness():
    fractions = deconvolution.epic(SIGNATURE, R["variability"], MIXTURES, np.ones(6))
    assert_allclose(fractions[:-1], R["weighted_proportions"], atol=1e-8)


def test_epic_turns_shares_of_mrna_into_shares_of_cells():
    cells = np.vstack([planted(total=0.4), np.full(8, 0.6)])
    mrna = np.array([0.4, 1.4, 0.4, 0.13, 0.44, 0.4])
    shares = cells * mrna[:, None] / (mrna @ cells)
    fractions = deconvolution.epic(SIGNATURE, R["variability"], SIGNATURE @ shares[:-1], mrna)
    assert_allclose(fractions, cells, atol=1e-8)


def test_quantiseq_calls_a_sample_without_immune_rna_all_other():
    fractions = deconvolution.quantiseq(SIGNATURE, np.zeros((60, 1)), np.ones(5), 1, 2)
    assert_allclose(fractions[:, 0], [0, 0, 0, 0, 0, 1])


def test_timer_drops_a_negative_type_and_fits_the_rest_again():
    mixture = SIGNATURE @ [0.3, -0.05, 0.2, 0.4, 0.5]
    refitted = np.linalg.lstsq(np.delete(SIGNATURE, 1, axis=1), mixture)[0]
    abundances = deconvolution.timer(SIGNATURE, np.column_stack([mixture, 0 * mixture]))
    assert_allclose(abundances[:, 0], np.insert(refitted, 1, 0))
    assert_array_equal(abundances[:, 1], 0)


def test_xcell_removes_what_one_type_spills_into_another():
    spillover = np.array([[1, 0], [0.6, 1]])  # the first type raises the second's score
    enrichment = 700 + 5000 * np.sqrt([[0, 0.2, 0.2], [0, 0.06, 0.16]])
    scores = deconvolution.xcell(enrichment, np.full(2, 2.0), np.full(2, 0.5), spillover)
    assert_allclose(scores, [[0, 0.2, 0.2], [0, 0, 0.1]], atol=1e-12)


def test_purity_never_falls_as_a_tumour_gets_purer_and_is_never_negative():
    purity = estimate_purity(np.array([-6000, -110.273726115975, 7000]))
    assert_allclose(purity, [1, 0.8316075, np.nan], rtol=1e-6)


def test_ips_averages_genes_within_a_factor_before_factors_within_a_class():
    z = np.array([[1.0], [3.0], [6.0], [-1.0]])
    classes = ips_classes(z, ["a", "a", "b", "c"], ["EC", "EC", "EC", "SC"])
    assert classes == {"EC": [4], "SC": [-1]}
    assert_array_equal(immunophenoscore(np.array([-0.4, 0.16, 1.5, 2.84, 3.7])), [0, 1, 5, 9, 10])
