"""Sorting a user's tuples into those that teach a critic and those that calibrate it."""

import hashlib
import logging
import random
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from gumption.errors import GumptionError
from gumption.graph.triples import Triple
from gumption.knowledge.critic.claims import Claim, claim_of
from gumption.knowledge.critic.lessons import Example, Facts
from gumption.text.phrases import is_none

log = logging.getLogger(__name__)

MOST_FACTS = 300_000  # of a larger graph, a sample is read
_FEWEST = 3  # tuples of a relation, for it to count as learned
_MOST_HELD = 2000


def claims(rows: Iterable[Triple]) -> list[Claim]:
    return [claim_of(row.subject, row.relation, row.object) for row in rows]


def judgements(rows: Sequence[Triple]) -> list[Example]:
    """A row with no label is true."""
    return [Example(claim, row.label is not False) for row, claim in zip(rows, claims(rows), strict=True)]


def share_of(subject: str, shares: int, purpose: str) -> int:
    """Which of `shares` equal groups a subject falls in, whatever else is in the data."""
    return int.from_bytes(hashlib.sha256(f"{purpose} {subject}".encode()).digest()[:8]) % shares


@dataclass(frozen=True)
class Material:
    """`facts` are taken as true and corrupted. `judged` and `dev` have labels. `barred` are never taught."""

    facts: dict[Claim, float]
    judged: list[Example]
    dev: list[Example]
    barred: frozenset[Claim]

    @classmethod
    def of(
        cls,
        seeds: Sequence[Triple],
        labels: Sequence[Triple] = (),
        dev: Sequence[Triple] = (),
        excluded: Sequence[Triple] = (),
        *,
        most: int = MOST_FACTS,
    ) -> "Material":
        if unlabelled := sum(row.label is None for row in labels):
            if unlabelled == len(labels):
                raise GumptionError('The labelled tuples have no labels. Add a column "label" of 1 and 0.')
            log.warning("Left out %d of the labelled tuples, which have no label.", unlabelled)
        if dev and not any(row.label is False for row in dev):
            raise GumptionError("A critic's dev tuples must be labelled, and some of them false.")
        judged = [row for row in (*seeds, *labels) if row.label is not None]
        plain = [row for row in seeds if row.label is None]
        if all(row.label for row in judged):  # with nothing false among them, they are just a graph
            plain, judged = plain + judged, []
        if len(plain) > most:
            plain = [plain[n] for n in sorted(random.Random(0).sample(range(len(plain)), most))]
        plain = [row for row in plain if not is_none(row.object)]
        facts: dict[Claim, float] = {}
        for row, claim in zip(plain, claims(plain), strict=True):
            facts[claim] = max(facts.get(claim, 0.01), 1.0 if row.weight is None else row.weight)
        return cls(facts, judgements(judged), judgements(dev), frozenset(claims(excluded)))

    @property
    def relations(self) -> set[str]:
        counts = Counter(claim.relation for claim in (*self.facts, *(each.claim for each in self.judged)))
        return {name for name, count in counts.items() if count >= _FEWEST}

    def without(self, hidden: Collection[Claim]) -> "Material":
        """With none of these claims, and no judgement of their subjects."""
        subjects = {claim.subject for claim in hidden}
        judged, dev = (
            [e for e in each if e.claim.subject not in subjects] for each in (self.judged, self.dev)
        )
        return replace(self, judged=judged, dev=dev, barred=self.barred.union(hidden))

    def split(self, generator: random.Random) -> tuple[Facts, list[Example], list[Example]]:
        """The facts and the judgements to teach, and the examples to calibrate on.

        Those are the dev tuples, and a tenth of the judged subjects. With neither, they are a tenth of the
        facts, and their corruptions.
        """
        held = [each for each in self.judged if not share_of(each.claim.subject, 10, "calibration")]
        held = held[:_MOST_HELD] + self.dev
        barred = self.barred | {each.claim for each in held}
        judged = [each for each in self.judged if each.claim not in barred]
        denied = {each.claim for each in judged if not each.true}
        known = barred | self.facts.keys() | {each.claim for each in judged if each.true}
        facts = {c: weight for c, weight in self.facts.items() if c not in barred and c not in denied}
        if not held and facts:
            aside = generator.sample(list(facts), min(len(facts) // 10, _MOST_HELD // 4))
            held = list(Facts(facts, known).corrupted(aside, generator))
            for claim in aside:
                del facts[claim]
        return Facts(facts, known), judged, held
