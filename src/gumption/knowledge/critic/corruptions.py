"""False claims made from true ones.

A random swap teaches only what is related to what. The hard kinds stay on the topic, as a generator's
mistakes do.
"""

import random
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

from gumption.knowledge.critic.claims import Claim

_TRIES = 8
_OPPOSITES = """good:bad big:small large:small hot:cold warm:cold wet:dry hard:soft heavy:light fast:slow
    long:short tall:short high:low old:young happy:sad glad:sorry proud:ashamed calm:nervous relaxed:tense
    excited:bored grateful:resentful thankful:angry satisfied:disappointed relieved:worried kind:cruel
    nice:mean polite:rude brave:cowardly generous:selfish helpful:selfish smart:stupid careful:careless
    friendly:hostile honest:dishonest strong:weak rich:poor cheap:expensive safe:dangerous clean:dirty
    loud:quiet sweet:bitter sharp:blunt smooth:rough bright:dark black:white full:empty alive:dead
    healthy:sick easy:difficult fun:boring beautiful:ugly hardworking:lazy responsible:irresponsible
    tired:energetic confident:shy win:lose gain:lose love:hate laugh:cry smile:frown thank:blame
    open:close buy:sell remember:forget succeed:fail pleasure:pain happiness:sadness life:death"""
_OPPOSITE = {a: b for pair in _OPPOSITES.split() for a, b in (pair.split(":"), pair.split(":")[::-1])}
_SYMMETRIC = ("RelatedTo", "LocatedNear", "DefinedAs", "NotIsA")


class Corrupter:
    """Draws from the phrases of `claims`, and never gives one that is in `known`."""

    def __init__(self, claims: Sequence[Claim], known: Collection[Claim], generator: random.Random) -> None:
        self._claims, self._known, self._random = claims, known, generator
        self._by_relation: dict[str, list[Claim]] = defaultdict(list)
        self._by_subject: dict[str, list[Claim]] = defaultdict(list)
        self._by_object: dict[str, list[Claim]] = defaultdict(list)
        for claim in claims:
            self._by_relation[claim.relation].append(claim)
            self._by_subject[claim.subject].append(claim)
            self._by_object[claim.object].append(claim)
        # Each kind, how often it is tried, and whether it is hard.
        self._kinds: list[tuple[Callable[[Claim], Claim | None], int, bool]] = [
            (self._other_object, 22, False),
            (self._other_subject, 20, False),
            (self._any_object, 8, False),
            (self._other_relation, 20, False),
            (self._reversed, 7, True),
            (self._neighbours_object, 10, True),
            (self._opposite_object, 40, True),  # few objects have one
            (self._opposite_relation, 6, True),
            (lambda claim: claim._replace(object=claim.subject), 1, True),
        ]

    def __call__(self, claim: Claim) -> tuple[Claim, bool] | None:
        """A corruption of `claim`, and whether it is a hard one."""
        for make, _, hard in self._random.choices(self._kinds, [kind[1] for kind in self._kinds], k=_TRIES):
            if (made := make(claim)) and made != claim and made not in self._known:
                return made, hard
        return None

    def _peer(self, claim: Claim) -> Claim:
        return self._random.choice(self._by_relation.get(claim.relation) or self._claims)

    def _other_object(self, claim: Claim) -> Claim:
        return claim._replace(object=self._peer(claim).object)

    def _other_subject(self, claim: Claim) -> Claim:
        return claim._replace(subject=self._peer(claim).subject)

    def _any_object(self, claim: Claim) -> Claim:
        return claim._replace(object=self._random.choice(self._claims).object)

    def _other_relation(self, claim: Claim) -> Claim:
        """Half the time a neighbouring relation: one that subjects of this relation also have."""
        near = self._by_subject[self._peer(claim).subject] if self._random.random() < 0.5 else self._claims
        return claim._replace(relation=self._random.choice(near).relation)

    def _reversed(self, claim: Claim) -> Claim | None:
        return None if claim.relation in _SYMMETRIC else Claim(claim.object, claim.relation, claim.subject)

    def _neighbours_object(self, claim: Claim) -> Claim | None:
        """What is true of a subject that has something in common with this one."""
        shared = self._random.choice(self._by_subject.get(claim.subject) or [claim]).object
        neighbour = self._random.choice(self._by_object.get(shared) or [claim]).subject
        objects = [
            each.object for each in self._by_subject[neighbour][:64] if each.relation == claim.relation
        ]
        return claim._replace(object=self._random.choice(objects)) if objects else None

    def _opposite_object(self, claim: Claim) -> Claim | None:
        words = claim.object.split()
        if len(words) > 3:
            return None
        return claim._replace(object=" ".join(_OPPOSITE.get(each, each) for each in words))

    def _opposite_relation(self, claim: Claim) -> Claim | None:
        """The relation negated, or said of the other person."""
        name = claim.relation
        others = (
            f"Not{name}",
            name.removeprefix("Not"),
            {"x": "o", "o": "x"}.get(name[0], name[0]) + name[1:],
        )
        found = [other for other in others if other != name and other in self._by_relation]
        return claim._replace(relation=found[0]) if found else None
