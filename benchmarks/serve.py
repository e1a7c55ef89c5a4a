"""The server: many clients beside annotate, look-ups while the model is busy, and a soak."""

import argparse
import itertools
import json
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from pathlib import Path

import httpx
import numpy as np
import psutil
from workloads import Workload, workloads

import gumption
from gumption.graph.store import Graph

Call = Callable[[httpx.Client], httpx.Response]
LOOK_UP_PAUSE = 0.1  # seconds


class Server:
    def __init__(self, graph: Path) -> None:
        began = time.perf_counter()
        command = [sys.executable, "-m", "gumption", "serve", str(graph), "--port", "0"]
        self.process = psutil.Popen(command, stderr=subprocess.PIPE, text=True)
        url = next(match[0] for line in self.process.stderr if (match := re.search(r"http://\S+", line)))
        threading.Thread(target=sys.stderr.writelines, args=(self.process.stderr,), daemon=True).start()
        self.client = httpx.Client(base_url=f"{url}/api", timeout=600, trust_env=False)
        self.client.get("/health").raise_for_status()
        listening = time.perf_counter() - began
        self.client.post("/infer", json={"subjects": ["tea"], "relations": ["IsA"]}).raise_for_status()
        report(test="start", health_seconds=listening, first_answer_seconds=time.perf_counter() - began)
        self.client.post("/similes/find", json={"texts": []}).raise_for_status()  # the last of the warm-up
        self.errors: list[str] = []

    def drain(self, calls: Iterator[Call], clients: int, pause: float = 0) -> list[float]:
        """Each client makes the next call once it has its last answer. Gives the seconds that each took."""
        lock, seconds = threading.Lock(), []

        def client(_: int) -> None:
            while True:
                with lock:
                    call = next(calls, None)
                if call is None:
                    return
                began = time.perf_counter()
                try:
                    call(self.client).raise_for_status()
                except httpx.HTTPError as error:
                    self.errors.append(repr(error))
                seconds.append(time.perf_counter() - began)
                time.sleep(pause)

        with ThreadPoolExecutor(clients) as pool:
            list(pool.map(client, range(clients)))
        return seconds

    @contextmanager
    def looking_up(self, nodes: list[str]) -> Iterator[dict[str, float]]:
        """One more client looks nodes up until the block ends; then the dictionary has its figures."""
        generator, done, figures = random.Random(0), threading.Event(), {}

        def calls() -> Iterator[Call]:
            for route, key in itertools.cycle(
                (("edges", "subject"), ("edges", "search"), ("neighbors", "node"))
            ):
                if done.is_set():
                    return
                yield request("GET", f"/graphs/graph/{route}", params={key: generator.choice(nodes)})

        with ThreadPoolExecutor(1) as pool:
            timing = pool.submit(self.drain, calls(), 1, LOOK_UP_PAUSE)
            try:
                yield figures
            finally:
                done.set()
        median, high, most = 1000 * np.percentile(timing.result(), (50, 95, 100))
        figures |= {"look_ups": len(timing.result()), "median_ms": median, "p95_ms": high, "max_ms": most}


def request(method: str, path: str, **options: object) -> Call:
    return lambda client: client.request(method, path, **options)


def infer(subject: str, workload: Workload) -> Call:
    return request("POST", "/infer", json={"subjects": [subject], "relations": workload.relations})


def throughput(server: Server, loads: list[Workload], nodes: list[str], clients: int, folder: Path) -> None:
    """Both sides are warm and get the same subjects. Each request holds one subject."""
    model = gumption.load()
    model.infer(["tea"], ["IsA"])
    for workload in loads:
        source = folder / f"{workload.name}.jsonl"
        source.write_text("".join(json.dumps({"text": text}) + "\n" for text in workload.subjects))
        began, busy = time.perf_counter(), time.process_time()
        model.annotate(source, folder / "out.jsonl", relations=list(workload.relations), overwrite=True)
        alone = len(workload) / (time.perf_counter() - began)
        cpu = {"annotate_cpu_seconds": time.process_time() - busy}
        with server.looking_up(nodes) if nodes else nullcontext({}) as look_ups:
            began, busy = time.perf_counter(), sum(server.process.cpu_times()[:2])
            server.drain((infer(subject, workload) for subject in workload.subjects), clients)
            served = len(workload) / (time.perf_counter() - began)
        cpu["served_cpu_seconds"] = sum(server.process.cpu_times()[:2]) - busy
        rates = {"annotate_per_second": alone, "served_per_second": served, "ratio": served / alone}
        report(
            test=workload.name, queries=len(workload), **rates, **cpu, **look_ups, errors=len(server.errors)
        )


def soak(server: Server, loads: list[Workload], nodes: list[str], clients: int, seconds: float) -> None:
    """Mostly infer, with some of score, embed and find. Memory is the highest in each tenth of the time."""
    generator, began, memory = random.Random(1), time.monotonic(), [0] * 10

    def calls() -> Iterator[Call]:
        while (share := (time.monotonic() - began) / seconds) < 1:
            tenth = int(10 * share)
            memory[tenth] = max(memory[tenth], server.process.memory_info().rss // 2**20)
            subject = generator.choice((workload := generator.choice(loads)).subjects)
            others = {
                "/score": {"tuples": [[subject, workload.relations[0], generator.choice(nodes)]]},
                "/embed": {"subjects": [subject]},
                "/similes/find": {"texts": [f"{subject}. It was like {generator.choice(nodes)}."]},
            }
            path = generator.choice(list(others))
            yield (
                infer(subject, workload)
                if generator.random() < 0.8
                else request("POST", path, json=others[path])
            )

    with server.looking_up(nodes) as look_ups:
        requests = len(server.drain(calls(), clients))
    report(
        test="soak",
        seconds=seconds,
        requests=requests,
        memory_mb=memory,
        **look_ups,
        errors=len(server.errors),
    )


def report(**figures: object) -> None:
    print(json.dumps({k: round(v, 2) if isinstance(v, float) else v for k, v in figures.items()}), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--queries", type=int, default=576, help="for each workload; 0 skips the comparison")
    parser.add_argument("--only", choices=("events", "sentences", "concepts"), help="compare one workload")
    parser.add_argument("--soak-seconds", type=float, default=600, help="0 skips the soak")
    parser.add_argument("--no-look-ups", action="store_true", help="leave them out of the comparison")
    parser.add_argument("--clients", type=int, default=16)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        graph = Graph.create(Path(name, "graph.kb"), options.data / "graphs/conceptnet100k/train100k.txt")
        nodes = [edge.subject for edge in graph]  # so hubs are asked as often as they occur
        server = Server(graph.path)
        try:
            if options.queries:
                loads = [
                    w for w in workloads(options.data, options.queries, 0) if options.only in (None, w.name)
                ]
                throughput(server, loads, [] if options.no_look_ups else nodes, options.clients, Path(name))
            if options.soak_seconds:
                soak(server, workloads(options.data, 4000, 1), nodes, options.clients, options.soak_seconds)
        finally:
            server.process.terminate()
            server.process.wait()
    if server.errors:
        raise SystemExit(server.errors[0])


if __name__ == "__main__":
    main()
