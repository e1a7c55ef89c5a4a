"""Whole commands: start-up beside a transformers script, and annotate's rate and memory."""

import argparse
import csv
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from workloads import book_sentences

from gumption import read_triples

GUMPTION = str(Path(sys.executable).with_name("gumption"))
SENTENCE = "PersonX misses the last bus"
# The same nine queries in one batch, from the same cached weights.
SCRIPT = """
import json, sys, torch
from peft import AutoPeftModelForCausalLM
from transformers import AutoTokenizer
folder, sentence = sys.argv[1:]
model = AutoPeftModelForCausalLM.from_pretrained(folder, dtype=torch.float32).merge_and_unload()
base = model.config.name_or_path
tokenizer = AutoTokenizer.from_pretrained(base, revision=REVISION, padding_side="left")
tokenizer.pad_token = tokenizer.eos_token
words = list(json.load(open(folder + "/knowledge.json"))["relations"].values())[:9]
batch = tokenizer([f"{sentence}\\n{w}:" for w in words], return_tensors="pt", padding=True)
rows = model.generate(**batch, num_beams=5, num_return_sequences=5, length_penalty=0.0, max_new_tokens=24,
                      eos_token_id=198, pad_token_id=198)
print(tokenizer.batch_decode(rows[:, batch.input_ids.shape[1]:]))
"""


def run(*command: object) -> tuple[float, int]:
    """Seconds, and peak memory in megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command[:2]} failed")
    return round(time.perf_counter() - start, 2), usage.ru_maxrss // (
        2**20 if sys.platform == "darwin" else 2**10
    )


def startup(repeats: int) -> None:
    from gumption.knowledge.model import BUNDLED

    revision = json.loads((BUNDLED / "adapter_config.json").read_text())["revision"]
    commands = {
        "--help": (GUMPTION, "--help"),
        "infer": (GUMPTION, "infer", SENTENCE),
        "transformers script": (
            sys.executable,
            "-c",
            SCRIPT.replace("REVISION", repr(revision)),
            BUNDLED,
            SENTENCE,
        ),
    }
    for name, command in commands.items():
        seconds = statistics.median(run(*command)[0] for _ in range(repeats))
        print(json.dumps({"command": name, "seconds": seconds}), flush=True)


def terms(data: Path, count: int, seed: int) -> list[str]:
    subjects = {triple.subject for triple in read_triples(data / "graphs/conceptnet100k/train100k.txt")}
    return random.Random(seed).sample(sorted(subjects), count)


def annotate(texts: list[str], options: list[str], folder: Path) -> None:
    rows = len(texts)
    source, output = folder / f"texts-{rows}.csv", folder / f"annotated-{rows}.jsonl"
    with source.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("id", "text"), *enumerate(texts)])
    seconds, megabytes = run(
        GUMPTION, "annotate", source, "--column", "text", "-o", output, "--overwrite", *options
    )
    queries = sum(len(json.loads(line)["inferences"]) for line in output.read_bytes().splitlines())
    figures = {"seconds": seconds, "queries_per_second": round(queries / seconds, 1), "megabytes": megabytes}
    print(json.dumps({"command": " ".join(["annotate", *options]), "rows": rows, **figures}), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other options are passed to annotate.")
    parser.add_argument("what", choices=["startup", "annotate"])
    parser.add_argument("--data", type=Path, help="a folder with graphs/ and books/")
    parser.add_argument("--rows", type=int, nargs="+", default=[1000])
    parser.add_argument("--terms", action="store_true", help="ConceptNet subjects, not book sentences")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the annotated files")
    parser.add_argument("--repeats", type=int, default=3)
    options, rest = parser.parse_known_args()
    if options.what == "startup":
        return startup(options.repeats)
    with tempfile.TemporaryDirectory() as scratch:
        for rows in options.rows:
            annotate(
                (terms if options.terms else book_sentences)(options.data, rows, 1),
                rest,
                options.keep or Path(scratch),
            )


if __name__ == "__main__":
    main()
