import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gumption.text.phrases import is_none, phrase_key, repeats

GROUPS = [
    (
        "to dial the number",
        "dial the number.",
        "dials a number",
        "Dialed the number",
        "PersonX dials a number",
    ),
    ("dogs", "a dog"),
    ("to be happy", "happy", "is happy", "PersonX is happy"),
    ("not happy", "isn't happy", "to not be happy"),
    ("to wash his hands", "washes their hands", "wash PersonX's hands", "to wash her hands"),
    ("to wash PersonY's hands", "wash person y's hands"),
    ("go", "goes", "went"),
    ("doesn't go", "to not go", "does not go"),
    ("can't go", "cannot go"),
    ("hard-working", "hard working"),
    ("to cry", "cries"),
    ("to be like PersonY",),
    ("to like PersonY", "likes PersonY"),
    *[(phrase,) for phrase in ("get up", "get down", "to thank PersonX", "to thank PersonY", "to thank me")],
    *[(phrase,) for phrase in ("bored", "boring", "loved", "loving", "is thanked", "thanks", "gets paid")],
    *[
        (phrase,)
        for phrase in ("shovel snow", "snow shovel", "2 eggs", "3 eggs", "café", "火车", "汽车", "?")
    ],
]


def test_keys_are_equal_within_a_group_and_differ_between_groups() -> None:
    keys = [{phrase_key(phrase) for phrase in group} for group in GROUPS]
    assert [group for group in keys if len(group) > 1] == []
    assert len(set().union(*keys)) == len(GROUPS)


@pytest.mark.parametrize("phrase", ["none", "None.", " NONE ", '"none"', "n/a", "NA", "nan", "nonn", ""])
def test_none(phrase: str) -> None:
    assert is_none(phrase)


@pytest.mark.parametrize("phrase", ["nothing", "no", "nine", "one", "none of the cake", "nonchalant", "火车"])
def test_not_none(phrase: str) -> None:
    assert not is_none(phrase)


@pytest.mark.parametrize(
    ("subject", "phrase", "expected"),
    [
        ("a mango", "mango", True),
        ("baking a cake", "to bake cakes", True),
        ("PersonX misses the last bus", "to miss the last bus", True),
        ("PersonX misses the last bus", "misses the bus", True),
        ("Sam misses the last bus", "Sam missed the bus.", True),
        ("Noor thanks Tomás", "to thank Tomás", True),
        ("Noor thanks Tomás", "to thank PersonY", True),
        ("I lost my keys", "to lose his keys", True),
        ("PersonX is tired", "tired", True),
        ("PersonX naps", "to nap", True),
        ("snow shovel", "shovel snow", False),
        ("snow shovel", "shovel", False),
        ("red apple", "apple", False),
        ("PersonX misses the last bus", "to catch the last bus", False),
        ("PersonX misses the last bus", "to not miss the bus", False),
        ("PersonX misses the last bus", "to miss the bus again", False),
        ("PersonX thanks PersonY", "to thank PersonX", False),
        ("PersonX barely sleeps", "to sleep", False),
        ("PersonX wants a dog", "a dog", False),
        ("", "", False),
    ],
)
def test_repeats(subject: str, phrase: str, expected: bool) -> None:
    assert repeats(subject, phrase) is expected


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["eat", "the", "dogs", "not", "up", "PersonY", "café"]), min_size=1))
def test_case_spacing_and_a_full_stop_do_not_matter(words: list[str]) -> None:
    assert phrase_key(" ".join(words)) == phrase_key("  ".join(words).upper() + ".")


@settings(derandomize=True, deadline=None)
@given(st.text() | st.text("a' -.sn’t"))
def test_any_phrase_has_a_key(phrase: str) -> None:
    assert bool(phrase_key(phrase)) == bool(phrase.strip())
    assert not repeats("a mango", f"{phrase} tree")
