"""A model's own answers, mixed into new training data so that it keeps the relations that it has."""

import random
from collections.abc import Sequence

from gumption.graph.triples import Triple
from gumption.knowledge.model import KnowledgeModel
from gumption.knowledge.relations import SOCIAL
from gumption.text.subjects import kind_of

_DRAWS = 2
_FEWEST = 120
_ACTIVITIES = """miss the train, bake bread, fix the roof, lose the keys, plant a tree, pass the exam, paint
the fence, sell the car, adopt a cat, burn the toast, join a choir, read the news, catch a cold, quit the
job, climb a hill, wash the dishes, break a window, book a holiday, learn to swim, write a letter"""
_DEEDS = (
    "thanks, blames, visits, ignores, calls, teaches, forgives, surprises, hires, lies to, waits for, feeds"
)
_THINGS = """hammer, apple, river, library, horse, blanket, piano, doctor, bicycle, kitchen, sparrow, coin,
candle, forest, child, computer, soup, window, shoe, ocean, pencil, bee, snow, airport, glass, music,
farmer, ladder, moon, newspaper, knife, garden, sleep, rain, wallet, rose, boat, cheese, clock, anger"""


def replay(model: KnowledgeModel, relations: Sequence[str], count: int, seed: int) -> list[Triple]:
    """About `count` tuples under `relations`, drawn from the model's own distribution."""
    generator = random.Random(seed)
    activities, deeds, things = (
        [" ".join(x.split()) for x in text.split(",")] for text in (_ACTIVITIES, _DEEDS, _THINGS)
    )
    events = [f"PersonX {deed} PersonY" for deed in deeds]
    events += [
        f"PersonX {mood} to {activity}"
        for mood in ("wants", "forgets", "is about")
        for activity in activities
    ]
    subjects = events + activities + things
    queries = []
    for subject in subjects:
        kind = kind_of(subject)
        fitting = [name for name in model.relations.fitting(kind) if name in relations]
        others = [name for name in relations if (name in SOCIAL) == (kind == "event") and name not in fitting]
        queries += [(subject, name) for name in fitting + generator.sample(others, min(len(others), 3))]
    by_relation: dict[str, list[str]] = {}
    for subject, name in generator.sample(queries, min(len(queries), max(count, _FEWEST) // _DRAWS)):
        by_relation.setdefault(name, []).append(subject)
    return [
        Triple(inference.subject, name, candidate.text)
        for name, group in by_relation.items()
        for inference in model.infer(group, [name], k=_DRAWS, decode="sample", top_k=100, raw=True, seed=seed)
        for candidate in inference.objects
        if candidate.text and not candidate.cut
    ]
