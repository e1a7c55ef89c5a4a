"""Run every transformer recipe for a few small steps on real data, to show that its dev loss falls."""

import argparse
import csv
import json
import random
import statistics
import tempfile
from pathlib import Path

import gumption
from gumption.knowledge.training.recipe import read_recipe, recipes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("atomic", type=Path, help="ATOMIC's training tuples")
    parser.add_argument("conceptnet", type=Path, help="ConceptNet-100k's training tuples")
    parser.add_argument("--recipes", nargs="+", default=[n for n in recipes() if read_recipe(n, {}).base])
    parser.add_argument("--steps", type=int, default=4)
    options = parser.parse_args()
    atomic, conceptnet = (
        random.Random(0).sample(list(gumption.read_triples(path)), 5000)
        for path in (options.atomic, options.conceptnet)
    )
    for name in options.recipes:
        tuples = {"atomic": atomic, "conceptnet": conceptnet}.get(name.split("-")[0], atomic + conceptnet)
        random.Random(0).shuffle(tuples)
        settings = {"steps": options.steps, "evaluate_every": 1, "batch_tokens": 96, "warmup": 0}
        settings |= {"batch_tuples": 8} if name.endswith("paper") else {}
        dev = list({(t.relation, number % 2): t for number, t in enumerate(tuples[:200])}.values())[:18]
        with tempfile.TemporaryDirectory() as scratch:
            gumption.train(tuples[200:], Path(scratch) / "model", dev=dev, recipe=name, settings=settings)
            curves = [
                list(csv.DictReader(p.read_text().splitlines())) for p in Path(scratch).rglob("loss.csv")
            ]
        first, last = (round(statistics.mean(float(curve[n]["dev"]) for curve in curves), 2) for n in (0, -1))
        print(json.dumps({"recipe": name, "dev_loss_after_one_step": first, "at_the_end": last}), flush=True)


if __name__ == "__main__":
    main()
