"""Edges as plain English, and the objects of social relations as events of their own."""

import re
from collections.abc import Callable
from functools import lru_cache

from gumption.graph.spelling import relation_key
from gumption.text import grammar
from gumption.text.lexicon import listed, look_up
from gumption.text.people import Cast, mask_people
from gumption.text.subjects import kind_of
from gumption.text.words import PLACEHOLDERS, spell_placeholders

LONGEST = 500  # characters; a longer phrase is left as it stands

# What follows the subject, for each form of object that a relation takes; the first is the usual one.
# {o} is a noun phrase, {to} a bare verb, {ing} a gerund, {is} an adjective and {that} a clause.
# The first word agrees with the subject. A template with {s} places the subject itself.
_CONCEPTUAL = {
    "AtLocation": "can be found {place}",
    "CapableOf": "can {to} | is capable of {o}",
    "NotCapableOf": "cannot {to} | is not capable of {o}",
    "Causes": "causes {o} | leads to {ing} | can make you {is} | can mean that {that}",
    "CausesDesire": "makes you want to {to} | makes you want {o}",
    "CreatedBy": "is created by {o} | is created by {ing}",
    "DefinedAs": "is defined as {o}",
    "Desires DesireOf": "wants {o} | wants to {to} | wants to be {is}",
    "NotDesires": "does not want {o} | does not want to {to} | does not want to be {is}",
    "HasA": "has {o}",
    "NotHasA": "does not have {o}",
    "HasFirstSubevent": "begins with {ing} | begins with {o} | begins when {that}",
    "HasLastSubevent": "ends with {ing} | ends with {o} | ends when {that}",
    "HasSubevent": "can involve {ing} | can involve {o} | can involve being {is} | can mean that {that}",
    "HasPrerequisite": "requires {ing} | requires {o} | requires being {is} | requires that {that}",
    "HasPainCharacter HasPainIntensity": "causes pain that is {quality}",
    "HasProperty": "is {quality}",
    "NotHasProperty": "is not {quality}",
    "InheritsFrom": "inherits from {o}",
    "InstanceOf": "is an example of {o}",
    "IsA": "is {kind}",
    "NotIsA": "is not {kind}",
    "LocatedNear": "is found near {o}",
    "LocationOfAction": "takes place {place}",
    "MadeOf": "is made of {stuff}",
    "NotMadeOf": "is not made of {stuff}",
    "MadeUpOf": "includes {o}",
    "MotivatedByGoal xReason": "is motivated by a wish to {to} | is motivated by {o}"
    " | is motivated by being {is} | can happen because {that}",
    "PartOf": "is part of {o}",
    "ReceivesAction": "can be {done}",
    "RelatedTo": "is related to {o}",
    "SymbolOf": "is a symbol of {o}",
    "UsedFor ObjectUse": "is used for {ing} | is used for {o} | is used for being {is}",
    "Antonym": "is the opposite of {o}",
    "Synonym": "means the same as {o}",
    "HasContext": "belongs to the field of {raw}",
    "MannerOf": "is a way of {ing} | is a kind of {raw}",
}
# A second sentence, after the event. {x} is PersonX, or the others.
_SOCIAL = {
    "xIntent": "{x} does this in order to {to} | {x} does this for {raw} | {x} does this to be {is}"
    " | {x} does this so that {that}",
    "xNeed oNeed": "Before that, {x} needs to {to} | Before that, {x} needs {raw}"
    " | Before that, {x} needs to be {is} | Before that, {that}",
    "xAttr": "{x} is seen as {raw}",
    "xReact oReact": "As a result, {x} feels {raw} | As a result, {that}",
    "xWant oWant": "As a result, {x} wants to {to} | As a result, {x} wants {raw}"
    " | As a result, {x} wants to be {is} | As a result, {that}",
    "xEffect oEffect": "As a result, {x} {does} | The result for {x} is {raw} | As a result, {x} is {is}"
    " | As a result, {that}",
    "isAfter": "Before that, {raw}",
    "isBefore": "After that, {raw}",
    "HinderedBy": "This can be hindered if {that} | This can be hindered by {o}"
    " | This can be hindered by {ing}",
}
_FORMS = {"to": "verb", "ing": "verb", "does": "verb", "is": "adjective", "that": "clause"}
_SLOT = re.compile(r"\{(?![sx]\})(\w+)\}")
_BLANK = re.compile("_{3,}")
_CLAUSE = re.compile(r"(?i)(?:Person[XYZ]|he|she|they|[xy]|others|people|you|it|your \w+ be) ")
_ON = re.compile(
    r".*\b(table|desk|shelf|floor|ground|beach|farm|street|road|wall|roof|plate|internet|earth|moon|island)"
)


