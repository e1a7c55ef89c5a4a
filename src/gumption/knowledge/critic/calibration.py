"""From what the encoder, the pairs and the counts say to one probability."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gumption.knowledge.critic.pairs import CLUES

_INPUTS = 2 * (2 + 3 + CLUES + 1)
_HIDDEN = 8
_SCALE = 3.0  # brings logits and levels near to one
_CAUTION = 6.0  # the precision of the prior on each weight


class Calibration(nn.Module):
    """A correction to the logit of truth. It starts as none. 64 bits make it the same in any batch."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Linear(_INPUTS, _HIDDEN, dtype=torch.float64)
        self.output = nn.Linear(_INPUTS + _HIDDEN, 1, dtype=torch.float64)
        for parameter in self.output.parameters():
            nn.init.zeros_(parameter)

    def forward(self, evidence: Tensor) -> Tensor:
        """`evidence` is [claims, inputs]: the head's two logits, the pairs' outputs, the clues, and a flag.

        The flag marks ConceptNet's relations. Counts say much about things and little about events, so each
        of the two kinds has its own weights.
        """
        x, flag = F.pad(evidence[:, :-1] / _SCALE, (0, 1), value=2.0), evidence[:, -1:]
        x = torch.cat([x * flag, x * (1 - flag)], 1)
        correction: Tensor = self.output(torch.cat([x, self.hidden(x).tanh()], 1))[:, 0]
        return evidence[:, 1] + correction

    def fit(self, evidence: Tensor, true: Tensor) -> None:
        """Fit claims that no other part has seen. A few of them move it only a little."""
        parameters = list(self.requires_grad_().parameters())
        start = nn.utils.parameters_to_vector(parameters).detach()
        optimiser = torch.optim.LBFGS(parameters, max_iter=200, line_search_fn="strong_wolfe")

        def loss() -> Tensor:
            optimiser.zero_grad()
            moved = (nn.utils.parameters_to_vector(parameters) - start).square().sum()
            misfit = F.binary_cross_entropy_with_logits(self(evidence), true.to(evidence), reduction="sum")
            value = (misfit + _CAUTION * moved / 2) / len(true)
            value.backward()  # type: ignore[no-untyped-call]
            return value

        optimiser.step(loss)  # type: ignore[no-untyped-call]
