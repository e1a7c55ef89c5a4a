"""A critic's folder, and judging tuples with it."""

import json
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import torch
from torch import Tensor

from gumption.encoders.encoder import Encoder
from gumption.encoders.heads import load_head
from gumption.errors import GumptionError
from gumption.knowledge.critic.claims import Claim, claim_of
from gumption.knowledge.critic.counts import Counts
from gumption.knowledge.critic.network import Head, pool, read
from gumption.knowledge.critic.pairs import PAIRS_FILE, Pairs, Vectors, clues
from gumption.knowledge.relations import CONCEPTUAL, SOCIAL, Relations
from gumption.lm.checkpoint import Tensors, read_json
from gumption.lm.loading import Precision

BUNDLED = Path(__file__).parents[2] / "bundled" / "critic"
FOLDER = "critic"  # inside a model's folder
FILE = "critic.json"
FORMAT = 1
_BATCH = 4096  # claims


def find_critic(name: str | Path | None) -> Path | None:
    """The folder of the bundled critic, of a critic, or of the critic inside a model's folder."""
    folders = [BUNDLED] if name is None or name == "bundled" else [Path(name), Path(name) / FOLDER]
    return next((folder for folder in folders if (folder / FILE).is_file()), None)


def write_settings(folder: Path, relations: Iterable[str]) -> None:
    content = {"format": FORMAT, "relations": list(relations)}
    (folder / FILE).write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")


class Critic:
    """The bundled critic, or the one in a folder. The weights are read at the first call that needs them."""

    def __init__(
        self, folder: str | Path | None = None, *, precision: Precision = "auto", device: str = "auto"
    ) -> None:
        if (found := find_critic(folder)) is None:
            raise GumptionError(
                f"{folder} holds no critic: it has no {FILE}. `gumption critic train` makes one."
            )
        self.folder, self._precision, self._device = found, precision, device
        content = read_json(found / FILE)
        if (version := content.get("format")) != FORMAT:
            raise GumptionError(
                f"{found / FILE} has format {version!r}; this release reads {FORMAT}. Upgrade Gumption."
            )
        if not isinstance(names := content.get("relations"), list) or {*map(type, names)} - {str}:
            raise GumptionError(f"{found / FILE}: 'relations' must be a list of names.")
        self.relations = Relations(names)

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.folder, precision=self._precision, device=self._device)

    @cached_property
    def plain(self) -> Encoder:
        """The encoder without its adapter."""
        return Encoder(self.encoder.checkpoint.base, precision=self._precision, device=self._device)

    @cached_property
    def pairs(self) -> Pairs:
        with torch.random.fork_rng([]):
            network = Pairs(self.encoder.width, len(self.relations.names)).double()
        try:
            network.load_state_dict(dict(Tensors(self.folder, PAIRS_FILE, ())))
        except RuntimeError as error:
            raise GumptionError(f"{self.folder / PAIRS_FILE} does not fit {FILE}: {error}") from None
        return network.requires_grad_(False)

    @cached_property
    def counts(self) -> Counts:
        return Counts.read(self.folder)

    @cached_property
    def head(self) -> Head:
        with torch.random.fork_rng([]):
            head = Head(self.encoder.width)
        load_head(head, self.folder)
        head.layers.to(self.encoder.device)
        return head

    @property
    def fingerprint(self) -> str:
        """Changes whenever the plausibilities might."""
        return self.encoder.fingerprint

    def plausibility(self, tuples: Iterable[tuple[str, str, str]]) -> list[float | None]:
        """The probability that each tuple is true. None where the critic has not learned its relation."""
        claims = [
            claim_of(subject, name, object_) if (name := self.relations.find(relation)) else None
            for subject, relation, object_ in tuples
        ]
        distinct, values = list(dict.fromkeys(filter(None, claims))), list[float]()
        for start in range(0, len(distinct), _BATCH):
            values += (
                self.head.calibration(self.evidence(distinct[start : start + _BATCH])).sigmoid().tolist()
            )
        # A phrase is more related to itself than to any other, which fools every part, and it says nothing.
        found = {c: value * (c.subject != c.object) for c, value in zip(distinct, values, strict=True)}
        return [None if claim is None else round(found[claim], 4) for claim in claims]

    def evidence(self, claims: Sequence[Claim]) -> Tensor:
        """What the calibration reads: all that each part says of each claim."""
        readings, head = read(claims, self.encoder.tokenizer), self.head
        logits = self.encoder.map(
            [reading.ids for reading in readings], lambda n, states: head(pool(readings[n], states)[None])
        )
        vectors, found = Vectors.of(claims, self.relations.names, self.plain), clues(claims, self.counts)
        flags = torch.tensor([[claim.relation in CONCEPTUAL] for claim in claims])
        evidence = torch.cat([torch.cat(logits).cpu(), self.pairs(vectors, found), found, flags], 1)
        # Of events only the four logits are read. On the rest, the last layer would fit only noise.
        evidence[torch.tensor([claim.relation in SOCIAL for claim in claims]), 4:-1] = 0
        return evidence
