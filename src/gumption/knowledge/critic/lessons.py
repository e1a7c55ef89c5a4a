"""What a critic is shown: a graph's claims, their corruptions, and claims that have been judged."""

import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from gumption.knowledge.critic.claims import Claim
from gumption.knowledge.critic.corruptions import Corrupter

_SECOND_CORRUPTION = 0.25  # the share of true claims that get two


class Example(NamedTuple):
    """`random` marks a false claim that is a random mix of phrases."""

    claim: Claim
    true: bool
    random: bool = False


@dataclass(frozen=True)
class Facts:
    """A graph's claims, each with its weight, and all the claims that no corruption may be."""

    weights: dict[Claim, float]
    known: Collection[Claim]

    def examples(self, count: int, generator: random.Random) -> list[Example]:
        """True claims and their corruptions. Weighty claims are likelier to be drawn."""

        def drawn() -> Iterator[Claim]:
            while self.weights:
                claims = sorted(self.weights, key=lambda claim: generator.expovariate(self.weights[claim]))
                del claims[1 + int(count / (2 + _SECOND_CORRUPTION)) :]
                generator.shuffle(claims)
                yield from claims

        return list(islice(self.corrupted(drawn(), generator), count))

    def corrupted(self, claims: Iterable[Claim], generator: random.Random) -> Iterator[Example]:
        """Each of `claims`, followed by its corruptions."""
        corrupt = Corrupter(list(self.weights), self.known, generator)
        for claim in claims:
            yield Example(claim, True)
            for _ in range(1 + (generator.random() < _SECOND_CORRUPTION)):
                if made := corrupt(claim):
                    yield Example(made[0], False, random=not made[1])


def batches(
    drawn: Sequence[Example], judged: Sequence[Example], *, passes: int, size: int, generator: random.Random
) -> list[list[Example]]:
    """Every batch holds its share of both. A claim stays beside its corruptions, which steadies the steps."""
    repeated = [example for _ in range(passes) for example in generator.sample(judged, len(judged))]
    count = -(-(len(drawn) + len(repeated)) // size)
    return [
        [x for each in (drawn, repeated) for x in each[len(each) * n // count : len(each) * (n + 1) // count]]
        for n in range(count)
    ]
