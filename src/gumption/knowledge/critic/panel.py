"""Which critic judges which of a model's relations."""

import logging
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from gumption.errors import GumptionError
from gumption.knowledge.critic.critic import Critic, find_critic
from gumption.knowledge.records import Inference
from gumption.knowledge.relations import CONCEPTUAL, SOCIAL
from gumption.lm.loading import Precision

log = logging.getLogger(__name__)


def check_threshold(threshold: float | None) -> None:
    if threshold is not None and not 0 <= threshold <= 1:
        raise GumptionError(f"min_plausibility must be from 0 to 1, not {threshold!r}.")


class Panel:
    """A model's own critic comes first, and the bundled one stands in for the standard relations.

    A graph from another field may use "isa" or "causes" in its own sense. So where a model has relations of
    its own and no critic, ConceptNet's names are not taken on trust.
    """

    def __init__(
        self,
        model: Path | None,
        relations: Collection[str],
        critic: str | Path | None,
        precision: Precision,
        device: str,
    ) -> None:
        """`model` is None for the bundled model. `critic` replaces its own."""
        self.model, self._relations = model, relations
        self._precision, self._device = precision, device
        self._named = None if critic is None else self._open(critic)
        self._told: set[str] = set()

    def _open(self, folder: str | Path | None) -> Critic:
        return Critic(folder, precision=self._precision, device=self._device)

    @cached_property
    def _own(self) -> Critic | None:
        folder = self.model and find_critic(self.model)
        return self._named or (self._open(folder) if folder else None)

    @cached_property
    def _critics(self) -> dict[str, Critic]:
        own, bundled = self._own, self._open(None)
        standard = SOCIAL | CONCEPTUAL
        trusted = standard if own or standard.issuperset(self._relations) else SOCIAL
        critics = {
            name: bundled for name in self._relations if name in trusted and bundled.relations.find(name)
        }
        return critics | {name: own for name in self._relations if own and own.relations.find(name)}

    def critic_of(self, relation: str) -> Critic | None:
        return self._critics.get(relation)

    @property
    def fingerprint(self) -> str:
        return "+".join(sorted({critic.fingerprint for critic in self._critics.values()})) or "none"

    def plausibility(self, tuples: Sequence[tuple[str, str, str]]) -> list[float | None]:
        self._announce({relation for _, relation, _ in tuples} - self._told)
        shares: dict[Critic, list[int]] = defaultdict(list)
        for number, (_, relation, _) in enumerate(tuples):
            if critic := self.critic_of(relation):
                shares[critic].append(number)
        values: dict[int, float | None] = {}
        for critic, numbers in shares.items():
            values.update(zip(numbers, critic.plausibility(tuples[n] for n in numbers), strict=True))
        return [values.get(number) for number in range(len(tuples))]

    def review(self, inferences: Sequence[Inference], threshold: float) -> list[Inference]:
        """Judge each object, and drop those below `threshold`. Those that cannot be judged stay."""
        values = iter(
            self.plausibility([(i.subject, i.relation, o.text) for i in inferences for o in i.objects])
        )
        reviewed = []
        for inference in inferences:
            judged = [replace(each, plausibility=next(values)) for each in inference.objects]
            kept = (each for each in judged if each.plausibility is None or each.plausibility >= threshold)
            reviewed.append(replace(inference, objects=tuple(kept)))
        return reviewed

    def _announce(self, relations: set[str]) -> None:
        """Say once which relations go unjudged, and which are judged by a critic that is not the model's."""
        self._told |= relations
        if unjudged := sorted(relations - self._critics.keys()):
            log.warning(
                "No plausibility for %s: no critic has learned %s from this model's graph. "
                "`gumption critic train SEED -o MODEL/critic` makes one.",
                _listed(unjudged),
                "it" if len(unjudged) == 1 else "them",
            )
        borrowed = sorted(name for name in relations if self.critic_of(name) not in (None, self._own))
        if borrowed and self.model:
            log.warning("The bundled critic judges %s, in the everyday sense.", _listed(borrowed))


def _listed(names: list[str]) -> str:
    return ", ".join(name[:40] for name in names[:12]) + (f" and {len(names) - 12} more" * (len(names) > 12))