def sentence(subject: str, relation: str, object: str) -> str:
    """An edge in words: ("mango", "IsA", "fruit") gives "A mango is a fruit."."""
    subject, object_, key = _clean(subject), _clean(object), relation_key(relation)
    if not subject or not object_ or max(len(subject), len(object_), len(relation)) > LONGEST:
        return _closed(f"{subject} {_clean(relation)} {object_}")
    if key == "isfilledby":
        return _closed(_BLANK.sub(lambda _: _noun(object_.rstrip(".")), subject, count=1))
    subject, object_ = _unblanked(subject), _unblanked(object_.rstrip(". ") or object_)
    if key in _templates(social=True):
        return f"{_closed(subject)} {_closed(_social(subject, key, object_))}"
    template = _choose(_templates(social=False).get(key) or [_own_template(relation)], object_)
    if kind_of(subject) == "event":
        subject, plural = f'"{subject.rstrip(".")}"' if len(subject.split()) > 2 else subject, False
    else:
        activity = _is_activity(subject, key)
        subject = _gerund(subject) if activity else _noun(subject)
        plural = not activity and grammar.is_plural(subject)
    if "{s}" not in template:
        verb, _, rest = template.partition(" ")
        template = f"{{s}} {('are' if verb == 'is' else grammar.bare(verb)) if plural else verb} {rest}"
    return _closed(_fill(template, subject, object_, plural=plural))


def simile_sentence(topic: str, property: str, vehicle: str) -> str:
    topic, vehicle = (_noun(_clean(each) or "it") for each in (topic, vehicle))
    verb = "am" if topic.lower() == "i" else "are" if grammar.is_plural(topic) else "is"
    return _closed(f"{topic} {verb} as {_clean(property)} as {vehicle}")


def as_event(relation: str, phrase: str) -> str | None:
    """The object of a social relation as an event about PersonX, or None if it is none ("happy").

    "to go home" gives "PersonX goes home". What others do makes them PersonX, and the first person PersonY.
    """
    key, phrase = relation_key(relation), _clean(phrase).rstrip(". ")[:LONGEST]
    if key not in _templates(social=True) or key in ("xattr", "xreact", "oreact") or not phrase:
        return None
    if _form(phrase, ("verb", "noun", "adjective", "clause")) == "verb" and not _is_participle(phrase):
        phrase = f"{'PersonY' if key.startswith('o') else 'PersonX'} {grammar.finite(phrase)}"
    if not re.match("Person[XY] ", phrase):
        return None
    swapped = {"PersonX": "PersonY", "PersonY": "PersonX"}
    return re.sub("Person[XY]", lambda m: swapped[m[0]], phrase) if phrase.startswith("PersonY") else phrase


@lru_cache(maxsize=2)
def _templates(*, social: bool) -> dict[str, list[str]]:
    table = _SOCIAL if social else _CONCEPTUAL
    return {relation_key(name): each.split(" | ") for names, each in table.items() for name in names.split()}


def _own_template(relation: str) -> str:
    """Read a user's relation from its name: "treats", "PairsWith", "located_in", "part of", "colour"."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_/:{}]", " ", _clean(relation).removeprefix("/r/")).lower().split()
    name, first = " ".join(words), look_up(words[0].rpartition("-")[2] if words else "")
    last = look_up(words[-1]) if words else first
    if first.tag == "aux" or (first.share("present") and words[1:2] != ["of"]):
        return f"{name} {{o}}" if words[0] != "has" or len(words) == 1 else f"has {{o}} as a {name[4:]}"
    if first.share("verb") > 0.7 and words[-1] != "of":
        return f"{grammar.finite(name)} {{o}}"
    if last.tag == "prep" or words[-1:] == ["than"]:
        return f"is {name if name == 'part of' else grammar.with_articles(name)} {{o}}"
    return f"{{s}} {name} {{o}}" if first.tag == "past" else f"the {name} of {{s}} is {{o}}"


def _social(subject: str, key: str, object_: str) -> str:
    cast, first = mask_people(subject), object_.split()[0]
    if not cast.people and "PersonX" not in cast.text:  # "the clerk loses a key"
        cast = Cast(subject, ("they",))
    if first != "I" and first not in subject.split() and look_up(first.lower()).tag != "unknown":
        object_ = first.lower() + object_.removeprefix(first)
    template = _choose(_templates(social=True)[key], object_)
    if "{does}" in template and _is_participle(object_):
        template = "As a result, {x} is {raw}"
    who = "PersonX" if key[0] == "x" else "PersonY" if "PersonY" in cast.text else "someone else"
    inflect = {"to": grammar.bare, "does": grammar.finite, "ing": grammar.gerund}  # people wrote the articles
    return cast.restore(
        re.sub(r"\{(\w+)\}", lambda m: who if m[1] == "x" else inflect.get(m[1], str)(object_), template)
    )


def _choose(templates: list[str], object_: str) -> str:
    forms = {_FORMS.get(slot[1], "noun"): each for each in templates if (slot := _SLOT.search(each))}
    return forms.get(_form(object_, tuple(forms))) or forms.get("noun") or templates[0]


def _form(phrase: str, forms: tuple[str, ...]) -> str:
    """What a phrase is. Where it could be a noun or a verb, the relation's usual form decides."""
    share, kind = grammar.verb_share(phrase), kind_of(phrase)
    first, *rest = phrase.lower().split()
    if share < 1 and grammar.is_adjective(phrase) and not (forms[0] == "verb" and share > 0.3):
        return "adjective"
    if _CLAUSE.match(phrase) or (kind == "event" and share < 0.3):
        return "clause"
    if kind == "activity" and (forms[0] == "verb" or not _could_be_thing(phrase)):
        return "verb"
    if forms[0] != "verb" or not share:
        return "noun"
    if not rest:
        return "verb" if share > 0.15 else "noun"
    compound = rest[0] == "of" or f"{first}_{rest[0]}" in listed("compound")
    return "noun" if compound or look_up(first).share("adj") > 2 * share else "verb"


