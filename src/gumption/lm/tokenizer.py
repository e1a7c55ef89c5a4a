"""Read a model's tokeniser."""

from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from gumption.errors import GumptionError


def read_tokenizer(path: Path) -> Tokenizer:
    """Read tokenizer.json, or else convert the vocab.json and merges.txt that older models have."""
    if not path.exists() and not all(path.with_name(name).exists() for name in ("vocab.json", "merges.txt")):
        raise GumptionError(
            f"{path.parent} is not a whole model: {path.name} is missing, as are vocab.json and merges.txt. "
            "If the tokeniser is in a folder of its own, copy its files in."
        )
    try:
        tokenizer = Tokenizer.from_file(str(path)) if path.exists() else _converted(path.parent)
    except Exception as error:  # tokenizers raises nothing narrower
        raise GumptionError(
            f"{path if path.exists() else path.with_name('vocab.json')} is not a tokeniser: {error}"
        ) from None
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def _converted(folder: Path) -> Tokenizer:
    from transformers import AutoTokenizer

    converted: Any = AutoTokenizer.from_pretrained(folder, local_files_only=True, trust_remote_code=False)
    return Tokenizer.from_str(converted.backend_tokenizer.to_str())
