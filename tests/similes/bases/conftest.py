import io
import json
import logging
import shutil
import sys

import pytest

from gumption.cli.app import main
from gumption.similes.api import Similes
from gumption.similes.base.building import build_similes
from gumption.similes.base.exchange import import_similes

WINTER = """Her hands were as cold as ice. The ferryman stood like a rock in the current.

The lake was as cold as ice. We had soup at noon, and I like soup.
"""
SUMMER = """The boys ran across the yard like wolves. His face was as hard as a rock.

The ferryman stood like a rock in the storm. The moon hung over the barn like a lantern.
"""
TRIPLETS = """topic,property,vehicle,frequency,plausibility,stated
hand,cold,ice,9,0.99,8
lake,cold,ice,2,0.7,1
voice,hard,ice,1,0.3,0
heart,cold,stone,3,0.8,2
face,hard,rock,6,0.95,5
will,hard,rocks,2,0.6,1
chin,hard,rock in a gale,1,0.4,0
eyes,bright,star,4,0.9,3
smile,bright,opal,2,0.9,2
man,cold,savage,7,0.9,7
cheek,soft,feather,1,0.5,0
"""


@pytest.fixture(scope="session")
def models(tiny, tiny_encoder, tmp_path_factory):
    """Random models, which are quick. The tiny mask knows cold, hard, soft and bright."""
    folder = shutil.copytree(tiny("llama"), tmp_path_factory.mktemp("knowledge") / "model")
    (folder / "knowledge.json").write_text(json.dumps({"format": 1, "relations": {"HasProperty": "is"}}))
    return {"mask": tiny_encoder(), "model": folder, "precision": "exact", "device": "cpu"}


@pytest.fixture(scope="session")
def books(tmp_path_factory):
    folder = tmp_path_factory.mktemp("books")
    (folder / "winter.txt").write_text(WINTER)
    (folder / "summer.txt").write_text(SUMMER)
    return folder


@pytest.fixture(scope="session")
def built(books, models, tmp_path_factory):
    build_similes(books, path := tmp_path_factory.mktemp("built") / "similes.kb", **models)
    return path


@pytest.fixture(scope="session")
def imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("imported")
    (folder / "triplets.csv").write_text(TRIPLETS)
    import_similes(folder / "triplets.csv", folder / "similes.kb")
    return folder / "similes.kb"


@pytest.fixture(scope="session")
def weights(tmp_path_factory):
    """They trust the base, since the models are random."""
    path = tmp_path_factory.mktemp("weights") / "weights.json"
    trust = {"stated": 2, "implied": 1, "mask": 0.1, "knowledge": 0.1}
    path.write_text(json.dumps({"format": 1, "explain": trust, "suggest": trust}))
    return path


@pytest.fixture(scope="session")
def similes(imported, weights, models):
    return Similes.open(imported, weights=weights, **models)


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logging.getLogger("gumption"), "handlers", [])

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "argv", ["gumption", "similes", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as stopped:
            main()
        out, err = capsys.readouterr()
        return (
            stopped.value.code,
            list(map(json.loads, out.splitlines())) if "--json" in arguments else out,
            err,
        )

    return run
