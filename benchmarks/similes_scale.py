"""Statistics and look-ups at the paper's scale, on synthetic instances with Zipf-distributed terms.

python benchmarks/similes_scale.py [--instances 5500000]

`statistics` covers collecting the instances and all the formulas. `storing` covers writing the triplets,
their links to sentences and every index. Look-ups ask for the commonest terms, which are the slowest.
"""

import argparse
import json
import resource
import statistics
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from gumption.graph.files import create_graph
from gumption.similes.api import Similes
from gumption.similes.base.records import Vehicle
from gumption.similes.base.statistics import Instances
from gumption.similes.base.tables import KIND, write_triplets
from gumption.similes.uses import paper
from gumption.similes.uses.reading import read_simile

PROPERTIES = 11  # of a simile; the paper has 10.5


def name(kind: str, number: int) -> str:
    return kind + str(number).translate(str.maketrans("0123456789", "bdfghklmnp"))


def draw(chance: np.random.Generator, kinds: int, count: int) -> list[int]:
    weights = 1 / np.arange(1, kinds + 1)
    return chance.choice(kinds, count, p=weights / weights.sum()).tolist()


def report(step: str, **figures: float) -> None:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // (
        2**20 if sys.platform == "darwin" else 2**10
    )
    print(json.dumps({"step": step, **figures, "peak_megabytes": peak}), flush=True)


@contextmanager
def timed(step: str) -> Iterator[dict[str, float]]:
    figures, began, used = {}, time.perf_counter(), time.process_time()
    yield figures
    seconds, cpu = time.perf_counter() - began, time.process_time() - used
    report(step, **figures, seconds=round(seconds, 1), cpu_seconds=round(cpu, 1))


def look_up(step: str, call: Callable[[int], object]) -> None:
    assert call(20)
    times = []
    for number in range(20):
        began = time.process_time()
        call(number)
        times.append(1000 * (time.process_time() - began))
    report(step, median_cpu_ms=round(statistics.median(times), 1), slowest_cpu_ms=round(max(times), 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--instances", type=int, default=5_500_000)
    count, chance = parser.parse_args().instances // PROPERTIES, np.random.default_rng(0)
    topics, vehicles = ([name(kind, n) for n in draw(chance, count // 2, count)] for kind in ("to", "ve"))
    words = [name("pro", n) for n in range(5000)]
    starts, steps, scores = (
        draw(chance, 5000, count),
        draw(chance, 3, count),
        chance.random((1000, PROPERTIES)).tolist(),
    )
    with timed("statistics") as figures:
        instances = Instances()
        for n, (topic, vehicle, start, step) in enumerate(zip(topics, vehicles, starts, steps, strict=True)):
            chosen = (words[(start + place * (step + 1)) % 5000] for place in range(PROPERTIES))
            instances.add(topic, vehicle, dict(zip(chosen, scores[n % 1000], strict=True)), sentence=n)
        triplets, support = instances.summarise()
        typicalities = triplets.typicalities()
        figures |= {"instances": len(instances), "triplets": len(triplets)}
    with tempfile.TemporaryDirectory() as folder:
        known = [Vehicle(term, term, term, f"a {term}", uses) for term, uses in Counter(vehicles).items()]
        with timed("storing"), create_graph(path := Path(folder, "similes.kb"), kind=KIND) as writer:
            write_triplets(writer, triplets, known, support=support, typicalities=typicalities)
            writer.set("counts", {})
        similes = Similes.open(path)
        look_up("explain, the paper's scoring", lambda n: similes.explain(name("ve", n), scoring="paper"))
        look_up("suggest, the paper's scoring", lambda n: paper.vehicles_for(similes.base, words[n]))
        look_up(
            "explain's triplets",
            lambda n: similes.explainer.tallies(read_simile(name("ve", n), similes.live)),
        )
        look_up("suggest's triplets", lambda n: similes.suggester.rows(words[n]))


if __name__ == "__main__":
    main()
