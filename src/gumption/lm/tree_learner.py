"""Fine-tune a GPT-1, GPT-2 or Llama-family model on packed trees, whole or through LoRA."""

import json
import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional as F

from gumption.lm.architecture import Architecture
from gumption.lm.checkpoint import HEAD, Checkpoint, Weights, read_json
from gumption.lm.learner import NewTokens, Tuning
from gumption.lm.packing import Bundle, Packed
from gumption.lm.transformer import Layer, Transformer


class TreeLearner:
    """Tensors go by their names in the checkpoint. Modules that run as one product go by the first's."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        architecture: Architecture,
        tuning: Tuning,
        new: NewTokens,
        device: torch.device,
    ) -> None:
        self._checkpoint, self._tuning, self._new, self._device = checkpoint, tuning, new, device
        self._names = architecture.names
        self._weights = weights = Weights(checkpoint, architecture)
        self._scaling = 2.0
        if tuning.adapter and checkpoint.adapter:  # go on training that adapter, and leave it unmerged
            self._scaling, weights.scaling = weights.scaling, 0.0
        self._rank = next(
            (len(weights.adapter[name]) for name in weights.adapter if ".lora_A." in name), tuning.rank
        )
        self._tensors: dict[str, Tensor] = {}
        self._products: dict[tuple[str, ...], list[int]] = {}  # the modules of each, and their widths
        self._training = False
        self.parameters: dict[str, Tensor] = {}
        self._transformer = Transformer(architecture, self._tensor, self._linear)
        if new.like:
            self._transformer.embed = self._embed_with_new

    def losses(self, bundles: Sequence[Bundle], *, training: bool) -> Tensor:
        self._training = training
        packed = Packed(bundles, self._device)
        attend = partial(packed.attend, dropout=self._tuning.attention_dropout * training)
        states = self._transformer(packed.tokens, packed.positions, attend)
        scores = self._transformer.head(states[packed.predicting]).log_softmax(-1, dtype=torch.float32)
        return -scores[packed.sources, packed.targets]

    def _keep(self, name: str, tensor: Tensor, *, train: bool) -> Tensor:
        self._tensors[name] = tensor = tensor.to(self._device, torch.float32, copy=train).contiguous()
        if train:
            self.parameters[name] = tensor.requires_grad_()
        return tensor

    def _base(self, name: str, tensor: Tensor) -> Tensor:
        if not self._tuning.pretrained:
            start = 0.0 if name.endswith("bias") else 1.0
            tensor = torch.randn(tensor.shape) * 0.02 if tensor.dim() > 1 else torch.full(tensor.shape, start)
        return self._keep(name, tensor, train=not self._tuning.adapter)

    def _tensor(self, name: str) -> Tensor:
        if name in self._tensors:
            return self._tensors[name]
        tensor = self._weights.tensor(name)
        if not self._new.like or name not in (f"{self._names.tokens}.weight", f"{HEAD}.weight"):
            return self._base(name, tensor)
        table = self._base(name, tensor[: self._new.first])
        self._keep(f"{name}.new", self._new.vectors(table.detach()), train=True)
        return table

    def _embed_with_new(self, tokens: Tensor) -> Tensor:
        name, first = f"{self._names.tokens}.weight", self._new.first
        old = F.embedding(tokens.clamp_max(first - 1), self._tensors[name])
        new = F.embedding((tokens - first).clamp_min(0), self._tensors[f"{name}.new"])
        return torch.where(tokens[:, None] < first, old, new)

    def _head(self) -> Layer:
        name = f"{self._names.tokens if self._weights.tied else HEAD}.weight"
        table = self._tensor(name)
        if not self._new.like:
            return partial(F.linear, weight=table)
        return lambda x: torch.cat((F.linear(x, table), F.linear(x, self._tensors[f"{name}.new"])), 1)

    def _linear(self, modules: tuple[str, ...]) -> Layer:
        if modules == (HEAD,):
            return self._head()
        matrix, bias = self._weights.linear(modules)
        widths = [len(self._weights.tensor(f"{m}.weight")) for m in modules] if modules[1:] else [len(matrix)]
        self._products[modules] = widths
        matrix = self._base(f"{modules[0]}.weight", matrix)
        bias = None if bias is None else self._base(f"{modules[0]}.bias", bias)
        if self._tuning.adapter:
            for module, width in zip(modules, widths, strict=True):
                down = torch.empty(self._rank, matrix.shape[1]).uniform_(-1, 1) / math.sqrt(matrix.shape[1])
                for side, fresh in (("A", down), ("B", torch.zeros(width, self._rank))):
                    name = f"{module}.lora_{side}.weight"
                    self._keep(
                        name, self._weights.tensor(name) if self._weights.has(name) else fresh, train=True
                    )
        dropout = self._tuning.dropout if modules[0].endswith((*self._names.out, *self._names.down)) else 0.0

        def layer(x: Tensor) -> Tensor:
            y = F.linear(x, matrix, bias)
            if self._tuning.adapter:
                down, up = self._lora(modules)
                y = y.addmm_(F.linear(x, down), up.T.to(y.dtype), alpha=self._scaling)
            return F.dropout(y, dropout, self._training)

        return layer

    def _lora(self, modules: tuple[str, ...]) -> tuple[Tensor, Tensor]:
        downs, ups = ([self._tensors[f"{module}.lora_{side}.weight"] for module in modules] for side in "AB")
        return torch.cat(downs), torch.block_diag(*ups)  # type: ignore[no-untyped-call]

    @torch.no_grad()
    def save(self, folder: Path) -> None:
        """A PEFT folder where an adapter on a Hub model says it all; else a whole transformers folder."""
        origin, prefix = self._checkpoint.origin, self._names.prefix
        only_lora = all(
            ".lora_" in name and name in self.parameters
            for name in (*self.parameters, *self._weights.adapter)
        )
        if only_lora and origin:
            stem, settings_file = "adapter_model", "adapter_config.json"
            tensors = {f"base_model.model.{prefix}{name}": tensor for name, tensor in self.parameters.items()}
            settings = {
                "peft_type": "LORA",
                "task_type": "CAUSAL_LM",
                "base_model_name_or_path": origin[0],
                "revision": origin[1],
                "r": self._rank,
                "lora_alpha": self._scaling * self._rank,
                "fan_in_fan_out": self._weights.transposed,
                "target_modules": sorted(
                    {m.rpartition(".")[2] for modules in self._products for m in modules}
                ),
            }
        else:
            stem, settings_file = "model", "config.json"
            tensors = {
                name if name.startswith(HEAD) else prefix + name: t for name, t in self._merged().items()
            }
            settings = read_json(self._checkpoint.base / "config.json")
            settings.pop("torch_dtype", None)
            size = len(tensors[f"{prefix}{self._names.tokens}.weight"])
            settings |= {"vocab_size": size, "dtype": "float32"}
        dtype = torch.float16 if self._tuning.half else torch.float32
        tensors = {name: tensor.to("cpu", dtype).contiguous().clone() for name, tensor in tensors.items()}
        save_file(tensors, folder / f"{stem}.safetensors", {"format": "pt"})
        (folder / settings_file).write_text(json.dumps(settings, indent=2) + "\n", encoding="utf-8")

    def _merged(self) -> dict[str, Tensor]:
        tensors = {name: tensor for name, tensor in self._tensors.items() if ".lora_" not in name}
        for name in [name.removesuffix(".new") for name in tensors if name.endswith(".new")]:
            tensors[name] = torch.cat((tensors[name], tensors.pop(f"{name}.new")))
        for modules, widths in self._products.items():
            matrix, bias = tensors[f"{modules[0]}.weight"], tensors.get(f"{modules[0]}.bias")
            if self._tuning.adapter:
                down, up = self._lora(modules)
                matrix = torch.addmm(matrix, up, down, alpha=self._scaling)
            for module, part in zip(modules, torch.split(matrix, widths), strict=True):
                tensors[f"{module}.weight"] = part.T if self._weights.transposed else part
            if bias is not None:
                tensors |= zip(
                    (f"{module}.bias" for module in modules), torch.split(bias, widths), strict=True
                )
        return tensors
