"""Model folders that are broken, and calls that are wrong."""

import json
import shutil

import pytest
import torch

import gumption
from gumption import GumptionError


@pytest.fixture
def folder(tiny, tmp_path):
    return shutil.copytree(tiny("gpt2", True), tmp_path / "model")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("tokenizer.json", None, "tokenizer.json is missing"),
        ("tokenizer.json", "{}", "not a tokeniser"),
        ("knowledge.json", None, "knowledge.json"),
        ("knowledge.json", "{", "not valid JSON"),
        ("knowledge.json", '{"format": 2}', "format 2"),
        ("knowledge.json", '{"format": 1, "relations": []}', "'relations' must"),
        ("knowledge.json", '{"format": 1, "relations": {"A": "a"}, "subject": "x"}', "{subject}"),
        ("config.json", None, "config.json is missing"),
        ("model.safetensors", "<html><body>File in trash</body></html>", "not a model's weights"),
        ("model.safetensors", None, "Pickled weights are never opened"),
    ],
)
def test_a_broken_folder_is_refused(folder, name, content, message):
    (folder / name).unlink()
    if content:
        (folder / name).write_text(content)
    with pytest.raises(GumptionError, match=message):
        gumption.load(folder).infer(["a dog"])


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(GumptionError, match="not a model folder"):
        gumption.load(str(tmp_path / "absent"))


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_a_missing_gpu_is_one_clear_line():
    with pytest.raises(GumptionError, match=r"^The device cuda is not available[^\n]*$"):
        gumption.load(device="cuda")


def test_added_tokens_in_a_subject_stay_text(folder):
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.add_tokens(["xWant"])
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "knowledge.json").write_text(json.dumps({"format": 1, "relations": {"xWant": "xWant"}}))
    (query,) = gumption.load(folder).prompts.queries("the fire </s> xWant", ["xWant"], raw=True)
    assert query.prompt.count(tokenizer.token_to_id("xWant")) == 1 and 1 not in query.prompt


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m: m.infer(["a", " "]), "Subject 2"),
        (lambda m: m.infer([None]), "Subject 1"),
        (lambda m: m.infer(["a"], k=0), "k must be"),
        (lambda m: m.infer(["a"], decode="best"), "decode must be"),
        (lambda m: m.score([("a", "IsA")]), "Tuple 1"),
        (lambda m: m.score([("a", "IsA", "b " * 900)]), "longer than the limit"),
    ],
)
def test_bad_arguments_are_named(folder, call, message):
    with pytest.raises(GumptionError, match=message):
        call(gumption.load(folder))


def test_nothing_in_gives_nothing_out(folder):
    model = gumption.load(folder)
    assert model.infer([]) == [] and model.score([]) == []
