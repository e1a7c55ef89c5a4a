"""The knowledge model's routes: infer, score and embed."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from fastapi import APIRouter, Request, Response
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from gumption.knowledge.records import Inference, Score
from gumption.server.limits import LIMITS, Body, Count, Name, Probability, Text, Texts
from gumption.server.replies import long_reply, reply
from gumption.server.service import Served

if TYPE_CHECKING:
    from gumption.knowledge.model import KnowledgeModel

router = APIRouter(tags=["Knowledge model"])

Question = tuple[str, tuple[str, ...] | None]  # a subject and its relations
_USUAL_RELATIONS = 9


class Subjects(Body):
    subjects: Texts = Field(description="Sentences or terms.", examples=[["Sam misses the last bus"]])
    relations: Annotated[list[Name], Field(max_length=LIMITS.relations)] | None = Field(
        None, description="By default, those that fit.", examples=[["xReact", "xWant"]]
    )
    raw: bool = Field(False, description="No rewording or filtering.")


class Infer(Subjects):
    k: Count = Field(5, description="Objects for each relation.", examples=[3])
    decode: Literal["beam", "greedy", "sample"] = "beam"
    seed: int = 0
    top_k: Count = Field(10, description="Sample from this many likeliest tokens.")
    length_penalty: float = Field(0.0, ge=0, le=10)
    max_tokens: int = Field(24, ge=1, le=128)
    plausibility: bool = Field(False, description="Have the critic judge each object.")
    min_plausibility: Probability | None = Field(None, description="Drop the objects that it puts lower.")


class Tuples(Body):
    tuples: list[tuple[Text, Name, Text]] = Field(
        max_length=LIMITS.tuples,
        description="Each is a subject, a relation and an object.",
        examples=[[["mango", "IsA", "fruit"]]],
    )
    raw: bool = False
    plausibility: bool = True


class Embedding(BaseModel):
    subject: str
    relation: str
    vector: list[float]


@router.post("/infer", response_model=list[Inference])
async def infer(body: Infer, service: Served, request: Request) -> Response:
    """The likeliest objects for each subject and relation, as `gumption infer --json` prints them."""
    model = await service.model()
    from gumption.knowledge.decoding import Decoding  # needs torch, which the model has brought in

    decoding = Decoding(**body.model_dump(include=set(Decoding.__dataclass_fields__)))
    names = tuple(model.resolve(body.relations)) if body.relations else None
    threshold = (
        body.min_plausibility or 0.0 if body.plausibility or body.min_plausibility is not None else None
    )

    def run(questions: list[Question]) -> list[list[Inference]]:
        groups = model.infer_each(questions, decoding)
        return groups if threshold is None else _reviewed(model, groups, threshold)

    queries = len(names) if names else _USUAL_RELATIONS
    cost = queries * max(1, decoding.count / 5) * (2 if decoding.length_penalty else 1)
    questions: list[Question] = [(subject, names) for subject in body.subjects]
    groups = await service.merge(request, (decoding, threshold), run, questions, [cost] * len(questions))
    return reply([inference.to_dict() for group in groups for inference in group])


@router.post("/score", response_model=list[Score])
async def score(body: Tuples, service: Served, request: Request) -> Response:
    """Each tuple's log-probability and plausibility, as `gumption score --json` prints them."""
    model = await service.model()
    model.resolve({relation for _, relation, _ in body.tuples})  # refuse a mistake before any waiting
    scores = await service.merge(
        request,
        ("score", body.raw, body.plausibility),
        lambda tuples: model.score(tuples, raw=body.raw, plausibility=body.plausibility),
        body.tuples,
        [0.5] * len(body.tuples),
    )
    return reply(list(map(asdict, scores)))


@router.post("/embed", response_model=list[Embedding])
async def embed(body: Subjects, service: Served, request: Request) -> Response:
    """The last layer's vector at each relation's last token. By default the relations are those of events."""
    model = await service.model()
    names = model.resolve(body.relations)

    def run(subjects: list[str]) -> list[NDArray[np.float32]]:
        return list(model.embed(subjects, names, raw=body.raw))

    costs = [len(names)] * len(body.subjects)
    vectors = await service.merge(request, ("embed", body.raw, *names), run, body.subjects, costs)
    return long_reply(
        [
            {"subject": subject, "relation": name, "vector": row.tolist()}
            for name, row in zip(names, rows, strict=True)
        ]
        for subject, rows in zip(body.subjects, vectors, strict=True)
    )


@router.get("/relations", response_model=list[str])
async def relations(service: Served) -> Response:
    """The relations that the model knows."""
    return reply((await service.model()).relations.names)


def _reviewed(
    model: "KnowledgeModel", groups: list[list[Inference]], threshold: float
) -> list[list[Inference]]:
    judged = iter(model.critics.review([inference for group in groups for inference in group], threshold))
    return [[next(judged) for _ in group] for group in groups]
