"""A growing graph's state: the nodes that wait to be asked, and how answers join the graph.

All of it is in the file and changes with the edges, so a job resumes from wherever it stopped. Answers are
applied one node at a time in a fixed order, which makes the graph the same however they were batched.
"""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from gumption.graph.building import copy_graph
from gumption.graph.edges import AS_EVENT, Edge, Kind
from gumption.graph.spelling import find_nodes, node_key, relation_key, storable
from gumption.graph.triples import Triple
from gumption.graph.writer import Writer
from gumption.knowledge.growing.candidates import gist
from gumption.knowledge.growing.questions import next_subject
from gumption.knowledge.growing.seeds import Seeds
from gumption.knowledge.relations import SOCIAL
from gumption.text.grammar import is_mass
from gumption.text.lexicon import look_up

# A node's score is the product of the plausibilities on the best way to it from a seed.
# `leads` has the objects that were reworded as an event.
GROWN = Kind(
    schema=(
        "CREATE TABLE agenda (text TEXT UNIQUE, hop INTEGER, score REAL, asked INTEGER DEFAULT 0)",
        "CREATE INDEX agenda_by_turn ON agenda (hop, asked, score DESC)",
        "CREATE TABLE leads (event TEXT, object TEXT, PRIMARY KEY (event, object)) WITHOUT ROWID",
    )
)
_OTHER_IN_PLURAL = (
    "glass",
    "arm",
    "good",
    "spectacle",
    "custom",
    "manner",
    "short",
    "mean",
    "ground",
    "look",
)


@dataclass(frozen=True)
class Node:
    text: str
    hop: int
    score: float


