import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.inter_rater import fleiss_kappa
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from gumption.evaluation.review.statistics import agreement, holm, interval, pitman


def scipy_p(first, second, resamples):
    def gap(first, second, axis):
        return np.mean(first - second, axis=axis)

    return stats.permutation_test(
        (first, second), gap, permutation_type="samples", n_resamples=resamples, rng=0
    ).pvalue


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=2, max_size=8))
def test_a_small_test_is_exact_even_with_ties(pairs):
    first, second = np.array(pairs, float).T
    (found,) = pitman(
        (first / 5 - second / 5)[:, None], 100_000, seed=0
    )  # fifths are rounded; scipy's are not
    assert found == pytest.approx(scipy_p(first, second, np.inf))


def test_sampled_p_values_agree_with_scipy_and_the_sign_test():
    generator = np.random.default_rng(0)
    first, second = generator.random((2, 40))
    signs = np.where(np.arange(40) < 27, 0.2, -0.2)
    differences = np.stack([first + 0.1 - second, signs, np.ones(40), np.zeros(40)], axis=1)
    found = pitman(differences, 100_000, seed=0)
    assert found[0] == pytest.approx(scipy_p(first + 0.1, second, 10_000), abs=0.015)
    assert found[1] == pytest.approx(stats.binomtest(27, 40).pvalue, abs=0.002)
    assert found[2:].tolist() == [1 / 100_001, 1]
    assert np.array_equal(found, pitman(differences, 100_000, seed=0))
    assert not np.array_equal(found, pitman(differences, 100_000, seed=1))


def test_holm_is_that_of_statsmodels():
    values = np.round(np.random.default_rng(0).random(50) ** 5, 3)  # with ties, and on both sides of the cap
    assert holm(values) == pytest.approx(multipletests(values, method="holm")[1])


def clustered(generator, clusters):
    """Scores that are true 70% of the time, and much alike within a cluster."""
    counts = generator.integers(1, 20, clusters)
    return generator.binomial(counts, generator.beta(1.4, 0.6, clusters)).astype(float), counts.astype(float)


def test_the_interval_follows_the_cluster_robust_variance_of_statsmodels():
    sums, counts = clustered(np.random.default_rng(1), 30)
    scores = (
        np.concatenate([np.arange(count) < total for total, count in zip(sums, counts, strict=True)]) * 1.0
    )
    groups = np.repeat(np.arange(30), counts.astype(int))
    fit = OLS(scores, np.ones(len(scores))).fit(cov_type="cluster", cov_kwds={"groups": groups})
    share = scores.mean()
    trials = share * (1 - share) / fit.bse[0] ** 2 * (stats.norm.ppf(0.975) / stats.t.ppf(0.975, 29)) ** 2
    assert trials < len(scores) / 2
    assert interval(sums, counts) == pytest.approx(proportion_confint(share * trials, trials, method="beta"))


@pytest.mark.parametrize("clusters", [10, 50])
def test_intervals_hold_the_truth_as_often_as_they_claim(clusters):
    generator = np.random.default_rng(2)
    found = [interval(*clustered(generator, clusters)) for _ in range(1000)]
    assert 0.935 <= np.mean([low <= 0.7 <= high for low, high in found]) <= 0.99


def test_unanimous_verdicts_leave_doubt():
    counts = np.full(8, 50.0)
    assert interval(counts, counts) == pytest.approx(stats.binomtest(8, 8).proportion_ci())
    assert interval(0 * counts, counts) == pytest.approx(stats.binomtest(0, 8).proportion_ci())
    assert interval(np.array([3.0]), np.array([5.0])) == (0, 1)


def test_kappa_is_that_of_statsmodels():
    generator = np.random.default_rng(3)
    yes = generator.binomial(5, generator.random(60))
    votes = np.stack([yes, 5 - yes], axis=1).astype(float)
    assert agreement(votes).kappa == pytest.approx(fleiss_kappa(votes))


def test_alpha_follows_its_definition_with_uneven_raters():
    units = [[1, 1, 0], [0, 0], [1], [1, 1, 1, 1], [0, 1], [], [0, 0, 0, 1]]
    paired = [unit for unit in units if len(unit) > 1]
    values = [value for unit in paired for value in unit]
    observed = sum(sum(a != b for a in u for b in u) / (len(u) - 1) for u in paired) / len(values)
    expected = sum(a != b for a in values for b in values) / len(values) / (len(values) - 1)
    found = agreement(np.array([[unit.count(1), unit.count(0)] for unit in units], float))
    assert (found.items, found.observed, found.alpha) == pytest.approx(
        (5, 1 - observed, 1 - observed / expected)
    )


def test_agreement_that_cannot_be_measured_is_none():
    assert agreement(np.array([[1.0, 0], [0, 1]])) is None
    assert agreement(np.array([[2.0, 0], [3, 0]])).alpha is None
