"""How well probabilities tell true tuples from false ones."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
Truths = NDArray[np.bool_]
_BINS = 10
_THRESHOLDS = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9)


@dataclass(frozen=True)
class Cut:
    """Of the tuples at or above `threshold`: their share of all, and the share of them that is true."""

    threshold: float
    kept: float
    precision: float


def auc(values: Values, true: Truths) -> float | None:
    """The chance that a true tuple outscores a false one, a tie being half. None without both kinds."""
    if true.all() or not true.any():
        return None
    false = np.sort(values[~true])
    below = np.searchsorted(false, values[true], "left") + np.searchsorted(false, values[true], "right")
    return float(below.mean() / (2 * len(false)))


def auc_within(groups: NDArray[np.str_], values: Values, true: Truths) -> float | None:
    """The mean of each group's own AUC, weighted by its rows. A group of one kind has none."""
    members = (groups == name for name in np.unique(groups))
    found = [(area, rows.sum()) for rows in members if (area := auc(values[rows], true[rows])) is not None]
    return float(np.average([area for area, _ in found], weights=[n for _, n in found])) if found else None


def calibration_error(values: Values, true: Truths) -> float:
    """The gap between probability and share of truths in ten bins of equal width, weighted by rows."""
    bins = np.minimum(values * _BINS, _BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, values - true)).sum() / len(values))


def best_threshold(values: Values, true: Truths) -> float:
    """The threshold with the best accuracy, halfway between two values."""
    distinct, places = np.unique(values, return_inverse=True)
    gains = np.bincount(places, np.where(true, -1, 1)).cumsum()  # of rejecting up to each value
    edges = np.concatenate([[0.0], (distinct[:-1] + distinct[1:]) / 2, [np.nextafter(distinct[-1], 2)]])
    return float(edges[np.concatenate([[0], gains]).argmax()])


def cuts(values: Values, true: Truths) -> list[Cut]:
    kept = ((threshold, values >= threshold) for threshold in _THRESHOLDS)
    return [Cut(at, float(rows.mean()), float(true[rows].mean())) for at, rows in kept if rows.any()]
