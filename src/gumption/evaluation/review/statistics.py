"""Intervals, agreement and significance, on plain arrays."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import special

Floats = NDArray[np.float64]
LEVEL = 0.05  # of the intervals and the tests
_SIGNS_A_STEP = 1 << 21


@dataclass(frozen=True)
class Agreement:
    """Over the `items` that two or more raters called true or false.

    `observed` is the chance that two raters of an item agree. Krippendorff's `alpha` and Fleiss' `kappa`
    discount chance, and are None if every verdict is the same.
    """

    items: int
    observed: float
    alpha: float | None
    kappa: float | None


def interval(sums: Floats, counts: Floats) -> tuple[float, float]:
    """Korn and Graubard's interval for a share, from each cluster's sum of scores and its size.

    It is Clopper and Pearson's, for as many independent trials as would vary as much as the clusters do.
    """
    clusters, total = len(counts), counts.sum()
    if clusters < 2:
        return 0.0, 1.0
    share = sums.sum() / total
    variance = clusters / (clusters - 1) * np.sum((sums - share * counts) ** 2) / total**2
    if 0 < share < 1:
        widening = special.stdtrit(clusters - 1, LEVEL / 2) / special.ndtri(LEVEL / 2)
        trials = min(total, share * (1 - share) / max(variance, 1e-300) / widening**2)
    else:  # nothing varies, so nothing shows that a cluster is more than one trial
        trials = clusters
    hits, misses = share * trials, (1 - share) * trials
    low = special.betaincinv(hits, misses + 1, LEVEL / 2) if hits else 0.0
    high = special.betaincinv(hits + 1, misses, 1 - LEVEL / 2) if misses else 1.0
    return float(low), float(high)


def agreement(votes: Floats) -> Agreement | None:
    """From [items, verdicts] counts. Items may have different numbers of raters."""
    votes = votes[votes.sum(1) > 1]
    if not len(votes):
        return None
    raters, total = votes.sum(1), votes.sum()
    observed = float(np.sum((votes * (votes - 1)).sum(1) / (raters - 1)) / total)
    chance = float(np.sum((votes.sum(0) / total) ** 2))
    if chance == 1:
        return Agreement(len(votes), observed, None, None)
    kappa = (observed - chance) / (1 - chance)
    return Agreement(len(votes), observed, float(1 - (1 - kappa) * (total - 1) / total), kappa)


def pitman(differences: Floats, permutations: int, seed: int) -> Floats:
    """Two-sided p-values of the paired permutation test, one for each column of [pairs, tests].

    Swapping a pair flips the sign of its difference, so a missing pair is a 0. A test with few enough pairs
    is exact. The others share their random signs, which makes them all one matrix product.
    """
    # Sums that equal the observed one count as extreme, whatever rounding did to them.
    observed = np.abs(differences.sum(0)) - 1e-9
    exact = np.count_nonzero(differences, axis=0) <= np.log2(permutations)
    values = np.empty(len(observed))
    for test in np.flatnonzero(exact):
        sums = np.zeros(1)
        for difference in filter(None, differences[:, test]):
            sums = np.concatenate([sums + difference, sums - difference])
        values[test] = np.mean(np.abs(sums) >= observed[test])
    if not exact.all():
        values[~exact] = _sampled(differences[:, ~exact], observed[~exact], permutations, seed)
    return values


def _sampled(differences: Floats, observed: Floats, permutations: int, seed: int) -> Floats:
    generator, pairs = np.random.default_rng(abs(seed)), len(differences)
    step = max(1, _SIGNS_A_STEP // max(differences.shape))
    extreme = np.ones(len(observed))  # the observed arrangement counts, so that no p-value is 0
    for start in range(0, permutations, step):
        swapped = generator.integers(2, size=(min(step, permutations - start), pairs), dtype=bool)
        extreme += np.sum(np.abs(differences.sum(0) - 2 * (swapped @ differences)) >= observed, axis=0)
    return extreme / (permutations + 1)


def holm(values: Floats) -> Floats:
    """P-values adjusted by the Holm-Bonferroni method."""
    order, adjusted = np.argsort(values), np.empty(len(values))
    adjusted[order] = np.maximum.accumulate(values[order] * np.arange(len(values), 0, -1))
    return np.minimum(adjusted, 1)
