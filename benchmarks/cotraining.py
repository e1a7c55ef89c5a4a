"""Supervised training, self-training and co-training on the paper's seed, over three random seeds.

python benchmarks/cotraining.py DATA
"""

import argparse
import json
import shutil
import statistics
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from gumption.evaluation.similes import evaluate_detection
from gumption.similes.finding.cotraining import Course, Recipe
from gumption.similes.finding.detector import Detectors
from gumption.similes.finding.labels import read_labelled
from gumption.similes.finding.layout import Layout
from gumption.similes.finding.patterns import PATTERNS
from gumption.similes.finding.training import draw_pools, examples_of
from gumption.text.documents import read_documents

WRITTEN = Path(__file__).parents[1] / "labels/similes/written.tsv"
METHODS = ("supervised", "self-training", "co-training")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--base", default=Recipe.base)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--sample", type=int, default=200)
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args()
    maps = options.data / "similes/maps_kb/simile_detection"
    seed = [example for row in read_labelled([maps / "train.txt"]) for example in examples_of(row)]
    written = [row for row in read_labelled([WRITTEN])[::2] if row.candidates]
    tests = {
        "dev": read_labelled([maps / "dev.txt"]),
        "test": read_labelled([maps / "test.txt"]),
        **{
            f"written_{p}": [row for row in written if row.candidates[0].pattern == p] for p in ("like", "be")
        },
    }
    books = read_documents(sorted(options.data.glob("books/*.gz"))[::80])
    recipe = Recipe(base=options.base, rounds=options.rounds, sample=options.sample)
    pools = draw_pools(books, seed, recipe)
    scores = defaultdict(list)
    for number in range(options.seeds):
        with tempfile.TemporaryDirectory() as work:  # the three methods share the classifier of the seed
            for method in METHODS:
                models, _ = Course(replace(recipe, method=method, seed=number), Path(work)).run(seed, pools)
                for view, model in models.items():
                    shutil.copytree(model, Path(work, method, view))
                Layout(recipe.width, dict.fromkeys(PATTERNS, 0.5)).write(Path(work, method))
                detectors = Detectors(Path(work, method))
                f1 = {name: evaluate_detection(rows, detectors)[0].f1 for name, rows in tests.items()}
                print(json.dumps({"method": method, "seed": number, **f1}), flush=True)
                scores[method].append(f1)
    for method, runs in scores.items():
        columns = {name: [run[name] for run in runs] for name in tests}
        spread = {n: f"{statistics.mean(c):.3f} ({min(c):.2f}-{max(c):.2f})" for n, c in columns.items()}
        print(json.dumps({"method": method, "seed": "mean (range)", **spread}))


if __name__ == "__main__":
    main()
