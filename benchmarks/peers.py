"""The bundled model's beam search in transformers and in CTranslate2."""

import os
from collections.abc import Callable
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from gumption.knowledge.model import BUNDLED
from gumption.lm.checkpoint import Checkpoint

BEAMS = 5
MAX_TOKENS = 24
END = 198  # the line break

Prompt = tuple[int, ...]
Search = Callable[[list[Prompt], int], list[list[list[int]]]]  # prompts, batch size -> beams of tokens


def export(folder: Path) -> None:
    """Save the model with its adapter merged in, so that no peer pays for LoRA at run time."""
    from ctranslate2.converters import TransformersConverter
    from peft import AutoPeftModelForCausalLM

    model = AutoPeftModelForCausalLM.from_pretrained(BUNDLED, dtype=torch.float32).merge_and_unload()
    model.save_pretrained(folder)
    AutoTokenizer.from_pretrained(Checkpoint.open(BUNDLED).base).save_pretrained(folder)
    TransformersConverter(str(folder)).convert(str(folder / "ctranslate2"))


def transformers_search(folder: Path, device: str) -> Search:
    model = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).to(device)

    def search(prompts: list[Prompt], batch: int) -> list[list[list[int]]]:
        order = sorted(prompts, key=len)
        answers = {}
        for start in range(0, len(order), batch):
            part = order[start : start + batch]
            width = len(part[-1])
            ids = torch.tensor([[0] * (width - len(p)) + list(p) for p in part], device=device)
            mask = torch.tensor([[0] * (width - len(p)) + [1] * len(p) for p in part], device=device)
            rows = model.generate(
                ids, attention_mask=mask, num_beams=BEAMS, num_return_sequences=BEAMS, length_penalty=0.0,
                max_new_tokens=MAX_TOKENS, eos_token_id=END, pad_token_id=END, do_sample=False,
            )[:, width:]  # fmt: skip
            answers |= zip(part, rows.reshape(len(part), BEAMS, -1).tolist(), strict=True)
        return [answers[prompt] for prompt in prompts]

    return search


def ctranslate2_search(folder: Path, device: str, compute_type: str, replicas: int) -> Search:
    from ctranslate2 import Generator

    tokenizer = AutoTokenizer.from_pretrained(folder)
    threads = max(1, (os.cpu_count() or 1) // replicas)
    generator = Generator(
        str(folder / "ctranslate2"),
        device,
        compute_type=compute_type,
        inter_threads=replicas,
        intra_threads=threads,
    )

    def search(prompts: list[Prompt], batch: int) -> list[list[list[int]]]:
        results = generator.generate_batch(
            [tokenizer.convert_ids_to_tokens(list(prompt)) for prompt in prompts],
            max_batch_size=batch, beam_size=BEAMS, num_hypotheses=BEAMS, length_penalty=0.0,
            max_length=MAX_TOKENS, end_token=[END], include_prompt_in_result=False,
        )  # fmt: skip
        return [result.sequences_ids for result in results]

    return search
