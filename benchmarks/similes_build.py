"""Time `gumption similes build` against a plain batched transformers run of the paper's recipe.

python benchmarks/similes_build.py DATA [--books 5] [--memory 10 100] [--quality 10]

The peer runs BERT-base on each sentence with "like" (untrained, which costs the same), parses the similes
in float32, fills "as <mask> as" with RoBERTa-large, and runs 10 beams of HasProperty on each distinct
vehicle. Both are timed as whole processes. `--memory` gives the build's peak at each number of books.
`--quality` builds both recipes from the same books, and measures each base alone, by the paper's scoring.
"""

import argparse
import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

BUILD = ("-m", "gumption", "similes", "build", "--device", "cpu", "--json", "--overwrite")
TABLES = {
    "explain": ("property_probing/General_Corpus.csv", "narrative/train.jsonl"),
    "suggest": ("as_similes/pairs.csv",),
}


def batches(items: list, size: int = 32) -> list[list]:
    items = sorted(items, key=len)
    return [items[first : first + size] for first in range(0, len(items), size)]


def peer(built: str, books: list[str]) -> None:
    """The similes are those of the like view in Gumption's own build."""
    import torch
    import transformers as tr
    from peft import AutoPeftModelForCausalLM

    from gumption.encoders.bases import open_checkpoint
    from gumption.knowledge.model import BUNDLED
    from gumption.lm.checkpoint import Checkpoint
    from gumption.similes.finding.patterns import candidates
    from gumption.syntax.parser import Parser
    from gumption.text.documents import read_documents

    torch.set_grad_enabled(False)
    with closing(sqlite3.connect(built)) as database:
        query = "SELECT text, vehicle FROM similes JOIN sentences ON sentences.id = sentence"
        similes = database.execute(f"{query} WHERE pattern = 'like'").fetchall()
    sentences = (each.plain for document in read_documents(books) for each in document.sentences())
    folder = open_checkpoint("google-bert/bert-base-uncased").base
    tokenizer, model = (
        auto.from_pretrained(folder) for auto in (tr.AutoTokenizer, tr.BertForSequenceClassification)
    )
    for batch in batches([each for each in sentences if candidates(each, ["like"])]):
        model(**tokenizer(batch, padding=True, truncation=True, return_tensors="pt"))
    Parser.open(precision="exact", device="cpu").parse(sorted({text for text, _ in similes}))

    folder = open_checkpoint("FacebookAI/roberta-large").base
    tokenizer, model = (auto.from_pretrained(folder) for auto in (tr.AutoTokenizer, tr.AutoModelForMaskedLM))
    for batch in batches([text.replace("like", "as <mask> as", 1) for text, _ in similes], 16):
        inputs = tokenizer(batch, padding=True, truncation=True, return_tensors="pt")
        model(**inputs).logits[inputs.input_ids == tokenizer.mask_token_id].topk(10)

    model = AutoPeftModelForCausalLM.from_pretrained(BUNDLED, dtype=torch.float32).merge_and_unload()
    tokenizer = tr.AutoTokenizer.from_pretrained(Checkpoint.open(BUNDLED).base, padding_side="left")
    tokenizer.pad_token, end = tokenizer.eos_token, tokenizer.encode("\n")[0]
    for batch in batches(list({f"{vehicle}\nhas property:" for _, vehicle in similes}), 16):
        model.generate(
            **tokenizer(batch, padding=True, return_tensors="pt"), num_beams=10, num_return_sequences=10,
            length_penalty=0.0, max_new_tokens=24, eos_token_id=end, pad_token_id=end,
        )  # fmt: skip


def timed(*command: object) -> dict[str, float]:
    """A process's seconds and peak memory, with whatever JSON it printed."""
    began = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *map(str, command)], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )
    printed = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command[:4]} failed")
    return json.loads(printed or "{}") | {
        "seconds": round(time.perf_counter() - began, 1),
        "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "megabytes": usage.ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10),
    }


def quality(base: Path, data: Path) -> dict[str, float]:
    from gumption.evaluation.simile_uses import ranks
    from gumption.similes.api import Similes

    similes = Similes.open(base, precision="auto")
    measures = {"explain": ranks.evaluate_explain, "suggest": ranks.evaluate_suggest}
    return {
        table.split("/")[0]: measures[use](similes, data / "similes" / table, part="all", scorings=["paper"])[
            0
        ].mrr
        for use, tables in TABLES.items()
        for table in tables
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--books", type=int, default=5)
    parser.add_argument("--memory", type=int, nargs="+", default=[])
    parser.add_argument("--quality", type=int, default=0)
    parser.add_argument("--peer", nargs="+", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        peer(str(options.data), options.peer)
        return
    books = sorted((options.data / "books").glob("*.gz"))
    random.Random(0).shuffle(books)
    with tempfile.TemporaryDirectory() as folder:
        base = Path(folder, "similes.kb")
        if chosen := books[: options.books]:
            ours, theirs = timed(*BUILD, *chosen, "-o", base), timed(__file__, base, "--peer", *chosen)
            ratios = {
                f"speedup_{name}": round(theirs[name] / ours[name], 1) for name in ("seconds", "cpu_seconds")
            }
            print(json.dumps({"ours": ours, "peer": theirs, **ratios}), flush=True)
        for count in options.memory:
            print(json.dumps(timed(*BUILD, *books[:count], "-o", base)), flush=True)
        for recipe in ("default", "paper") if options.quality else ():
            figures = timed(*BUILD, *books[: options.quality], "-o", base, "--recipe", recipe)
            print(json.dumps({"recipe": recipe, **figures, **quality(base, options.data)}), flush=True)


if __name__ == "__main__":
    main()