def _is_participle(phrase: str) -> bool:
    """Whether it reads as "is ...": "thanked", "arrested by the police", "crying"."""
    words = phrase.lower().split()
    entry = look_up(words[0])
    passive = entry.share("past") > 0.5 and words[1:2] in ([], ["by"]) and words[0].endswith(("ed", "en"))
    return passive or entry.tag == "ing"


def _is_activity(subject: str, key: str) -> bool:
    of_doing = key.endswith(("subevent", "prerequisite", "goal", "reason", "ofaction"))
    if of_doing:
        return kind_of(subject) == "activity" or grammar.verb_share(subject) > 0.05
    return kind_of(subject) == "activity" and not _could_be_thing(subject)


def _could_be_thing(phrase: str) -> bool:
    """Whether it is one word that is often a noun: "sink", "blister"."""
    return look_up(phrase.lower()).share("noun") > 0.15


def _fill(template: str, subject: str, object_: str, *, plural: bool) -> str:
    slots: dict[str, Callable[[str], str]] = {
        "s": lambda _: subject,
        "o": lambda text: (
            _gerund(text) if kind_of(text) == "activity" and text.count(" ") > 1 else _noun(text)
        ),
        "to": _verb,
        "ing": _gerund,
        "that": grammar.clause,
        "kind": lambda text: _noun(grammar.in_number(text, plural=plural)),
        "stuff": _stuff,
        "place": _place,
        "quality": _quality,
        "done": lambda text: (
            grammar.participle(_verb(text)) if grammar.verb_share(text) > 0.05 else _noun(text)
        ),
    }
    return re.sub(r"\{(\w+)\}", lambda slot: slots.get(slot[1], str)(object_), template)


def _verb(phrase: str) -> str:
    return grammar.with_articles(grammar.bare(phrase), verb=True)


def _noun(phrase: str) -> str:
    return " ".join(map(_capitalised, grammar.with_articles(phrase).split()))


def _gerund(phrase: str) -> str:
    return grammar.gerund(_verb(phrase))


def _capitalised(word: str) -> str:
    name = look_up(word).tag == "unknown" and (word in listed("not_person") or word in listed("common_name"))
    return word.capitalize() if name or word == "i" else word


def _stuff(phrase: str) -> str:
    """What things are made of is a mass or a plural: "glass", "atoms"."""
    if phrase in ("glass", "rock", "brick", "fruit", "wire", "bone"):
        return phrase
    counted = _noun(phrase).startswith(("a ", "an "))
    return _noun(grammar.in_number(phrase, plural=True) if counted else phrase)


def _place(phrase: str) -> str:
    words = phrase.lower().split()
    if look_up(words[0]).tag in ("prep", "adv") or words[0].endswith(("where", "doors")):
        return _noun(phrase)
    word = "on" if _ON.fullmatch(phrase) else "at" if phrase in ("home", "school", "work") else "in"
    return _noun(f"{word} {phrase}")


def _quality(phrase: str) -> str:
    """ConceptNet's lemmas turn "boring" into "bore", and "made of wood" into "make of wood"."""
    words = phrase.split()
    entry = look_up(words[0].lower())
    if entry.share("verb") > 0.5 and not entry.share("adj"):
        return (grammar.participle if words[1:] else grammar.gerund)(_verb(phrase))
    return phrase if entry.share("adj") and len(words) == 1 else _noun(phrase)


def _clean(text: str) -> str:
    spaced = re.sub(r"[\x00-\x1f\x7f-\x9f]|(?<=[^\W_])_(?=[^\W_])", " ", text)
    return re.sub(r" (?='s\b|n't\b)", "", " ".join(spell_placeholders(spaced).split()))


def _unblanked(text: str) -> str:
    """ATOMIC leaves a blank where any thing would do."""
    return _BLANK.sub("something", re.sub(r"(\b(?:a|the|every|another)|'s) _{3,}", r"\1 thing", text))


def _closed(text: str) -> str:
    opening = text[:1] if text.startswith(PLACEHOLDERS) or text[1:2].isupper() else text[:1].upper()
    return opening + text[1:] + ("" if re.search(r"[.!?][\"”’]?$", text) else ".")
