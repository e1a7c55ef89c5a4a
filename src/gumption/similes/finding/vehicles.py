"""The vehicle: the phrase after the comparing word."""

from gumption.similes.finding.phrases import FINITE, OF, Phrase, Reading, is_noun, is_word, lemma, lower
from gumption.similes.finding.wordlists import LINKING, PLACES, TIMES
from gumption.syntax.tree import Tree

_NO_IMAGE_TAGS = ("PRP", "PRP$", "CD", "WDT", "WP", "VB")
_POINTING = ("this", "that", "these", "those", "all")
_CONJUNCTIONS = ("like", "as", "than", "that", "if", "because", "while")
_MOST_PHRASES = 3  # prepositional ones


def vehicle_of(reading: Reading, anchor: Tree) -> Phrase | None:
    ahead = reading.following(anchor, 3)
    if len(ahead) > 1 and (ahead[0].label == "RB" or lower(ahead[0]) == "but") and lemma(anchor) == "be":
        anchor = ahead[0]  # "is just a pawn"
    elif len(ahead) > 1 and lower(ahead[0]) in ("to", "unto"):
        anchor = ahead[0]  # "like unto a flame"
    if not (phrase := _activity(reading, anchor) or reading.noun_after(anchor)):
        return None
    phrase = _without_subject(reading, phrase)
    linked = _is_linked(reading, anchor)
    for _ in range(_MOST_PHRASES):
        link = reading.following(phrase.words[-1], 2)
        link = link if [lower(word) for word in link] in (["out", "of"], ["full", "of"]) else link[:1]
        after = reading.noun_after(link[-1]) if link and link[-1].label in ("IN", "TO", "RP") else None
        if not after or not _belongs(reading, phrase, link, after, linked):
            break
        phrase = phrase.joined(link, after)
    return phrase


def _activity(reading: Reading, anchor: Tree) -> Phrase | None:
    """A gerund with its object, as in "like herding cats"."""
    ahead = reading.following(anchor, 4)
    if not ahead or ahead[0].label != "VBG" or reading.path(ahead[0].start)[-2].label != "VP":
        return None
    words = ahead[:1]
    for word in ahead[1:]:
        if word.label not in ("VBN", "VBG", "RP", "IN", "TO"):
            break
        words.append(word)
    opens = [word.label for word in reading.following(words[-1], 1) if is_word(word)]
    after = reading.noun_after(words[-1]) if opens and opens[0] not in ("CC", "RB", "WRB") else None
    return Phrase([*words, *(after.words if after else ())], ahead[0])


def _without_subject(reading: Reading, phrase: Phrase) -> Phrase:
    """The name in "quick as a flash Ivo ran" is no part of the vehicle."""
    words = phrase.words
    name = next(
        (n for n in range(1, len(words)) if words[n].word.istitle() and words[n - 1].word.islower()), 0
    )
    verbs = [word for word in reading.following(words[-1], 1) if word.label in FINITE]
    return Phrase(words[:name], words[name - 1]) if name and verbs and is_noun(words[name - 1]) else phrase


def _is_linked(reading: Reading, anchor: Tree) -> bool:
    """Whether the verb only links, and so takes no phrases of place of its own."""
    verb = next(
        (word for word in [anchor, *reading.preceding(anchor, 6)] if word.label.startswith("VB")), None
    )
    return verb is not None and lemma(verb) in LINKING


def _belongs(reading: Reading, phrase: Phrase, link: list[Tree], after: Phrase, linked: bool) -> bool:
    """Whether a prepositional phrase is part of the image, and not of the scene that it describes."""
    preposition, first = lower(link[0]), after.words[0]
    if lower(link[-1]) in OF:
        return True
    if any(word.label == "VB" for word in reading.following(link[-1], 1)):
        return False  # "quick as a flash to see it"
    if not is_noun(after.head) or after.head.label == "PRP" or lower(after.head) in TIMES - {"night"}:
        return False
    if first.label in _NO_IMAGE_TAGS or lower(first) in _POINTING or preposition in _CONJUNCTIONS:
        return False
    nouns = (node for node in reading.path(link[0].start) if node.label == "NP")
    attached = any(phrase.words[0].start <= node.start < link[0].start for node in nouns)
    if lower(first) == "the" or first.label.startswith("NNP"):
        return attached and preposition in (("in", "on", "at", "from", "to") if linked else ("in",))
    return attached or preposition in (PLACES if linked else ("in", "on"))
