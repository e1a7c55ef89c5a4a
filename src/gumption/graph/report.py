"""What a knowledge base holds, and what each threshold would keep."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

from gumption.graph.database import UNJUDGED, read_meta
from gumption.graph.edges import AS_EVENT, ORIGINS
from gumption.graph.selection import Selection

THRESHOLDS = (0.0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


@dataclass(frozen=True)
class Yield:
    """The judged edges that reach a threshold. Their mean plausibility estimates the share that are true."""

    threshold: float
    edges: int
    expected_precision: float | None


@dataclass(frozen=True, kw_only=True)
class Summary:
    """`edges`, `nodes`, `origins` and `relations` count what is not rejected, so the unjudged too.

    `novel_objects` is the share of those that were generated whose object the seeds did not have.
    `asked` counts the nodes that a model was asked about, and `dropped` its answers that were not stored.
    """

    kind: str
    finished: bool
    threshold: float
    edges: int
    nodes: int
    kept: int
    unjudged: int
    rejected: int
    origins: dict[str, int]
    new_nodes: int
    novel_objects: float | None
    relations: dict[str, int]
    sentences: int
    asked: int
    dropped: dict[str, int]
    yields: list[Yield]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def summarise(selection: Selection) -> Summary:
    database, shown = selection.database, selection.condition

    def one(query: str) -> int:
        return int(database.execute(query).fetchone()[0])

    names = dict(database.execute("SELECT id, text FROM relations"))
    statuses, origins, relations = Counter[str](), Counter[str](), Counter[str]()
    for relation, origin, strength, count in database.execute(
        "SELECT relation, origin, max(strength), count(*) FROM edges GROUP BY +relation, origin, "
        f"strength >= {selection.threshold!r}, strength BETWEEN {UNJUDGED[0]} AND {UNJUDGED[1]}"
    ):
        statuses[status := selection.status(strength)] += count
        if status != "rejected":
            origins[ORIGINS[origin]] += count
            relations[names[relation]] += count
    thresholds = sorted({*THRESHOLDS, selection.threshold})
    columns = (
        f"{each}(plausibility) FILTER (WHERE plausibility >= {t!r})"
        for t in thresholds
        for each in ("count", "avg")
    )
    judged = database.execute(f"SELECT {', '.join(columns)} FROM edges WHERE origin > 0").fetchone()
    generated = origins["new_edge"] + origins["new_node"]
    progress = read_meta(database, "progress") or {}
    return Summary(
        kind=selection.kind.name,
        finished=bool(read_meta(database, "finished")),
        threshold=selection.threshold,
        edges=origins.total(),
        nodes=one(
            f"SELECT count(*) FROM phrases WHERE EXISTS (SELECT 1 FROM edges WHERE subject = id AND {shown}) "
            f"OR EXISTS (SELECT 1 FROM edges WHERE object = id AND {shown})"
        ),
        kept=statuses["kept"],
        unjudged=statuses["unjudged"],
        rejected=statuses["rejected"],
        origins={origin: origins[origin] for origin in ORIGINS},
        new_nodes=generated
        and one(f"SELECT count(DISTINCT +object) FROM edges WHERE origin = 3 AND {shown}"),
        novel_objects=origins["new_node"] / generated if generated else None,
        relations={name: count for name, count in relations.most_common() if name != AS_EVENT},
        sentences=one("SELECT count(*) FROM sentences"),
        asked=progress.get("asked", 0),
        dropped=progress.get("dropped", {}),
        yields=list(map(Yield, thresholds, judged[::2], judged[1::2])) if judged[0] else [],
    )
