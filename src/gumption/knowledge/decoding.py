"""From one prompt to its list of objects."""

import math
import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Literal, get_args

from gumption.errors import GumptionError
from gumption.knowledge.prompts import Prompts, Query
from gumption.knowledge.records import Candidate
from gumption.knowledge.relations import OF_OTHERS
from gumption.lm import search
from gumption.lm.tree import Node, Plan, log_probability, probability_above
from gumption.text.phrases import is_none, phrase_key, repeats

Decode = Literal["beam", "greedy", "sample"]
NONE_FLOOR = 1e-4
_LIMITS = {"k": 100, "top_k": 100, "max_tokens": 128}


@dataclass(frozen=True, kw_only=True)
class Decoding:
    """The settings of `KnowledgeModel.infer`."""

    k: int
    decode: Decode
    raw: bool
    seed: int
    top_k: int
    length_penalty: float
    max_tokens: int

    def __post_init__(self) -> None:
        if self.decode not in get_args(Decode):
            raise GumptionError(f"decode must be beam, greedy or sample, not {self.decode!r}.")
        for name, limit in _LIMITS.items():
            if not isinstance(value := getattr(self, name), int) or not 1 <= value <= limit:
                raise GumptionError(f"{name} must be a whole number from 1 to {limit}, not {value!r}.")
        if not 0 <= self.length_penalty <= 10:
            raise GumptionError(f"length_penalty must be from 0 to 10, not {self.length_penalty!r}.")

    @property
    def count(self) -> int:
        return 1 if self.decode == "greedy" else self.k

    @property
    def widths(self) -> tuple[int, ...]:
        """Beam widths to try in turn. Filtering needs hypotheses to spare, and now and then many."""
        return (self.count,) if self.raw else (self.count + 3, 4 * self.count + 12)

    def top(self, prompts: Prompts) -> int:
        """How many next tokens the search looks at."""
        return self.top_k if self.decode == "sample" else self.widths[-1] + len(prompts.ends)


def answer(
    node: Node, *, query: Query, prompts: Prompts, decoding: Decoding
) -> Plan[tuple[tuple[Candidate, ...], float]]:
    """The objects after a prompt, and the probability of "none"."""
    none = yield from probability_above(node, prompts.none, NONE_FLOOR)
    wording, agent = query.wording, "PersonY " if query.relation in OF_OTHERS else ""
    keys: set[str] = set()

    def accept(hypothesis: search.Hypothesis) -> tuple[str, search.Hypothesis] | None:
        generated = prompts.decode(hypothesis)
        text = wording.to_user(generated)
        if not decoding.raw:
            # "PersonY gets a bike" and "gets a bike" say the same of others.
            own = {phrase_key(each).replace(" ", "") for each in (generated.removeprefix(agent), text)}
            if own & keys or is_none(generated) or repeats(wording.subject, generated):
                return None
            keys.update(own)
        return text, hypothesis

    candidates = []
    for text, hypothesis in (
        yield from search.take(_search(node, query.prompt, prompts, decoding), decoding.count, accept)
    ):
        # The probability is that of the text as `score` would read it, which is nearly always the
        # search's own. It differs where the text was cut, reworded or split into unusual tokens.
        score = hypothesis.log_probability
        with suppress(GumptionError):  # too long for `score`, as stray bytes can be once written out
            if (tokens := prompts.object(wording.to_model(text))) != hypothesis.tokens:
                score = yield from log_probability(node, tokens)
        candidates.append(Candidate(text, math.exp(score), hypothesis.cut))
    if decoding.decode == "sample" or not (decoding.raw or decoding.length_penalty):
        candidates.sort(key=lambda candidate: -candidate.probability)
    return tuple(candidates), none


def _search(node: Node, prompt: Sequence[int], prompts: Prompts, decoding: Decoding) -> search.Search:
    stop = search.Stop(prompts.ends, min(decoding.max_tokens, prompts.object_limit // 2))
    if decoding.decode == "greedy":
        return search.greedy(node, decoding.widths[-1], stop)
    if decoding.decode == "sample":
        # Seeded by the prompt too, so that a query draws the same whatever else is in its batch.
        generator = random.Random(repr((decoding.seed, tuple(prompt))))
        draws = (
            decoding.k if decoding.raw else 2000
        )  # nearly every draw may be "none"; repeats cost no model run
        return search.sample(node, draws, stop, decoding.top_k, generator)
    if penalty := decoding.length_penalty:
        return chain.from_iterable(
            search.normalised_beam(node, width, stop, penalty) for width in decoding.widths
        )
    return chain.from_iterable(search.beam(node, width, stop) for width in decoding.widths)
