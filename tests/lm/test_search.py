"""The searches against plain versions, on made-up distributions and on transformers."""

import math
import random
from collections import Counter
from functools import cache

import pytest
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st

from gumption.lm import search
from gumption.lm.checkpoint import Checkpoint
from gumption.lm.loading import load_engine
from gumption.lm.scheduler import Task
from gumption.lm.tree import Node

END = 0


@cache
def distribution(seed, tokens):
    generator = random.Random(repr((seed, tokens)))
    weights = [generator.random() ** 3 + 1e-6 for _ in range(7)]
    return sorted(((math.log(w / sum(weights)), token) for token, w in enumerate(weights)), reverse=True)


def read(stream, seed, limit, guess=False):
    plan, runs = search.take(stream, limit, lambda hypothesis: hypothesis), 0
    try:
        while request := next(plan):
            for node in [*request.nodes, *(request.spare() if guess else ())]:
                runs += 1
                node.top = distribution(seed, tuple(step.token for step in node.lineage()))
    except StopIteration as done:
        return done.value, runs


def plain_beam(seed, width, length):
    beams, finished, runs = [(0.0, ())], [], 0
    for step in range(1, length + 1):
        runs += len(beams)
        options = sorted(
            ((s + p, (*t, token)) for s, t in beams for p, token in distribution(seed, t)), reverse=True
        )
        finished += [option for option in options[:width] if option[1][-1] == END or step == length]
        beams = [option for option in options if option[1][-1] != END][:width]
    return sorted(finished, reverse=True)[:width], runs


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers(0, 10**6), st.integers(1, 6), st.integers(1, 7), st.booleans())
def test_best_first_beam_is_plain_beam_search(seed, width, length, guess):
    found, runs = read(search.beam(Node(), width, search.Stop(frozenset([END]), length)), seed, width, guess)
    plain, plain_runs = plain_beam(seed, width, length)
    assert [h.tokens for h in found] == [tokens for _, tokens in plain]
    assert [h.log_probability for h in found] == pytest.approx([score for score, _ in plain])
    assert [h.cut for h in found] == [tokens[-1] != END for _, tokens in plain]
    assert guess or runs <= plain_runs


@pytest.mark.parametrize("seed", range(10))
def test_normalised_beam_divides_by_length_once(seed):
    found, _ = read(search.normalised_beam(Node(), 4, search.Stop(frozenset([END]), 6), 1.0), seed, 4)
    for h in found:
        steps = [
            {t: p for p, t in distribution(seed, h.tokens[:i])}[token] for i, token in enumerate(h.tokens)
        ]
        assert h.log_probability == pytest.approx(sum(steps))
    means = [h.log_probability / len(h.tokens) for h in found]
    assert len(found) == 4 and means == sorted(means, reverse=True)


def test_greedy_takes_the_likeliest_token_each_time():
    (found,), _ = read(search.greedy(Node(), 1, search.Stop(frozenset([END]), 5)), 3, 1)
    assert list(found.tokens) == [distribution(3, found.tokens[:i])[0][1] for i in range(len(found.tokens))]


def test_sampling_follows_the_renormalised_top_k():
    found, _ = read(search.sample(Node(), 4000, search.Stop(frozenset(), 1), 3, random.Random(0)), 1, 4000)
    top = {token: math.exp(p) for p, token in distribution(1, ())[:3]}
    shares = {token: n / 4000 for token, n in Counter(h.tokens[0] for h in found).items()}
    assert shares == pytest.approx({token: p / sum(top.values()) for token, p in top.items()}, abs=0.03)


@pytest.mark.parametrize("family", ["gpt2", "llama", "t5"])
def test_beam_gives_the_lists_of_transformers(tiny, family):
    auto = transformers.AutoModelForSeq2SeqLM if family == "t5" else transformers.AutoModelForCausalLM
    model = auto.from_pretrained(tiny(family))
    engine = load_engine(
        Checkpoint(tiny(family)), torch.device("cpu"), exact=True, prompts=[], ends=frozenset()
    )
    for prompt in [(5,), (9, 8, 7), (40, 41, 42, 43, 44)]:
        ids = torch.tensor([prompt])
        end = int(model.generate(ids, max_new_tokens=2, min_new_tokens=2)[0, -1])  # one that does come up
        rows = model.generate(
            ids, num_beams=4, num_return_sequences=4, length_penalty=0.0, max_new_tokens=5, eos_token_id=end
        )[:, 1 if family == "t5" else len(prompt) :].tolist()
        stop = search.Stop(frozenset([end]), 5)
        task = Task(
            prompt, lambda node, stop=stop: search.take(search.beam(node, 4, stop), 4, lambda h: h.tokens)
        )
        assert engine.run([[task]], top=5) == [
            [tuple(r[: r.index(end) + 1] if end in r else r) for r in rows]
        ]
