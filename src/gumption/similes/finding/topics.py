"""The topic: Algorithm 2 climbs from the anchor to the nearest clause or noun phrase."""

from collections.abc import Iterator
from itertools import pairwise, takewhile

from gumption.similes.finding.phrases import NOUN_PHRASES, Phrase, Reading, core, is_word, lemma, lower
from gumption.syntax.tree import Tree
from gumption.text.lexicon import listed

_CLAUSES = ("S", "SINV", "SQ", "FRAG", "ROOT")
_FINITE = ("VBZ", "VBD", "VBP", "MD")
_HANDLING = frozenset(  # verbs whose object is the thing compared: "wore it like a badge"
    """treat wear wield hold use toss throw drop fling carry play shake swing break snap crush clutch grip pick
    lift discard wrap drape herd spend brandish wave fold spin regard handle dress shape hurl crumple scatter
    pack stack squash slaughter worship avoid dangle twirl crack sling flip drag lead keep leave make paint
    build design stretch split bend twist hug cradle""".split()
)
_HAVING = ("have", "with", "be", "give", "make", "hear", "let", "utter", "get")
_CAUSING = ("have", "get", "leave", "keep", "set", "send", "see", "hear", "watch", "find", "feel")
_TIMES = (
    "time",
    "day",
    "night",
    "morning",
    "evening",
    "moment",
    "minute",
    "year",
    "week",
    "today",
    "yesterday",
)
_PEOPLE = ("i", "you", "he", "she", "we", "they", "me", "him", "her", "us", "them", "u")


def topic_of(reading: Reading, opening: Tree, *, adjective: bool = False) -> Phrase | None:
    """`opening` is the comparison's first word. With `adjective`, it may describe the noun just before it."""
    found = _activity(reading, opening) or _neighbour(reading, opening, adjective) or _climb(reading, opening)
    if found and len(found.words) == 1 and lower(found.head) == "it":
        found = _antecedent(reading, found.head) or found
    if not found or lower(found.head) in ("what", "how", "there"):
        return None
    return (
        reading.with_of(found)
        if found.words[-1].end <= opening.start or found.head.start > opening.end
        else None
    )


def _activity(reading: Reading, opening: Tree) -> Phrase | None:
    """The first gerund in "reading this book is like wading", where parsers often lose their way."""
    after, before = reading.following(opening, 1), reading.preceding(opening, 12)
    verb = next((n for n, word in enumerate(before[:3]) if word.label in _FINITE), None)
    if verb is None or not after or after[0].label != "VBG":
        return None
    words = list(takewhile(lambda word: is_word(word) and word.label not in _FINITE, before[verb + 1 :]))[
        ::-1
    ]
    first = next((n for n, word in enumerate(words) if word.label == "VBG"), None)
    if first is None or (first and words[first - 1].label.startswith(("DT", "NN", "JJ", "PRP"))):
        return None
    return Phrase(words[first:], words[first])


def _neighbour(reading: Reading, opening: Tree, adjective: bool) -> Phrase | None:
    """The noun just before the comparison, in "a face like a fist" and "wore it like a badge"."""
    before = reading.preceding(opening, 3)
    while before and before[0].label in ("RB", "RP"):
        before = before[1:]
    if not before or not before[0].label.startswith(("NN", "PRP")) or opening.label.startswith("VB"):
        return None
    if not (phrase := _ending(reading, before[0])):
        return None
    governor = next(iter(reading.preceding(phrase.words[0], 1)), None)
    word = lemma(governor) if governor else ""
    indefinite = lower(phrase.words[0]) in ("a", "an") or phrase.words[0].label.startswith(("JJ", "NN"))
    if governor and governor.label.startswith("VB") and word in _HANDLING:
        return phrase
    if adjective:
        return phrase if indefinite or not governor or governor.label != "IN" or word == "with" else None
    return phrase if indefinite and word in _HAVING else None


def _ending(reading: Reading, leaf: Tree) -> Phrase | None:
    """The noun phrase that ends with a word, from the start of any chain of "of"."""
    nodes = [node for node in reading.path(leaf.start) if node.label in NOUN_PHRASES]
    phrase = core(nodes[-1]) if nodes else core(leaf)
    if phrase and phrase.words[-1].end != leaf.end:
        phrase = Phrase([leaf], leaf)
    before = reading.preceding(phrase.words[0], 2) if phrase else []
    if len(before) == 2 and lower(before[0]) == "of" and before[1].label.startswith("NN"):
        return _ending(reading, before[1]) if before[1].start > leaf.start - 80 else phrase
    return phrase


