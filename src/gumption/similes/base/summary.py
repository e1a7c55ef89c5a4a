"""The last step of a build, which runs no model: from the similes and their sources to the triplets."""

import json
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from gumption.errors import GumptionError
from gumption.graph.files import run_job
from gumption.graph.spelling import node_key
from gumption.graph.store import Graph
from gumption.graph.triples import Triple
from gumption.graph.writer import Writer
from gumption.similes.base.records import Summary, Vehicle
from gumption.similes.base.statistics import Instances
from gumption.similes.base.tables import KIND, write_triplets
from gumption.similes.nouns import is_general
from gumption.similes.properties.scoring import Scoring

_SIMILES = """
    SELECT sentence, topic, vehicle, head, phrase, stated,
           (SELECT result FROM sources WHERE source = 'context' AND item = context),
           (SELECT result FROM sources WHERE source = 'knowledge' AND item = knowledge)
    FROM similes"""
_LABELLED = """
    SELECT topics.text, relations.text, vehicles.text, label FROM edges
    CROSS JOIN phrases topics ON topics.id = subject CROSS JOIN relations ON relations.id = relation
    CROSS JOIN phrases vehicles ON vehicles.id = object WHERE label IS NOT NULL"""


def rescore_similes(path: str | Path, **changes: float) -> Summary:
    """Work the triplets out again, with new values for fields of `Scoring`."""
    graph = Graph.open(path)
    if graph.kind != KIND or graph.meta("scoring") is None or not graph.meta("finished"):
        raise GumptionError(
            f"{path} is not a finished `gumption similes build`, so it has no scores to combine"
        )
    scoring = Scoring(**graph.meta("scoring") | changes)
    with run_job(path, graph.meta("job"), kind=KIND, extend=True) as writer:
        return summarise(writer, scoring)


def summarise(writer: Writer, scoring: Scoring) -> Summary:
    """Replace all the triplets. Those that people accepted or rejected keep their labels."""
    database, instances = writer.database, Instances()
    wordings: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
    for sentence, topic, vehicle, head, phrase, stated, *lists in database.execute(_SIMILES):
        scores = scoring.of_stated(stated.split()) if stated else scoring(*map(json.loads, lists))
        instances.add(topic, vehicle, scores, sentence=sentence, stated=bool(stated))
        wordings[vehicle][head, phrase] += 1
    triplets, support = instances.summarise()
    labelled = database.execute(_LABELLED).fetchall()

    def count(rows: str) -> int:
        return int(database.execute(f"SELECT count(*) FROM {rows}").fetchone()[0])

    with writer.transaction(bulk=True, anew=True):
        write_triplets(writer, triplets, (_vehicle(*each) for each in wordings.items()), support=support)
        for *parts, label in labelled:
            writer.label(Triple(*parts), label)
        summary = Summary(
            documents=count("documents"),
            candidates=writer.get("candidates") or 0,
            similes=count("similes"),
            stated=count("similes WHERE stated IS NOT NULL"),
            vehicles=count("vehicles"),
            properties=len(triplets.properties),
            instances=len(instances),
            triplets=len(triplets),
        )
        writer.set("scoring", asdict(scoring))
        writer.set("counts", asdict(summary))
    return summary


def _vehicle(term: str, wordings: Mapping[tuple[str, str], int]) -> Vehicle:
    """Its phrase is the commonest that can stand in any sentence: "a lamp" before "her lamp"."""

    def preference(wording: tuple[str, str]) -> tuple[bool, int, tuple[str, str]]:
        return not is_general(term, wording[1]), -wordings[wording], wording

    return Vehicle(term, node_key(term), *min(wordings, key=preference), sum(wordings.values()))
