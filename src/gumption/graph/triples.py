"""One edge of a graph."""

from dataclasses import dataclass, field

Row = tuple[str, str, str, float | None, bool | None, int]  # the fields of a Triple


@dataclass(frozen=True, slots=True)
class Triple:
    """`label` says whether people judged it true. `line` is where its file has it, from 1."""

    subject: str
    relation: str
    object: str
    weight: float | None = None
    label: bool | None = None
    line: int = field(default=0, compare=False)
