import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gumption.text.people import mask_people

seeded = settings(derandomize=True, deadline=None, max_examples=150)


def short(text: str) -> str:
    return text.replace("PersonX", "X").replace("PersonY", "Y").replace("PersonZ", "Z")


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Noor lends Tomás her bike", "X lends Y X's bike"),
        ("The kettle boiled while Ivo hunted for a mug.", "The kettle boiled while X hunted for a mug."),
        ("Dr. Osei thanks Mara, and Osei leaves", "X thanks Y, and X leaves"),
        ("Zoë's café closed", "X's café closed"),
        ("Zoe\u0308’s café closed", "X's café closed"),
        ("Mary Jane Watson calls Peter and Mary cries", "X calls Y and X cries"),
        ("Mr. Smith and Mrs. Smith argue", "X and Y argue"),
        ("Ludwig van Beethoven meets J. K. Rowling", "X meets Y"),
        ("O'Brien hugs Jean-Luc and Kim Min-jun", "X hugs Y and Z"),
        ("Zorblat waves at Quenby", "X waves at Y"),
        ("Will pays the bill", "X pays the bill"),
        ("April buys a dress in April", "X buys a dress in April"),
        ("Jordan flies to Georgia", "X flies to Georgia"),
        ("Sam flies to Paris on Monday", "X flies to Paris on Monday"),
        ("Mara buys an iPhone from Amazon", "X buys an iPhone from Amazon"),
        ("Mara teaches Ivo Spanish in New York", "X teaches Y Spanish in New York"),
        ("Yesterday James' bike broke", "Yesterday X's bike broke"),
        ("Sam's going home", "X is going home"),
        ("sam misses the bus", "X misses the bus"),
        ("@sam_k lost #Monday http://example.com/I", "X lost #Monday http://example.com/I"),
        ("Ann thanks Bob, Carl and Dave", "X thanks Y, Z and Dave"),
        ("I'm tired", "X is tired"),
        ("im tired and i do n't care", "X is tired and X doesn't care"),
        ("I miss the bus", "X misses the bus"),
        ("I never try", "X never tries"),
        ("I HATE MONDAYS", "X HATES MONDAYS"),
        ("We all get up and brush our teeth", "X gets up and brushes X's teeth"),
        ("I want to eat and sleep", "X wants to eat and sleep"),
        ("I saw that you were right", "X saw that Y was right"),
        ("I'd like tea, as I'd finished", "X would like tea, as X had finished"),
        ("Do you like cats?", "Does X like cats?"),
        ("Will you help me find it?", "Will X help Y find it?"),
        ("Sam and I go out", "X and Y go out"),
        ("That book is mine", "That book is X's"),
        ("He thanks him", "X thanks Y"),
        ("Tom asks Bob to help him", "X asks Y to help X"),
        ("Tom gives her flowers", "X gives Y flowers"),
        ("Tom gives Mary her book", "X gives Y Y's book"),
        ("They win the game", "X wins the game"),
        ("My mom lost her keys", "X's mom lost her keys"),
        ("Sam and Mia lost their keys", "X and Y lost their keys"),
        ("person x thanks persony", "X thanks Y"),
    ],
)
def test_people_become_placeholders(text: str, masked: str) -> None:
    assert short(mask_people(text).text) == masked


@pytest.mark.parametrize(
    "text",
    [
        "Rain fell on London",
        "It broke",
        "Dawn broke over Lisbon",
        "Apple releases a phone in the US",
        "Mark the date",
        "The mine collapsed during World War I",
        "The plates fell and they broke",
        "The doctor washed his hands",
        "Man Bites Dog In Central Park",
        "Thank you!",
        "PersonX gives Tom his book",
        "小李错过了火车",
        "Иван опоздал, и Мария ушла",
        "",
    ],
)
def test_everything_else_stays(text: str) -> None:
    assert mask_people(text).text == text


