import functools
import io
import json
import logging
import os
import string
import sys

import pytest

from gumption.cli.app import main

TEXT = """PersonX PersonY lends a bike to thank the dog cat is an animal none happy sad fruit mango
bread butter pairs with wants feels X others used for eat go home : ; ."""
RELATIONS = {"xWant": "X wants", "xReact": "X feels", "IsA": "is a", "UsedFor": "used for"}


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["GUMPTION_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def bundled():
    import gumption

    return gumption.load(device="cpu")


@pytest.fixture(scope="session")
def exact():
    import gumption

    return gumption.load(precision="exact", device="cpu")


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """tiny(family) is the folder of a small random model; with knowledge=True it has a knowledge.json."""
    folders = {}

    def folder_of(family, knowledge=False):
        if (family, knowledge) not in folders:
            folders[family, knowledge] = folder = tmp_path_factory.mktemp(family)
            write_tiny(folder, family)
            if knowledge:
                (folder / "knowledge.json").write_text(json.dumps({"format": 1, "relations": RELATIONS}))
        return folders[family, knowledge]

    return folder_of


def write_tiny(folder, family):
    import torch
    import transformers as tr
    from tokenizers import ByteLevelBPETokenizer

    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(
        [TEXT] * 2, vocab_size=400, special_tokens=["<pad>", "</s>"], show_progress=False
    )
    tokenizer.save(str(folder / "tokenizer.json"))
    common = {
        "vocab_size": tokenizer.get_vocab_size(),
        "bos_token_id": 0,
        "eos_token_id": 1,
        "pad_token_id": 0,
    }
    gpt = {"n_embd": 32, "n_layer": 2, "n_head": 4, "n_positions": 128}
    llama = {"hidden_size": 32, "intermediate_size": 48, "num_hidden_layers": 2, "num_attention_heads": 4}
    llama |= {"max_position_embeddings": 128}
    grouped = llama | {"num_key_value_heads": 2}
    stretched = {
        "rope_type": "llama3",
        "rope_theta": 500.0,
        "factor": 8.0,
        "original_max_position_embeddings": 32,
    }
    stretched |= {"low_freq_factor": 1.0, "high_freq_factor": 4.0}
    bart = {
        "d_model": 32,
        "encoder_layers": 1,
        "decoder_layers": 1,
        "encoder_ffn_dim": 32,
        "decoder_ffn_dim": 32,
    }
    kind, settings = {
        "gpt1": ("openai-gpt", gpt),
        "gpt2": ("gpt2", gpt),
        "llama": ("llama", grouped | {"tie_word_embeddings": True}),
        "llama3": ("llama", grouped | {"rope_parameters": stretched, "head_dim": 16}),
        "mistral": ("mistral", grouped),
        "qwen2": ("qwen2", grouped),
        "neox": ("gpt_neox", llama),
        "t5": (
            "t5",
            {
                "d_model": 32,
                "d_kv": 8,
                "d_ff": 32,
                "num_layers": 2,
                "num_heads": 4,
                "decoder_start_token_id": 0,
            },
        ),
        "bart": ("bart", bart | {"max_position_embeddings": 128, "decoder_start_token_id": 1}),
    }[family]
    config = tr.AutoConfig.for_model(kind, **common, **settings)
    torch.manual_seed(0)
    auto = tr.AutoModelForSeq2SeqLM if config.is_encoder_decoder else tr.AutoModelForCausalLM
    model = auto.from_config(config)
    for parameter in model.parameters():  # so that biases and norms matter, and predictions are not flat
        parameter.detach().add_(0.1 * torch.randn_like(parameter))
    model.save_pretrained(folder)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """The folder of a random encoder with a masked-word head. Its tokens are letters and a few words."""

    @functools.cache
    def make(family="bert"):
        import torch
        import transformers
        from tokenizers import BertWordPieceTokenizer

        words = ["the", "like", "as", "was", "is", "cold", "hard", "soft", "bright", "ice", "rock", "much"]
        letters = [*string.ascii_lowercase, *string.digits]
        tokens = ["[UNK]", "[PAD]", "[CLS]", "[SEP]", "[MASK]", *string.punctuation, *words, *letters]
        tokens += [f"##{letter}" for letter in letters]
        sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
        config = transformers.AutoConfig.for_model(
            family, vocab_size=len(tokens), pad_token_id=1, initializer_range=0.1, **sizes
        )
        folder = tmp_path_factory.mktemp(family)
        torch.manual_seed(0)
        transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(folder)
        BertWordPieceTokenizer({token: n for n, token in enumerate(tokens)}).save(
            str(folder / "tokenizer.json")
        )
        return folder

    return make


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Run the command line in this process, in an empty folder: (exit code, output, errors)."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logging.getLogger("gumption"), "handlers", [])

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "argv", ["gumption", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run
