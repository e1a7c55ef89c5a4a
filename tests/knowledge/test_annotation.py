import csv
import json
import os
import resource
import signal
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from gumption.errors import GumptionError
from gumption.knowledge import annotation
from gumption.knowledge.annotation import AnnotationSummary, annotate
from gumption.knowledge.records import Candidate, Inference

SOCIAL = ["oEffect", "oReact", "oWant", "xAttr", "xEffect", "xIntent", "xNeed", "xReact", "xWant"]


class FakeModel:
    """Answers from the subject's own text, and notes what it was asked."""

    def __init__(self, fingerprint="one", hidden=4):
        self.fingerprint, self.hidden = fingerprint, hidden
        self.inferred, self.embedded = [], []

    def resolve(self, relations):
        names = {name.lower(): name for name in [*SOCIAL, "IsA"]}
        if unknown := [name for name in relations or [] if name.lower() not in names]:
            raise GumptionError(f"unknown relation {unknown[0]}")
        return SOCIAL if relations is None else [names[name.lower()] for name in relations]

    def infer(self, subjects, relations=None, *, k, decode, raw, seed, top_k, length_penalty, max_tokens):
        assert all(subjects) and len(subjects) <= 128
        self.inferred += subjects
        return [
            Inference(s, r, (Candidate(f"={s}", 0.5), Candidate("and", 0.125, True))[:k], 0.25, len(s) > 30)
            for s in subjects
            for r in relations or (["xWant"] if " " in s else ["IsA"])
        ]

    def embed(self, subjects, relations):
        self.embedded += subjects
        codes = np.array([[sum(map(ord, s + r)) for r in relations] for s in subjects])
        return (codes[..., None] + np.arange(self.hidden)).astype(np.float32)


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, content):
    text = content if isinstance(content, str) else "".join(json.dumps(row) + "\n" for row in content)
    Path(name).write_text(text, encoding="utf-8")
    return name


def read(name):
    return [json.loads(line) for line in Path(name).read_text(encoding="utf-8").splitlines()]


def files():
    return sorted(path.name for path in Path().iterdir())


def interrupt(done, total):
    if done:
        raise KeyboardInterrupt


def test_rows_come_back_with_their_inferences():
    texts = ["Sam naps", None, 42, " Sam naps ", "小李错过了火车", "a very long subject " * 2, "cut \ud83d"]
    rows = [{"id": number, "Text": text} for number, text in enumerate(texts)]
    summary = annotate(model := FakeModel(), write("in.jsonl", rows), "out.jsonl", column="TEXT")
    written = read("out.jsonl")
    objects = [{"text": "=Sam naps", "probability": 0.5}, {"text": "and", "probability": 0.125, "cut": True}]
    added = {"inferences": {"xWant": objects}, "inferences_none": {"xWant": 0.25}, "subject_cut": False}
    assert written[0] == rows[0] | added
    assert written[1] == rows[1] | {"inferences": {}, "inferences_none": {}, "subject_cut": False}
    assert [row["Text"] for row in written] == texts
    assert model.inferred[:3] == ["Sam naps", "42", "小李错过了火车"]
    assert summary == AnnotationSummary(rows=7, subjects=5, resumed=0, empty=1, cut=1)
    assert files() == ["in.jsonl", "out.jsonl"]


@pytest.mark.parametrize(("name", "delimiter"), [("out.csv", ","), ("out.tsv", "\t")])
def test_delimited_output_has_json_in_a_cell(name, delimiter):
    source = write("in.csv", "id;text\n007;=1+1\n")
    annotate(FakeModel(), source, name, column="text", relations=["xwant"], k=1)
    with Path(name).open(newline="") as stream:
        rows = list(csv.reader(stream, delimiter=delimiter))
    assert rows == [
        ["id", "text", "inferences", "inferences_none", "subject_cut"],
        ["007", "=1+1", '{"xWant": [{"text": "==1+1", "probability": 0.5}]}', '{"xWant": 0.25}', "false"],
    ]


