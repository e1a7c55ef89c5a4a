"""Matrix products in 8-bit integers that keep a small model's answers.

Plain rounding fails on the few channels whose values are far larger than the rest. Two changes of
basis, undone in the weights, remove those: channels are rescaled so that inputs and weights share
the range (as in SmoothQuant), then mixed in groups by a Hadamard matrix (as in QuaRot). Each row
is then rounded on a scale of its own, and integer sums are exact, so no row depends on the others.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from gumption.lm.products import build
from gumption.lm.scheduler import top_tokens
from gumption.lm.transformer import Layer

_GROUP = 32
_RESCORED = 12
_WORTH_CENTRING = (
    0.9  # taking the typical row off must shrink rows to this share, for the two passes it costs
)
_LINES = [
    "smooth = Mul(centred, smoothing)",
    "groups = Reshape(smooth, group_shape)",
    "mixed_groups = MatMul(groups, hadamard)",
    "mixed = Reshape(mixed_groups, row_shape)",
    "highest = ReduceMax<axes = [1], keepdims = 0>(mixed)",
    "lowest = ReduceMin<axes = [1], keepdims = 0>(mixed)",
    "deepest = Neg(lowest)",
    "range = Max(highest, deepest, tiny)",
    "steps = Mul(range, step)",
    "count = Shape(range)",
    "zeros = Expand(zero, count)",
    "bytes = QuantizeLinear<axis = 0>(mixed, steps, zeros)",
    "unscaled = com.microsoft.MatMulIntegerToFloat(bytes, integers, step, scales, zero)",
    "column = Unsqueeze(range, last_axis)",
    "product = Mul(unscaled, column)",
]


class Observer:
    """A layer that keeps a sample of its inputs."""

    def __init__(self, layer: Layer) -> None:
        self._layer = layer
        self.inputs: list[Tensor] = []

    def __call__(self, x: Tensor) -> Tensor:
        self.inputs.append(x.bfloat16())
        return self._layer(x)


class Rescored:
    """An int8 output layer whose best logits are computed again in float32, since they decide the answer."""

    def __init__(self, rough: Layer, matrix: Tensor, bias: Tensor | None) -> None:
        self._rough, self._matrix, self._bias = rough, matrix, bias

    def __call__(self, x: Tensor) -> Tensor:
        logits = self._rough(x)
        tokens = top_tokens(logits, _RESCORED)[1]
        exact = F.embedding(tokens, self._matrix).mul_(x[:, None]).sum(-1)
        return logits.scatter_(1, tokens, exact if self._bias is None else exact + self._bias[tokens])


def int8_program(matrix: Tensor, bias: Tensor | None, sample: Tensor) -> bytes:
    """Round a [outputs, inputs] matrix, given a `sample` of its input rows."""
    inputs = matrix.shape[1]
    hadamard = _hadamard(min(_GROUP, inputs & -inputs))
    centre = sample.median(0).values  # not the mean: a prompt's first token can be a thousand times the rest
    centring = bool((sample - centre).norm(dim=1).median() < _WORTH_CENTRING * sample.norm(dim=1).median())
    if centring:
        sample, bias = sample - centre, F.linear(centre, matrix, bias)
    energy = F.normalize(sample).square().sum(0)
    demand, energy = (x + 0.02 * x.median() + 1e-12 for x in (matrix.square().sum(0), energy))
    smoothing = (demand / energy) ** 0.25
    mixed = ((matrix / smoothing).reshape(-1, len(hadamard)) @ hadamard).view(matrix.shape)
    # Without VNNI, x86 adds each two neighbouring products in 16 bits, and saturates. That cannot
    # happen while the two weights' sum is at most 128 in size, rounding included.
    pairs = mixed[:, :-1:2] + mixed[:, 1::2]
    scales = (torch.maximum(mixed.abs().amax(1), pairs.abs().amax(1)) / 127).clamp_min(1e-20)
    constants = {
        "last_axis": torch.tensor([1]),
        "smoothing": smoothing,
        "group_shape": torch.tensor([-1, len(hadamard)]),
        "hadamard": hadamard,
        "row_shape": torch.tensor([-1, inputs]),
        "tiny": torch.tensor(1e-20),
        "step": torch.tensor(1 / 127),
        "zero": torch.tensor(128, dtype=torch.uint8),
        "integers": mixed.div_(scales[:, None]).round_().to(torch.int8).T,
        "scales": scales,
    }
    if centring:
        return build(["centred = Sub(x, centre)", *_LINES], constants | {"centre": centre}, bias)
    return build(["centred = Identity(x)", *_LINES], constants, bias)


def _hadamard(size: int) -> Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < size:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    return matrix.div_(size**0.5)
