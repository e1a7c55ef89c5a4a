"""Fine-tune any other causal or encoder-decoder model through transformers, on padded batches."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F

from gumption.lm.checkpoint import Checkpoint
from gumption.lm.generic import GenericModel
from gumption.lm.learner import NewTokens, Tuning
from gumption.lm.packing import Bundle, Example

_EXAMPLES_AT_ONCE = 64


class GenericLearner:
    """Dropout is the model's own. The result is always a whole model, with any adapter merged in."""

    def __init__(self, checkpoint: Checkpoint, tuning: Tuning, new: NewTokens, device: torch.device) -> None:
        self._generic, self._tuning = GenericModel(checkpoint, device), tuning
        model = self._generic.model
        if not tuning.pretrained:
            model = self._generic.model = type(model)(model.config).to(device)
        if new.like:
            model.resize_token_embeddings(new.first + len(new.like), mean_resizing=False)
            table = model.get_input_embeddings().weight.detach()
            table[new.first :] = new.vectors(table)
        model.requires_grad_(True)
        self._adapted: Any = None
        if tuning.adapter:
            from peft import LoraConfig, get_peft_model

            settings = LoraConfig(r=tuning.rank, lora_alpha=2 * tuning.rank, target_modules="all-linear")
            self._adapted = get_peft_model(model, settings)  # changes `model` in place
            for layer in (model.get_input_embeddings(), model.get_output_embeddings()):
                layer.weight.requires_grad_(bool(new.like))
        self.parameters: dict[str, Tensor] = {n: p for n, p in model.named_parameters() if p.requires_grad}

    def losses(self, bundles: Sequence[Bundle], *, training: bool) -> Tensor:
        self._generic.model.train(training)
        examples = [example for item in bundles for example in item.examples]
        starts = range(0, len(examples), _EXAMPLES_AT_ONCE)
        return torch.cat([self._losses(examples[start : start + _EXAMPLES_AT_ONCE]) for start in starts])

    def _losses(self, examples: Sequence[Example]) -> Tensor:
        places = [(row, step) for row, example in enumerate(examples) for step in range(len(example.target))]
        texts = [(example.prompt, example.target[:-1]) for example in examples]
        logits = self._generic.run(texts, lambda states: states[tuple(zip(*places, strict=True))])
        targets = torch.tensor(
            [token for example in examples for token in example.target], device=logits.device
        )
        return F.cross_entropy(logits.float(), targets, reduction="none")

    def save(self, folder: Path) -> None:
        model = self._adapted.merge_and_unload() if self._adapted else self._generic.model
        (model.half() if self._tuning.half else model).save_pretrained(folder)
