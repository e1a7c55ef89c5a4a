"""From a sentence's questions to the answers that fit its passage. It knows nothing of the store."""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from gumption.jobs.journal import Stage
from gumption.knowledge.growing.candidates import Grower, gist, proposing
from gumption.knowledge.reading.questions import Question
from gumption.text.lexicon import look_up
from gumption.text.mentions import CASES, PRONOUNS, pronoun_mention
from gumption.text.people import Cast
from gumption.text.words import PLACEHOLDERS, Words, rewrite

Similarity = Callable[[Sequence[tuple[str, str]]], list[float]]
Proposal = tuple[str, str, float, float | None]  # relation, object, probability, plausibility

SPARE = 2  # objects that are generated beyond the k that may be kept
MIN_PROBABILITY = 0.01
# An answer's merit is log(probability) + _RELEVANCE * relevance + _PLAUSIBILITY * log(plausibility).
_RELEVANCE, _PLAUSIBILITY = 4, 3
_REMEMBERED = 20_000  # subjects


class Answer(NamedTuple):
    node: str
    relation: str
    text: str
    probability: float
    plausibility: float | None
    relevance: float

    @property
    def merit(self) -> float:
        judged = 0 if self.plausibility is None else math.log(max(self.plausibility, 1e-6))
        return math.log(self.probability) + _RELEVANCE * self.relevance + _PLAUSIBILITY * judged


def answering(model: Grower, similarity: Similarity, *, k: int, min_relevance: float) -> Stage:
    """An item is JSON, [passage, questions], and so is its result: `answers`, and `dropped` by reason."""
    known: dict[tuple[str, tuple[str, ...]], list[Proposal]] = {}  # a story speaks of the same things again

    def compute(items: list[str]) -> list[bytes]:
        scenes = [(passage, [Question(*each) for each in asked]) for passage, asked in map(json.loads, items)]
        if len(known) > _REMEMBERED:
            known.clear()
        alike: dict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
        for question in (question for _, asked in scenes for question in asked):
            if question.relations and _key(question) not in known:
                alike[tuple(question.relations)][question.subject] = None
        for relations, subjects in alike.items():
            results = proposing(model, relations, k + SPARE, MIN_PROBABILITY).compute(list(subjects))
            for subject, result in zip(subjects, results, strict=True):
                known[subject, relations] = json.loads(result)["edges"]
        proposals = [
            [
                (question, each)
                for question in asked
                for each in _usable(question, known.get(_key(question), []))
            ]
            for _, asked in scenes
        ]
        pairs = [
            (each[1], scene[0]) for scene, found in zip(scenes, proposals, strict=True) for _, each in found
        ]
        scores = iter(similarity(pairs))
        return [
            _best([Answer(question.node, *_worded(question, each), next(scores)) for question, each in found])
            for found in proposals
        ]

    def _best(answers: list[Answer]) -> bytes:
        dropped = Counter[str]()
        kept: dict[tuple[str, str], list[Answer]] = {(each.node, each.relation): [] for each in answers}
        for answer in sorted(answers, key=lambda each: -each.merit):
            better = kept[answer.node, answer.relation]
            if answer.relevance < min_relevance:
                dropped["irrelevant"] += 1
            elif any(_overlap(answer.text, other.text) for other in better):
                dropped["duplicate"] += 1
            elif len(better) < k:
                better.append(answer)
        chosen = [answer for group in kept.values() for answer in group]
        return json.dumps({"answers": chosen, "dropped": dropped}).encode()

    settings: dict[str, object] = {"model": model.fingerprint, "critic": model.critic_fingerprint}
    return Stage(settings | {"k": k, "min_relevance": min_relevance}, compute)


def _key(question: Question) -> tuple[str, tuple[str, ...]]:
    return question.subject, tuple(question.relations)


def _usable(question: Question, proposals: list[Proposal]) -> Iterator[Proposal]:
    """Without fragments such as "often", and people who are not in the event."""
    absent = re.compile("|".join((*PLACEHOLDERS[len(question.people) :], "somebody")))
    for proposal in proposals:
        if not absent.search(proposal[1]) and look_up(proposal[1]).tag != "adv":
            yield proposal


def _worded(question: Question, proposal: Proposal) -> Proposal:
    """With the people put back. The model can only guess whether PersonX washes "his" hands or "hers"."""
    relation, text, *_ = proposal
    if len(question.people) == 1:
        (label,), words = question.people, Words(text)
        forms = PRONOUNS[label if label in PRONOUNS else question.gender or "they"]
        found = filter(None, (pronoun_mention(words, index) for index in range(len(words))))
        own = (each for each in found if each.case in ("possessive", "reflexive") and each.pronoun != "you")
        edits = ((words[e.start].start, words[e.start].end, forms[CASES.index(e.case)]) for e in own)
        text = rewrite(text, edits)
    return relation, Cast(question.subject, tuple(question.people)).restore(text), *proposal[2:]


def _overlap(first: str, second: str) -> bool:
    """Whether one says all that the other does: "to drink" and "to have a drink"."""
    a, b = set(gist(first)), set(gist(second))
    return a <= b or b <= a
