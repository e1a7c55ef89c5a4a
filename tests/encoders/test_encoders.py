import random

import pytest
import torch
import transformers
from peft import PeftModel

from gumption import GumptionError
from gumption.encoders.encoder import Encoder
from gumption.encoders.fitting import Rates, fit
from gumption.encoders.heads import load_head
from gumption.encoders.tuning import Tunable


def sequences(count=12):
    rng = random.Random(0)
    return [[rng.randrange(5, 60) for _ in range(rng.randint(2, 7))] for _ in range(count)]


def states(encoder, batch, **options):
    return encoder.map(batch, lambda _, x: x, **options)


def reference(model, batch):
    with torch.no_grad():
        return [model.eval()(torch.tensor([ids])).last_hidden_state[0] for ids in batch]


def train(base, rank, steps=30, **options):
    encoder = Tunable(base, rank=rank, dropout=0.1, device="cpu")
    torch.manual_seed(0)
    head, batch = torch.nn.Linear(encoder.width, 2), sequences()
    labels = torch.tensor([ids[-1] % 2 for ids in batch])

    def loss(members):
        first = torch.cat(encoder(members, positions=[[0]] * len(members)))
        return torch.nn.functional.cross_entropy(head(first), labels)

    return encoder, head, fit(encoder, head, [batch] * steps, loss, Rates(encoder=1e-2, head=1e-2), **options)


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_states_equal_those_of_transformers(tiny_encoder, family):
    folder, batch = tiny_encoder(family), sequences()
    expected = reference(transformers.AutoModel.from_pretrained(folder), batch)
    encoder = Encoder(folder, precision="exact", device="cpu")
    torch.testing.assert_close(states(encoder, batch), expected, atol=1e-4, rtol=1e-4)
    picked = states(encoder, batch, positions=[[1, 0]] * len(batch))
    torch.testing.assert_close(picked, [x[[1, 0]] for x in expected], atol=1e-4, rtol=1e-4)
    torch.testing.assert_close(states(Encoder(folder, device="cpu"), batch), expected, atol=0.15, rtol=0)


def test_int8_states_do_not_depend_on_the_batch(tiny_encoder):
    encoder, batch = Encoder(tiny_encoder(), device="cpu"), sequences(200)
    for ids, together in zip(batch[:20], states(encoder, batch), strict=False):
        assert torch.equal(states(encoder, [ids])[0], together)


@pytest.mark.parametrize("rank", [0, 4])
def test_a_trained_folder_opens_here_and_in_the_standard_libraries(tiny_encoder, tmp_path, rank):
    encoder, head, history = train(tiny_encoder(), rank)
    assert history.curve[-1].train < history.curve[0].train / 2
    encoder.save(tmp_path, head)
    standard = transformers.AutoModel.from_pretrained(tiny_encoder() if rank else tmp_path)
    batch = sequences()
    expected = reference(PeftModel.from_pretrained(standard, tmp_path) if rank else standard, batch)
    ours = states(Encoder(tmp_path, precision="exact", device="cpu"), batch)
    torch.testing.assert_close(ours, expected, atol=1e-4, rtol=1e-4)
    with torch.no_grad():
        torch.testing.assert_close(encoder(batch), expected, atol=0.02, rtol=0)
        torch.testing.assert_close(
            Tunable(tmp_path, rank=rank, device="cpu")(batch), expected, atol=1e-4, rtol=1e-4
        )
    load_head(again := torch.nn.Linear(encoder.width, 2), tmp_path)
    torch.testing.assert_close(again.weight, head.weight, atol=1e-3, rtol=0)


def test_a_resumed_run_equals_an_unbroken_one(tiny_encoder, tmp_path, monkeypatch):
    def interrupt(done, total):
        if done == 4:
            raise KeyboardInterrupt

    monkeypatch.setattr("gumption.encoders.fitting.SAVE_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train(tiny_encoder(), 4, 8, snapshot=tmp_path / "run", progress=interrupt)
    resumed, whole = train(tiny_encoder(), 4, 8, snapshot=tmp_path / "run"), train(tiny_encoder(), 4, 8)
    torch.testing.assert_close(resumed[0].parameters, whole[0].parameters)


def test_special_tokens_in_text_stay_text(tiny_encoder):
    tokenizer = Encoder(tiny_encoder(), device="cpu").tokenizer
    assert tokenizer.encode("a [SEP] b").ids.count(tokenizer.token_to_id("[SEP]")) == 1


def test_other_families_are_refused(tiny):
    with pytest.raises(GumptionError, match="not a BERT or RoBERTa encoder"):
        Encoder(tiny("gpt2"))
