"""What a knowledge base holds: scored edges, and the sentences that they came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from gumption.graph.triples import Triple

Origin = Literal["seed", "stated", "new_edge", "new_node"]
Status = Literal["kept", "unjudged", "rejected"]
ColumnType = Literal["text", "integer", "real", "boolean"]

ORIGINS: tuple[Origin, ...] = ("seed", "stated", "new_edge", "new_node")  # a file stores the position
AS_EVENT = "AsEvent"  # ties an object, "to go home", to the subject that it became: "PersonX goes home"
NO_ANSWER = "none"  # ATOMIC's object for a relation that does not apply; it joins nothing to anything
ROLES = ("subject", "relation", "object")
COLUMNS: dict[str, ColumnType] = {
    "plausibility": "real",
    "probability": "real",
    "status": "text",
    "origin": "text",
    "hop": "integer",
    "model": "text",
    "weight": "real",
    "label": "boolean",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Edge(Triple):
    """A triple with its scores.

    `origin` says whether it was given as a seed, stated in a text, or generated, with an object that the
    seeds had (`new_edge`) or lacked (`new_node`). `probability` is the model's and `plausibility` the
    critic's. `status` is worked out on reading, from the threshold and the `label` that people gave.
    `extras` holds the columns that only this kind of file has.
    """

    origin: Origin = "seed"
    plausibility: float | None = None
    probability: float | None = None
    hop: int | None = None
    model: str | None = None
    status: Status = field(default="kept", compare=False)
    extras: Mapping[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Evidence:
    """A sentence behind an edge. `start` and `end` are its character offsets in the document."""

    document: str
    start: int
    end: int
    text: str
    score: float | None = None


@dataclass(frozen=True)
class Kind:
    """What a file's edges mean. It is stored in the file, so readers need not know every kind.

    Queries and exports give the three `roles`, then the `columns`. A column that is not in `COLUMNS`
    is added to the table of edges. `schema` holds statements that make the kind's own tables.
    """

    name: str = "knowledge"
    roles: tuple[str, str, str] = ROLES
    columns: Mapping[str, ColumnType] = field(default_factory=COLUMNS.copy, hash=False)
    schema: tuple[str, ...] = field(default=(), compare=False)

    @property
    def extras(self) -> list[str]:
        return [name for name in self.columns if name not in COLUMNS]

    def record(self, edge: Edge) -> dict[str, Any]:
        """A line of `gumption query --json`."""
        return dict(zip(self.roles, (edge.subject, edge.relation, edge.object), strict=True)) | self.scores(
            edge
        )

    def scores(self, edge: Edge) -> dict[str, Any]:
        return {
            name: getattr(edge, name) if name in COLUMNS else edge.extras.get(name) for name in self.columns
        }


KNOWLEDGE = Kind()
