"""Time `gumption similes find` on a 500 KB novel, against a plain transformers run of the paper's recipe.

python benchmarks/find.py DATA

The peer runs BERT-base, in batches sorted by length, on each sentence that has a plausible candidate. Its
classifier is untrained, which costs the same, so it then parses the sentences that Gumption accepted, in
float32. Both are timed as whole processes.
"""

import argparse
import gzip
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BOOK = "books/joseph-conrad--lord-jim.txt.gz"
BYTES = 500_000


def peer(novel: Path, accepted: Path, patterns: list[str]) -> None:
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    from gumption.encoders.bases import open_checkpoint
    from gumption.similes.finding.patterns import candidates
    from gumption.syntax.parser import Parser
    from gumption.text.documents import read_documents

    folder = open_checkpoint("google-bert/bert-base-uncased").base
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = AutoModelForSequenceClassification.from_pretrained(folder).eval()
    sentences = [sentence.plain for document in read_documents(novel) for sentence in document.sentences()]
    chosen = sorted((s for s in sentences if any(c.plausible for c in candidates(s, patterns))), key=len)
    with torch.inference_mode():
        for first in range(0, len(chosen), 32):
            model(**tokenizer(chosen[first : first + 32], padding=True, truncation=True, return_tensors="pt"))
    similes = {json.loads(line)["sentence"] for line in accepted.read_text("utf-8").splitlines()}
    Parser.open(precision="exact", device="cpu").parse(sorted(similes))


def timed(*command: object) -> tuple[float, float, bytes]:
    """Wall seconds, CPU seconds and the output."""
    began, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    output = subprocess.run([sys.executable, *map(str, command)], check=True, capture_output=True).stdout
    cpu = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
    return round(time.perf_counter() - began, 1), round(cpu, 1), output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--patterns", nargs="+", default=["like,as", "like,as,be"])
    parser.add_argument("--peer", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.peer:
        peer(options.data / "novel.txt", options.data / "found.jsonl", options.patterns[0].split(","))
        return
    with tempfile.TemporaryDirectory() as folder:
        text = gzip.decompress((options.data / BOOK).read_bytes())[:BYTES]
        (novel := Path(folder, "novel.txt")).write_bytes(text[: text.rindex(b"\n")])
        for patterns in options.patterns:
            find = "-m", "gumption", "similes", "find", novel, "--json", "--device", "cpu", "-p", patterns
            wall, cpu, found = timed(*find)
            Path(folder, "found.jsonl").write_bytes(found)
            peer_wall, peer_cpu, _ = timed(__file__, folder, "--peer", "--patterns", patterns)
            ours = {"patterns": patterns, "similes": found.count(b"\n"), "seconds": wall, "cpu_seconds": cpu}
            theirs = {"peer_seconds": peer_wall, "peer_cpu_seconds": peer_cpu}
            print(json.dumps({**ours, **theirs, "speedup": round(peer_wall / wall, 1)}), flush=True)


if __name__ == "__main__":
    main()