def _climb(reading: Reading, opening: Tree) -> Phrase | None:
    path = reading.path(opening.start)
    verbal = opening.label.startswith("VB")  # whether a verb of the comparison has been passed
    for child, parent in pairwise(reversed(path)):
        left = [node for node in parent.children if node.end <= child.start][::-1]
        if parent.label in _CLAUSES:
            right = [] if verbal else [node for node in parent.children if node.start >= child.end]
            found = _handled(reading, opening, parent, path) or _subject(left) or _subject(right)
        elif (
            parent.label == "SBAR"
            and left
            and left[-1].label in ("WHNP", "WDT", "WP")
            and child.label != "PP"
        ):
            found = _relative(reading, left[-1], path)
        elif parent.label in NOUN_PHRASES and _describes(reading, parent, child, left):
            found = core(left[-1]) if left[-1].children else _ending(reading, left[0])
        elif parent.label == "VP" and verbal and child.label in ("S", "VP") and _controls(child, left):
            found = core(left[0])
        else:
            found = None
        if found and found.head.label != "CD":
            return found
        verbal = verbal or parent.label == "VP"
    return _nearest(reading, opening)


def _handled(reading: Reading, opening: Tree, clause: Tree, path: list[Tree]) -> Phrase | None:
    """The missing object in "the cane which he wielded like a sword"."""
    verb, before = reading.preceding(opening, 1), reading.preceding(clause.leaves()[0], 1)
    relative = before and lower(before[0]) in ("which", "that") and before[0].label == "WDT"
    return _relative(reading, before[0], path) if relative and lemma(verb[0]) in _HANDLING else None


def _subject(nodes: list[Tree]) -> Phrase | None:
    """The first that is a noun phrase, and no apposition or adverbial of time; or else a gerund's clause."""
    if [node.label for node in nodes[:4]] == [",", "NP", ",", "NP"]:
        nodes = nodes[3:]
    for phrase in (core(node) for node in nodes if node.label in NOUN_PHRASES):
        if phrase and not (lower(phrase.head) in _TIMES and sum(n.label == "NP" for n in nodes) > 1):
            return phrase
    if nodes and nodes[0].label == "S" and (words := nodes[0].leaves())[0].label == "VBG":
        return Phrase(words, words[0])
    return None


def _relative(reading: Reading, pronoun: Tree, path: list[Tree]) -> Phrase | None:
    """The noun that a relative clause modifies."""
    words = pronoun.leaves()
    if len(words) > 1 or lower(words[0]) == "what":
        return core(pronoun)
    noun = next(
        (word for word in reading.preceding(words[0], 8) if word.label.startswith(("NN", "PRP"))), None
    )
    holder = next(
        (node for node in reversed(path) if node.label == "NP" and node.start < pronoun.start), None
    )
    phrase = core(holder) if holder else _ending(reading, noun) if noun else None
    before = reading.preceding(phrase.words[0], 2) if phrase and _is_definite(phrase.words[0]) else []
    if len(before) == 2 and lower(before[0]) in ("in", "on") and before[1].label.startswith("NN"):
        return _ending(reading, before[1])  # "a door in the cellar that creaked"
    return phrase


def _is_definite(first: Tree) -> bool:
    return first.label in ("PRP", "PRP$", "NNP") or lower(first) == "the"


def _describes(reading: Reading, parent: Tree, child: Tree, left: list[Tree]) -> bool:
    """Whether the comparison is about the noun that it hangs from, and not about the clause round it."""
    if not left or not is_word(left[-1].leaves()[-1]):
        return False
    if child.label in ("VP", "SBAR", "ADJP", "RRC"):
        return True
    before = reading.preceding(parent.leaves()[0], 1)
    is_object = bool(before) and before[0].label.startswith(("VB", "IN", "TO", "RP"))
    return not (is_object and _is_definite(parent.leaves()[0]))


def _controls(child: Tree, left: list[Tree]) -> bool:
    """Whether the object before a clause is its subject, as in "made the hall look like a barn"."""
    if not left or left[0].label not in NOUN_PHRASES:
        return False
    form = child.leaves()[0].label
    return form in ("TO", "VB", "VBN") or (form == "VBG" and lemma(left[-1]) in _CAUSING)


def _nearest(reading: Reading, opening: Tree) -> Phrase | None:
    """Where the clause has no subject: the last person before the anchor, or else the first noun phrase."""
    phrases = [each for each in _noun_phrases(reading.tree, opening) if each.head.label != "CD"]
    return next(iter([each for each in reversed(phrases) if lower(each.head) in _PEOPLE] or phrases), None)


def _noun_phrases(tree: Tree, before: Tree) -> Iterator[Phrase]:
    for node in tree.walk():
        if node.label == "NP" and (phrase := core(node)) and phrase.words[-1].end <= before.start:
            yield phrase


def _antecedent(reading: Reading, pronoun: Tree) -> Phrase | None:
    """What "it" refers to: an earlier singular thing, by preference a subject or else an object."""
    best: tuple[float, Phrase] | None = None
    for phrase in _noun_phrases(reading.tree, pronoun):
        head = lower(phrase.head)
        if phrase.head.label != "NN" or head in _TIMES or head in listed("animate") or head in _PEOPLE:
            continue
        above = [
            node.label for node in reading.path(phrase.head.start)[:-1] if node.label not in NOUN_PHRASES
        ]
        score = {"S": 2, "VP": 1}.get(above[-1], 0) - (pronoun.start - phrase.head.end) / 100
        if best is None or score > best[0]:
            best = score, phrase
    return best[1] if best else None
