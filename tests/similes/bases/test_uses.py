import math
from concurrent.futures import ThreadPoolExecutor

import pytest

from gumption.errors import GumptionError
from gumption.similes.api import Similes
from gumption.similes.nouns import agreeing, phrase_for, singular
from gumption.similes.uses.slots import slots
from gumption.similes.uses.wording import written


def texts(answers):
    return [each.text for each in answers]


def test_the_papers_scoring_is_as_released(similes):
    exact, plural, other = similes.explain(["a rock", "rocks", "boulder"], scoring="paper")
    assert [(each.text, each.score) for each in exact.properties] == [("hard", pytest.approx(6 * 0.95))]
    assert plural.properties[0].score == pytest.approx(2 * 0.6) and not other.properties and other.note
    total = 0.3 + 6 * 0.95 + 2 * 0.6 + 0.4
    best = similes.suggest("hard", scoring="paper")[0].vehicles[0]
    assert (best.text, best.score) == ("rock in a gale", pytest.approx(0.4 / total * 0.4 * math.exp(8)))


def test_spellings_of_a_vehicle_get_the_same_properties(similes):
    found = similes.explain(["a Rock", "rocks", "rock", "like a rock."])
    assert {each.source for each in found} == {"base"}
    assert len({each.properties for each in found}) == 1 and found[0].properties[0].text == "hard"


def test_explain_says_what_answered(similes):
    asked = [
        "His chin was like a mossy rock.",
        "a zeppelin",
        "The sheets were as soft as ice.",
        "She went home.",
    ]
    head, unknown, stated, literal = similes.explain(asked, k=3)
    assert (head.topic, head.vehicle, head.source) == ("His chin", "a mossy rock", "head")
    assert unknown.source in ("similar", "models") and len(unknown.properties) == 3
    assert (stated.properties[0].text, stated.source, texts(stated.properties).count("soft")) == (
        "soft",
        "text",
        1,
    )
    assert (literal.vehicle, literal.properties) == (None, ()) and "No simile" in literal.note


def test_suggest_uses_the_topic_and_avoids_cliches_and_slurs(similes):
    usual = similes.suggest("Very cold", k=10)[0].vehicles
    assert (usual[0].phrase, usual[0].cliche) == ("ice", True) and "savage" not in texts(usual)
    assert "ice" not in texts(similes.suggest("cold", fresh=True)[0].vehicles)
    heart = similes.suggest("cold", topic="her heart", k=10)[0].vehicles
    assert heart[texts(heart).index("stone")].score > usual[texts(usual).index("stone")].score


def test_polish_keeps_the_rest_of_the_text(similes):
    changed, marked, plain = similes.polish(
        [
            "We waited.  Her eyes were very bright.\nThen it rained.",
            "The [cold] wind was hard.",
            "It is noon.",
        ],
        form="as",
    )
    assert changed.rewrites[0].text == "We waited.  Her eyes were as bright as stars.\nThen it rained."
    assert marked.rewrites[0].text == "The wind, as cold as ice, was hard."
    assert not plain.rewrites and "Nothing to polish" in plain.note


@pytest.mark.parametrize(
    ("sentence", "vehicle", "shape", "expected"),
    [
        ("The room was really very cold.", "ice", "like", "The room was like ice."),
        ("The boys were hungry.", "a wolf", "as", "The boys were as hungry as wolves."),
        ("He ran quickly to the door.", "a deer", "as", "He ran as quickly as a deer to the door."),
        ("She quietly closed the door.", "a thief", "as", "She closed the door as quietly as a thief."),
        ("She has an icy voice.", "winter", "as", "She has a voice as icy as winter."),
        ("The night grew colder.", "a tomb", "like", "The night grew colder than a tomb."),
        (
            "Your brother is a little too eager.",
            "a puppy",
            "as",
            "Your brother is a little too eager, like a puppy.",
        ),
        ("The hall was dark and silent.", "a tomb", "as", "The hall was dark and as silent as a tomb."),
    ],
)
def test_similes_are_written_in_grammatically(similes, sentence, vehicle, shape, expected):
    slot = slots(sentence, *similes.live.finder.parser.parse([sentence]))[0]
    assert written(slot, agreeing(vehicle, plural=slot.plural), shape) == expected


def test_some_words_cannot_take_a_simile(similes):
    sentences = [
        "The water was not cold.",
        "She is afraid of dogs.",
        "It was so cold that we left.",
        "He was as brave as a lion.",
        "It was the coldest day.",
        "Unfortunately, he bought a hot dog.",
        "How cold is it?",
        "小李错过了火车",
    ]
    assert [each.property for each in similes.polish(sentences)] == [None] * len(sentences)


def test_articles_and_number():
    terms = ["owl", "ice", "wolves", "hour", "unicorn", "sun", "bull in a shop"]
    expected = ["an owl", "ice", "wolves", "an hour", "a unicorn", "the sun", "a bull in a shop"]
    assert list(map(phrase_for, terms)) == expected
    phrases = ["a mouse", "a sheep", "an old fox", "a sheet of ice", "a daisy", "the sun", "a cat in a sack"]
    expected = ["mice", "sheep", "old foxes", "sheets of ice", "daisies", "the sun", "a cat in a sack"]
    assert [agreeing(phrase, plural=True) for phrase in phrases] == expected
    assert agreeing("an hero", plural=False) == "a hero"
    assert list(map(singular, ["owls", "wild geese", "scissors", "two peas"])) == [
        "an owl",
        "a wild goose",
        "scissors",
        "two peas",
    ]


def test_threads_get_the_same_answers(similes):
    calls = [
        (similes.explain, "It was like ice."),
        (similes.suggest, "hard"),
        (similes.polish, "It was cold."),
    ]
    alone = [call(text) for call, text in calls]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda pair: pair[0](pair[1]), calls * 3)) == alone * 3


def test_mistakes_are_refused(similes, tmp_path):
    for call, message in [
        (lambda: similes.explain(" "), "not empty"),
        (lambda: similes.polish("a" * 30_000), "limit"),
        (lambda: similes.suggest("cold", k=0), "k must be"),
        (lambda: similes.suggest("this is a whole long sentence"), "not a property"),
        (lambda: similes.suggest("!!!"), "not a property"),
        (lambda: Similes.open(tmp_path / "absent.kb"), "no such file"),
        (lambda: Similes.open(tmp_path / "absent.pack"), "no such file"),
    ]:
        with pytest.raises(GumptionError, match=message):
            call()


def test_the_commands_print_what_the_api_gives(run, built, models):
    options, similes = ["--kb", built, "--mask", models["mask"], "--json"], Similes.open(built, **models)
    assert run("suggest", "-", *options, stdin="cold\n")[1] == [similes.suggest("cold")[0].to_dict()]
    assert run("polish", "It was cold.", *options)[1] == [similes.polish("It was cold.")[0].to_dict()]
    (line,) = run("explain", "ice", "--scoring", "paper", "--sentences", 5, *options)[1]
    assert line["properties"][0]["text"] == "cold" and len(line["sentences"]) == 2
    assert "cold" in run("explain", "ice", "--scoring", "paper", *options[:-1])[1]
