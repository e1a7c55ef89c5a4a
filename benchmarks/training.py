"""Training speed on ATOMIC beside transformers' Trainer with length-grouped batches.

Both train the same model in the same way, on the same token ids, for one epoch over a sample of
whole events, with about the same number of tuples in a step. Each runs in a process of its own.
"""

import argparse
import json
import random
import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import gumption


def ours(triples: list[gumption.Triple], options: argparse.Namespace) -> dict:
    with tempfile.TemporaryDirectory() as scratch:
        settings = {
            "epochs": 1,
            "batch_tokens": options.batch_tokens,
            "adapter": not options.full,
            "replay": 0,
            "critic": False,
        }
        summary = gumption.train(
            triples, Path(scratch) / "model", dev=triples[:1], base=options.base, settings=settings
        )
    return {"steps": summary.steps, "seconds": summary.seconds}


def trainer(triples: list[gumption.Triple], options: argparse.Namespace, steps: int) -> dict:
    import torch
    import transformers
    from peft import LoraConfig, get_peft_model

    bundled = gumption.load()  # for its prompts, which a new model on the same tokeniser also gets
    rows = []
    for triple in triples:
        (query,) = bundled.prompts.queries(triple.subject, [triple.relation], raw=False)
        target = bundled.prompts.object(query.wording.to_model(triple.object))
        rows.append({"input_ids": [*query.prompt, *target], "labels": [-100] * len(query.prompt) + [*target]})
    model = transformers.AutoModelForCausalLM.from_pretrained(
        options.base, dtype=torch.float32, use_cache=False
    )
    if not options.full:
        model = get_peft_model(model, LoraConfig(r=16, lora_alpha=32, target_modules="all-linear"))
    tokenizer = transformers.AutoTokenizer.from_pretrained(options.base, pad_token="<|endoftext|>")
    with tempfile.TemporaryDirectory() as scratch:
        arguments = transformers.TrainingArguments(
            scratch, num_train_epochs=1, train_sampling_strategy="group_by_length", save_strategy="no",
            per_device_train_batch_size=options.peer_batch, report_to=[], disable_tqdm=True,
            gradient_accumulation_steps=max(1, round(len(rows) / steps / options.peer_batch)),
        )  # fmt: skip
        collator = transformers.DataCollatorForSeq2Seq(tokenizer)
        run = transformers.Trainer(model, arguments, data_collator=collator, train_dataset=rows)
        start = time.perf_counter()
        steps = run.train().global_step
    return {"steps": steps, "seconds": round(time.perf_counter() - start, 1)}


def measured(function, *arguments) -> dict:
    return function(*arguments) | {"megabytes": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="ATOMIC's training tuples")
    parser.add_argument("--events", type=int, default=60)
    parser.add_argument("--batch-tokens", type=int, default=2048)
    parser.add_argument("--peer-batch", type=int, default=64, help="tuples in one of Trainer's passes")
    parser.add_argument("--full", action="store_true", help="train every weight, not an adapter")
    options = parser.parse_args()
    options.base = "HuggingFaceTB/SmolLM2-135M"
    triples = list(gumption.read_triples(options.train))
    events = set(random.Random(0).sample(sorted({triple.subject for triple in triples}), options.events))
    triples = [triple for triple in triples if triple.subject in events]
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        results = {"gumption": pool.submit(measured, ours, triples, options).result()}
        results["Trainer"] = pool.submit(
            measured, trainer, triples, options, results["gumption"]["steps"]
        ).result()
    for system, result in results.items():
        rate = round(len(triples) / result["seconds"], 1)
        print(json.dumps({"system": system, "tuples": len(triples), "tuples_per_second": rate, **result}))


if __name__ == "__main__":
    main()
