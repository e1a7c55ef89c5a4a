"""Reading each cell of a table as a story, for `annotate`."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from gumption.batches import batched
from gumption.graph.writer import checked_threshold
from gumption.jobs.journal import Stage
from gumption.knowledge.growing.candidates import Grower
from gumption.knowledge.reading.answers import Answer
from gumption.knowledge.reading.events import Scene
from gumption.knowledge.reading.reader import THRESHOLD, Reader
from gumption.knowledge.reading.story import scenes
from gumption.text.documents import Document

_BATCH_SENTENCES = 128
_SCORES = ("probability", "plausibility", "relevance")


def reading(model: Grower, relations: list[str] | None, k: int, min_plausibility: float | None) -> Stage:
    """A cell's result is JSON: `sentences`, each with its events and concepts and their inferences."""
    threshold = checked_threshold(THRESHOLD if min_plausibility is None else min_plausibility)
    reader = Reader.open(model, relations=relations, k=k)

    def compute(cells: list[str]) -> Iterator[bytes]:
        records: list[list[dict[str, Any]]] = [[] for _ in cells]
        waiting = (
            (record, scene)
            for record, cell in zip(records, cells, strict=True)
            for scene in scenes(Document.of(cell).sentences(), reader.parser.parse)
        )
        for batch in batched(waiting, _BATCH_SENTENCES):
            answers = reader.answer([scene for _, scene in batch], Counter())
            for (record, scene), found in zip(batch, answers, strict=True):
                kept = [each for each in found if each.plausibility is None or each.plausibility >= threshold]
                record.append(_record(scene, kept))
        return (json.dumps({"sentences": record}).encode() for record in records)

    return Stage({"stage": "read", "min_plausibility": threshold, **reader.settings}, compute)


def _record(scene: Scene, answers: list[Answer]) -> dict[str, Any]:
    def inferences(node: str) -> dict[str, list[dict[str, Any]]]:
        found: dict[str, list[dict[str, Any]]] = {}
        for each in answers:
            if each.node == node:
                found.setdefault(each.relation, []).append({n: getattr(each, n) for n in ("text", *_SCORES)})
        return found

    return {
        "text": scene.sentence.text,
        "start": scene.sentence.start,
        "end": scene.sentence.end,
        "events": [
            {"text": e.text, "people": e.people, "inferences": inferences(e.text)} for e in scene.events
        ],
        "concepts": [{"text": concept, "inferences": inferences(concept)} for concept in scene.concepts],
    }


def parquet_types(results: Iterator[bytes], fallback: Sequence[str]) -> list[Any]:
    """The type of `sentences`, with a field for each relation that any row has."""
    import pyarrow as pa

    sentences = (sentence for result in results for sentence in json.loads(result)["sentences"])
    nodes = (node for sentence in sentences for node in (*sentence["events"], *sentence["concepts"]))
    relations = dict.fromkeys(name for node in nodes for name in node["inferences"]) or fallback
    objects = pa.list_(pa.struct({"text": pa.string(), **dict.fromkeys(_SCORES, pa.float64())}))
    node = {"text": pa.string(), "inferences": pa.struct(dict.fromkeys(relations, objects))}
    events, concepts = (pa.list_(pa.struct(node | more)) for more in ({"people": pa.list_(pa.string())}, {}))
    place = {"text": pa.string(), "start": pa.int64(), "end": pa.int64()}
    return [pa.list_(pa.struct(place | {"events": events, "concepts": concepts}))]
