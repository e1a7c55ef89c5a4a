"""The small network that reads an encoder's states for one task."""

from pathlib import Path

from torch import nn

from gumption.errors import GumptionError
from gumption.lm.checkpoint import Tensors

HEAD_FILE = "head.safetensors"


def load_head(head: nn.Module, folder: Path) -> None:
    """Fill `head` from a folder that `Tunable.save` wrote, ready for use."""
    try:
        head.load_state_dict(dict(Tensors(folder, HEAD_FILE, ())))
    except RuntimeError as error:
        raise GumptionError(f"{folder / HEAD_FILE} does not fit this model: {error}") from None
    head.eval().requires_grad_(False)
