from itertools import combinations

import pytest
import torch

from gumption.syntax.chart import best_spans, log_partition
from gumption.syntax.network import SpanHead


def every_tree(words):
    """Every set of spans of which no two cross."""
    trees = [[]]
    for i, j in combinations(range(words + 1), 2):
        trees += [[*tree, (i, j)] for tree in trees if not any(a < i < b < j for a, b in tree)]
    return trees


def plain_cky(scores):
    best = {}
    for i, j in sorted(combinations(range(len(scores)), 2), key=lambda span: span[1] - span[0]):
        best[i, j] = max(scores[i][j], 0) + max((best[i, k] + best[k, j] for k in range(i + 1, j)), default=0)
    return best[0, len(scores) - 1]


def test_search_and_sum_agree_with_listing_every_tree():
    torch.manual_seed(0)
    lengths, charts = [1, 2, 3, 4, 5], torch.randn(5, 6, 6)
    totals = log_partition(charts, torch.tensor(lengths))
    for words, chart, total in zip(lengths, charts.numpy(), totals, strict=True):
        trees = every_tree(words)
        sums = torch.tensor([float(sum(chart[span] for span in tree)) for tree in trees])
        assert float(total) == pytest.approx(float(sums.logsumexp(0)), abs=1e-4)
        assert sorted(best_spans(chart[: words + 1, : words + 1])) == trees[sums.argmax()]


@pytest.mark.parametrize("words", [7, 20, 41])
def test_search_agrees_with_a_plain_cky(words):
    chart = (torch.randn(words + 1, words + 1, generator=torch.Generator().manual_seed(words)) - 1).numpy()
    spans = best_spans(chart)
    assert sum(chart[span] for span in spans) == pytest.approx(plain_cky(chart.tolist()), abs=1e-4)
    assert not any(a < i < b < j for a, b in spans for i, j in spans)


def test_padding_does_not_change_the_scores():
    torch.manual_seed(0)
    head = SpanHead(16, 3, 4).requires_grad_(False)
    states, shapes = [torch.randn(2 * n, 16) for n in (5, 9)], [[1] * 5, [3] * 9]
    together, alone = head(states, shapes), head(states[:1], shapes[:1])
    torch.testing.assert_close(together.labels[together.spans[0] == 0], alone.labels)
    torch.testing.assert_close(together.tags[:1, :3], alone.tags)
