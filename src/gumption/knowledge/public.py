"""Recognise the published COMET checkpoints, which have no `knowledge.json`."""

import json
import logging
import re
from collections.abc import Iterable

from tokenizers import Tokenizer

from gumption.errors import GumptionError
from gumption.knowledge.layout import FILE, Layout
from gumption.knowledge.relations import ATOMIC
from gumption.lm.checkpoint import Checkpoint
from gumption.lm.tokenizer import read_tokenizer

log = logging.getLogger(__name__)

# The 2020 tokenisers have tokens for 51 relations, but the graph has only these.
ATOMIC_2020 = (
    *(*ATOMIC, "xReason", "isAfter", "isBefore", "isFilledBy", "HinderedBy", "Causes", "HasSubEvent"),
    *("ObjectUse", "AtLocation", "MadeUpOf", "HasProperty", "CapableOf", "Desires", "NotDesires"),
)
DISTIL = ("xIntent", "xNeed", "xAttr", "xEffect", "xReact", "xWant", "HinderedBy")
DISTIL_2 = (*DISTIL, "oEffect", "oReact", "oWant", "oNeed", "isAfter", "isBefore")


def recognise(checkpoint: Checkpoint) -> tuple[Layout, Tokenizer]:
    """The layout of a public checkpoint, and its tokeniser as it behaved in training."""
    config = checkpoint.config
    refusal = GumptionError(
        f"{checkpoint.name} is not a knowledge model: it has no {FILE}, and is not a COMET-ATOMIC-2020 or "
        "COMET-distil checkpoint. To teach it a graph, give it to `gumption train --base`."
    )
    if config.get("model_type") not in ("bart", "gpt2"):
        raise refusal
    tokenizer = _stripping(read_tokenizer(checkpoint.file("tokenizer.json")))
    added = {token.content for token in tokenizer.get_added_tokens_decoder().values()}
    sources = (checkpoint.name, str(config.get("_name_or_path")))
    name = " ".join(source.rstrip("/").rpartition("/")[2] for source in sources).lower()
    is_comet, has_relations = "comet" in name, added.issuperset(ATOMIC_2020)
    lacking = config.get("vocab_size", 0) - tokenizer.get_vocab_size()
    if is_comet and lacking > 0 and not added & {"xWant", "<head>", "[GEN]"}:
        raise GumptionError(
            f"The tokeniser of {checkpoint.name} lacks {lacking} token(s) that its weights have. "
            "Copy in the added_tokens.json that was published with them."
        )
    if config["model_type"] == "bart":
        if not (has_relations or is_comet):
            raise refusal
        family, layout = _bart(aaai="aaai" in name)
    elif {"<head>", "<relation>"} <= added or re.search("comet.?distill?(?![a-z])", name):
        family, layout = _distil(
            tokenizer, added, second="oNeed" in added or bool(re.search(r"v2|2[._]1", name))
        )
    elif {"[GEN]", "[EOS]"} <= added and (has_relations or is_comet):
        family, layout = _gpt2()
    else:
        raise refusal
    log.info("Taking %s to be %s.", checkpoint.name, family)
    return layout, tokenizer


def _bart(*, aaai: bool) -> tuple[str, Layout]:
    relation = " {relation}</s>" if aaai else " {relation} [GEN]</s>"
    layout = Layout(
        relations=_named(ATOMIC_2020), start="<s>", subject="{subject}", relation=relation, end="</s>"
    )
    return "COMET-ATOMIC-2020 BART" + " (AAAI)" * aaai, layout


def _gpt2() -> tuple[str, Layout]:
    return "COMET-ATOMIC-2020 GPT-2", Layout(
        relations=_named(ATOMIC_2020),
        subject="{subject}",
        relation=" {relation} [GEN]",
        object="{object}",  # [GEN] takes the space after it
        end="[EOS]",
    )


def _distil(tokenizer: Tokenizer, added: set[str], *, second: bool) -> tuple[str, Layout]:
    stops = ("\n", "\n\n", "[EOS]", "<|endoftext|>")
    spaced = "<head>" not in added  # else that token takes the space after it
    return "COMET-distil" + " 2.1" * second, Layout(
        relations=_named(DISTIL_2 if second else DISTIL),
        start="<head>" if spaced else "<head> ",
        subject=" {subject}" if spaced else "{subject}",
        relation=" </head> <relation> {relation} </relation> [GEN] ",
        object="{object}",
        end=".",
        stops=[stop for stop in stops if len(tokenizer.encode(stop, add_special_tokens=False)) == 1],
    )


def _named(relations: Iterable[str]) -> dict[str, str]:
    return {name: name for name in relations}


def _stripping(tokenizer: Tokenizer) -> Tokenizer:
    """Drop the spaces round added tokens, as transformers did when these models were trained."""
    content = json.loads(tokenizer.to_str())
    for token in content["added_tokens"]:
        token |= {"lstrip": True, "rstrip": True}
    return Tokenizer.from_str(json.dumps(content))
