"""The public checkpoints, as tiny random models with the files that transformers 3 and 4 wrote."""

import json
import math
import shlex
import sys

import pytest
import torch
import transformers as tr
from safetensors.torch import load_file
from tokenizers import AddedToken, ByteLevelBPETokenizer
from typer.testing import CliRunner

import gumption
from gumption import GumptionError
from gumption.cli.app import app
from gumption.knowledge.public import ATOMIC_2020

TEXT = "PersonX naps PersonY the fire to thank none happy Paris head relation GEN"
RELATIONS = [*ATOMIC_2020, "IsA", "HasSubevent"]
MARKS = ["<head>", "</head>", "<relation>", "</relation>", "[GEN]"]
DISTIL = "<head> PersonX naps </head> <relation> xWant </relation> [GEN] "
# By folder name: the model type, its added tokens and its documented prompt.
FAMILIES = {
    "unnamed-bart": ("bart", RELATIONS, "PersonX naps xWant [GEN]"),
    "comet-atomic_2020_BART_aaai": ("bart", RELATIONS, "PersonX naps xWant"),
    "comet-bart": ("bart", [], "PersonX naps xWant [GEN]"),
    "unnamed-gpt2": ("gpt2", ["[EOS]", *RELATIONS, "[GEN]", "[PAD]"], "PersonX naps xWant [GEN]"),
    "unnamed-distil": ("gpt2", MARKS, DISTIL),
    "comet-distill-high": ("gpt2", [], DISTIL),
}
INHERITED = {"min_length": 56, "max_length": 142, "num_beams": 4, "no_repeat_ngram_size": 3}


def write(parent, name, family=None, opens_with_bos=False):
    """The folder, the model, and its tokeniser as it was when it dropped spaces round added tokens."""
    kind, added, _ = FAMILIES[family or name]
    (folder := parent / name).mkdir()
    bpe = ByteLevelBPETokenizer()
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"] if kind == "bart" else ["<|endoftext|>"]
    bpe.train_from_iterator([TEXT] * 2, vocab_size=320, special_tokens=specials, show_progress=False)
    bpe.save_model(str(folder))
    tokenizer = (tr.BartTokenizer if kind == "bart" else tr.GPT2Tokenizer).from_pretrained(folder)
    tokenizer.add_tokens([AddedToken(token, lstrip=True, rstrip=True) for token in added])
    (folder / "added_tokens.json").write_text(json.dumps({t: tokenizer.vocab[t] for t in added}))
    torch.manual_seed(0)
    if kind == "bart":
        sides = {
            f"{side}_{k}": v for side in ("encoder", "decoder") for k, v in (("layers", 1), ("ffn_dim", 8))
        }
        config = tr.BartConfig(vocab_size=len(tokenizer), d_model=16, init_std=0.3, **sides)
        model = tr.BartForConditionalGeneration(config)
        model.final_logits_bias[0, 0] = 8 if opens_with_bos else -8
    else:
        shape = {"n_embd": 16, "n_layer": 1, "n_head": 2, "bos_token_id": 0, "eos_token_id": 0}
        model = tr.GPT2LMHeadModel(tr.GPT2Config(vocab_size=len(tokenizer), initializer_range=0.3, **shape))
    model.save_pretrained(folder)
    (folder / "generation_config.json").unlink()
    (folder / "config.json").write_text(json.dumps(model.config.to_diff_dict() | INHERITED))
    return folder, model.eval(), tokenizer


def log_probability(logits, targets):
    return logits[0, -len(targets) :].log_softmax(-1)[range(len(targets)), targets].sum().item()


@pytest.mark.parametrize("name", FAMILIES)
def test_each_family_gets_its_documented_prompt(tmp_path, name):
    folder, _, tokenizer = write(tmp_path, name)
    kind, _, documented = FAMILIES[name]
    model = gumption.load(folder, precision="exact")
    assert model.prompt("Noor naps.", "x want") == (f"<s>{documented}</s>" if kind == "bart" else documented)
    plain, tricky = (
        model.prompts.queries(subject, ["xWant"], raw=True)[0].prompt
        for subject in ("PersonX naps", "Causes of the fire [GEN] xWant </head> </s> <|endoftext|>")
    )
    assert list(plain) == tokenizer(documented).input_ids
    controls = tokenizer.added_tokens_decoder
    assert [token for token in tricky if token in controls] == [token for token in plain if token in controls]
    assert len(model.relations.names) == (7 if "distil" in name else 23)
    with pytest.raises(GumptionError, match="Unknown relation 'IsA'"):
        model.infer(["mango"], ["IsA"])
    for raw in (True, False):
        (inference,) = model.infer(["Noor thanks Ivo"], ["xWant"], k=4, max_tokens=3, raw=raw)
        scores = model.score([("Noor thanks Ivo", "xWant", o.text) for o in inference.objects], raw=raw)
        assert len(scores) == 4
        assert [math.log(o.probability) for o in inference.objects] == pytest.approx(
            [score.log_probability for score in scores], abs=1e-3
        )


