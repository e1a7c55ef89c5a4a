"""Train an encoder under a head: through a LoRA adapter, or whole."""

import json
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional as F

from gumption.encoders.bases import open_checkpoint, open_tokenizer
from gumption.encoders.heads import HEAD_FILE
from gumption.encoders.network import Ids, Network, context_of, read_weights
from gumption.lm.loading import choose_device
from gumption.lm.transformer import Layer


class Tunable:
    """An encoder in training. A `rank` of 0 trains every weight but the embeddings.

    `base` may be an adapter's folder of the same rank, which is then trained further.
    The lowest `frozen` layers stay as they are, which saves their backward pass and their space.
    """

    def __init__(
        self,
        base: str | Path,
        *,
        rank: int,
        frozen: int = 0,
        dropout: float = 0.0,
        device: str = "auto",
        seed: int = 0,
    ) -> None:
        self.checkpoint = open_checkpoint(base)
        self.device = choose_device(device)
        self.tokenizer = open_tokenizer(self.checkpoint)
        self.width: int = self.checkpoint.config["hidden_size"]
        self.context = context_of(self.checkpoint)
        self.parameters: dict[str, Tensor] = {}
        self._weights = read_weights(self.checkpoint)
        self._rank, self._frozen, self._dropout = rank, frozen, dropout
        self._random = torch.Generator().manual_seed(seed)
        self._network = Network(self.checkpoint, self._tensor, self._linear)

    def __call__(
        self, sequences: Sequence[Ids], *, positions: Sequence[Sequence[int]] | None = None
    ) -> list[Tensor]:
        """Each sequence's states, as `Encoder.map` gives them. Dropout is on wherever gradients are."""
        order = sorted(range(len(sequences)), key=lambda n: len(sequences[n]))
        members = [sequences[n] for n in order]
        picks = None if positions is None else [positions[n] for n in order]
        dropout = self._dropout if torch.is_grad_enabled() else 0.0
        states = self._network(members, picks, lambda x: F.dropout(x, dropout) if dropout else x)
        found = dict(zip(order, states.split_with_sizes(list(map(len, picks or members))), strict=True))
        return [found[number] for number in range(len(sequences))]

    def save(self, folder: Path, head: nn.Module) -> None:
        """Write a PEFT or transformers folder, and the head. Adapters and heads are kept in 16 bits."""
        folder.mkdir(parents=True, exist_ok=True)
        save_file({name: _stored(value) for name, value in head.state_dict().items()}, folder / HEAD_FILE)
        if not self._rank:
            whole = {
                name: self.parameters.get(name, value).detach().cpu()
                for name, value in self._weights.base.items()
            }
            save_file(
                {name: value.contiguous() for name, value in whole.items()},
                folder / "model.safetensors",
                {"format": "pt"},
            )
            for name in ("config.json", "tokenizer.json"):
                shutil.copyfile(self.checkpoint.file(name), folder / name)
            return
        adapter = {f"base_model.model.{name}": _stored(value) for name, value in self.parameters.items()}
        save_file(adapter, folder / "adapter_model.safetensors")
        name, revision = self.checkpoint.origin or (str(self.checkpoint.base.absolute()), None)
        settings = {
            "peft_type": "LORA",
            "base_model_name_or_path": name,
            "revision": revision,
            "r": self._rank,
            "lora_alpha": self._rank,
            "target_modules": sorted({name.partition(".lora_")[0] for name in self.parameters}),
        }
        (folder / "adapter_config.json").write_text(json.dumps(settings, indent=1) + "\n", encoding="utf-8")

    def _tensor(self, name: str) -> Tensor:
        tensor = self._weights.tensor(name).float()
        return (
            self._trained(name, tensor) if not self._rank and self._learns(name) else tensor.to(self.device)
        )

    def _learns(self, name: str) -> bool:
        return name.startswith("encoder.layer.") and int(name.split(".")[2]) >= self._frozen

    def _trained(self, name: str, start: Tensor) -> Tensor:
        self.parameters[name] = start.to(self.device, copy=True).requires_grad_()
        return self.parameters[name]

    def _linear(self, modules: tuple[str, ...]) -> Layer:
        parts = [self._module(module) for module in modules]
        return parts[0] if len(parts) == 1 else lambda x: torch.cat([part(x) for part in parts], 1)

    def _module(self, module: str) -> Callable[[Tensor], Tensor]:
        matrix, bias = self._tensor(f"{module}.weight"), self._tensor(f"{module}.bias")
        if not self._rank or not self._learns(module):
            return lambda x: F.linear(x, matrix, bias)
        outputs, inputs = matrix.shape
        starts = {
            "A": torch.randn(self._rank, inputs, generator=self._random) * inputs**-0.5,
            "B": torch.zeros(outputs, self._rank),
        }
        down, up = (
            self._trained(
                name := f"{module}.lora_{side}.weight", self._weights.adapter.get(name, start).float()
            )
            for side, start in starts.items()
        )
        return lambda x: F.linear(x, matrix, bias).addmm_(F.linear(x, down), up.T)


def _stored(tensor: Tensor) -> Tensor:
    return (tensor.half() if tensor.is_floating_point() else tensor).detach().cpu().contiguous()
