"""What a study compares: a graph's edges, or a model under one decoding method."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, cast

from gumption.errors import GumptionError
from gumption.evaluation.review.records import Item, Offer
from gumption.graph.edges import AS_EVENT
from gumption.graph.selection import Selection, check_range
from gumption.graph.sentences import sentence, simile_sentence
from gumption.graph.spelling import relation_key
from gumption.graph.store import Graph
from gumption.text.phrases import is_none

if TYPE_CHECKING:
    from gumption.knowledge.model import KnowledgeModel

Spelled = tuple[str, str, str]
SIMILE = "simile"  # stands for every property of a simile base, which has thousands
_SUBJECTS_A_CALL = 32


@dataclass(frozen=True)
class GraphSystem:
    """A graph's seeds, or all its other edges."""

    name: str
    graph: Graph
    seeds: bool
    rejected: bool

    def subjects(self, most: int = -1) -> list[str]:
        with self.graph.connect() as database:
            query = f"""
                SELECT (SELECT text FROM phrases WHERE id = subject) FROM edges WHERE (origin = 0) = ?
                AND {Selection(database, rejected=self.rejected).condition}
                AND relation NOT IN (SELECT id FROM relations WHERE text = ?) GROUP BY subject LIMIT ?"""
            return [text for (text,) in database.execute(query, (self.seeds, AS_EVENT, most))]

    @property
    def relations(self) -> list[str]:
        return [SIMILE] if self._similes else [name for name in self.graph.relations if name != AS_EVENT]

    def edges(self, subject: str, relations: Mapping[str, str]) -> dict[str, list[Spelled]]:
        """A subject's edges under each of `relations`, which gives the study's name for each key."""
        own = [
            edge
            for edge in self.graph.edges(subject, rejected=self.rejected)
            # A look-up passes over blanks, but an event with one is another event.
            if (edge.origin == "seed") == self.seeds and edge.subject.count("___") == subject.count("___")
        ]
        found = defaultdict(list)
        for edge in [edge for edge in own if edge.subject == subject] or own:
            relation = relations.get(SIMILE if self._similes else relation_key(edge.relation))
            if relation and not is_none(edge.object):
                found[relation].append((edge.subject, edge.relation, edge.object))
        return found

    def offers(self, query: tuple[str, str], edges: Sequence[Spelled], k: int, seed: int) -> list[Offer]:
        """`k` of the edges at random: the best would flatter the graph."""
        edges, offers = sorted(edges), dict[str, Offer]()
        random.Random(ascii((seed, query))).shuffle(edges)
        for edge in edges:
            # The graph's own spelling of the subject might give it away.
            item = Item.of(query[1], (simile_sentence if self._similes else sentence)(query[0], *edge[1:]))
            offers.setdefault(item.id, Offer(self.name, item, query, edge))
            if len(offers) == k:
                break
        return list(offers.values())

    @property
    def _similes(self) -> bool:
        return self.graph.kind.name == "similes"


@dataclass(frozen=True)
class Method:
    """As in the paper, beam-5 keeps all 5 beams, and sample-5 draws 5 objects from the top 5 tokens."""

    decode: Literal["beam", "greedy", "sample"]
    k: int

    @classmethod
    def named(cls, name: str, k: int) -> "Method":
        if not (found := re.fullmatch(r"(greedy)|(beam|sample)(?:-?([0-9]{1,9}))?", name.strip().lower())):
            raise GumptionError(f"a decoding method is greedy, beam-N or sample-N, not {name!r:.40}")
        k = 1 if found[1] else int(found[3] or k)
        check_range(**{f"the N of {name}": (k, 1, 100)})
        return cls(cast(Literal["beam", "greedy", "sample"], found[1] or found[2]), k)

    def __str__(self) -> str:
        return self.decode if self.decode == "greedy" else f"{self.decode}-{self.k}"


@dataclass(frozen=True)
class ModelSystem:
    name: str
    model: "KnowledgeModel"
    method: Method

    def offers(
        self, queries: Mapping[str, Sequence[str]], seed: int, advance: Callable[[int], None]
    ) -> Iterator[Offer]:
        """Answers to each subject's relations, as far as the model knows them."""
        groups = defaultdict(list)
        for subject, relations in queries.items():
            groups[tuple(relations)].append(subject)
        for relations, subjects in groups.items():
            names = {own: name for name in relations if (own := self.model.relations.find(name))}
            for start in range(0, len(subjects), _SUBJECTS_A_CALL):
                batch = subjects[start : start + _SUBJECTS_A_CALL]
                yield from self._answers(batch, names, seed) if names else ()
                advance(len(batch) * len(relations))

    def _answers(self, subjects: list[str], names: Mapping[str, str], seed: int) -> Iterator[Offer]:
        decode, k = self.method.decode, self.method.k
        for each in self.model.infer(subjects, list(names), k=k, decode=decode, top_k=k, seed=seed):
            query = each.subject, names[each.relation]
            for candidate in each.objects:
                triple = each.subject, each.relation, candidate.text
                yield Offer(self.name, Item.of(query[1], sentence(*triple)), query, triple)
