"""The parser's head: a BiLSTM over the encoder's states, which scores tags and labelled spans."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import pad_sequence

from gumption.syntax.inputs import MAX_WORDS, SHAPES

_MEMORY, _SPAN, _PAIR = 160, 256, 64  # widths: each LSTM, a span's hidden layer, the bilinear term


@dataclass(frozen=True)
class Scores:
    tags: Tensor  # [batch, words, tags]
    spans: tuple[Tensor, Tensor, Tensor]  # each span's sentence, first fencepost and last
    labels: Tensor  # [spans, labels], against 0 for a span that is no phrase


class SpanHead(nn.Module):
    def __init__(self, width: int, tags: int, labels: int, *, dropout: float = 0.0) -> None:
        super().__init__()
        self.drop = nn.Dropout(dropout)
        self.blend = nn.Parameter(torch.ones(2, width))  # of a word's first and last piece
        self.shapes = nn.Parameter(torch.randn(SHAPES, width) * 0.1)
        self.foreign = nn.Parameter(torch.randn(width) * 0.1)  # marks a treebank with other conventions
        self.rightward, self.leftward = (nn.LSTM(width, _MEMORY, batch_first=True) for _ in range(2))
        self.direct = nn.Linear(width, 2 * _MEMORY)
        self.norm = nn.LayerNorm(2 * _MEMORY)
        self.tags = nn.Linear(2 * _MEMORY, tags)
        self.posts = nn.Linear(4 * _MEMORY, 2 * (_SPAN + _PAIR))
        self.widths = nn.Parameter(torch.zeros(MAX_WORDS.bit_length() * 2, _SPAN))
        self.labels = nn.Linear(_SPAN, labels)
        nn.init.constant_(self.labels.bias, -5.0)  # most spans are no phrase

    def forward(
        self, states: Sequence[Tensor], shapes: Sequence[Sequence[int]], foreign: Sequence[bool] = ()
    ) -> Scores:
        """`states` are those at each `Input`'s positions."""
        device = self.blend.device
        sizes = torch.tensor(list(map(len, shapes)), device=device)  # words, and the two marks
        x = pad_sequence(list(states), batch_first=True)
        x = (x.reshape(len(x), -1, *self.blend.shape) * self.blend).sum(2)
        x = x + self.shapes[pad_sequence([torch.tensor(each) for each in shapes], batch_first=True)]
        if foreign:
            x = x + torch.tensor(foreign, device=device)[:, None, None] * self.foreign
        x = self.drop(x)
        steps = torch.arange(x.shape[1], device=device)
        # Reverses each sentence within its padding. It is its own inverse.
        mirror = torch.arange(len(x), device=device)[:, None], (sizes[:, None] - 1 - steps) % len(steps)
        memory = torch.cat([self.rightward(x)[0], self.leftward(x[mirror])[0][mirror]], 2)
        words = self.drop(self.norm(memory + self.direct(x) * 0.3))

        # The first layer is a sum of two parts, so it runs once a fencepost and not once a span.
        posts = self.posts(torch.cat([words[:, :-1], words[:, 1:]], 2))
        opens, closes, left, right = posts.split_with_sizes([_SPAN, _SPAN, _PAIR, _PAIR], 2)
        real = (steps[:-1, None] < steps[:-1]) & (steps[:-1] < sizes[:, None, None] - 1)
        sentence, first, last = real.nonzero(as_tuple=True)
        row = sentence * posts.shape[1]
        hidden = F.embedding(row + first, opens.flatten(0, 1)) + F.embedding(row + last, closes.flatten(0, 1))
        hidden += F.embedding((torch.log2(last - first + 0.01) * 2).long(), self.widths)
        pairs = (left @ right.mT)[sentence, first, last, None] * _PAIR**-0.5
        return Scores(self.tags(words[:, 1:-1]), (sentence, first, last), self.labels(hidden.relu_()) + pairs)
