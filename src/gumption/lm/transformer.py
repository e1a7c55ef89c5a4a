"""One forward pass for GPT-1, GPT-2 and the Llama family.

Tokens come as a flat list of rows. The caller says what each row attends to, and how the matrix
products are done, so the same pass serves training, search, scoring and every precision.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor
from torch.nn import functional as F

from gumption.lm.architecture import Architecture
from gumption.lm.checkpoint import HEAD

Layer = Callable[[Tensor], Tensor]
# (block number, queries [rows, heads, size], keys and values [rows, kv_heads, size]) -> [rows, heads * size]
Attention = Callable[[int, Tensor, Tensor, Tensor], Tensor]

_TANH_GELU = partial(F.gelu, approximate="tanh")
_ACTIVATIONS: dict[str, Layer] = {
    "gelu": F.gelu,
    "gelu_new": _TANH_GELU,
    "gelu_pytorch_tanh": _TANH_GELU,
    "relu": F.relu,
    "silu": F.silu,
}


@dataclass(frozen=True)
class Block:
    attention_norm: Layer
    qkv: Layer
    out: Layer
    mlp_norm: Layer
    up: Layer
    down: Layer


class Transformer:
    """`tensor` gives a weight by name; `linear` makes one layer from the linear modules named."""

    def __init__(
        self,
        architecture: Architecture,
        tensor: Callable[[str], Tensor],
        linear: Callable[[tuple[str, ...]], Layer],
    ) -> None:
        self.architecture = architecture
        names = architecture.names
        self._llama = architecture.family == "llama"
        self._activation = _ACTIVATIONS[architecture.activation]
        table = tensor(f"{names.tokens}.weight")
        self.device = table.device
        self.embed: Layer = partial(F.embedding, weight=table)
        self._positions = tensor(f"{names.positions}.weight") if names.positions else None
        self._frequencies = torch.tensor(architecture.frequencies, device=self.device)

        def norm(name: str) -> Layer:
            weight = tensor(f"{name}.weight").float()
            options = {"normalized_shape": weight.shape, "weight": weight, "eps": architecture.epsilon}
            if self._llama:
                return partial(F.rms_norm, **options)  # type: ignore[arg-type]
            return partial(F.layer_norm, bias=tensor(f"{name}.bias").float(), **options)  # type: ignore[arg-type]

        def block(prefix: str) -> Block:
            qkv, out, up, down = (
                linear(tuple(prefix + module for module in modules))
                for modules in (names.qkv, names.out, names.up, names.down)
            )
            return Block(norm(prefix + names.norms[0]), qkv, out, norm(prefix + names.norms[1]), up, down)

        self._blocks = [block(f"{names.block}.{number}.") for number in range(architecture.layers)]
        self._final_norm = norm(names.final_norm) if names.final_norm else None
        self.head = linear((HEAD,))

    def __call__(self, tokens: Tensor, positions: Tensor, attention: Attention) -> Tensor:
        """The last layer's float32 vector for each row: [rows] -> [rows, hidden]."""
        x = self.embed(tokens).float()
        if self._positions is not None:
            x = x + F.embedding(positions, self._positions)
        rotation = self._rotation(positions) if self._llama else None
        for number, block in enumerate(self._blocks):
            attend = partial(attention, number)
            if self._final_norm:
                x = x + self._attend(block, block.attention_norm(x), rotation, attend)
                x = x + self._mlp(block, block.mlp_norm(x))
            else:  # GPT-1 normalises after each sum
                x = block.attention_norm(x + self._attend(block, x, rotation, attend))
                x = block.mlp_norm(x + self._mlp(block, x))
        return self._final_norm(x) if self._final_norm else x

    def _rotation(self, positions: Tensor) -> tuple[Tensor, Tensor]:
        angles = (positions[:, None] * self._frequencies)[:, None]  # [rows, 1, size / 2]
        cos, sin = angles.cos(), angles.sin()
        return torch.cat((cos, cos), -1), torch.cat((-sin, sin), -1)

    def _attend(
        self,
        block: Block,
        x: Tensor,
        rotation: tuple[Tensor, Tensor] | None,
        attend: Callable[[Tensor, Tensor, Tensor], Tensor],
    ) -> Tensor:
        heads, kv_heads, size = (
            self.architecture.heads,
            self.architecture.kv_heads,
            self.architecture.head_size,
        )
        qkv = block.qkv(x).view(len(x), -1, size)
        qk, values = qkv[:, :-kv_heads], qkv[:, -kv_heads:]
        if rotation:
            qk = (qk * rotation[0]).add_(qk.roll(size // 2, -1) * rotation[1])
        return block.out(attend(qk[:, :heads], qk[:, heads:], values))

    def _mlp(self, block: Block, x: Tensor) -> Tensor:
        x = block.up(x)
        if self._llama:
            gate, x = x.chunk(2, -1)
            return block.down(self._activation(gate).mul_(x))
        return block.down(self._activation(x))
