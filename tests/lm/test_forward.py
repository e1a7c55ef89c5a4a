"""The tree forward pass, in each of its forms, against transformers."""

import random
from functools import partial

import pytest
import torch
import transformers
from peft import LoraConfig, get_peft_model

from gumption.lm import cache, tree
from gumption.lm.architecture import architecture_of
from gumption.lm.checkpoint import Checkpoint, Weights
from gumption.lm.engine import Engine
from gumption.lm.learner import NewTokens, Tuning
from gumption.lm.loading import load_engine, load_learner, torch_transformer
from gumption.lm.packing import Example, bundle
from gumption.lm.runner import TreeRunner
from gumption.lm.scheduler import Batching, Task, top_tokens

CPU = torch.device("cpu")
TREE_FAMILIES = ["gpt1", "gpt2", "llama", "llama3", "mistral", "qwen2"]
DEVICES = ["cpu"] + ["cuda"] * torch.cuda.is_available() + ["mps"] * torch.backends.mps.is_available()


def random_examples(seed, count=30):
    generator = random.Random(seed)

    def tokens(most):
        return tuple(generator.choices(range(5, 8), k=generator.randint(1, most)))

    return sorted(Example((*tokens(6), 9), (*tokens(4), 1)) for _ in range(count))


def reference_model(folder):
    encodes = transformers.AutoConfig.from_pretrained(folder).is_encoder_decoder
    auto = transformers.AutoModelForSeq2SeqLM if encodes else transformers.AutoModelForCausalLM
    return auto.from_pretrained(folder).eval()


def reference_score(model, example):
    prompt, target = list(example.prompt), list(example.target)
    if model.config.is_encoder_decoder:
        logits = model(torch.tensor([prompt]), labels=torch.tensor([target])).logits[0]
    else:
        logits = model(torch.tensor([prompt + target])).logits[0, len(prompt) - 1 : -1]
    return logits.log_softmax(-1)[range(len(target)), target].sum()


def expected(model, examples):
    with torch.no_grad():
        return pytest.approx([float(reference_score(model, example)) for example in examples], abs=2e-4)


def scores(engine, examples):
    return engine.run([[Task(e.prompt, partial(tree.log_probability, tokens=e.target)) for e in examples]])


def exact_engine(folder, device="cpu"):
    return load_engine(
        Checkpoint.open(folder), torch.device(device), exact=True, prompts=[], ends=frozenset()
    )


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("family", [*TREE_FAMILIES, "neox", "t5", "bart"])
def test_scores_match_transformers(tiny, family, device):
    examples = random_examples(0)
    assert scores(exact_engine(tiny(family), device), examples) == expected(
        reference_model(tiny(family)), examples
    )


@pytest.mark.parametrize("family", ["gpt1", "gpt2", "llama"])
def test_the_gpu_code_matches_on_a_cpu_with_a_cache_that_must_grow(tiny, family, monkeypatch):
    monkeypatch.setattr(cache, "RaggedPaths", lambda flat, lengths, _: cache.PaddedPaths(flat, lengths))
    checkpoint = Checkpoint(tiny(family))
    transformer = torch_transformer(Weights(checkpoint, architecture_of(checkpoint.config)), CPU)
    engine = Engine(lambda: TreeRunner(transformer, 2), Batching(8, 8, 3), 1, "float32")
    examples = random_examples(1)
    assert scores(engine, examples) == expected(reference_model(tiny(family)), examples)


@pytest.mark.filterwarnings("ignore:fan_in_fan_out")
@pytest.mark.parametrize("family", ["gpt2", "llama", "neox"])
def test_a_peft_adapter_is_merged(tiny, family, tmp_path):
    settings = LoraConfig(
        r=4, target_modules="all-linear", init_lora_weights=False, use_rslora=family == "llama"
    )
    model = get_peft_model(reference_model(tiny(family)), settings).eval()
    model.save_pretrained(tmp_path)
    examples = random_examples(2)
    assert scores(exact_engine(tmp_path), examples) == expected(model, examples)


def test_padding_takes_positions_but_no_attention(tiny):
    example = Example((5, 6, tree.GAP, tree.GAP, 9), (7, 1))
    ids, positions = torch.tensor([[5, 6, 9, 7]]), torch.tensor([[0, 1, 4, 5]])
    with torch.no_grad():
        logits = reference_model(tiny("gpt1"))(ids, position_ids=positions).logits[0].log_softmax(-1)
        learner = load_learner(Checkpoint(tiny("gpt1")), Tuning(), NewTokens(0, []), CPU)
        packed = -float(learner.losses(bundle([[example]], 99), training=False).sum())
    right = pytest.approx(float(logits[2, 7] + logits[3, 1]), abs=1e-4)
    assert scores(exact_engine(tiny("gpt1")), [example])[0] == right
    assert packed == right


def test_states_are_the_last_hidden_layer(tiny):
    (state,) = exact_engine(tiny("llama")).run([[Task((5, 6, 7), tree.state)]])
    hidden = reference_model(tiny("llama")).model(torch.tensor([[5, 6, 7]])).last_hidden_state[0, -1]
    assert state.tolist() == pytest.approx(hidden.tolist(), abs=1e-4)


@pytest.mark.parametrize("family", TREE_FAMILIES)
def test_packed_training_has_the_plain_loss_and_gradient(tiny, family):
    examples = random_examples(3, 80)
    model = reference_model(tiny(family))
    plain = -sum(reference_score(model, example) for example in examples)
    plain.backward()
    learner = load_learner(Checkpoint(tiny(family)), Tuning(adapter=False), NewTokens(0, []), CPU)
    packed = learner.losses(bundle([examples], 40), training=False).sum()
    packed.backward()
    assert packed.item() == pytest.approx(plain.item(), rel=1e-5)
    table = next(iter(learner.parameters.values()))
    torch.testing.assert_close(table.grad, model.get_input_embeddings().weight.grad, atol=2e-3, rtol=1e-3)


@pytest.mark.parametrize("adapter", [True, False])
@pytest.mark.parametrize("family", ["gpt1", "gpt2", "llama", "qwen2", "neox", "t5"])
def test_transformers_reads_what_a_learner_saves(tiny, family, adapter, tmp_path):
    first = Checkpoint(tiny(family)).config["vocab_size"]
    learner = load_learner(
        Checkpoint(tiny(family)), Tuning(adapter=adapter), NewTokens(first, [[5], []]), CPU
    )
    examples = [Example((5, first), (first + 1, 1)), Example((6, 7), (5, first))]
    with torch.no_grad():
        for parameter in learner.parameters.values():
            parameter.add_(0.05 * torch.randn_like(parameter))
        losses = learner.losses(bundle([examples], 99), training=False).view(2, 2).sum(1)
    learner.save(tmp_path)
    assert (-losses).tolist() == expected(reference_model(tmp_path), examples)


@pytest.mark.parametrize("size", [7, 128 * 40, 128 * 40 + 77])
def test_top_tokens_is_topk(size):
    values = torch.randn(9, size, generator=torch.Generator().manual_seed(size))
    values[0, -1] = 9
    for got, plain in zip(top_tokens(values, 6), values.topk(6), strict=True):
        assert torch.equal(got, plain)


def test_running_leaves_torch_threads_alone(tiny):
    before = torch.get_num_threads()
    scores(exact_engine(tiny("gpt2")), random_examples(4))
    assert torch.get_num_threads() == before
