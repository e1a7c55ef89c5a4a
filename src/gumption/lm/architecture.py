"""The shape of a GPT-1, GPT-2 or Llama transformer, and the names of its weights."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

ACTIVATIONS = ("gelu", "gelu_new", "gelu_pytorch_tanh", "relu", "silu")


@dataclass(frozen=True)
class Names:
    """Module names in a transformers checkpoint, without the `model.` or `transformer.` prefix."""

    prefix: str
    tokens: str
    positions: str | None
    final_norm: str | None
    block: str
    norms: tuple[str, str]
    # Several names in one entry are run as one matrix product.
    qkv: tuple[str, ...] = ("attn.c_attn",)
    out: tuple[str, ...] = ("attn.c_proj",)
    up: tuple[str, ...] = ("mlp.c_fc",)
    down: tuple[str, ...] = ("mlp.c_proj",)


NAMES = {
    "openai-gpt": Names("transformer.", "tokens_embed", "positions_embed", None, "h", ("ln_1", "ln_2")),
    "gpt2": Names("transformer.", "wte", "wpe", "ln_f", "h", ("ln_1", "ln_2")),
    "llama": Names(
        "model.",
        "embed_tokens",
        None,
        "norm",
        "layers",
        ("input_layernorm", "post_attention_layernorm"),
        qkv=("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
        out=("self_attn.o_proj",),
        up=("mlp.gate_proj", "mlp.up_proj"),
        down=("mlp.down_proj",),
    ),
}


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """What the forward pass needs of a `config.json`."""

    family: str
    layers: int
    heads: int
    kv_heads: int
    head_size: int
    epsilon: float
    activation: str
    frequencies: tuple[float, ...] = ()  # of the rotary embedding, in radians per position

    @property
    def names(self) -> Names:
        return NAMES[self.family]


def architecture_of(config: Mapping[str, Any]) -> Architecture | None:
    """Read a transformers configuration. None means that the tree forward pass cannot run it."""
    family = config.get("model_type")
    found = None
    if family in ("openai-gpt", "gpt2"):
        found = _gpt(config)
    elif family in ("llama", "mistral", "qwen2"):
        found = _llama(config)
    return found if found and found.activation in ACTIVATIONS else None


def _gpt(config: Mapping[str, Any]) -> Architecture | None:
    if config.get("scale_attn_by_inverse_layer_idx") or not config.get("scale_attn_weights", True):
        return None
    activation = config.get("activation_function", "gelu_new")
    if config["model_type"] == "openai-gpt":  # its "gelu" is the tanh approximation
        name = config.get("afn", "gelu")
        activation = {"gelu": "gelu_new", "swish": "silu"}.get(name, name)
    return Architecture(
        family=config["model_type"],
        layers=config["n_layer"],
        heads=config["n_head"],
        kv_heads=config["n_head"],
        head_size=config["n_embd"] // config["n_head"],
        epsilon=config["layer_norm_epsilon"],
        activation=activation,
    )


def _llama(config: Mapping[str, Any]) -> Architecture | None:
    heads = config["num_attention_heads"]
    head_size = config.get("head_dim") or config["hidden_size"] // heads
    rope = config.get("rope_parameters") or config.get("rope_scaling") or {}
    theta = rope.get("rope_theta") or config.get("rope_theta", 10000.0)
    frequencies = [theta ** (-i / head_size) for i in range(0, head_size, 2)]
    kind = rope.get("rope_type", rope.get("type", "default"))
    if kind == "llama3":
        frequencies = [_stretch(frequency, rope) for frequency in frequencies]
    elif kind != "default":
        return None
    return Architecture(
        family="llama",
        layers=config["num_hidden_layers"],
        heads=heads,
        kv_heads=config.get("num_key_value_heads") or heads,
        head_size=head_size,
        epsilon=config["rms_norm_eps"],
        activation=config["hidden_act"],
        frequencies=tuple(frequencies),
    )


def _stretch(frequency: float, rope: Mapping[str, Any]) -> float:
    """Llama 3 slows its long waves by `factor`, keeps its short ones and blends those between."""
    turns = rope["original_max_position_embeddings"] * frequency / (2 * math.pi)
    low, high = rope["low_freq_factor"], rope["high_freq_factor"]
    kept = min(max((turns - low) / (high - low), 0.0), 1.0)
    return float(frequency * (kept + (1 - kept) / rope["factor"]))
