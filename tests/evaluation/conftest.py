import math

import pytest

from gumption.knowledge.records import Candidate, Inference, Score
from gumption.knowledge.relations import ATOMIC, Relations


class Fake:
    """Answers from a table, or else with `default`. Every object has the probability 1/8."""

    def __init__(self, answers=(), relations=(*ATOMIC, "IsA", "UsedFor", "HasSubevent"), default=("thing",)):
        self.answers, self.relations, self.default = dict(answers), Relations(relations), default
        self.scored, self.asked, self.calls = [], [], []

    def score(self, tuples, *, raw, plausibility):
        assert raw
        self.scored += tuples
        return [Score(*row, math.log(1 / 8), tokens=99) for row in tuples]

    def infer(self, subjects, relations, *, k, **options):
        self.calls.append((len(subjects), len(relations), {"k": k, **options}))
        self.asked += (keys := [(subject, relation) for subject in subjects for relation in relations])
        return [
            Inference(
                *key, tuple(Candidate(text, 0.1) for text in self.answers.get(key, self.default)[:k]), 0.0
            )
            for key in keys
        ]


@pytest.fixture(scope="session")
def fake():
    return Fake


@pytest.fixture
def write(tmp_path):
    def write(name, *lines):
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
        return tmp_path / name

    return write
