"""The Hub encoders that the product uses, at fixed revisions."""

from pathlib import Path

from tokenizers import Tokenizer

from gumption.lm.checkpoint import Checkpoint, locate
from gumption.lm.tokenizer import read_tokenizer

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
REVISIONS = {
    MINILM: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/all-MiniLM-L12-v2": "a50ef00143b4d5391434df20ae11632588ac25be",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "distilbert/distilroberta-base": "fb53ab8802853c8e4fbdbcd0529f21fc6f459b2b",
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "FacebookAI/roberta-large": "722cf37b1afa9454edce342e7895e588b6ff1d59",
}


def open_checkpoint(name: str | Path) -> Checkpoint:
    """A Hub encoder, or a folder that holds an encoder or an adapter."""
    return Checkpoint.open(locate(name, REVISIONS.get(str(name))))


def open_tokenizer(checkpoint: Checkpoint) -> Tokenizer:
    """It neither pads nor cuts, and reads "[SEP]" or "<mask>" in a text as ordinary characters."""
    tokenizer = read_tokenizer(checkpoint.file("tokenizer.json"))
    tokenizer.encode_special_tokens = True
    return tokenizer
