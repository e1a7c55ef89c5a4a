"""Search and sum over all the trees of a sentence. A tree's score is the sum of its spans' scores."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F


def best_spans(scores: NDArray[np.float32]) -> list[tuple[int, int]]:
    """CKY: the spans that do not cross and have the highest sum. `scores` is [fenceposts, fenceposts]."""
    words = len(scores) - 1
    gains = np.maximum(scores, 0)
    by_start, by_end = np.zeros_like(gains), np.zeros_like(gains)  # the best sum, at [fencepost, width]
    by_start[:-1, 1] = by_end[1:, 1] = gains.diagonal(1)
    for width in range(2, words + 1):
        splits = by_start[:-width, 1:width] + by_end[width:, width - 1 : 0 : -1]
        by_start[:-width, width] = by_end[width:, width] = splits.max(1) + gains.diagonal(width)
    spans, waiting = [], [(0, words)]
    while waiting:
        first, last = waiting.pop()
        if gains[first, last]:
            spans.append((first, last))
        if (width := last - first) > 1:
            middle = first + 1 + int((by_start[first, 1:width] + by_end[last, width - 1 : 0 : -1]).argmax())
            waiting += (first, middle), (middle, last)
    return spans


def log_partition(scores: Tensor, lengths: Tensor) -> Tensor:
    """Log of the sum of exp(score) over all trees, each counted once. `scores` is [batch, posts, posts].

    A run of nodes is one node, or a node and then a run. A phrase holds a word or a run of several nodes.
    """
    nodes = runs = F.softplus(scores.diagonal(1, 1, 2))[..., None]  # [batch, first word, split]
    totals = [runs[:, 0, 0]]
    for width in range(2, scores.shape[1]):
        nodes, runs = nodes[:, :-1], runs[:, 1:]
        several, own = (nodes + runs).logsumexp(2, keepdim=True), scores.diagonal(width, 1, 2)[..., None]
        nodes, runs = torch.cat([nodes, several + own], 2), torch.cat([several + F.softplus(own), runs], 2)
        totals.append(runs[:, 0, 0])
    return torch.stack(totals, 1).gather(1, lengths[:, None] - 1)[:, 0]
