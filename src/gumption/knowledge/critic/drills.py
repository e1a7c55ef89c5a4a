"""Fitting the networks of pairs."""

import time
from collections.abc import Callable, Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gumption.knowledge.critic.pairs import Pairs, Vectors, likeness

_DRAWS_PER_FACT, _MOST_DRAWS = 40, 1_200_000
_PASSES = 4  # over the labelled claims
_WARMUP = 0.05
# Of a true claim, then of its corruptions: any object, another subject, another relation, an object of the
# same relation, and the reverse.
_WEIGHTS = torch.tensor([3.0, 0.6, 1.0, 1.0, 0.6, 0.25])[:, None]


def drill_graph(pairs: Pairs, vectors: Vectors, weights: Tensor, *, deadline: float | None) -> None:
    """Each true claim is corrupted with the parts of others in its batch, whose projections are at hand."""
    rows, table, scorer = vectors.rows, vectors.table, pairs.graph
    places = torch.tensor([len(pairs.labelled) * len(table), len(table), 1])
    known = (rows @ places).sort().values
    draws = torch.multinomial(weights.square(), min(_MOST_DRAWS, _DRAWS_PER_FACT * len(rows)), True)

    def loss(batch: Tensor) -> Tensor:
        subjects, relations, objects = rows[batch[rows[batch, 1].argsort(stable=True)]].T
        phrases = torch.cat([subjects, objects])
        own, s = table[phrases], torch.arange(len(batch))
        o, first, second = s + len(s), torch.randperm(len(s)), torch.randperm(len(s))
        left, right = torch.cat([s, s, first, s, s, o]), torch.cat([o, o[first], o, o, o.roll(1), s])
        links = relations[torch.cat([s, s, s, second, s, s])]
        keys = torch.stack([phrases[left], links, phrases[right]], 1) @ places
        true = known[torch.searchsorted(known, keys).clamp(max=len(known) - 1)] == keys
        near = likeness(own[left], own[right])
        lefts, rights = F.embedding(left, scorer.subject(own)), F.embedding(right, scorer.object(own))
        logits = scorer.combine(lefts, links, rights, near)
        counted = ~true
        counted[s] = True  # a corruption that happens to be in the graph counts for nothing
        losses = F.binary_cross_entropy_with_logits(logits, true.float(), counted.float(), reduction="none")
        return (losses.view(len(_WEIGHTS), -1) * _WEIGHTS).mean()

    _fit(scorer.parameters(), _batches(draws, 256), loss, rate=4e-3, deadline=deadline)


def drill_labels(pairs: Pairs, vectors: Vectors, clues: Tensor, true: Tensor) -> None:
    """Labels are few, so much is dropped out."""
    subjects, relations, objects = vectors.rows.T
    extras = torch.cat([likeness(vectors.table[subjects], vectors.table[objects]), clues.float() / 3], 1)

    def loss(batch: Tensor) -> Tensor:
        left, right = vectors.table[subjects[batch]], vectors.table[objects[batch]]
        logits = pairs.judge(left, relations[batch], right, extras[batch], drop=0.25)
        return F.binary_cross_entropy_with_logits(logits, true[batch].float())

    draws = torch.cat([torch.randperm(len(true)) for _ in range(_PASSES)])
    _fit(pairs.judge.parameters(), _batches(draws, 128), loss, rate=3e-3, deadline=None)
    pairs.labelled[relations] = 1


def _batches(draws: Tensor, most: int) -> tuple[Tensor, ...]:
    """Smaller where the draws are few, so that there are enough steps."""
    return torch.split(draws, min(most, max(most // 4, len(draws) // 500)))


def _fit(
    parameters: Iterable[nn.Parameter],
    batches: tuple[Tensor, ...],
    loss: Callable[[Tensor], Tensor],
    *,
    rate: float,
    deadline: float | None,
) -> None:
    """The rate rises and then falls to zero, sooner if the deadline calls for it."""
    optimiser = torch.optim.AdamW(parameters, weight_decay=0.05, fused=True)
    began = time.monotonic()
    for step, batch in enumerate(batches):
        late = 0.0 if deadline is None else (time.monotonic() - began) / max(deadline - began, 1e-9)
        if (share := max(step / len(batches), late)) >= 1:
            break
        optimiser.param_groups[0]["lr"] = rate * min(1, (share + 1 / len(batches)) / _WARMUP) * (1 - share)
        loss(batch).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        optimiser.zero_grad()