@pytest.mark.parametrize(
    ("subject", "generated", "restored"),
    [
        ("Noor lends Tomás her bike", "to thank PersonX", "to thank Noor"),
        ("Noor lends Tomás her bike", "to fix PersonX's bike for PersonY", "to fix Noor's bike for Tomás"),
        ("Noor lends Tomás her bike", "to wash his hands", "to wash his hands"),
        ("Dr. Osei operates", "PersonX is tired", "Dr. Osei is tired"),
        ("Zoë's café closed", "to comfort PersonX", "to comfort Zoë"),
        ("Will naps", "PersonX will wake", "Will will wake"),
        ("I miss the bus", "to thank PersonX", "to thank me"),
        ("I miss the bus", "PersonX's car", "my car"),
        ("I miss the bus", "PersonX is happy", "I am happy"),
        ("I miss the bus", "PersonX doesn't care", "I don't care"),
        ("I miss the bus", "PersonX sighs and walks home", "I sigh and walk home"),
        ("I miss the bus", "to know if PersonX has a ride", "to know if I have a ride"),
        ("I help you", "PersonY was glad of PersonX's help", "you were glad of my help"),
        ("We win", "to make PersonX pay", "to make us pay"),
        ("He eats", "to wash his hands", "to wash his hands"),
        ("She sings", "to praise PersonX", "to praise her"),
        ("Sam naps", "to call PersonY", "to call somebody"),
        ("Sam naps", "to call someone", "to call someone"),
        ("The kettle boiled", "PersonX pours PersonY tea", "somebody pours somebody else tea"),
        ("PersonX naps", "to call PersonY", "to call PersonY"),
    ],
)
def test_objects_go_out_and_come_back(subject: str, generated: str, restored: str) -> None:
    cast = mask_people(subject)
    assert cast.restore(generated) == restored
    assert cast.mask(restored) == generated


@pytest.mark.parametrize("spelling", ["PersonY's", "persony's", "person y's", "Person Y’s", "PERSONYS"])
def test_any_spelling_is_restored(spelling: str) -> None:
    assert mask_people("Noor lends Tomás a bike").restore(f"{spelling} trip") == "Tomás's trip"


def test_an_object_may_use_part_of_a_name() -> None:
    cast = mask_people("Dr. Osei treats Will Turner")
    assert cast.mask("Turner will thank osei") == "PersonY will thank PersonX"


names = st.sampled_from(["Noor", "Tomás", "Zoë", "Ivo", "Dr. Osei", "Mary Jane Watson", "Quenby", "I", "We"])
objects = st.builds(
    str.format,
    st.sampled_from(
        ["to thank {}", "{} is glad", "{} washes his hands", "to give {} {}'s key", "{} hugs {}"]
    ),
    *[st.sampled_from(["PersonX", "PersonY", "PersonZ"])] * 2,
)


@seeded
@given(names, st.sampled_from(["Mara", "you", "Oluwaseun", "the dog"]), objects)
def test_mask_inverts_restore(first: str, second: str, phrase: str) -> None:
    cast = mask_people(f"{first} waited for {second}")
    assert cast.text.startswith("PersonX waited for ")
    assert "Person" not in cast.restore(phrase)
    assert cast.mask(cast.restore(phrase)) == phrase


pieces = st.sampled_from(["I", "'m", "'s", "'d", "her", "you", "Dr", "Sam", "and", "PersonY", *" .,-'’@_é李"])
rubble = st.text() | st.lists(pieces).map("".join) | st.lists(pieces).map(" ".join)


@seeded
@given(rubble, rubble)
def test_any_text_is_accepted_and_masking_twice_changes_nothing(text: str, phrase: str) -> None:
    cast = mask_people(text)
    cast.mask(cast.restore(phrase))
    assert mask_people(cast.text).text == cast.text


@pytest.mark.parametrize("unit", ["Sam gives her my book and I go. ", "Aa ", "a", "a-", "a.", "I ", "'", "@"])
def test_long_subjects_take_linear_time(unit: str) -> None:
    start = time.process_time()
    mask_people(unit * (40_000 // len(unit)))
    assert time.process_time() - start < 3
