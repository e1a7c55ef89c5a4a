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
from gumption.lm.transformer import Layer

_GROUP = 32
_LINES = [
    "smooth = Mul(x, smoothing)",
    "groups = Reshape(smooth, group_shape)",
    "mixed_groups = MatMul(groups, hadamard)",
    "mixed = Reshape(mixed_groups, row_shape)",
    "sizes = Abs(mixed)",
    "largest = ReduceMax<axes = [1]>(sizes)",
    "range = Add(largest, tiny)",
    "inverse = Reciprocal(range)",
    "unit = Mul(mixed, inverse)",
    "bytes = QuantizeLinear(unit, step, zero)",
    "unscaled = com.microsoft.MatMulIntegerToFloat(bytes, integers, step, scales, zero)",
    "product = Mul(unscaled, range)",
]


class Observer:
    """A layer that notes the mean square of each input channel, with every row counting equally."""

    def __init__(self, layer: Layer) -> None:
        self._layer = layer
        self.energy = torch.zeros(())

    def __call__(self, x: Tensor) -> Tensor:
        self.energy = self.energy + F.normalize(x).square().sum(0)
        return self._layer(x)


def int8_program(matrix: Tensor, bias: Tensor | None, energy: Tensor) -> bytes:
    """Round a [outputs, inputs] matrix, given the `energy` that an Observer saw in its inputs."""
    inputs = matrix.shape[1]
    hadamard = _hadamard(min(_GROUP, inputs & -inputs))
    demand, energy = (x + 0.02 * x.median() + 1e-12 for x in (matrix.square().sum(0), energy))
    smoothing = (demand / energy) ** 0.25
    mixed = ((matrix / smoothing).reshape(-1, len(hadamard)) @ hadamard).view(matrix.shape)
    # Without VNNI, x86 adds each two neighbouring products in 16 bits, and saturates. That cannot
    # happen while the two weights' sum is at most 128 in size, rounding included.
    pairs = mixed[:, :-1:2] + mixed[:, 1::2]
    scales = (torch.maximum(mixed.abs().amax(1), pairs.abs().amax(1)) / 127).clamp_min(1e-20)
    constants = {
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
    return build(_LINES, constants, bias)


def _hadamard(size: int) -> Tensor:
    matrix = torch.ones(1, 1)
    while len(matrix) < size:
        matrix = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), matrix)
    return matrix.div_(size**0.5)
