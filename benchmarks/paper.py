"""Train and measure rows of the COMET paper's Tables 1, 4, 6 and 11, and print them beside the paper's.

Finished models and figures are kept in the work folder, so an interrupted run goes on where it was.
"""

import argparse
import json
import logging
import tomllib
from pathlib import Path

import gumption
from gumption.knowledge.baselines.bilinear import Bilinear

ROWS = tomllib.loads(Path(__file__).with_name("paper.toml").read_text(encoding="utf-8"))


def files(recipe: str, options: argparse.Namespace) -> tuple[list[Path], list[Path], list[Path]]:
    """Train, dev and test."""
    if 6 in ROWS[recipe]["tables"]:
        names = (["train100k.txt"], ["dev1.txt", "dev2.txt"], ["test.txt"])
        return tuple([options.conceptnet / name for name in group] for group in names)
    dev, test = (options.atomic / f"v4_atomic_{name}.csv" for name in ("dev", "tst"))
    return [options.atomic / options.atomic_train], [dev], [test]


def trained(recipe: str, train: list[Path], dev: list[Path], options: argparse.Namespace) -> Path:
    folder = options.work / recipe
    if not folder.exists():
        gumption.train(train, folder, dev=dev, recipe=recipe, max_minutes=options.max_minutes)
    return folder


def measure(recipe: str, options: argparse.Namespace) -> dict:
    saved = options.work / f"{recipe}-{options.sample or 'all'}.json"
    if not saved.exists():
        train, dev, test = files(recipe, options)
        protocol = {"protocol": "comet-atomic", "sample": options.sample}
        if 6 in ROWS[recipe]["tables"]:
            scorer = Bilinear.open(trained("bilinear", train, dev, options))
            protocol = {"protocol": "comet-conceptnet", "scorer": scorer}
        report = gumption.evaluate(test, model=trained(recipe, train, dev, options), train=train, **protocol)
        limit = f", for at most {options.max_minutes} minutes" if options.max_minutes else ""
        sample = f"; generation on {report.sample.subjects} events" if report.sample else ""
        saved.write_text(
            json.dumps(report.to_dict() | {"note": f"trained on {train[0].name}{limit}{sample}"})
        )
    return json.loads(saved.read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help=f"table numbers, or any of: {', '.join(ROWS)}. Default: all")
    parser.add_argument("--atomic", type=Path, help="the folder with ATOMIC's files")
    parser.add_argument("--atomic-train", default="v4_atomic_trn.csv", help="the training file in it")
    parser.add_argument("--conceptnet", type=Path, help="the folder with ConceptNet-100k's files")
    parser.add_argument("--work", type=Path, required=True, help="a folder for the models")
    parser.add_argument("--sample", type=int, help="generate for this many ATOMIC test events")
    parser.add_argument("--max-minutes", type=float, help="for training each model")
    options = parser.parse_args()
    names = {recipe: {recipe, *map(str, row["tables"])} for recipe, row in ROWS.items()}
    if unknown := set(options.rows).difference(*names.values()):
        parser.error(f"unknown rows: {', '.join(sorted(unknown))}")
    chosen = [recipe for recipe in ROWS if not options.rows or names[recipe] & set(options.rows)]
    for graph in {"conceptnet" if 6 in ROWS[recipe]["tables"] else "atomic" for recipe in chosen}:
        if getattr(options, graph) is None:
            parser.error(f"these rows need --{graph}")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("gumption").setLevel(logging.INFO)
    options.work.mkdir(parents=True, exist_ok=True)
    for recipe in chosen:
        ours, row = measure(recipe, options), ROWS[recipe]
        cells = [f"{key} {ours[key]:.2f} (paper {value})" for key, value in row.items() if key in ours]
        print(
            f"Table {', '.join(map(str, row['tables']))}: {recipe}: {', '.join(cells)} [{ours['note']}]",
            flush=True,
        )


if __name__ == "__main__":
    main()
