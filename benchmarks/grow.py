"""`grow` against `annotate`: whole commands with their defaults, on the same subjects.

    python benchmarks/grow.py DATA [--concepts 200] [--events 50]

Rates are in queries: one subject and one relation. `grow` also judges and stores every answer.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import gumption
from gumption.knowledge.growing.questions import relations_to_ask


def subjects(files, count):
    found = sorted({triple.subject for file in files for triple in gumption.read_triples(file)})
    return random.Random(1).sample(found, count)


def timed(*arguments):
    start = time.perf_counter()
    child = subprocess.Popen(
        [sys.executable, "-m", "gumption", *map(str, arguments)], stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, arguments
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--concepts", type=int, default=200)
    parser.add_argument("--events", type=int, default=50)
    options = parser.parse_args()
    graphs = options.data / "graphs"
    seeds = subjects(sorted((graphs / "conceptnet100k").glob("dev*.txt")), options.concepts)
    seeds += subjects([graphs / "atomic/v4_atomic_dev.csv"], options.events)
    with tempfile.TemporaryDirectory() as scratch:
        source, annotated = Path(scratch, "seeds.txt"), Path(scratch, "annotated.jsonl")
        source.write_text("".join(f"{seed}\n" for seed in seeds), encoding="utf-8")
        timed("infer", "teapot", "-r", "IsA", "--plausibility")  # so that neither command fills a cache
        times = {"annotate": timed("annotate", source, "-o", annotated)}
        times["grow"] = timed("grow", source, "-o", Path(scratch, "grown.kb"))
        rows = map(json.loads, annotated.read_text(encoding="utf-8").splitlines())
        queries = {"annotate": sum(len(row["inferences"]) for row in rows)}
    known = gumption.load().relations
    queries["grow"] = sum(len(relations_to_ask(seed, known)) for seed in seeds)
    rates = {name: [queries[name] / seconds for seconds in each] for name, each in times.items()}
    for name, (wall, cpu) in rates.items():
        figures = {"queries_per_s": round(wall, 1), "queries_per_cpu_s": round(cpu, 1)}
        shares = {
            "share": round(wall / rates["annotate"][0], 2),
            "cpu_share": round(cpu / rates["annotate"][1], 2),
        }
        print(json.dumps({"command": name, "queries": queries[name], **figures, **shares}))


if __name__ == "__main__":
    main()
