"""Counting each item's verdicts, and the labels that follow for a knowledge base or a critic."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from gumption.errors import GumptionError
from gumption.evaluation.review.records import VERDICTS, Judgement, Verdict
from gumption.evaluation.review.study import Study
from gumption.graph.edges import ROLES
from gumption.graph.files import edit_graph
from gumption.graph.selection import check_range
from gumption.graph.store import Source
from gumption.graph.triples import Triple
from gumption.graph.writer import Writer
from gumption.jobs.outputs import claim_output
from gumption.tables import output_format, write_table

Votes = Counter[Verdict]


@dataclass(frozen=True)
class Applied:
    """`withdrawn` edges lost a label that the study gave before. `absent` items are not in the graph."""

    accepted: int
    rejected: int
    withdrawn: int
    absent: int


def count_votes(judgements: Iterable[Judgement]) -> dict[str, Votes]:
    votes: dict[str, Votes] = defaultdict(Counter)
    for each in judgements:
        votes[each.item][each.verdict] += 1
    return dict(votes)


def majority(votes: Votes, min_votes: int) -> bool | None:
    """None for a tie, or if fewer than `min_votes` raters are on the winning side."""
    yes, no = votes["true"], votes["false"]
    return yes > no if yes != no and max(yes, no) >= min_votes else None


def write_labels(
    study: Study,
    output: str | Path,
    *,
    min_votes: int = 1,
    without: Collection[str] = (),
    overwrite: bool = False,
) -> list[Triple]:
    """Write one labelled tuple for each decided item, as `train_critic` reads them, and return those."""
    output_format(output)
    if not (decided := _decided(study, min_votes, without)):
        raise GumptionError(f"no candidate in {study.path.name} has a majority of {min_votes} or more yet")
    rows = (
        dict(zip(ROLES, (first.subject, first.relation, first.object), strict=True))
        | {"label": int(bool(first.label))}
        | {f"votes_{verdict}": votes[verdict] for verdict in VERDICTS}
        for (first, *_), votes in decided
    )
    columns = (*ROLES, "label", *(f"votes_{verdict}" for verdict in VERDICTS))
    with claim_output(Path(output), inputs=[study.path], overwrite=overwrite) as claim:
        with claim.draft() as stream:
            write_table(stream, output, columns, rows, generated=ROLES)
        claim.publish()
    return [spellings[0] for spellings, _ in decided]


def apply_labels(
    study: Study, graph: Source, *, min_votes: int = 1, without: Collection[str] = (), undo: bool = False
) -> Applied:
    """Accept or reject a knowledge base's edges by the raters' majority.

    The file remembers the labels that the study replaced. So applying it again leaves no label that has
    lost its majority since, and `undo` puts back all of them.
    """
    decided = [] if undo else _decided(study, min_votes, without)
    name = "review " + hashlib.sha256(" ".join(item.id for item in study.items()).encode()).hexdigest()[:16]
    with edit_graph(Path(graph)) as writer:
        earlier = {Triple(*edge): label for *edge, label in writer.get(name) or ()}
        for edge, label in earlier.items():
            writer.label(edge, label)
        replaced: dict[Triple, bool | None] = {}
        given, absent = {}, 0
        for spellings, _ in decided:
            found = [each for each in spellings if writer.has(each)]
            absent += not found
            for each in found:
                edge = Triple(each.subject, each.relation, each.object)
                replaced.setdefault(edge, _label_of(writer, edge))
                given[edge] = each.label
                writer.label(edge, each.label)
        writer.set(name, [(e.subject, e.relation, e.object, label) for e, label in replaced.items()])
    labels = Counter(given.values())
    return Applied(labels[True], labels[False], len(earlier.keys() - given.keys()), absent)


def _label_of(writer: Writer, edge: Triple) -> bool | None:
    key = (*writer.phrase_ids([edge.subject, edge.object]), *writer.relation_ids([edge.relation]))
    query = "SELECT label FROM edges WHERE subject = ? AND object = ? AND relation = ?"
    (label,) = writer.database.execute(query, key).fetchone()
    return None if label is None else bool(label)


def _decided(study: Study, min_votes: int, without: Collection[str]) -> list[tuple[list[Triple], Votes]]:
    """For each item with a majority: its labelled tuple in every system's spelling, and its votes."""
    check_range(min_votes=(min_votes, 1, 10_000))
    votes = count_votes(study.judgements(without=without))
    spellings: dict[str, dict[Triple, None]] = defaultdict(dict)
    for offer in study.offers():
        if (label := majority(votes.get(offer.item.id, Counter()), min_votes)) is not None:
            spellings[offer.item.id][Triple(*offer.triple, label=label)] = None
    return [(list(triples), votes[item]) for item, triples in spellings.items()]
