"""Beam search beside transformers and CTranslate2: queries a second, and agreement with exact.

Each system runs alone in a process of its own, since they change one another's thread settings.
"""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import peers
from workloads import Workload, workloads

import gumption

Answers = list[list[str]]
Runs = dict[tuple, Callable[[Workload], Answers]]  # by batch size and number of replicas
SYSTEMS = ("gumption exact", "gumption auto", "ctranslate2 float32", "ctranslate2 int8", "transformers")


def settings_of(system: str, folder: Path, options: argparse.Namespace) -> Runs:
    tool, _, precision = system.partition(" ")
    model = gumption.load(precision=precision if tool == "gumption" else "exact", device=options.device)

    def ours(workload: Workload) -> Answers:
        found = model.infer(workload.subjects, workload.relations, k=peers.BEAMS, raw=True)
        return [[candidate.text for candidate in inference.objects] for inference in found]

    def peer(search: peers.Search, batch: int, workload: Workload) -> Answers:
        queries = [
            q for s in workload.subjects for q in model.prompts.queries(s, workload.relations, raw=True)
        ]
        found = search([query.prompt for query in queries], batch)
        return [[" ".join(tokenizer.decode(beam).split()) for beam in beams] for beams in found]

    if tool == "gumption":
        return {(): ours}
    tokenizer = peers.AutoTokenizer.from_pretrained(folder)
    if tool == "transformers":
        searches = {1: peers.transformers_search(folder, options.device)}
    else:
        counts = sorted({1, os.cpu_count() if options.device == "cpu" else 1})
        searches = {n: peers.ctranslate2_search(folder, options.device, precision, n) for n in counts}
    return {(b, n): partial(peer, s, b) for n, s in searches.items() for b in options.batches}


def measure(system: str, folder: Path, loads: list[Workload], options: argparse.Namespace) -> list[dict]:
    def timed(setting: tuple, workload: Workload) -> tuple[float, Answers]:
        start = time.perf_counter()
        answers = runs[setting](workload)
        return round(len(workload) / (time.perf_counter() - start), 2), answers

    runs = settings_of(system, folder, options)
    for setting in runs:  # warm up
        timed(setting, Workload("", ["a pen"], ("IsA",)))
    results = []
    for workload in loads:
        # Choose the threading at the middle batch size, then the batch size with that threading.
        trials, best = {}, next(iter(runs))
        for axis, value in (
            ((0, options.batches[len(options.batches) // 2]), (1, None)) if len(runs) > 1 else ()
        ):
            for setting in runs:
                if setting not in trials and setting[axis] == (value or best[axis]):
                    trials[setting] = timed(setting, workload.head(options.trial))
            best = max(trials, key=lambda setting: trials[setting][0])
        # transformers is too slow to run on everything, so its best trial stands.
        rate, answers = trials[best] if system == "transformers" and trials else timed(best, workload)
        line = {
            "system": system,
            "workload": workload.name,
            "queries": len(answers),
            "queries_per_second": rate,
        }
        results.append(
            line
            | {
                "batch_and_replicas": best,
                "trials": {str(s): t[0] for s, t in trials.items()},
                "answers": answers,
            }
        )
    return results


def agreement(answers: Answers, exact: Answers) -> dict[str, float]:
    pairs = list(zip(answers, exact[: len(answers)], strict=True))
    totals = {
        "same_list": sum(a == b for a, b in pairs),
        "same_top_1": sum(a[0] == b[0] for a, b in pairs),
        "top_5_overlap": sum(len(set(a) & set(b)) / len(set(b)) for a, b in pairs),
    }
    return {name: round(total / len(pairs), 3) for name, total in totals.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with graphs/ and books/")
    parser.add_argument("--queries", type=int, default=540, help="timed, in each workload")
    parser.add_argument(
        "--trial", type=int, default=80, help="the first of them, to choose a peer's settings"
    )
    parser.add_argument("--batches", type=int, nargs="+", default=[10, 20, 40], help="batch sizes to try")
    parser.add_argument("--workloads", nargs="+", default=["events", "sentences", "concepts"])
    parser.add_argument("--systems", nargs="+", default=SYSTEMS, help="agreement is with the first")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    loads = [w for w in workloads(options.data, options.queries, options.seed) if w.name in options.workloads]
    reference: dict[str, Answers] = {}
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool,
    ):
        pool.submit(peers.export, Path(scratch)).result()
        for system in options.systems:
            for line in pool.submit(measure, system, Path(scratch), loads, options).result():
                answers = line.pop("answers")
                exact = reference.setdefault(line["workload"], answers)
                print(json.dumps(line | agreement(answers, exact)), flush=True)


if __name__ == "__main__":
    main()
