import math
from collections import defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gumption.errors import GumptionError
from gumption.similes.base.recipe import RECIPES
from gumption.similes.base.statistics import Instances
from gumption.similes.properties.scoring import Scoring
from gumption.similes.properties.words import adjective_of, is_property, spellings, stated_words

scores = st.dictionaries(st.sampled_from(["cold", "hard", "old"]), st.floats(1e-6, 1), max_size=3)
similes = st.lists(st.tuples(st.sampled_from(["he", "ice", "é"]), st.sampled_from(["ice", "rock"]), scores))


def summarised(rows):
    instances = Instances()
    for row in rows:
        instances.add(*row)
    found, _ = instances.summarise()
    numbers = zip(found.frequency, found.plausibility, *found.typicalities(), strict=True)
    ids = zip(found.topic, found.property, found.vehicle, strict=True)
    keys = [(found.terms[t], found.properties[p], found.terms[v]) for t, p, v in ids]
    assert keys == sorted(keys)
    return dict(zip(keys, numbers, strict=True))


def reference(rows):
    instances = defaultdict(list)
    for topic, vehicle, properties in rows:
        for word, score in properties.items():
            instances[topic, word, vehicle].append(score)
    plausibility = {key: 1 - math.prod(1 - score for score in each) for key, each in instances.items()}
    weight = {key: len(each) * plausibility[key] for key, each in instances.items()}
    return {
        (t, p, v): (
            len(each),
            plausibility[t, p, v],
            weight[t, p, v] / sum(w for key, w in weight.items() if (key[0], key[2]) == (t, v)),
            weight[t, p, v] / sum(w for key, w in weight.items() if key[1] == p),
        )
        for (t, p, v), each in instances.items()
    }


@settings(max_examples=60, deadline=None, derandomize=True)
@given(similes)
def test_the_formulas_are_the_papers_in_any_order(rows):
    found = summarised(rows)
    assert found == {key: pytest.approx(numbers, rel=1e-6) for key, numbers in reference(rows).items()}
    assert found == summarised(rows[::-1])


def test_thousands_of_instances_neither_vanish_nor_overflow():
    found = summarised([("he", "ice", {"cold": 1e-18, "hard": 0.5})] * 5000)
    assert found["he", "cold", "ice"][:2] == (5000, pytest.approx(5e-15, rel=1e-9, abs=0))
    assert found["he", "hard", "ice"][1] == 1


def test_each_list_is_scaled_thresholded_and_summed():
    context = [("much", 0.4), ("cold", 0.2), ("", 0.1), ("ious", 0.1), ("hard", 0.04)]
    knowledge = [("cold", 0.1), ("very slippery", 0.08), ("very much", 0.07), ("hard", 0.05)]
    assert RECIPES["paper"].scoring(context, knowledge) == pytest.approx(
        {"cold": 0.25 + 0.5, "hard": 0.05, "very slippery": 0.4}
    )
    assert Scoring(knowledge_weight=0, context_threshold=0.1)(context, knowledge) == {"cold": 0.25}
    with pytest.raises(GumptionError, match="context_weight must be from 0 to 1"):
        Scoring(context_weight=math.nan)


def test_properties_are_plain_adjectives_and_their_adverbs():
    assert all(map(is_property, ["cold", "softly", "still", "light", "broken", "happily", "lovely"]))
    assert not any(map(is_property, ["much", "well", "often", "soon", "colder", "glass", "ing", "really"]))
    adverbs = ["quickly", "happily", "gently", "dully", "lovely", "grey"]
    assert list(map(adjective_of, adverbs)) == ["quick", "happy", "gentle", "dull", "lovely", "gray"]
    assert spellings("quickly") == ["quick", "quickly"]
    assert stated_words("Cold and quite hard") == ["cold", "hard"]
