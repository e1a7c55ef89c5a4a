"""Every phrase that could be a comparison's topic, and the features by which a chooser tells them apart.

A stored chooser holds these features by name. One that is renamed or changed needs a new chooser.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from gumption.similes.finding.comparison import Comparison
from gumption.similes.finding.phrases import FINITE, Phrase, core, is_noun, is_word, lemma, lower
from gumption.similes.finding.topics import proposals, topic_of
from gumption.similes.finding.wordlists import BODY, CAUSING, HANDLING, HAVING, LINKING, PEOPLE, TIMES
from gumption.syntax.tree import Tree
from gumption.text.lexicon import listed

_MOST = 30  # phrases, nearest first
_PLURALS = ("we", "they", "us", "them", "these", "those")
_CLASSES = {"linking": LINKING, "handling": HANDLING, "causing": CAUSING, "having": HAVING}


@dataclass(frozen=True, slots=True)
class Option:
    """`phrase` is None for "this comparison has no topic here"."""

    phrase: Phrase | None
    features: list[str]


def options_of(at: Comparison, vehicle: Phrase | None) -> list[Option]:
    ruled, votes = topic_of(at, guess=False), defaultdict[int, list[str]](list)
    phrases = {ruled.head.start: ruled} if ruled else {}
    for name, group in groupby(proposals(at, guess=True), key=lambda pair: pair[0]):
        for rank, (_, phrase) in enumerate(group):
            whole = at.whole(phrase)
            votes[whole.head.start] += [f"{name}={min(rank, 2)}"] + ["proposed"] * (not votes)
            phrases.setdefault(whole.head.start, whole)
    for phrase in map(at.whole, filter(at.is_possible, _noun_phrases(at))):
        phrases.setdefault(phrase.head.start, phrase)
    place, kind = _place(at), f"adjective={at.adjective}"
    found = [Option(None, ["none", *(f"none {each}" for each in [*place, f"rule={bool(ruled)}", kind])])]
    nearest = sorted(
        phrases.values(), key=lambda each: (each is not ruled, abs(each.head.end - at.first.end))
    )
    for phrase in nearest[:_MOST]:
        chosen = f"rule={phrase is ruled}"
        role, gap = _role(at, phrase), _gap(at, phrase, nearest)
        features = [chosen, *sorted(set(votes[phrase.head.start])), *role, *gap, *_fit(at, phrase, vehicle)]
        features += [f"{chosen} {place[0]}", f"{role[0]} {gap[0]}", f"{kind} {role[1]} {place[0]}"]
        found.append(Option(phrase, features))
    return found


def _noun_phrases(at: Comparison) -> Iterator[Phrase]:
    reading = at.reading
    yield from filter(None, (core(node) for node in reading.tree.walk() if node.label == "NP"))
    for word in filter(is_noun, reading.leaves):
        if not any(each.label.startswith(("NN", "POS", "HYPH")) for each in reading.following(word, 1)):
            yield reading.noun_before(word)


def _sign(words: Sequence[Tree]) -> str:
    """The first word, if it is a mark or a function word, or else its tag."""
    if not words:
        return "edge"
    word = words[0]
    if word.label.startswith("VB") and lemma(word) in ("be", "have"):
        return lemma(word) + "-" * (word.label not in FINITE)
    if word.label in ("IN", "CC", "TO", "WDT", "WP"):
        return lower(word)
    return "finite" if word.label in FINITE else word.label[:2] if is_noun(word) else word.label


def _kind(head: Tree) -> str:
    word = lower(head)
    if word in PEOPLE - {"they", "them"}:
        return "person"
    if head.label in ("PRP", "DT", "WP", "EX"):
        return word
    if head.label.startswith("NNP") or {word, word.removesuffix("s")} & listed("animate"):
        return "being"
    return "time" if word in TIMES else "body" if {word, word.removesuffix("s")} & BODY else "thing"


def _place(at: Comparison) -> list[str]:
    """What the comparison follows, which comes first, and what it hangs from."""
    reading = at.reading
    before = [word for word in reading.preceding(at.first, 12) if word.label not in ("RB", "RP")]
    verb = next((word for word in before if word.label.startswith("VB")), None)
    classes = [name for name, verbs in _CLASSES.items() if verb and lemma(verb) in verbs]
    above = next(
        (node.label for node in reading.path(at.first.start)[::-1] if node.start < at.first.start), ""
    )
    return [
        f"follows={_sign(before)}",
        f"follows={_sign(before)}<{_sign(before[1:])}",
        f"then={_sign(reading.following(at.last, 1))}",
        f"under={above}",
        f"verb={_sign([verb] if verb else [])}",
        f"class={'+'.join(classes)}",
    ]


def _role(at: Comparison, phrase: Phrase) -> list[str]:
    """The phrase's place in its clause. Its parent's label and its kind of head come first."""
    reading, head = at.reading, phrase.head
    parent = next((node.label for node in reading.path(head.start)[-2::-1] if node.label != "NP"), "")
    before, after = reading.preceding(phrase.words[0], 2), reading.following(phrase.words[-1], 2)
    first = phrase.words[0]
    determiner = lower(first).replace("an", "a") if first.label == "DT" else first.label
    return [
        f"parent={parent}",
        f"kind={_kind(head)}",
        f"tag={head.label}",
        f"opens={determiner}",
        f"before={_sign(before)}",
        f"after={_sign(after)}",
        f"round={_sign(before)}_{_sign(after)}",
        f"round={_sign(before)}_{determiner}_{_sign(after)}",
        f"after={_sign(after)}>{_sign(after[1:])}",
        f"before={_sign(before)}<{_sign(before[1:])}",
    ]


def _gap(at: Comparison, phrase: Phrase, others: Sequence[Phrase]) -> list[str]:
    """What lies between the phrase and the comparison. Its outline comes first."""
    reading, side = at.reading, "<" if phrase.head.start < at.first.start else ">"
    start, end = (
        (phrase.words[-1].end, at.first.start) if side == "<" else (at.last.end, phrase.words[0].start)
    )
    words = [word for word in reading.leaves if start <= word.start < end]
    rivals = [each for each in others if start <= each.head.start < end]
    subjects = sum(_sign(reading.following(each.words[-1], 1)) in ("finite", "be", "have") for each in rivals)
    counts = {
        "words": bisect((1, 2, 4, 7, 12, 20), len(words)),
        "phrases": min(len(rivals), 4),
        "subjects": min(subjects, 2),
        "finite": min(sum(word.label in FINITE for word in words), 3),
        "commas": min(sum(word.label == "," for word in words), 3),
        "stops": any(word.label in (":", ".", "''", "``") for word in words),
    }
    marks = [_mark(word) for word in words]
    outline = "".join(mark for mark, _ in groupby(filter(None, marks)))
    own, anchor = reading.path(phrase.head.start), reading.path(at.first.start)
    shared = next((n for n, (a, b) in enumerate(zip(own, anchor, strict=False)) if a is not b), 1)
    up, down = ([label for label, _ in groupby(n.label for n in path[shared:-1])] for path in (own, anchor))
    top = own[shared - 1].label
    return [
        f"outline={side}{outline if len(outline) < 5 else 'long'}",
        f"outline={side}{outline[:2]}..",
        f"outline={side}..{outline[-2:]}",
        *(f"{name}={side}{count}" for name, count in counts.items()),
        f"up={side}{'.'.join(up[:3])}^{top}",
        f"down={side}{top}^{'.'.join(down[:3])}",
        f"path={side}{'.'.join(up)}^{top}^{'.'.join(down[:2])}",
        f"clauses={side}{min(up.count('S'), 2)},{min(down.count('S'), 2)},{'SBAR' in up},{'SBAR' in down}",
    ]


def _mark(word: Tree) -> str:
    if word.label in FINITE:
        return "F"
    if not is_word(word):
        return "," * (word.label != "HYPH")
    return "N" if is_noun(word) else {"VB": "V", "CC": "C", "WD": "W", "WP": "W"}.get(word.label[:2], "")


def _fit(at: Comparison, phrase: Phrase, vehicle: Phrase | None) -> Iterator[str]:
    """Whether topic and vehicle agree, and how well the topic suits the words of the comparison."""
    kind = _kind(phrase.head)
    if vehicle:
        plural = [each.head.label.endswith("S") or lower(each.head) in _PLURALS for each in (phrase, vehicle)]
        owned = vehicle.words[-1].label == "POS" or lower(vehicle.words[0]) in ("that", "those")
        yield f"plural={plural[0]},{plural[1]}"
        yield f"kinds={kind},{_kind(vehicle.head)}"
        yield f"owned={kind},{owned}"
        yield f"same={lower(phrase.head) == lower(vehicle.head)}"
    for word in at.reading.preceding(phrase.words[0], 1):
        if word.label.startswith("VB"):
            yield from (
                f"object={name},{at.adjective}" for name, verbs in _CLASSES.items() if lemma(word) in verbs
            )
            yield f"object={lemma(word)}"
