"""Which models a server runs."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import gumption

if TYPE_CHECKING:
    from gumption.knowledge.model import KnowledgeModel
    from gumption.lm.loading import Precision
    from gumption.similes.api import Similes
    from gumption.similes.finding.finder import Finder


@dataclass(frozen=True, kw_only=True)
class Loaders:
    """Each opens what the command of the same name would, so the answers are the same. They import torch."""

    model: str | Path | None = None
    critic: str | Path | None = None
    precision: "Precision" = "auto"
    device: str = "auto"

    @cached_property
    def knowledge(self) -> "KnowledgeModel":
        return gumption.load(self.model, precision=self.precision, device=self.device, critic=self.critic)

    def finder(self) -> "Finder":
        from gumption.similes.finding.finder import Finder

        return Finder.open(precision=self.precision, device=self.device)

    def similes(self, path: Path | None, sharing: "Similes | None") -> "Similes":
        from gumption.similes.api import Similes

        return Similes.open(path, device=self.device, sharing=sharing)
