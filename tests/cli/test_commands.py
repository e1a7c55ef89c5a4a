import json
import math
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gumption.cli.app import app


def lines(text):
    return [json.loads(line) for line in text.splitlines()]


def test_infer_gives_what_the_python_api_does(run, bundled):
    code, out, _ = run("infer", "goat", "-", "-r", "capableof", "--json", stdin="a mango\n\nZoë\n")
    assert code == 0
    assert lines(out) == [i.to_dict() for i in bundled.infer(["goat", "a mango", "Zoë"], ["CapableOf"])]


def test_infer_prints_a_readable_list_and_reports_a_cut(run):
    code, out, err = run("infer", "Noor lends Tomás her bike", "word " * 500, "-r", "oWant")
    assert code == 0 and "to thank Noor 1" in out and "was cut" in err


def test_annotate_then_score(run, bundled):
    Path("in.csv").write_text("id,Text\n7,Sam naps\n8,\n9,Sam naps\n")
    assert (
        run("annotate", "in.csv", "--column", "text", "-r", "xWant", "-o", "o.jsonl", "--features", "f.npz")[
            0
        ]
        == 0
    )
    rows = lines(Path("o.jsonl").read_text())
    objects = bundled.infer(["Sam naps"], ["xWant"])[0].to_dict()["objects"]
    assert [(row["id"], row["inferences"]) for row in rows] == [
        ("7", {"xWant": objects}),
        ("8", {}),
        ("9", {"xWant": objects}),
    ]
    assert np.array_equal(np.load("f.npz")["features"][2], bundled.embed(["Sam naps"], ["xWant"])[0])
    Path("t.tsv").write_text(f"Sam naps\txWant\t{objects[0]['text']}\ncat\tIsAA\tanimal\n")
    code, out, err = run("score", "t.tsv", "--json")
    known, unknown = lines(out)
    assert code == 0 and math.exp(known["log_probability"]) == pytest.approx(objects[0]["probability"])
    assert unknown["log_probability"] is None and "'IsAA' on line 2 (nearest: IsA" in err


def test_a_critic_is_trained_measured_and_used(run, tiny_encoder):
    rows = (f"b{n}\tisa\t{o}\t{int(o == 'ice')}\n" for n in range(20) for o in ("ice", "rock"))
    Path("judged.tsv").write_text("".join(rows))
    train = ("critic", "train", "--labels", "judged.tsv", "--base", tiny_encoder(), "--passes", 12)
    assert lines(run(*train, "-o", "mine", "--json")[1])[0]["relations"] == ["IsA"]
    assert lines(run("critic", "evaluate", "judged.tsv", "--critic", "mine", "--json")[1])[0]["auc"] > 0.9
    true, false, *_ = lines(run("score", "judged.tsv", "--critic", "mine", "--json")[1])
    assert true["plausibility"] > false["plausibility"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["infer", "a", "-r", "xWnat"], "nearest are xWant"),
        (["infer", ""], "not empty"),
        (["infer", "a", "-k", "0"], "k must be"),
        (["infer", "a", "--device", "tpu"], "Unknown device"),
        (["infer", "a", "--model", "./absent"], "not a model folder"),
        (["score", "absent.tsv"], "absent.tsv"),
        (["score", "short.tsv"], "line 2"),
        (["score", "unknown.tsv"], "unknown relation 'Eats' on line 1"),
        (["score", "long.tsv"], "line 1"),
        (["infer", "goat", "--critic", "absent"], "holds no critic"),
        (["critic", "train", "unknown.tsv", "-o", "model"], "3 or more of some relation"),
        (["critic", "train", "--labels", "unknown.tsv", "-o", "model"], "have no labels"),
        (["critic", "evaluate", "unknown.tsv"], "have no labels"),
        (["critic", "evaluate", "unknown.tsv", "--base", "model"], "need --folds"),
        (["annotate", "short.tsv", "-o", "short.tsv"], "also the input"),
        (["train", "short.tsv", "-o", "model"], "line 2"),
        (["train", "unknown.tsv", "-o", "model", "--set", "epochs=many"], "epochs cannot be 'many'"),
        (["train", "unknown.tsv", "-o", "model", "--recipe", "atomik"], "nearest are atomic"),
    ],
)
def test_a_mistake_is_one_message_and_exit_code_2(run, arguments, message):
    Path("short.tsv").write_text("cat\tIsA\tanimal\ndog\tIsA\ncow\tIsA\tanimal\n")
    Path("unknown.tsv").write_text("cat\tEats\tfish\n")
    Path("long.tsv").write_text("cat\tIsA\t" + "very " * 300 + "\n")
    code, out, err = run(*arguments)
    assert (code, out) == (2, "") and message in err and err.count("\n") == 1


def test_help_imports_nothing_heavy():
    code = "import sys, gumption.cli.app; print({'torch', 'numpy', 'pyarrow', 'rich'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_every_command_is_in_the_docs():
    docs = "".join(
        path.read_text(encoding="utf-8") for path in (Path(__file__).parents[2] / "docs").glob("*.md")
    )
    names = [c.name or c.callback.__name__ for c in app.registered_commands] + [
        g.name for g in app.registered_groups
    ]
    assert [name for name in names if f"gumption {name}" not in docs] == []
