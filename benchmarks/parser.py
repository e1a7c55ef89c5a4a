"""The parser's speed in int8 and float32, on a treebank's test sentences and on sentences of books."""

import argparse
import json
import time
from pathlib import Path

import torch
from workloads import book_sentences

from gumption.syntax.parser import Parser
from gumption.syntax.treebanks import read_treebank


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("data", type=Path, help="the folder that holds treebanks/ and books/")
    arguments.add_argument("--sentences", type=int, default=1500)
    options = arguments.parse_args()
    documents = read_treebank(options.data / "treebanks" / "gum.tar.xz", split="test")
    gum = [" ".join(leaf.word for leaf in tree.leaves()) for trees in documents.values() for tree in trees]
    texts = {
        "gum": gum[:: max(1, len(gum) // options.sentences)],
        "books": book_sentences(options.data, options.sentences, seed=0),
    }
    for precision in ("auto", "exact"):
        began = time.perf_counter()
        parser = Parser.open(precision=precision, device="cpu")
        parser.parse(["Rain fell."])
        loading = time.perf_counter() - began
        for name, sentences in texts.items():
            began, cpu = time.perf_counter(), time.process_time()
            trees = parser.parse(sentences)
            seconds, cpu = time.perf_counter() - began, time.process_time() - cpu
            row = {
                "text": name,
                "precision": precision,
                "threads": torch.get_num_threads(),
                "sentences": len(trees),
                "mean_words": round(sum(len(tree.leaves()) for tree in trees) / len(trees), 1),
                "sentences_per_second": round(len(trees) / seconds),
                "sentences_per_cpu_second": round(len(trees) / cpu),
                "load_seconds": round(loading, 2),
            }
            print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
