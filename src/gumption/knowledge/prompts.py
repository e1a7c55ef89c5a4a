"""Tuples to token ids and back."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

from tokenizers import Tokenizer

from gumption.errors import GumptionError
from gumption.knowledge.layout import Layout
from gumption.knowledge.wording import Wording, style_of, word
from gumption.lm.search import Hypothesis
from gumption.lm.tree import GAP

SUBJECT_TOKENS = 128
OBJECT_TOKENS = 256
_CHARACTERS_PER_TOKEN = 64  # at the very most, so that a huge text need not be tokenised whole


@dataclass(frozen=True)
class Query:
    """A subject and a relation, ready for the model. `cut` says that the subject lost its end."""

    subject: str
    relation: str
    wording: Wording
    prompt: tuple[int, ...]
    cut: bool


class Prompts:
    """Takes `tokenizer` over. `context` is the number of positions that the model has."""

    def __init__(self, layout: Layout, tokenizer: Tokenizer, context: int) -> None:
        self.layout = layout
        self._decoder = self._encoder = tokenizer
        # Padding goes before the relation's words, since the last of them predicts the object.
        self.relations = {
            name: _padded(
                self.encode(layout.relation.replace("{relation}", words))[::-1], layout.relation_slots
            )[::-1]
            for name, words in layout.relations.items()
        }
        end = self.encode(layout.end)
        if len(end) != 1:
            raise GumptionError(f"The model's end, {layout.end!r}, is not one token of its tokeniser.")
        self.end = end[0]
        self.ends = frozenset(chain(end, *map(self.encode, layout.stops)))
        self._start = self.encode(layout.start)
        self.object_limit = min(OBJECT_TOKENS, context // 2)
        self._subject_limit = min(
            SUBJECT_TOKENS, context // 2 - len(self._start) - max(map(len, self.relations.values()))
        )
        # From here on only users' text is encoded, in which no word may become a control token.
        tokenizer.encode_special_tokens = True
        if not all(token.special for token in tokenizer.get_added_tokens_decoder().values()):
            self._encoder = Tokenizer.from_str(
                json.dumps(json.loads(tokenizer.to_str()) | {"added_tokens": []})
            )
        self.none = self.object("none")

    def queries(self, subject: str, relations: Sequence[str], *, raw: bool) -> list[Query]:
        readings: dict[str, tuple[Wording, str, tuple[int, ...]]] = {}
        queries = []
        for relation in relations:
            if (style := "verbatim" if raw else style_of(relation)) not in readings:
                wording = word(subject, style)
                readings[style] = wording, *self._subject(wording.subject)
            wording, kept, start = readings[style]
            prompt = start + self.relations[relation]
            queries.append(Query(subject, relation, wording, prompt, kept != wording.subject))
        return queries

    def text(self, query: Query) -> str:
        """A query's prompt before it is tokenised."""
        layout = self.layout
        subject = layout.subject.replace("{subject}", self._subject(query.wording.subject)[0])
        return (
            layout.start + subject + layout.relation.replace("{relation}", layout.relations[query.relation])
        )

    def _subject(self, text: str) -> tuple[str, tuple[int, ...]]:
        """What is kept of a subject, and its tokens. It loses its last words, never the marks around it."""
        kept = text[: self._subject_limit * _CHARACTERS_PER_TOKEN]
        while True:
            tokens = self.encode(self.layout.subject.replace("{subject}", kept))
            if len(tokens) <= self._subject_limit or not kept:
                return kept, self._start + _padded(tokens, self.layout.subject_slots)
            kept = kept[: len(kept) * self._subject_limit // len(tokens)]
            kept = kept.rpartition(" ")[0] if " " in kept[-20:] else kept

    def object(self, text: str, line: int = 0) -> tuple[int, ...]:
        """An object's tokens and the end token. `line` is where a file has it."""
        if len(text) <= self.object_limit * _CHARACTERS_PER_TOKEN:
            tokens = self.encode(self.layout.object.replace("{object}", text)) if text else ()
            if len(tokens) < self.object_limit:
                return (*tokens, self.end)
        place = f" on line {line}" if line else ""
        raise GumptionError(
            f"The object {text[:40]!r}...{place} is longer than the limit of {self.object_limit} tokens."
        )

    def decode(self, hypothesis: Hypothesis) -> str:
        tokens = hypothesis.tokens if hypothesis.cut else hypothesis.tokens[:-1]
        before, _, after = self.layout.object.partition("{object}")
        text: str = self._decoder.decode(list(tokens), skip_special_tokens=False)
        return text.strip().removeprefix(before.strip()).removesuffix(after.strip())

    def encode(self, text: str) -> tuple[int, ...]:
        return tuple(self._encoder.encode(text, add_special_tokens=False).ids)


def _padded(tokens: tuple[int, ...], slots: int) -> tuple[int, ...]:
    return tokens + (GAP,) * (slots - len(tokens))