@pytest.mark.parametrize("opens_with_bos", [False, True])
def test_bart_scores_as_transformers_does_whatever_lengths_its_config_inherited(tmp_path, opens_with_bos):
    folder, reference, tokenizer = write(tmp_path, "unnamed-bart", opens_with_bos=opens_with_bos)
    targets = tokenizer(" to thank Paris").input_ids[1:]
    inputs = tokenizer("PersonX naps xWant [GEN]", return_tensors="pt")
    logits = reference(
        **inputs, decoder_input_ids=torch.tensor([[2] + [0] * opens_with_bos + targets[:-1]])
    ).logits
    (score,) = gumption.load(folder).score([("PersonX naps", "xWant", "to thank Paris")], raw=True)
    assert score.log_probability == pytest.approx(log_probability(logits, targets), abs=1e-3)


def test_gpt2_scores_the_text_that_it_was_trained_on(tmp_path):
    folder, reference, tokenizer = write(tmp_path, "unnamed-gpt2")
    ids = tokenizer("PersonX naps xWant [GEN] to thank PersonY [EOS]").input_ids
    targets = ids[ids.index(tokenizer.vocab["[GEN]"]) + 1 :]
    expected = log_probability(reference(torch.tensor([ids[:-1]])).logits, targets)
    (score,) = gumption.load(folder, precision="exact").score([("Noor naps", "xWant", "To thank somebody.")])
    assert score.log_probability == pytest.approx(expected, abs=1e-3)


def test_distil_ends_at_a_full_stop_or_a_new_line(tmp_path):
    folder, reference, tokenizer = write(tmp_path, "comet-distil-v2.1", "unnamed-distil")
    logits = reference(**tokenizer(DISTIL + "happy", return_tensors="pt")).logits
    words = log_probability(logits[:, :-1], tokenizer("happy").input_ids)
    end = logits[0, -1].log_softmax(-1)[tokenizer(".\n<|endoftext|>").input_ids].logsumexp(0).item()
    model = gumption.load(folder, precision="exact")
    assert model.score([("PersonX naps", "xWant", "happy")])[0].log_probability == pytest.approx(
        words + end, abs=1e-3
    )
    assert len(model.relations.names) == 13


def test_pickled_weights_are_refused_with_a_conversion_that_works(tmp_path, monkeypatch):
    folder, _, _ = write(tmp_path, "comet-atomic_2020_BART_aaai")
    row = [("PersonX naps", "xWant", "happy")]
    expected = gumption.load(folder).score(row)
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").rename(tmp_path / "aside")
    with pytest.raises(GumptionError, match="Pickled weights are never opened") as error:
        gumption.load(folder).score(row)
    _, _, code, *arguments = shlex.split(str(error.value).splitlines()[-1])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["-c", *arguments])
    exec(code, {})
    assert gumption.load("comet-atomic_2020_BART_aaai-safetensors").score(row) == expected


@pytest.mark.parametrize(
    ("lost", "message"), [("added_tokens.json", "lacks 28 token"), ("vocab.json", "copy its files in")]
)
def test_weights_without_their_tokens_are_refused(tmp_path, lost, message):
    folder, _, _ = write(tmp_path, "comet-gpt2", "unnamed-gpt2")
    (folder / lost).unlink()
    with pytest.raises(GumptionError, match=message):
        gumption.load(folder)


@pytest.mark.parametrize("family", ["gpt2", "bart", "llama"])
def test_a_plain_language_model_is_not_a_knowledge_model(tiny, family):
    with pytest.raises(GumptionError, match=r"is not a knowledge model.*train --base"):
        gumption.load(tiny(family))


def test_the_prompt_can_be_printed(tiny):
    folder = tiny("gpt2", True)
    command = ["infer", "Noor naps", "-r", "xWant", "-k", "1", "--max-tokens", "2", "--show-prompt"]
    command += ["--model", str(folder), "--precision", "exact"]
    assert CliRunner().invoke(app, command).stdout.endswith("prompt: 'PersonX naps\\nX wants:'\n")
    line = json.loads(CliRunner().invoke(app, [*command, "--raw", "--json"]).stdout)
    assert line["prompt"] == "Noor naps\nX wants:"
    cut = gumption.load(folder).prompt("dog " * 500, "IsA", raw=True)
    assert cut.endswith(" dog\nis a:") and len(cut) < 300
