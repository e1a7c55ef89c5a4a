"""The topic: Algorithm 2 climbs from the anchor to the nearest clause or noun phrase."""

from collections.abc import Iterator
from itertools import pairwise

from gumption.similes.finding.comparison import Comparison
from gumption.similes.finding.nearby import NEARBY_RULES
from gumption.similes.finding.phrases import FINITE, NOUN_PHRASES, Phrase, core, is_word, lemma, lower
from gumption.similes.finding.reference import antecedent
from gumption.similes.finding.wordlists import CAUSING, HANDLING, PEOPLE, RELATIVES, TIMES
from gumption.syntax.tree import Tree

_CLAUSES = ("S", "SINV", "SQ", "FRAG", "ROOT")


def topic_of(at: Comparison, *, guess: bool) -> Phrase | None:
    """The first proposal that can be a topic. With `guess`, some noun will do if no rule finds one."""
    found = next((phrase for _, phrase in proposals(at, guess=guess)), None)
    if found and lower(found.head) == "it" and not at.is_activity():
        found = antecedent(at.reading, found.head) or found
    if not found or lower(found.head) in ("what", "how", "there"):
        return None
    return at.whole(found)


def proposals(at: Comparison, *, guess: bool) -> Iterator[tuple[str, Phrase]]:
    """Each rule's name with each topic that it allows, surest first."""
    for rule in (*NEARBY_RULES, _climb, *[_guesses] * guess):
        yield from ((rule.__name__, each) for each in rule(at) if each and at.is_possible(each))


def _climb(at: Comparison) -> Iterator[Phrase | None]:
    verbal = at.first.label.startswith("VB")  # whether a verb of the comparison has been passed
    for child, parent in pairwise(reversed(at.reading.path(at.first.start))):
        left = [node for node in parent.children if node.end <= child.start][::-1]
        if parent.label in _CLAUSES:
            yield from _handled(at, parent)
            yield from _subjects(at, left, verbal)
            if child.label != "VP":
                yield from _subjects(at, [n for n in parent.children if n.start >= child.end], True)
            yield from _inverted(at, parent)
        elif not left:
            pass
        elif parent.label == "SBAR" and left[-1].label in ("WHNP", "WDT", "WP"):
            pronoun = left[-1].leaves()
            yield at.modified(pronoun[0]) if lower(pronoun[-1]) in RELATIVES else core(left[-1])
        elif parent.label in NOUN_PHRASES:
            noun = next((node for node in left if node.label in NOUN_PHRASES), None)
            phrase = core(noun) if noun else at.reading.noun_before(left[0].leaves()[-1])
            close = child.label == ("ADJP" if left[0].label == "," else "VP")
            if phrase and (close or child.label == "SBAR" or not at.is_object(phrase)):
                yield phrase
        elif parent.label == "VP" and verbal and child.label in ("S", "VP") and _controls(child, left):
            yield core(left[0])
        verbal = verbal or parent.label == "VP"


def _subjects(at: Comparison, nodes: list[Tree], verbal: bool) -> Iterator[Phrase]:
    """The noun phrases that are no apposition or adverbial of time, and then a gerund's clause."""
    if [node.label for node in nodes[:4]] == [",", "NP", ",", "NP"]:
        nodes = nodes[3:]
    nouns = [each for node in nodes if node.label in NOUN_PHRASES for each in _alternatives(node)]
    phrases = filter(None, map(core, nouns))
    for phrase in sorted(phrases, key=lambda each: lower(each.head) in TIMES):
        if lower(phrase.head) in RELATIVES and phrase.head.label != "DT":
            yield from filter(None, [at.modified(phrase.head)])
        elif not at.is_object(phrase) or (verbal and not at.is_governed(phrase)):
            yield phrase
    if nodes and nodes[0].label == "S" and (words := nodes[0].leaves())[0].label == "VBG":
        yield Phrase(words, words[0])


def _inverted(at: Comparison, clause: Tree) -> Iterator[Phrase | None]:
    """The subject after its verb, in "Over the hill hung the moon, like a lamp"."""
    labels = [node.label for node in clause.children if is_word(node.leaves()[0])]
    if labels[:2] in (["PP", "VP"], ["ADJP", "VP"], ["ADVP", "VP"]):
        verb = next(node for node in clause.children if node.label == "VP").leaves()[0]
        if verb.label in FINITE and any(word.label == "DT" for word in at.reading.following(verb, 1)):
            yield at.reading.noun_after(verb)


def _handled(at: Comparison, clause: Tree) -> Iterator[Phrase | None]:
    """The missing object in "the cane which he wielded like a sword"."""
    verb, before = at.before(), at.reading.preceding(clause.leaves()[0], 1)
    subject = clause.children[0].label == "NP"
    if subject and verb and before and before[0].label == "WDT" and lemma(verb[0]) in HANDLING:
        yield at.modified(before[0])


def _guesses(at: Comparison) -> Iterator[Phrase]:
    """The subject of an earlier clause, the last person before the anchor, or any noun phrase."""
    clauses = [node for node in at.reading.tree.walk() if node.label == "S" and node.start < at.first.start]
    for clause in clauses:
        for subject, predicate in pairwise(clause.children):
            if (subject.label, predicate.label) == ("NP", "VP") and subject.end <= at.first.start:
                yield from filter(None, [core(subject)])
    phrases = at.reading.phrases_before(at.first)
    yield from (each for each in reversed(phrases) if lower(each.head) in PEOPLE)
    yield from phrases


def _alternatives(subject: Tree) -> list[Tree]:
    """A parser may put an opening phrase inside the subject: "That night, Ivo, at home, slept"."""
    labels = [node.label for node in subject.children]
    if labels[:3] != ["NP", ",", "NP"] or "CC" in labels:
        return [subject]
    return [subject.children[2]] if len(labels) == 3 else [subject, subject.children[2]]


def _controls(child: Tree, left: list[Tree]) -> bool:
    """Whether the object before a clause is its subject, as in "made the hall look like a barn"."""
    form = next((word.label for word in child.leaves() if word.label != "RB"), "")
    caused = form in ("TO", "VB", "VBN") or (form == "VBG" and lemma(left[-1]) in CAUSING)
    return left[0].label in NOUN_PHRASES and caused
