"""Small networks that judge a claim by the vectors of its two phrases.

The vectors come from the encoder without its adapter, once for each phrase. So the networks learn a hundred
times faster than the encoder does, and can be shown the whole of a large graph many times.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gumption.encoders.encoder import Encoder
from gumption.knowledge.critic.claims import PHRASE_TOKENS, Claim
from gumption.knowledge.critic.counts import FEATURES, Counts

PAIRS_FILE = "pairs.safetensors"
CLUES = FEATURES + 3
_HIDDEN = 128


@dataclass(frozen=True)
class Vectors:
    """Claims as rows of (subject, relation, object) numbers. A phrase's number is its row in `table`."""

    rows: Tensor
    table: Tensor

    @classmethod
    def of(cls, claims: Sequence[Claim], relations: Sequence[str], encoder: Encoder) -> "Vectors":
        phrases = list(dict.fromkeys(text for claim in claims for text in (claim.subject, claim.object)))
        numbers, names = ({text: n for n, text in enumerate(each)} for each in (phrases, relations))
        rows = torch.tensor([(numbers[s], names[r], numbers[o]) for s, r, o in claims])
        return cls(rows, F.normalize(embed(phrases, encoder), dim=1) * encoder.width**0.5)


def embed(phrases: Sequence[str], encoder: Encoder) -> Tensor:
    tokens = (encoder.tokenizer.encode(text).ids for text in phrases)
    sequences = [ids[:-1][:PHRASE_TOKENS] + ids[-1:] for ids in tokens]
    return torch.stack(encoder.map(sequences, lambda _, states: states.mean(0))).cpu()


def likeness(subjects: Tensor, objects: Tensor) -> Tensor:
    """Three times the cosine, which spreads it about as widely as the other inputs: [claims, 1]."""
    return 3 * (subjects * objects).mean(1, keepdim=True)


def clues(claims: Sequence[Claim], counts: Counts) -> Tensor:
    """The counts, then the lengths of the two phrases and how much of the object repeats the subject."""
    words = [(claim.subject.split(), claim.object.split()) for claim in claims]
    shapes = [(min(len(s), 12), min(len(o), 12), 3 * len({*s} & {*o}) / (len(o) or 1)) for s, o in words]
    return torch.cat([torch.from_numpy(counts.features(claims)), torch.tensor(shapes).double()], 1)


class Scorer(nn.Module):
    """One logit. Each relation weighs the projected subject, the object and their product in its own way."""

    def __init__(self, width: int, projected: int, relations: int, extras: int) -> None:
        super().__init__()
        self.subject, self.object = nn.Linear(width, projected), nn.Linear(width, projected)
        self.gates = nn.Parameter(1 + 0.3 * torch.randn(relations, 3 * projected))
        self.biases = nn.Parameter(torch.zeros(relations, _HIDDEN))
        self.mix, self.extras = nn.Linear(projected, _HIDDEN), nn.Linear(extras, _HIDDEN, bias=False)
        self.output = nn.Linear(_HIDDEN, 1)

    def forward(
        self, left: Tensor, relations: Tensor, right: Tensor, extras: Tensor, drop: float = 0.0
    ) -> Tensor:
        s, o = self.subject(F.dropout(left, drop)), self.object(F.dropout(right, drop))
        return self.combine(s, relations, o, extras, drop)

    def combine(self, s: Tensor, relations: Tensor, o: Tensor, extras: Tensor, drop: float = 0.0) -> Tensor:
        left, right, both = F.embedding(relations, self.gates).chunk(3, 1)
        x = F.dropout(F.gelu(s * (left + o * both) + o * right), drop)
        x = self.mix(x) + F.embedding(relations, self.biases) + 2 * self.extras(extras)
        logits: Tensor = self.output(F.gelu(x))[:, 0]
        return logits


class Pairs(nn.Module):
    """`graph` tells a graph's claims from corruptions, and `judge` foretells the labels."""

    labelled: Tensor  # [relations]: 1 where `judge` has been taught

    def __init__(self, width: int, relations: int) -> None:
        super().__init__()
        self.graph, self.judge = Scorer(width, 192, relations, 1), Scorer(width, 96, relations, 1 + CLUES)
        self.register_buffer("labelled", torch.zeros(relations))

    def forward(self, vectors: Vectors, clues: Tensor) -> Tensor:
        """[claims, 3]: the two logits, and the likeness of the phrases."""
        subjects, relations, objects = vectors.rows.T
        left, right = (vectors.table[each].to(self.labelled) for each in (subjects, objects))
        near = likeness(left, right)
        judged = (
            self.judge(left, relations, right, torch.cat([near, clues / 3], 1)) * self.labelled[relations]
        )
        return torch.stack([self.graph(left, relations, right, near), judged, near[:, 0]], 1)

    def inherit(self, other: "Pairs", theirs: Sequence[str], ours: Sequence[str]) -> None:
        """Take the weights of `other`, with the rows of the relations that both have."""
        shared = [name for name in ours if name in theirs]
        source, target = ([names.index(name) for name in shared] for names in (theirs, ours))
        for (name, mine), given in zip(self.state_dict().items(), other.state_dict().values(), strict=True):
            if name.endswith(("gates", "biases", "labelled")):
                mine[target] = given[source].to(mine)
            else:
                mine.copy_(given)