class Agenda:
    def __init__(self, writer: Writer, *, model: str, hops: int, threshold: float) -> None:
        self._writer, self._database = writer, writer.database
        self._model, self._hops, self._threshold = model, hops, threshold
        self._seeds: int = writer.get("seed_phrases") or 0  # the seeds' phrases have the ids up to this

    def plant(self, seeds: Seeds) -> None:
        """Add the seeds, unless an earlier run did."""

        def edges() -> Iterator[Triple]:
            query, previous = "INSERT OR IGNORE INTO agenda (text, hop, score) VALUES (?, 0, 1)", None
            for seed in seeds.read():
                if isinstance(seed, str):
                    self._database.execute(query, (storable(seed),))
                    self._writer.phrase_ids([seed])
                    continue
                unfit = isinstance(seed, Edge) and (seed.status == "rejected" or seed.relation == AS_EVENT)
                if seed.subject != previous and seed.label is not False and not unfit:
                    self._database.execute(query, (storable(previous := seed.subject),))
                yield seed

        if not self._seeds:
            with self._writer.transaction(bulk=True):
                copy_graph(self._writer, seeds.path, edges())
                (self._seeds,) = self._database.execute("SELECT max(id) FROM phrases").fetchone()
                self._writer.set("seed_phrases", self._seeds)

    def count(self, hop: int) -> tuple[int, int]:
        """How many nodes this far from the seeds have been asked, and how many there are."""
        query = "SELECT coalesce(sum(asked), 0), count(*) FROM agenda WHERE hop = ?"
        asked, total = self._database.execute(query, (hop,)).fetchone()
        return asked, total

    def waiting(self, hop: int, limit: int) -> list[Node]:
        query = """SELECT text, hop, score FROM agenda
            WHERE hop = ? AND asked = 0 ORDER BY score DESC, rowid LIMIT ?"""
        return [Node(*row) for row in self._database.execute(query, (hop, limit))]

    def apply(self, nodes: list[Node], results: list[bytes]) -> None:
        """Store the results of `candidates.proposing`, all or none."""
        with self._writer.transaction():
            progress = self._writer.get("progress") or {"asked": 0, "dropped": {}}
            dropped = Counter[str](progress["dropped"])
            for node, result in zip(nodes, map(json.loads, results), strict=True):
                dropped.update(result["dropped"])
                self._apply(node, result["edges"], dropped)
            self._writer.set(
                "progress",
                {"asked": progress["asked"] + len(nodes), "dropped": dict(sorted(dropped.items()))},
            )

    def _apply(
        self, node: Node, proposals: list[tuple[str, str, float, float | None]], dropped: Counter[str]
    ) -> None:
        known = self._known(node.text)
        leads = self._database.execute("SELECT object FROM leads WHERE event = ?", (node.text,)).fetchall()
        edges = [Edge(text, AS_EVENT, node.text, origin="stated", hop=node.hop) for (text,) in leads]
        for relation, text, probability, plausibility in proposals:
            key = relation_key(relation)
            if {(key, gist(text)), (f"not{key}", gist(text))} & known:
                dropped["known" if (key, gist(text)) in known else "contradicts a seed"] += 1
                continue
            object_, seeded = self._linked(storable(text), relation)
            self._writer.phrase_ids([object_])  # so that the node's other answers find it
            edges.append(
                Edge(
                    node.text, relation, object_, origin="new_edge" if seeded else "new_node",
                    plausibility=plausibility, probability=probability, hop=node.hop + 1, model=self._model,
                )
            )  # fmt: skip
            if node.hop + 1 < self._hops and (plausibility is None or plausibility >= self._threshold):
                self._follow(node, edges[-1])
        self._writer.add(edges)
        self._database.execute("UPDATE agenda SET asked = 1 WHERE text = ?", (node.text,))

    def _follow(self, node: Node, edge: Edge) -> None:
        if (subject := next_subject(edge.subject, edge.relation, edge.object)) is None:
            return
        subject, _ = self._linked(subject, edge.relation)
        # A model's probability is far below a critic's, so what is unjudged waits behind what is judged.
        score = node.score * (edge.plausibility or edge.probability or 0)
        self._database.execute(
            "INSERT INTO agenda (text, hop, score) VALUES (?, ?, ?) "
            "ON CONFLICT DO UPDATE SET score = max(score, excluded.score) WHERE hop = excluded.hop",
            (subject, node.hop + 1, score),
        )
        if subject == edge.object:
            return
        if self._database.execute("SELECT asked FROM agenda WHERE text = ?", (subject,)).fetchone()[0]:
            self._writer.add([Edge(edge.object, AS_EVENT, subject, origin="stated", hop=edge.hop)])
        else:
            self._database.execute("INSERT OR IGNORE INTO leads VALUES (?, ?)", (subject, edge.object))

    def _linked(self, text: str, relation: str) -> tuple[str, bool]:
        """The graph's spelling of a phrase, a seed's if there is one, and whether there is."""
        found = find_nodes(self._database, text).items()
        same = [
            (number > self._seeds, each != text, number, each)
            for number, each in found
            if _is_same(text, each, relation)
        ]
        generated, *_, spelling = min(same, default=(True, text))
        return str(spelling), not generated

    def _known(self, subject: str) -> set[tuple[str, tuple[str, ...]]]:
        ids = [
            number
            for number, each in find_nodes(self._database, subject).items()
            if _is_same(subject, each, "")
        ]
        found = self._database.execute(
            "SELECT key, (SELECT text FROM phrases WHERE id = object) FROM edges "
            f"JOIN relations ON id = relation WHERE subject IN ({','.join(map(str, ids))})"
        )
        return {(key, gist(text)) for key, text in found}


def _is_same(first: str, second: str, relation: str) -> bool:
    """Whether one of two spellings with the same `node_key` can stand for the other in an edge.

    "dogs" can for "a dog", but not "glasses" for "glass", "runs" for "run" or "to fish" for "fish".
    """
    words = [set(each.casefold().replace("_", " ").strip(".").split()) for each in (first, second)]
    for word in words[0] ^ words[1]:
        entry = look_up(word)
        if entry.singular and (
            entry.tag == "present" or is_mass(entry.singular) or entry.singular in _OTHER_IN_PLURAL
        ):
            return False
        if word == "to" and (relation in SOCIAL or look_up(node_key(first).split()[0]).share("noun") > 0.5):
            return False
    return True
