"""The store at scale: import, look-up, search, walks and export, beside a plain SQLite table.

    python benchmarks/store.py DATA [--edges 5000000] [--folder SCRATCH]

The graph is synthetic. Its phrases are ATOMIC's and ConceptNet's with words swapped in at their real
frequencies; subjects are in no order, and both ends are skewed so that there are hubs.
"""

import argparse
import json
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from gumption.graph.readers import read_triples
from gumption.graph.store import Graph

PLAIN = """
import csv, sqlite3, sys
database = sqlite3.connect(sys.argv[2])
database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; CREATE TABLE edges (s, r, o)")
rows = csv.reader(open(sys.argv[1], encoding="utf-8"), delimiter="\\t", quoting=csv.QUOTE_NONE)
database.executemany("INSERT INTO edges VALUES (?, ?, ?)", rows)
database.executescript("".join(f"CREATE INDEX by_{c} ON edges ({c});" for c in "sro"))
"""


def write_graph(data, path, edges):
    generator = random.Random(0)
    files = (data / "graphs/atomic/train_10pct.tsv.gz", data / "graphs/conceptnet100k/train100k.txt")
    real = [triple for file in files for triple in read_triples(file) if '"' not in triple.object]
    words = [word for triple in real for word in triple.object.split()]

    def pool(phrases, size):
        distinct = list(dict.fromkeys(phrases))
        generator.shuffle(distinct)
        made = dict.fromkeys(distinct[:size])
        while len(made) < size:
            made[f"{generator.choice(distinct)} {generator.choice(words)}"] = None
        return list(made)

    subjects = pool((triple.subject for triple in real), edges // 10)
    objects = pool((triple.object for triple in real), edges // 3)
    with path.open("w", encoding="utf-8") as file:
        for _ in range(edges):
            subject = subjects[int(len(subjects) * generator.random() ** 3)]
            object_ = objects[int(len(objects) * generator.random() ** 4)]
            file.write(f"{subject}\t{generator.choice(real).relation}\t{object_}\n")


def command(name, edges, *arguments):
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, *map(str, arguments)], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, name
    wall, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
    rates = {"edges_per_s": round(edges / wall), "edges_per_cpu_s": round(edges / cpu)}
    print(json.dumps({"what": name, **rates, "peak_mb": usage.ru_maxrss // 1024}), flush=True)


def calls(name, call, arguments):
    walls, cpus = [], []
    call(arguments[0])
    for argument in arguments:
        wall, cpu = time.perf_counter(), time.process_time()
        call(argument)
        walls.append(1000 * (time.perf_counter() - wall))
        cpus.append(1000 * (time.process_time() - cpu))
    figures = {"median_ms": statistics.median(walls), "p95_ms": statistics.quantiles(walls, n=20)[-1]}
    figures |= {"median_cpu_ms": statistics.median(cpus), "max_cpu_ms": max(cpus)}
    print(json.dumps({"what": name} | {key: round(value, 2) for key, value in figures.items()}), flush=True)


def queries(source, file):
    graph = Graph.open(file)
    with source.open(encoding="utf-8") as lines:  # drawn by edge, so hubs come up often
        rows = [line.rstrip("\n").split("\t") for line in islice(lines, 300)]
    calls("subject", lambda row: graph.query(row[0], limit=100), rows)
    calls("object", lambda row: graph.query(object=row[2], limit=100), rows)
    calls("relation", lambda row: graph.query(relation=row[1], limit=100), rows)
    calls("subject and relation", lambda row: graph.query(*row[:2], limit=100), rows)
    calls("relation and object", lambda row: graph.query(None, *row[1:], limit=100), rows)
    calls("subject and object", lambda row: graph.query(row[0], None, row[2], limit=100), rows)
    calls("search, one word", lambda row: graph.query(search=row[2].split()[0], limit=100), rows)
    calls("search, a phrase", lambda row: graph.query(search=row[0], limit=100), rows)
    calls("neighbors, 2 hops", lambda row: graph.neighbors(row[2], hops=2), rows)
    calls("paths", lambda n: graph.paths(rows[n][0], rows[n + 1][2]), range(20))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--edges", type=int, default=5_000_000)
    parser.add_argument("--folder", type=Path, help="keep the files here, and reuse the graph")
    parser.add_argument("--only", nargs="+", default=["import", "plain", "queries", "export"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, edges = options.folder or Path(scratch), options.edges
        source, file, plain = (folder / f"{edges}.{ending}" for ending in ("tsv", "kb", "sqlite"))
        if not source.exists():  # in a process of its own, whose memory the commands do not inherit
            if not (child := os.fork()):
                write_graph(options.data, source, edges)
                os._exit(0)
            os.waitpid(child, 0)
        if "import" in options.only:
            command("import", edges, "-m", "gumption", "import", source, "-o", file, "--overwrite")
            with Graph.open(file).connect() as database:
                (nodes,) = database.execute("SELECT max(id) FROM phrases").fetchone()
            print(json.dumps({"what": "file", "nodes": nodes, "mb": file.stat().st_size >> 20}))
        if "plain" in options.only:
            command("import, plain table with no search", edges, "-c", PLAIN, source, plain)
            like = "SELECT * FROM edges WHERE s LIKE ?1 OR o LIKE ?1 LIMIT 100"
            database = sqlite3.connect(plain)
            words = ["%kumquat%", "%snow shovel%", "%tuba%"]
            calls("search, plain table", lambda word: database.execute(like, (word,)).fetchall(), words)
            print(json.dumps({"what": "file, plain table", "mb": plain.stat().st_size >> 20}))
            plain.unlink()
        if "export" in options.only:
            command("export", edges, "-m", "gumption", "export", file, "-o", Path(scratch, "out.tsv"))
        if "queries" in options.only:
            queries(source, file)


if __name__ == "__main__":
    main()
