"""From subjects to judged candidates. This is all of the model's work, and it knows nothing of the store."""

import json
import logging
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, Protocol

from gumption.jobs.journal import Stage
from gumption.knowledge.growing.questions import relations_to_ask
from gumption.knowledge.records import Candidate, Inference
from gumption.knowledge.relations import CONCEPTUAL, SOCIAL, Relations
from gumption.text.phrases import phrase_key

logger = logging.getLogger(__name__)

NONE_LIMIT = 0.5  # where "none" is likelier than this, the relation does not apply to the subject
_PEOPLE = ("personx", "persony", "personz", "him", "her", "them", "it", "your", "my", "someone", "something")
_SLIGHT = frozenset((*_PEOPLE, "very", "really", "quite", "so", "also"))
_DANGLING = ("a", "an", "the", "and", "or", "of", "their", "your", "how to", "what to")


class Grower(Protocol):
    """What `grow` needs of a knowledge model."""

    relations: Relations

    @property
    def name(self) -> str: ...

    @property
    def fingerprint(self) -> str: ...

    @property
    def critic_fingerprint(self) -> str: ...

    def infer(self, subjects: list[str], relations: list[str], /, *, k: int) -> list[Inference]: ...

    def plausibility(self, tuples: list[tuple[str, str, str]], /) -> list[float | None]: ...


def proposing(model: Grower, relations: Sequence[str] | None, k: int, min_probability: float = 0) -> Stage:
    """A subject's result is JSON: `edges` as [relation, object, probability, plausibility], and `dropped`."""

    def compute(subjects: list[str]) -> list[bytes]:
        alike: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for subject in subjects:
            alike[tuple(relations_to_ask(subject, model.relations, relations))].append(subject)
        results: dict[str, Any] = {subject: {"edges": [], "dropped": Counter()} for subject in subjects}
        for names, group in alike.items():
            for inference in model.infer(group, list(names), k=k):
                result = results[inference.subject]
                if inference.subject_cut and inference.relation == names[0]:
                    logger.warning("%.40r... is too long, and only its start was read.", inference.subject)
                worthy = sift(inference, result["dropped"], min_probability)
                result["edges"] += [[inference.relation, each.text, each.probability] for each in worthy]
        edges = [(subject, edge) for subject, result in results.items() for edge in result["edges"]]
        scores = model.plausibility([(subject, edge[0], edge[1]) for subject, edge in edges])
        for (_, edge), score in zip(edges, scores, strict=True):
            edge.append(score)
        return [json.dumps(results[subject]).encode() for subject in subjects]

    settings = {
        "model": model.fingerprint,
        "critic": model.critic_fingerprint,
        "relations": relations,
        "k": k,
        "min_probability": min_probability,
    }
    return Stage(settings, compute)


def sift(inference: Inference, dropped: Counter[str], min_probability: float = 0) -> list[Candidate]:
    """The objects that are worth judging. The others are counted in `dropped`, by reason.

    `min_probability` spares the best answer, so that an unsure model still says something, and a user's own
    relations, which may have any number of true objects.
    """
    floor = min_probability if inference.relation in CONCEPTUAL | SOCIAL else 0
    worthy: dict[tuple[str, ...], Candidate] = {}
    for candidate in inference.objects:
        if inference.none > NONE_LIMIT:
            dropped["no answer"] += 1
        elif candidate.probability < floor and candidate is not inference.objects[0]:
            dropped["unlikely"] += 1
        elif candidate.cut or _is_broken(candidate.text):
            dropped["malformed"] += 1
        elif is_tautology(inference.subject, inference.relation, candidate.text):
            dropped["tautology"] += 1
        elif worthy.setdefault(gist(candidate.text), candidate) is not candidate:
            dropped["duplicate"] += 1
    return list(worthy.values())


@lru_cache(maxsize=50_000)
def gist(phrase: str) -> tuple[str, ...]:
    """Equal for near-duplicates: "to thank PersonX" and "thanks him"; "very big" and "big"."""
    words = phrase_key(phrase[:1000]).split()
    return tuple(word for word in words if word not in _SLIGHT) or tuple(words)


def is_tautology(subject: str, relation: str, object: str) -> bool:
    """Whether an object is only words of its subject (a space suit is a suit), or one more of the same."""
    given, said = gist(subject), gist(object)
    if (
        relation not in CONCEPTUAL
    ):  # "PersonX is nervous", but not "PersonY thanks PersonX" for "PersonX thanks"
        return _within(said, given) and (said == given or not relation.startswith("o"))
    return _within(said, given) or said[-len(given) :] == given


def _within(part: Iterable[str], whole: Iterable[str]) -> bool:
    remaining = iter(whole)
    return all(word in remaining for word in part)


def _is_broken(phrase: str) -> bool:
    words = phrase.lower().split()
    pairs = list(pairwise(words))
    loops = len(set(pairs)) < len(pairs) or any(first == second for first, second in pairs)
    unfinished = f" {' '.join(words)}".endswith(tuple(f" {ending}" for ending in _DANGLING))
    return (
        loops
        or (unfinished and words[:1] != ["vitamin"])
        or "___" in phrase
        or "\ufffd" in phrase
        or not any(map(str.isalnum, phrase))
    )