def test_parquet_output_is_nested_and_keeps_the_schema():
    import pyarrow as pa
    import pyarrow.parquet as pq

    original = pa.table({"id": pa.array([1, 2, 3], pa.uint8()), "text": ["Sam naps", "mango", None]})
    pq.write_table(original, "in.parquet")
    annotate(FakeModel(), "in.parquet", "out.parquet", column="text", k=1)
    written = pq.read_table("out.parquet")
    assert written.select(["id", "text"]).equals(original)
    mango = [{"text": "=mango", "probability": 0.5, "cut": None}]
    assert written["inferences"].to_pylist()[1:] == [
        {"xWant": None, "IsA": mango},
        {"xWant": None, "IsA": None},
    ]


def test_text_lines_stay_aligned():
    annotate(FakeModel(), write("in.txt", "Sam naps, twice\n\nmango\n"), "out.jsonl")
    rows = [(row["text"], list(row["inferences"])) for row in read("out.jsonl")]
    assert rows == [("Sam naps, twice", ["xWant"]), ("", []), ("mango", ["IsA"])]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("id,text\n1,a\n", {"column": "txet"}, "no column 'txet'. Its columns are 'id', 'text'"),
        ("id;line\n1;a\n", {}, "--column. Its columns are 'id', 'line'"),
        ("text,Inferences\na,b\n", {"column": "text"}, "already has a column 'Inferences'"),
        ("id,text\n" + "".join(f"{n},a{n}\n" for n in range(200)) + "x\n", {"column": "text"}, "line 202"),
        ('{"text": "a"}\n{"text": ["b"]}\n', {}, "line 2: 'text' must be text, not list"),
        ("", {}, "is empty"),
        ("text\na\n", {"relations": ["xWish"]}, "unknown relation"),
        ("text\na\n", {"output": "gone/out.csv"}, "there is no folder gone"),
        ("text\na\n", {"features": "gone/out.npz"}, "there is no folder gone"),
        ("text\na\n", {"features": "out.npy"}, "must end in .npz"),
        ("text\na\n", {"output": "out.xlsx"}, "cannot tell what format"),
        ("text\na\n", {"output": "out.txt"}, "no room for inferences"),
        ("text\na\n", {"output": "./in.csv", "overwrite": True}, "also the input"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_mistakes_are_caught_before_the_model_runs(content, options, message):
    with pytest.raises(GumptionError, match=message):
        annotate(model := FakeModel(), write("in.csv", content), **{"output": "out.jsonl"} | options)
    assert (model.inferred, files()) == ([], ["in.csv"])


def test_an_existing_output_needs_overwrite():
    paths = write("in.txt", "mango"), write("out.jsonl", "precious")
    with pytest.raises(GumptionError, match="--overwrite"):
        annotate(FakeModel(), *paths)
    assert Path("out.jsonl").read_text() == "precious"
    assert annotate(FakeModel(), *paths, overwrite=True).rows == 1


@pytest.mark.parametrize(
    ("fingerprint", "options", "resumed"),
    [("one", {}, 1), ("two", {}, 0), ("one", {"k": 1}, 0), ("one", {"relations": SOCIAL}, 0)],
)
def test_resuming_never_mixes_settings(fingerprint, options, resumed):
    with pytest.raises(KeyboardInterrupt):
        annotate(FakeModel(), write("in.txt", "mango"), "out.jsonl", progress=interrupt)
    assert annotate(FakeModel(fingerprint), "in.txt", "out.jsonl", **options).resumed == resumed


def test_input_that_changes_during_the_run():
    with pytest.raises(GumptionError, match="changed during the run"):
        annotate(
            FakeModel(), write("in.txt", "mango"), "out.jsonl", progress=lambda *_: write("in.txt", "fig")
        )
    assert "out.jsonl" not in files()


@pytest.mark.parametrize(
    ("mishap", "status", "message"), [("kill", -signal.SIGKILL, ""), ("fill", 1, "cannot write")]
)
def test_a_stopped_run_resumes_without_repeating_work(mishap, status, message):
    rows = [{"id": f"r{999 - n}", "text": "" if n == 500 else f"Sam counts {n % 300}"} for n in range(1000)]
    write("in.jsonl", rows)
    stopped = subprocess.run([sys.executable, __file__, mishap], capture_output=True, text=True)
    assert stopped.returncode == status and message in stopped.stderr
    assert not {"out.jsonl", "out.npz"} & set(files())
    finished = int(stopped.stdout.split()[-1])

    model, reports = FakeModel(), []
    options = {"column": "text", "features": "out.npz", "progress": lambda *report: reports.append(report)}
    summary = annotate(model, "in.jsonl", "out.jsonl", **options)
    assert 0 < summary.resumed == finished < 300
    assert model.embedded == [f"Sam counts {n}" for n in range(finished, 300)]
    assert model.inferred in (model.embedded, model.embedded[128:])
    assert (reports[0], reports[-1]) == ((finished, 300), (300, 300))
    assert files() == ["in.jsonl", "out.jsonl", "out.npz"]

    annotate(FakeModel(), "in.jsonl", "whole.jsonl", column="text", features="whole.npz")
    assert [{"id": row["id"], "text": row["text"]} for row in read("out.jsonl")] == rows
    assert read("out.jsonl") == read("whole.jsonl")
    assert np.array_equal(np.load("out.npz")["features"], np.load("whole.npz")["features"])


@pytest.mark.parametrize("batch", [1, 64])
@pytest.mark.parametrize("ids", [[30, 10, 20], ["007", "é", "third"], None])
def test_features_line_up_with_rows(monkeypatch, batch, ids):
    monkeypatch.setattr(annotation, "BATCH_SUBJECTS", batch)
    texts = ["Sam naps", "Noor waves", "Sam naps"]
    rows = [{"text": text} | ({"ID": ids[n]} if ids else {}) for n, text in enumerate(texts)]
    annotate(FakeModel(), write("in.jsonl", rows), "out.csv", column="text", features="out.npz")
    with np.load("out.npz", allow_pickle=False) as saved:
        assert (saved["features"].shape, saved["features"].dtype) == ((3, 9, 4), np.float32)
        assert np.array_equal(saved["features"], FakeModel().embed(texts, SOCIAL))
        assert (saved["relations"].tolist(), saved["ids"].tolist()) == (SOCIAL, ids or [1, 2, 3])


@pytest.mark.parametrize(("content", "rows"), [('text\n""\n', 1), ("text\n", 0)])
def test_rows_without_text_have_zero_features(content, rows):
    annotate(FakeModel(), write("in.csv", content), "out.parquet", features="out.npz")
    assert np.array_equal(np.load("out.npz")["features"], np.zeros((rows, 9, 4)))


def test_memory_does_not_grow_with_the_rows():
    def peak(rows):
        model = FakeModel(hidden=16)
        write("in.txt", "".join(f"Sam counts {n} {'sheep ' * 40}\n" for n in range(rows)))
        tracemalloc.start()
        forget = lambda *_: (model.inferred.clear(), model.embedded.clear())  # noqa: E731
        annotate(model, "in.txt", f"{rows}.jsonl", features=f"{rows}.npz", relations=["IsA"], progress=forget)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(300) + 100_000 > peak(1300)


if __name__ == "__main__":  # the run that gets stopped

    def report(done, total):
        print(done, flush=True)
        if done == 128 and sys.argv[1] == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if done == 128:
            resource.setrlimit(
                resource.RLIMIT_FSIZE, (Path("out.jsonl.gumption-journal").stat().st_size,) * 2
            )

    annotate(FakeModel(), "in.jsonl", "out.jsonl", column="text", features="out.npz", progress=report)
