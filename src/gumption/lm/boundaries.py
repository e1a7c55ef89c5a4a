"""Where answers start and end, for models whose settings do not say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from gumption.lm.checkpoint import Checkpoint
from gumption.lm.engine import Engine
from gumption.lm.generic import GenericModel
from gumption.lm.runner import Runner
from gumption.lm.tree import Node

_NEVER = -1e4  # a logit; finite, so that every score is


class ProbedModel(GenericModel):
    """BART may open its answers with <s> whether or not its settings force that, so try it on `prompts`."""

    def __init__(
        self, checkpoint: Checkpoint, device: torch.device, prompts: Sequence[Sequence[int]]
    ) -> None:
        super().__init__(checkpoint, device)
        opening = checkpoint.config.get("bos_token_id")
        if self.encodes and prompts and opening is not None and len(self._start) == 1:
            with torch.inference_mode():
                logits = self.run([(tuple(prompts[0]), ())], lambda states: states[0])
            if int(logits.argmax()) == opening:
                self._start += (opening,)


@dataclass(frozen=True)
class _OneEnd:
    runner: Runner
    end: int
    ends: list[int]

    def states(self, nodes: Sequence[Node]) -> Tensor:
        return self.runner.states(nodes)

    def logits(self, states: Tensor) -> Tensor:
        logits = self.runner.logits(states)
        total = logits[:, self.ends].logsumexp(1)
        logits[:, self.ends] = _NEVER
        logits[:, self.end] = total
        return logits

    def release(self, nodes: Sequence[Node]) -> None:
        self.runner.release(nodes)


def with_one_end(engine: Engine, end: int, ends: frozenset[int]) -> Engine:
    """Give `end` the probability of all the `ends`, so that a text has one score however it ends."""
    if ends == {end}:
        return engine
    return replace(engine, new_runner=lambda: _OneEnd(engine.new_runner(), end, sorted(ends)))
