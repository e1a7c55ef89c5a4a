"""One recurrent encoder-decoder, for the baselines of Sap et al. (2019) and Saito et al. (2018)."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.nn.utils.rnn import PackedSequence, pack_sequence

from gumption.knowledge.baselines.network import Design, Network
from gumption.knowledge.baselines.words import END, UNKNOWN
from gumption.lm.checkpoint import Checkpoint
from gumption.lm.engine import GENERIC_BATCHING, Engine
from gumption.lm.generic import Text
from gumption.lm.packing import Example
from gumption.lm.tree import Node


class Recurrent(Network):
    """A prompt is a subject's words and then one relation token. Only words and the end are generated."""

    spread = 0.5

    def __init__(self, design: Design, words: int, relations: Sequence[int], dropout: float = 0.0) -> None:
        super().__init__(design, words, relations, dropout)
        cell = {"gru": nn.GRU, "lstm": nn.LSTM}[design.cell]
        size, hidden, shared = design.embedding_size, design.hidden_size, design.decoders == "shared"
        self.encoder = cell(size, hidden, bidirectional=True)
        self.bridge = nn.Linear(2 * hidden, hidden)
        self.relation_embedding = nn.Embedding(len(relations), size) if shared else None
        self.decoders = nn.ModuleList(
            [cell(2 * size, hidden)] if shared else [cell(size, hidden) for _ in relations]
        )
        self.output = nn.Linear(hidden, words)
        # The unknown word is never a target, so keep it out of the search from the start.
        self.output.bias.detach()[UNKNOWN] = -10

    def losses(self, examples: Sequence[Example]) -> Tensor:
        states = self.states([(example.prompt, example.target[:-1]) for example in examples])
        targets = self.ids([token for example in examples for token in example.target])
        return F.cross_entropy(self.output(self.dropout(states)), targets, reduction="none")

    def states(self, texts: Sequence[Text]) -> Tensor:
        """The decoder's vector before each generated token and after the last: [all steps, hidden]."""
        rows = {subject: row for row, subject in enumerate(dict.fromkeys(text[0][:-1] for text in texts))}
        vectors, spans = self._embed([(*subject, END) for subject in rows])
        final = self.encoder(_packed(vectors, spans)[0])[1]
        forward, backward = final[0] if isinstance(final, tuple) else final
        starts = torch.tanh(self.bridge(torch.cat((forward, backward), 1)))
        starts = starts[self.ids([rows[prompt[:-1]] for prompt, _ in texts])]

        vectors, spans = self._embed([(END, *generated) for _, generated in texts])
        relations = [self.relations[prompt[-1]] for prompt, _ in texts]
        if self.relation_embedding is not None:
            each_step = [index for index, span in zip(relations, spans, strict=True) for _ in span]
            vectors = torch.cat((vectors, self.relation_embedding(self.ids(each_step))), 1)
        by_decoder = defaultdict(list)
        for number, index in enumerate(relations):
            by_decoder[index if self.relation_embedding is None else 0].append(number)
        states = starts.new_zeros(len(vectors), starts.shape[1])
        for index, numbers in by_decoder.items():
            decoder, start = self.decoders[index], starts[self.ids(numbers)][None]
            inputs, places = _packed(vectors, [spans[number] for number in numbers])
            memory = (start, start) if isinstance(decoder, nn.LSTM) else start
            states[places] = decoder(inputs, memory)[0].data
        return states

    def _embed(self, sequences: Sequence[Sequence[int]]) -> tuple[Tensor, list[range]]:
        """The vectors of all the tokens, [tokens, size], and the rows of each sequence."""
        bounds = pairwise(accumulate(map(len, sequences), initial=0))
        return self.dropout(self.embedding(self.ids(list(chain(*sequences))))), [range(*b) for b in bounds]


def _packed(vectors: Tensor, spans: Sequence[range]) -> tuple[PackedSequence, Tensor]:
    """Sequences in the order in which a recurrent layer takes them, and the row of each step."""
    rows = torch.arange(len(vectors), device=vectors.device)
    order = pack_sequence([rows[span.start : span.stop] for span in spans], enforce_sorted=False)
    return order._replace(data=vectors[order.data]), order.data


@dataclass(frozen=True)
class RecurrentRunner:
    """Runs each node's text from its start, which costs less than the output layer does."""

    network: Recurrent

    def states(self, nodes: Sequence[Node]) -> Tensor:
        texts = []
        for node in nodes:
            tokens = tuple(step.token for step in node.lineage())
            size = next(size for size, token in enumerate(tokens, 1) if token in self.network.relations)
            texts.append((tokens[:size], tokens[size:]))
        ends = accumulate(1 + len(generated) for _, generated in texts)
        return self.network.states(texts)[self.network.ids([end - 1 for end in ends])]

    def logits(self, states: Tensor) -> Tensor:
        logits: Tensor = self.network.output(states)
        return logits

    def release(self, nodes: Sequence[Node]) -> None:
        """Nothing is kept between passes."""


def recurrent_engine(checkpoint: Checkpoint, device: torch.device) -> Engine:
    runner = RecurrentRunner(Recurrent.open(checkpoint).to(device))
    return Engine(lambda: runner, GENERIC_BATCHING, workers=1, precision="float32")
