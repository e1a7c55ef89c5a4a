"""From the encoder's logits and the graph's counts to one probability."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from gumption.knowledge.critic.counts import FEATURES

_HIDDEN = 8
_SCALE = 3.0  # brings logits and levels near to one
_CAUTION = 2.0  # the precision of the prior on each weight


class Calibration(nn.Module):
    """A correction to the logit of truth. It starts as none. 64 bits make it the same in any batch."""

    def __init__(self) -> None:
        super().__init__()
        self.hidden = nn.Linear(2 + FEATURES, _HIDDEN, dtype=torch.float64)
        self.output = nn.Linear(2 + FEATURES + _HIDDEN, 1, dtype=torch.float64)
        for parameter in self.output.parameters():
            nn.init.zeros_(parameter)

    def forward(self, evidence: Tensor) -> Tensor:
        """`evidence` is [claims, 2 + FEATURES]: the head's logits, then the counts."""
        x = evidence / _SCALE
        correction: Tensor = self.output(torch.cat([x, self.hidden(x).tanh()], 1))[:, 0]
        return evidence[:, 1] + correction

    def fit(self, evidence: Tensor, true: Tensor) -> None:
        """Fit claims that the encoder and the counts have not seen. A few of them move it only a little."""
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
