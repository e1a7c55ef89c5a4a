import json
import math

import pytest
import typer
from typer.testing import CliRunner

from gumption.cli.evaluation import evaluate


def run(*arguments):
    app = typer.Typer()
    app.command()(evaluate)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_the_table_names_the_protocol_and_what_was_skipped(write):
    test = write("test.tsv", "a\txAttr\tkind", "b\txAttr\tnone", "pen\tObjectUse\twrite")
    predictions = write("p.tsv", "a\txAttr\tkind", "b\txAttr\tshy")
    out = run(
        test, "--protocol", "comet-atomic", "--predictions", predictions, "--clean", "--sample", 9
    ).stdout
    assert "comet-atomic, on cleaned objects" in out and "sample of 3 subjects, seed 0" in out
    assert ["All", "31.62"] in [line.split() for line in out.splitlines()]
    assert "lacks: 1 (ObjectUse)" in out and "in BLEU-2 only: 1" in out
    out = run(test, "--protocol", "atomic2020", "--predictions", predictions).stdout
    assert ["Without", '"none"', "1.000"] in [line.split()[:3] for line in out.splitlines()]


def test_the_bundled_model_gives_one_json_line(write):
    test = write("test.txt", "IsA\tMango\tFruit\t1", "IsA\tmango\tspoon\t0")
    train = write("train.tsv", "plum\tIsA\tfruit")
    result = run(test, "--protocol", "comet-conceptnet", "--train", train, "--device", "cpu", "--json")
    line = json.loads(result.stdout)
    assert line["perplexity"] == pytest.approx(math.exp(0.6182 / 2), abs=1e-3)
    assert (line["novel_triples"], line["novel_objects"], line["skipped"]) == (100, 0, {"false_tuples": 1})
    assert "1/1 queries" in result.stderr
