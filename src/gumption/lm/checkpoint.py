"""Find a model's files and read its weights, with any LoRA adapter merged in."""

import hashlib
import json
import logging
import math
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor

from gumption.errors import GumptionError
from gumption.lm.architecture import Architecture

log = logging.getLogger(__name__)

HEAD = "lm_head"
DEFAULT_CONTEXT = 512  # positions, for a model that sets no limit
_HUB_FILES = ["*.json", "*.safetensors", "merges.txt", "spiece.model"]
_RENAMED = {".base_layer.": ".", "LayerNorm.gamma": "LayerNorm.weight", "LayerNorm.beta": "LayerNorm.bias"}
_UNMERGEABLE = ("use_dora", "rank_pattern", "alpha_pattern", "trainable_token_indices", "lora_bias")


def read_json(path: Path) -> dict[str, Any]:
    """Read one of a model's settings files."""
    try:
        content = json.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise GumptionError(f"{path.parent} is not a whole model: {path.name} is missing.") from None
    except ValueError as error:
        raise GumptionError(f"{path} is not valid JSON: {error}") from None
    if not isinstance(content, dict):
        raise GumptionError(f"{path} should hold a JSON object.")
    return content


def locate(name: str | Path, revision: str | None = None) -> Path:
    """The folder of a local or Hub model. A cached model is used without touching the network."""
    if Path(name).is_dir():
        return Path(name)
    if isinstance(name, Path) or Path(name).exists() or name.startswith((".", "/", "~")):
        raise GumptionError(f"{name} is not a model folder.")
    from huggingface_hub import constants

    repository = Path(constants.HF_HUB_CACHE) / f"models--{name.replace('/', '--')}"
    reference = repository / "refs" / (revision or "main")
    cached = repository / "snapshots" / (reference.read_text() if reference.is_file() else str(revision))
    return cached if _is_whole(cached) else _download(name, revision)


def _is_whole(folder: Path) -> bool:
    """Whether a download finished. The Hub client links each file in only once it is complete."""
    has = {path.name for path in folder.glob("*")}
    if "model.safetensors.index.json" in has:
        weights = set(read_json(folder / "model.safetensors.index.json")["weight_map"].values())
    else:
        weights = {"model.safetensors"}
    adapter = {"adapter_config.json", "adapter_model.safetensors", "knowledge.json"}
    has_tokenizer = "tokenizer.json" in has or {"vocab.json", "merges.txt", "added_tokens.json"} <= has
    return (has_tokenizer and weights | {"config.json"} <= has) or adapter <= has


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download

    log.info("Fetching %s from Hugging Face.", name)
    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=_HUB_FILES))
    except Exception as error:  # the client raises its own, its HTTP library's and the system's errors
        raise GumptionError(
            f"{name} is not a folder, and could not be fetched from Hugging Face "
            f"({str(error).strip().partition(chr(10))[0]}). Check the name and the network, or copy "
            "the Hugging Face cache from a machine that has the model."
        ) from error


@dataclass(frozen=True)
class Checkpoint:
    """A transformers folder (`base`), and the PEFT folder on top of it if there is one."""

    base: Path
    adapter: Path | None = None

    @classmethod
    def open(cls, folder: Path) -> "Checkpoint":
        if not (folder / "adapter_config.json").exists():
            return cls(folder)
        settings = read_json(folder / "adapter_config.json")
        if not (base := settings.get("base_model_name_or_path")):
            raise GumptionError(f"{folder / 'adapter_config.json'} names no base model.")
        return cls(locate(base, settings.get("revision")), folder)

    @property
    def config(self) -> dict[str, Any]:
        return read_json(self.base / "config.json")

    @property
    def context(self) -> int:
        """How many positions the model has."""
        config = self.config
        positions = config.get("n_positions") or config.get("max_position_embeddings") or DEFAULT_CONTEXT
        return int(min(positions, config.get("sliding_window") or positions))

    @property
    def origin(self) -> tuple[str, str] | None:
        """The base model's Hub name and revision, unless it is a local folder."""
        repository = self.base.parent.parent.name
        if self.base.parent.name != "snapshots" or not repository.startswith("models--"):
            return None
        return repository.removeprefix("models--").replace("--", "/"), self.base.name

    @property
    def name(self) -> str:
        """What to call the model: its Hub name or its folder."""
        return (
            self.origin[0]
            if self.origin and not self.adapter
            else str((self.adapter or self.base).absolute())
        )

    def file(self, name: str) -> Path:
        """The adapter's own copy of a file if it has one, else the base model's."""
        return (self.adapter if self.adapter and (self.adapter / name).exists() else self.base) / name

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the weights and settings, the same wherever the folder is."""
        digest = hashlib.sha256()
        for folder in filter(None, (self.base, self.adapter)):
            for path in sorted([*folder.glob("*.json"), *folder.glob("*.safetensors")]):
                if (blob := path.resolve()).parent.name == "blobs":  # the Hub cache names files by digest
                    digest.update(blob.name.encode())
                else:
                    with path.open("rb") as file:
                        digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()[:32]


class Tensors(Mapping[str, Tensor]):
    """The tensors in a folder's safetensors files, read on demand, by name without `prefixes`."""

    def __init__(self, folder: Path, pattern: str, prefixes: tuple[str, ...]) -> None:
        self._folder = folder
        self._places: dict[str, tuple[Any, str]] = {}
        for path in sorted(folder.glob(pattern)):
            try:
                file: Any = safe_open(path, "pt")
            except SafetensorError as error:
                raise GumptionError(f"{path} is not a model's weights, or is damaged ({error}).") from None
            for key in file.keys():  # noqa: SIM118
                name = key
                for prefix in prefixes:
                    name = name.removeprefix(prefix)
                for old, new in _RENAMED.items():
                    name = name.replace(old, new)
                self._places[name] = (file, key)
        if not self._places:
            advice = _conversion(Checkpoint(folder))
            raise GumptionError(f"{folder} has no {pattern} file. Pickled weights are never opened.{advice}")

    def __getitem__(self, name: str) -> Tensor:
        if name not in self:
            raise GumptionError(f"The weights in {self._folder} lack {name}.")
        file, key = self._places[name]
        tensor: Tensor = file.get_tensor(key)
        return tensor

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


