import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gumption.encoders.bases import open_checkpoint, open_tokenizer
from gumption.similes.finding.detector import context, window
from gumption.similes.finding.patterns import candidates

WORDS = "like Like as so cold soon is was 's she a the ice of and , . -- - \" _ n't 小李 İ \n " + "x" * 90
SENTENCES = st.lists(st.sampled_from(WORDS.split(" ")) | st.text(max_size=4), max_size=25).map(" ".join)


def plausible(sentence, pattern):
    return [sentence[c.opening : c.end] for c in candidates(sentence, [pattern]) if c.plausible]


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Like a cat, it purred--like a drill.", ["Like", "like"]),
        ("It hits you like a truck.", ["like"]),
        ("Were they like wolves?", ["like"]),
        ("It isn't like a cloud.", ["like"]),
        ("I like it, and we don’t really like that.", []),
        ("She would like a pear, or figs and the like.", []),
        ("A bird-like, like-minded and unlikely man.", []),
    ],
)
def test_like(sentence, expected):
    assert plausible(sentence, "like") == expected


@pytest.mark.parametrize(
    ("sentence", "anchor", "stated"),
    [
        ("He was as cold as ice.", "as cold as", "cold"),
        ("Her hands, cold as ice, shook.", "cold as", "cold"),
        ("It lay as flat and grey as slate.", "as flat and grey as", "flat and grey"),
        ("It is as full of holes as a net.", "as full of holes as", "full"),
        ("She left as quietly as a cat.", "as quietly as", "quietly"),
        ("As soon as he came, he stood still as a post.", "still as", "still"),
    ],
)
def test_as_states_its_property(sentence, anchor, stated):
    [found] = [c for c in candidates(sentence, ["as"]) if c.plausible]
    assert (sentence[found.opening : found.end], found.property) == (anchor, stated)


@pytest.mark.parametrize(
    "sentence",
    [
        "Call as soon as the bus comes.",
        "Cats as well as dogs.",
        "It costs as much as a car.",
        "Run as fast as you can, as far as possible.",
        "Fruit such as figs.",
        "He works as a cook.",
    ],
)
def test_as_phrases_that_compare_nothing(sentence):
    assert plausible(sentence, "as") == []


def test_the_be_filter_is_selective():
    assert plausible("Her voice was velvet, and he’s a bear.", "be") == ["was", "s"]
    literal = "It was a cat. She was tired. They were making tea. He is a kind man. The dog was in a box."
    assert plausible(literal, "be") == []


def test_spelling_does_not_reach_the_detector():
    forms = ["“Don’t   run\nLIKE a _mad_ bull’s ghost!”", "do n't run like a mad bull 's ghost"]
    assert len({context(candidates(form)[0], 20) for form in forms}) == 1


@pytest.fixture(scope="module")
def tokenizer(tiny_encoder):
    return open_tokenizer(open_checkpoint(tiny_encoder()))


@settings(max_examples=150, deadline=None, derandomize=True)
@given(SENTENCES)
def test_a_window_is_short_and_points_at_its_anchor(tokenizer, sentence):
    for candidate in candidates(sentence):
        assert 0 <= candidate.opening <= candidate.start < candidate.end <= len(sentence)
        found = window(candidate, tokenizer, 10)
        assert len(found.ids) <= 32 and len(found.positions) > 1
        assert found.ids[found.positions[0]] == tokenizer.encode(context(candidate, 10)[1]).ids[1]
