import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gumption.graph.sentences import as_event, sentence, simile_sentence
from gumption.knowledge.relations import CONCEPTUAL, SOCIAL

SAID = """
mango | IsA | fruit | A mango is a fruit.
otters | IsA | an animal | Otters are animals.
ukulele | IsA | instruments | A ukulele is an instrument.
hourglass | HasProperty | fragile | An hourglass is fragile.
porridge | MadeOf | oat | Porridge is made of oats.
moon | NotIsA | lamp | The moon is not a lamp.
tricycle | HasA | three wheel | A tricycle has three wheels.
geese | NotHasA | antler | Geese do not have an antler.
stapler | AtLocation | desk | A stapler can be found on a desk.
ladle | UsedFor | serve soup | A ladle is used for serving soup.
ladle | UsedFor | to stir pot | A ladle is used for stirring a pot.
kite | UsedFor | fun | A kite is used for fun.
walnut | ReceivesAction | eat raw | A walnut can be eaten raw.
puppies | Desires | be hug | Puppies want to be hugged.
heron | CapableOf | stand in river | A heron can stand in a river.
mend fence | HasPrerequisite | mallet | Mending a fence requires a mallet.
run marathon | Causes | blister | Running a marathon causes a blister.
go to bed | MotivatedByGoal | you be tired | Going to bed can happen because you are tired.
drizzle | CausesDesire | stay home | A drizzle makes you want to stay home.
spout | PartOf | teapot | A spout is part of a teapot.
sourdough | PairsWith | butter | Sourdough pairs with butter.
antibiotics | treats | bacterial_infection | Antibiotics treat a bacterial infection.
Oslo | located_in | Norway | Oslo is located in Norway.
Norway | capital | Oslo | The capital of Norway is Oslo.
rash | symptom_of | allergy | A rash is a symptom of an allergy.
PersonX oils a hinge | xWant | Test it. | PersonX oils a hinge. As a result, PersonX wants to test it.
PersonX oils a hinge | xNeed | some oil | PersonX oils a hinge. Before that, PersonX needs some oil.
PersonX oils ___ | xEffect | get greasy | PersonX oils something. As a result, PersonX gets greasy.
PersonX oils a hinge | xEffect | thanked | PersonX oils a hinge. As a result, PersonX is thanked.
PersonX oils a hinge | xEffect | person x grins | PersonX oils a hinge. As a result, PersonX grins.
PersonX oils a hinge | oReact | relieved | PersonX oils a hinge. As a result, someone else feels relieved.
PersonX oils the ___ | isFilledBy | hinges | PersonX oils the hinges.
Noor pays Tomás | oWant | to thank Noor | Noor pays Tomás. As a result, Tomás wants to thank Noor.
the clerk yawns | xReact | dull | The clerk yawns. As a result, they feel dull.
I oil a hinge | xAttr | handy | I oil a hinge. I am seen as handy.
"""


@pytest.mark.parametrize("line", SAID.strip().splitlines())
def test_sentences_are_grammatical(line):
    *triple, expected = line.split(" | ")
    assert sentence(*triple) == expected


@pytest.mark.parametrize("relation", sorted(CONCEPTUAL | SOCIAL))
def test_every_standard_relation_has_words_of_its_own(relation):
    said = sentence("PersonX finds ___" if relation in SOCIAL else "kettle", relation, "steam")
    assert "steam" in said
    assert relation not in said
    assert not said.startswith("The ")  # as an unknown name would be read


def test_objects_become_events():
    assert as_event("xWant", "to go home") == "PersonX goes home"
    assert as_event("xNeed", "to not be late") == "PersonX is not late"
    assert as_event("oWant", "to thank PersonX") == "PersonX thanks PersonY"
    assert as_event("xEffect", "PersonX cries.") == "PersonX cries"
    nothing = [("xReact", "happy"), ("xNeed", "money"), ("oEffect", "they laugh"), ("IsA", "fly")]
    assert [as_event(*each) for each in nothing] == [None] * 4


WORDS = st.sampled_from("to be not a the it you does very dog run of and PersonX ___ {o} . 's \n".split(" "))  # noqa: SIM905
TEXT = st.text(max_size=12) | st.lists(WORDS, max_size=4).map(" ".join)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(TEXT, st.sampled_from(sorted(CONCEPTUAL | SOCIAL)) | TEXT, TEXT)
def test_any_text_gives_one_line(subject, relation, object_):
    for said in (sentence(subject, relation, object_), simile_sentence(subject, relation, object_)):
        assert len(said.splitlines()) == 1
    assert (as_event(relation, object_) or "PersonX ").startswith("PersonX ")
