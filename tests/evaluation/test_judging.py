import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gumption.evaluation.judging import auc, auc_within, best_threshold, calibration_error

rows = st.lists(st.tuples(st.integers(0, 8).map(lambda n: n / 8), st.booleans()), min_size=1, max_size=30)


@settings(derandomize=True, deadline=None)
@given(rows)
def test_auc_and_threshold_match_brute_force(pairs):
    values, true = map(np.array, zip(*pairs, strict=True))
    wins = [(a > b) + (a == b) / 2 for a in values[true] for b in values[~true]]
    assert auc(values, true) == (pytest.approx(np.mean(wins)) if wins else None)
    best = max(((values >= threshold) == true).sum() for threshold in (*values, 2))
    assert ((values >= best_threshold(values, true)) == true).sum() == best


def test_a_relations_share_of_truths_earns_nothing_within_relations():
    relations = np.array(list("aaaabbbbcc"))
    values, true = np.array([0.9] * 4 + [0.1] * 4 + [0.5] * 2), np.array([1, 1, 1, 0, 0, 0, 0, 1, 1, 1], bool)
    assert auc(values, true) > 0.7 and auc_within(relations, values, true) == 0.5


def test_calibration_error_weights_each_bin_by_its_rows():
    values, true = np.array([1.0, 0.9, 0.95, 0.2]), np.array([True, True, False, False])
    assert calibration_error(values, true) == pytest.approx((0.85 + 0.2) / 4)