def _conversion(checkpoint: Checkpoint) -> str:
    """How to turn pickled weights into safetensors, where the model may have some."""
    if not (checkpoint.origin or any(checkpoint.base.glob("pytorch_model*.bin"))):
        return ""
    if not checkpoint.file("config.json").exists():
        return ""
    auto = "AutoModelForSeq2SeqLM" if checkpoint.config.get("is_encoder_decoder") else "AutoModelForCausalLM"
    code = (
        "import sys, transformers as t; "
        f"[c.from_pretrained(sys.argv[1]).save_pretrained(sys.argv[2]) for c in (t.{auto}, t.AutoTokenizer)]"
    )
    output = f"{Path(checkpoint.name).name}-safetensors"
    command = f'python -c "{code}" {shlex.join([checkpoint.name, output])}'
    return f" If you trust them, convert them with this, and use {output}:\n{command}"


class Adapted:
    """A checkpoint's tensors by name without `prefix`, and its matrices with the adapter merged in."""

    def __init__(self, checkpoint: Checkpoint, prefix: str) -> None:
        prefixes = ("base_model.model.", prefix)
        self.base = Tensors(checkpoint.base, "model*.safetensors", prefixes)
        self.adapter: Mapping[str, Tensor] = {}
        self.scaling = 0.0
        if checkpoint.adapter:
            self.adapter = Tensors(checkpoint.adapter, "adapter_model.safetensors", prefixes)
            settings = read_json(checkpoint.adapter / "adapter_config.json")
            embeddings = any("lora_embedding" in name for name in self.adapter)
            if settings.get("peft_type") != "LORA" or embeddings or any(map(settings.get, _UNMERGEABLE)):
                raise GumptionError(
                    f"{checkpoint.adapter} is not a plain LoRA adapter. Merge it into its base model "
                    "with PEFT's merge_and_unload() and save that."
                )
            rank = settings["r"]
            self.scaling = settings["lora_alpha"] / (math.sqrt(rank) if settings.get("use_rslora") else rank)

    def has(self, name: str) -> bool:
        return name in self.adapter or name in self.base

    def tensor(self, name: str) -> Tensor:
        """A tensor as it is stored. An adapter may replace whole tensors of its base."""
        return self.adapter[name] if name in self.adapter else self.base[name]

    def linear(self, modules: tuple[str, ...]) -> tuple[Tensor, Tensor | None]:
        """The float32 matrix and bias of one or more linear modules, stacked by output."""
        matrices = [self._matrix(module) for module in modules]
        biases = [self.tensor(f"{module}.bias").float() for module in modules if self.has(f"{module}.bias")]
        matrix = torch.cat(matrices) if len(matrices) > 1 else matrices[0]
        return matrix, torch.cat(biases) if biases else None

    def _matrix(self, module: str) -> Tensor:
        matrix = self._stored(module).float()
        if f"{module}.lora_A.weight" in self.adapter:
            down, up = (self.adapter[f"{module}.lora_{side}.weight"].float() for side in "AB")
            matrix = torch.addmm(matrix, up, down, alpha=self.scaling)
        return matrix

    def _stored(self, module: str) -> Tensor:
        return self.tensor(f"{module}.weight")


class Weights(Adapted):
    """A language model's weights in one convention for all families: matrices are [outputs, inputs]."""

    def __init__(self, checkpoint: Checkpoint, architecture: Architecture) -> None:
        super().__init__(checkpoint, architecture.names.prefix)
        self.architecture = architecture
        self.tied = checkpoint.config.get("tie_word_embeddings", architecture.family != "llama")
        self.transposed = architecture.family != "llama"  # GPT stores [inputs, outputs]

    def _stored(self, module: str) -> Tensor:
        tied = module == HEAD and self.tied and f"{HEAD}.weight" not in self.adapter
        matrix = super()._stored(self.architecture.names.tokens if tied else module)
        return matrix.T if module != HEAD and self.transposed else matrix
