"""What the explorer needs to grow a graph from a sentence, with the user's names kept."""

import re
from dataclasses import replace

from fastapi import APIRouter, Response
from pydantic import Field

from gumption.graph.sentences import as_event
from gumption.knowledge.relations import OF_OTHERS, SOCIAL
from gumption.knowledge.wording import word
from gumption.server.limits import Body, EdgeCount, Name, Text
from gumption.server.replies import reply
from gumption.server.service import Served

router = APIRouter(tags=["Exploring"])

_STATES = {"xAttr": "PersonX is", "xReact": "PersonX feels", "oReact": "PersonY feels"}


class Step(Body):
    subject: Text = Field(examples=["Sam misses the last bus"])
    relation: Name = Field(examples=["xWant"])
    object: Text = Field(examples=["to call a taxi"])


class About(Body):
    subject: Text = Field(examples=["Sam misses the last bus"])
    limit: EdgeCount = Field(100, description="From each knowledge base.")


@router.post("/follow")
def follow(step: Step) -> Response:
    """An inferred object as the next `subject` to ask about: "to call a taxi" gives "Sam calls a taxi"."""
    wording = word(step.subject, "social")
    phrase = wording.to_model(step.object)
    if step.relation in _STATES:
        return reply({"subject": wording.to_user(f"{_STATES[step.relation]} {phrase}")})
    event = as_event(step.relation, phrase) if step.relation in SOCIAL else None
    if event and (
        phrase.startswith("PersonY") or (step.relation in OF_OTHERS and not phrase.startswith("PersonX"))
    ):
        # `as_event` calls whoever acts PersonX.
        event = re.sub("Person[XY]", lambda match: "PersonY" if match[0] == "PersonX" else "PersonX", event)
    return reply({"subject": wording.to_user(event) if event else step.object})


@router.post("/known")
def known(about: About, service: Served) -> Response:
    """The edges that the knowledge bases have for a subject, under its own names or PersonX and PersonY."""
    wording, records = word(about.subject, "social"), []
    for id, graph in service.graphs.items():
        if graph.kind.name == "similes":
            continue
        edges = graph.query(about.subject, limit=about.limit) or [
            replace(edge, subject=about.subject, object=wording.to_user(edge.object))
            for edge in graph.query(wording.subject, limit=about.limit)
        ]
        records += [graph.kind.record(edge) | {"graph": id} for edge in edges]
    return reply(records)
