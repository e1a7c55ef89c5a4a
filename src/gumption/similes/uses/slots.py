"""Where a literal sentence can take a simile."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from gumption.similes.finding.comparison import Comparison
from gumption.similes.finding.phrases import Reading, is_word, lemma, lower
from gumption.similes.finding.topics import topic_of
from gumption.similes.properties.words import FILLERS, adjective_of, is_property
from gumption.similes.vocabulary import word_list
from gumption.syntax.tree import Tree
from gumption.text.lexicon import look_up

Role = Literal["predicate", "manner", "attribute"]


_LINKING = word_list("linking")
_INTENSIFIERS = word_list("intensifiers")
_HEDGES = word_list("hedges")
_NEGATIONS = word_list("negations")
_FLAT_ADVERBS = word_list("flat_adverbs")
_NO_MANNER = word_list("no_manner")
_ATTRIBUTES = word_list("attributes")
_NAMES_OF_THINGS = word_list("names_of_things")
_TAKES_PHRASE = word_list("takes_phrase")
_NOT_PICTURED = word_list("not_pictured")
_CONTINUES = word_list("continues")
_PLACES = word_list("places")


@dataclass(frozen=True)
class Slot:
    """`word` conveys the property, in its plain degree. `start` to `end` holds it and its intensifiers.

    The simile goes at `place`: the word's end, or that of the noun or verb phrase that it stood before.
    """

    sentence: str
    role: Role
    word: str
    start: int
    end: int
    place: int
    topic: str | None
    plural: bool
    comparative: str = ""  # "colder", which can only take "than"
    hedged: bool = False  # "a little too cold", whose words must stay
    definite: bool = False  # "her cold hands", which needs commas

    @property
    def lead(self) -> str:
        """The words that would come before the simile."""
        if self.role == "attribute":
            return f"The {self.topic} {'were' if self.plural else 'was'}"
        before = self.sentence[: self.start] + self.sentence[self.end : self.place]
        return " ".join(before.split()[-14:]) or "It was"


def slots(sentence: str, tree: Tree, marked: tuple[int, int] | None = None) -> list[Slot]:
    """The best first. Where the writer `marked` words, the last of those, even if it is an awkward one."""
    reading = Reading(tree)
    if marked:
        inside = [leaf for leaf in reading.leaves if marked[0] <= leaf.start < marked[1] and is_word(leaf)]
        described = [leaf for leaf in inside if leaf.label.startswith("JJ")] or inside
        return list(_marked(sentence, reading, described[-1], inside[-1])) if inside else []
    found = [slot for leaf in reading.leaves if (slot := _slot(sentence, reading, leaf))]
    return sorted(found, key=lambda slot: (slot.role == "attribute", -slot.start))


def _marked(sentence: str, reading: Reading, leaf: Tree, last: Tree) -> Iterator[Slot]:
    slot = _slot(sentence, reading, leaf)
    if slot and slot.place >= last.end:
        yield slot
    else:
        topic, plural = _topic(sentence, reading, leaf, "predicate")
        yield Slot(
            sentence, "predicate", lower(leaf), leaf.start, last.end, last.end, topic, plural, hedged=True
        )


def _slot(sentence: str, reading: Reading, leaf: Tree) -> Slot | None:
    before, after = reading.preceding(leaf, 8), reading.following(leaf, 4)
    degree = next((n for n, each in enumerate(before) if lower(each) not in _INTENSIFIERS), len(before))
    first, outer = [leaf, *before][degree], before[degree:]
    previous, word, comparative = lower(outer[0]) if outer else "", lower(leaf), ""
    if word not in FILLERS and (plain := look_up(word).lemmas.get("adj", word)) != word:
        if not word.endswith("er"):
            return None
        word, comparative = plain, word
    elif previous == "more":
        first, outer, comparative = outer[0], outer[1:], f"more {word}"
    superlative = previous == "the" and bool(degree or comparative)
    if (
        not _describes(leaf, word, outer)
        or superlative
        or previous in ("as", "how", "however", "less", "least")
    ):
        return None
    if any(each.label == "HYPH" for each in (*before[:1], *after[:1])) or _is_denied(outer):
        return None
    role, place = _role(reading, leaf, word, outer, after)
    if role is None or place is None or (comparative and place != leaf.end):
        return None
    hedged = previous in _HEDGES or (
        previous.endswith("ly") and previous not in FILLERS and role == "predicate"
    )
    if hedged and role == "attribute":
        return None
    if comparative and degree and previous != "more":
        first = leaf  # "much colder than ice"
    if role == "attribute":
        noun = reading.path(place - 1)[-1]
        topic, plural = sentence[after[0].start : place], noun.label == "NNS"
        definite = bool(outer) and (
            previous in ("the", "this", "that", "these", "those") or outer[0].label in ("PRP$", "POS")
        )
        return Slot(sentence, role, word, first.start, leaf.end, place, topic, plural, definite=definite)
    subject = _topic(sentence, reading, first, role)
    return Slot(sentence, role, word, first.start, leaf.end, place, *subject, comparative, hedged)


def _describes(leaf: Tree, word: str, outer: list[Tree]) -> bool:
    if word in _NOT_PICTURED or (leaf.word[0].isupper() and any(map(is_word, outer))):
        return False
    if word in _ATTRIBUTES and outer and lemma(outer[0]) in _LINKING:  # whatever its tag: "the lake lay calm"
        return True
    if leaf.label in ("VBN", "VBG", "VBD"):  # "was exhausted", but not "was opened"
        return look_up(word).share("adj") > 0.3 and bool(outer) and lemma(outer[0]) in _LINKING
    unlisted = leaf.label == "JJ" and word.isalpha() and word not in FILLERS
    adverb = leaf.label in ("RB", "RBR") and word.endswith("ly") and word not in FILLERS
    return (
        leaf.label.startswith(("JJ", "RB"))
        and leaf.label[-1] != "S"
        and (unlisted or adverb or is_property(word))
    )


def _is_denied(outer: list[Tree]) -> bool:
    """Whether the clause so far is negative: "not as cold as ice" would not say "not cold"."""
    for each in outer[:4]:
        if lower(each) in _NEGATIONS:
            return True
        if each.label in (",", "CC", ":"):
            break
    return False


def _role(
    reading: Reading, leaf: Tree, word: str, outer: list[Tree], after: list[Tree]
) -> tuple[Role | None, int | None]:
    """What the word does, and where its simile would go."""
    following = lower(after[0]) if after else "."
    joins = following in ("and", "or", ",") and len(after) > 1 and after[1].label.startswith(("JJ", "RB"))
    ends = (
        not following[0].isalnum()
        or following in _CONTINUES
        or (following in _PLACES and word not in _TAKES_PHRASE)
    )
    ends = ends and not (joins and is_property(lower(after[1]))) and not _is_likened(after)
    verb = next((each for each in outer if each.label.startswith("VB")), None)
    linked = verb is not None and lemma(verb) in _LINKING
    if leaf.label.startswith("RB") and not (linked and not word.endswith("ly")):
        if adjective_of(word) in _NO_MANNER or not (word.endswith("ly") or word in _FLAT_ADVERBS - {"still"}):
            return None, None
        if after and after[0].label.startswith("VB") and not linked:
            return "manner", _end_of_action(reading, after[0])
        return "manner", leaf.end if verb and (ends or following in ("to", "from", "with")) else None
    if after and after[0].label in ("NN", "NNS") and following not in _CONTINUES:
        alone = not outer or not (
            outer[0].label.startswith("JJ") or (outer[0].label in (",", "CC") and _listed(outer))
        )
        return "attribute", _end_of_noun(after) if alone and word in _ATTRIBUTES else None
    nominal = (
        bool(outer) and outer[0].label in ("DT", "PRP$", "IN") and lower(outer[0]) not in ("all", "both")
    )
    return "predicate", leaf.end if ends and verb and not nominal else None


def _listed(outer: list[Tree]) -> bool:
    return len(outer) > 1 and outer[1].label.startswith("JJ")


def _is_likened(after: list[Tree]) -> bool:
    return any(lower(each) in ("like", "as") for each in after[:2])


def _end_of_noun(after: list[Tree]) -> int | None:
    """Only a lone noun that nothing qualifies: a simile after it would cut it off from that."""
    noun, *rest = after
    follows = rest[0] if rest else None
    qualified = follows and (
        follows.label in ("NN", "NNS", "POS", "HYPH", "WDT", "WP")
        or lower(follows) in ("of", "like", "as", "that")
    )
    return (
        None
        if qualified
        or look_up(lower(noun)).lemmas.get("noun", lower(noun).removesuffix("s")) in _NAMES_OF_THINGS
        else noun.end
    )


def _end_of_action(reading: Reading, verb: Tree) -> int | None:
    """The end of a short verb phrase, where an adverb from before it can go."""
    phrase = reading.path(verb.start)[-2]
    simple = not any(node.label in ("S", "SBAR", ",", "CC") for node in phrase.walk())
    return phrase.end if phrase.label == "VP" and simple and len(phrase.leaves()) <= 7 else None


def _topic(sentence: str, reading: Reading, leaf: Tree, role: Role) -> tuple[str | None, bool]:
    phrase = topic_of(Comparison(reading, leaf, leaf, adjective=role == "predicate"), guess=False)
    if not phrase:
        return None, False
    several = any(word.label == "CC" for word in phrase.words) or lower(phrase.head) in (
        "we",
        "they",
        "us",
        "them",
    )
    return phrase.part(sentence).text, several or phrase.head.label in ("NNS", "NNPS")
