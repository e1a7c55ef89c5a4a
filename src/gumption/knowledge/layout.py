"""`knowledge.json`: how a model was shown its tuples."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Literal, get_args

from gumption.errors import GumptionError
from gumption.lm.checkpoint import read_json

FILE = "knowledge.json"
FORMAT = 1
Method = Literal["transformer", "nearest-neighbor", "recurrent", "bilinear"]


@dataclass(frozen=True, kw_only=True)
class Layout:
    """A tuple is four pieces, each filled in and tokenised on its own.

    `relations` maps each relation's name to the words that stand for it in the prompt. `start` and
    `relation` may hold control tokens; `subject` and `object` are only ever text.
    """

    relations: Mapping[str, str]
    subject: str = "{subject}\n"
    relation: str = "{relation}:"
    object: str = " {object}"
    end: str = "\n"
    start: str = ""
    stops: Sequence[str] = ()  # other tokens that count as `end`
    subject_slots: int = 0  # the COMET paper pads these two pieces to fixed lengths
    relation_slots: int = 0
    parts: Sequence[Sequence[str]] = ()  # the relations of each model in part-1/, part-2/, ...
    method: Method = "transformer"

    def write(self, folder: Path) -> None:
        pieces = ("subject", "relation", "object", "end")
        content = {
            f.name: value
            for f in fields(self)
            if ((value := getattr(self, f.name)) and value != f.default) or f.name in pieces
        }
        (folder / FILE).write_text(
            json.dumps({"format": FORMAT, **content}, indent=2) + "\n", encoding="utf-8"
        )

    def folders(self, folder: Path) -> list[Path]:
        """Where the weights are."""
        return [folder / f"part-{number}" for number in range(1, len(self.parts) + 1)] or [folder]

    @classmethod
    def read(cls, folder: Path) -> "Layout":
        path = folder / FILE
        content = read_json(path)
        if (version := content.pop("format", None)) != FORMAT:
            raise GumptionError(
                f"{path} has format {version!r}; this release reads format {FORMAT}. Upgrade Gumption."
            )
        if unknown := content.keys() - {field.name for field in fields(cls)}:
            raise GumptionError(f"{path} has unknown settings: {', '.join(sorted(unknown))}.")
        relations = content.get("relations")
        if not (
            relations and isinstance(relations, dict) and all(isinstance(x, str) for x in relations.values())
        ):
            raise GumptionError(f"{path}: 'relations' must map each relation's name to its words.")
        layout = cls(**content)
        if layout.method not in get_args(Method):
            raise GumptionError(f"{path} has the unknown method {layout.method!r}. Upgrade Gumption.")
        for piece in ("subject", "relation", "object"):
            if not isinstance(template := getattr(layout, piece), str) or f"{{{piece}}}" not in template:
                raise GumptionError(f"{path}: {piece!r} must be text that holds {{{piece}}}.")
        return layout
