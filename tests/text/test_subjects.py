import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gumption.text.subjects import concept_form, kind_of

KINDS = {
    "event": """Sam misses the last bus | PersonX naps | The kettle boiled | i lost my keys | Thanks a lot!
        | Zoë's café closed | Rain fell on London | Dogs bark | a dog barks | Mark saves money | it's late
        | Sam's going home | Ivo, come here | Mr. Smith and Mrs. Smith argue | smoking kills | where is it
        | Google fired Priya | 小李错过了火车 | Иван опоздал на поезд""",
    "activity": """bake a cake | going for a run | to be happy | watch tv | drink water | getting married
        | brush teeth | book a flight | eat | swimming | clear up the mess | not study | to thank PersonX""",
    "concept": """a mango | snow shovel | Paris | cup of tea | running shoes | kumquat | tuba | frying pan
        | stop sign | tin can | dog treats | boiled egg | house made of wood | person who sells shoes
        | Harry Truman | PersonX's car | no changes | 火车 |""",
}


@pytest.mark.parametrize(
    ("text", "kind"), [(text.strip(), kind) for kind, texts in KINDS.items() for text in texts.split("|")]
)
def test_kinds(text: str, kind: str) -> None:
    assert kind_of(text) == kind


def test_a_long_text_is_an_event() -> None:
    assert kind_of("mango " * 200_000) == "event"


@pytest.mark.parametrize(
    ("text", "form"),
    [
        ("A Mango", "mango"),
        ("the dogs", "dog"),
        ("baking a cake", "bake cake"),
        ("to go for a run.", "go for run"),
        ("running shoes", "run shoe"),
        ("a dog's teeth", "dog tooth"),
        ("leaves", "leaf"),
        ("movies", "movie"),
        ("a saw", "saw"),
        ("Vitamin A", "vitamin a"),
        ("Cafés", "cafés"),
    ],
)
def test_concept_form(text: str, form: str) -> None:
    assert concept_form(text) == form


@pytest.mark.parametrize(
    "term",
    ["snow shovel", "bus", "news", "glass", "ceiling", "seed", "left hand", "cola", "texas", "a", "火车"],
)
def test_a_term_in_form_is_unchanged(term: str) -> None:
    assert concept_form(term) == term


@settings(derandomize=True, deadline=None)
@given(st.text() | st.text("aT. '-s_"))
def test_any_text_has_a_kind_and_keeps_a_form(text: str) -> None:
    assert kind_of(text) in KINDS
    assert bool(concept_form(text)) == bool(text.strip())
