"""The words of a parsed sentence that may refer to a person."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from gumption.knowledge.reading.clauses import lemma, lower, subject_and_verb
from gumption.syntax.tree import Tree
from gumption.text.lexicon import listed
from gumption.text.mentions import CASES, PRONOUNS, Case
from gumption.text.names import find_names
from gumption.text.words import Words

Kind = Literal["name", "noun", "pronoun"]

_FORMS = {
    form.lower(): (key, case)
    for key, forms in PRONOUNS.items()
    for form, case in zip(forms, CASES, strict=True)
}
_BESIDE = frozenset(("round", "around", "behind", "before", "above", "beneath"))
_NOBODY = frozenset(("no", "any", "every", "each", "what", "which", "such"))


@dataclass(frozen=True, slots=True)
class Reference:
    """`word` is a pronoun's key in `PRONOUNS`, or a noun phrase's head.

    `subject` is where the nearest clause's subject ends, and `owner` where the "her" of "her sister" does.
    A pronoun is `beside` in "she looked behind her", where even an object may be the subject.
    """

    kind: Kind
    start: int
    end: int
    word: str = ""
    case: Case = "object"
    subject: int = -1
    owner: int = -1
    beside: bool = False


def references(text: str, tree: Tree, known: frozenset[str]) -> list[Reference]:
    """In order of their ends, an owner before what it owns. `known` has the words of earlier names."""
    words, leaves = Words(text), tree.leaves()
    names = {words[first].start: words[last - 1].end for first, last in find_names(words).items()}
    subjects = {found.end for node in tree.walk() if (found := subject_and_verb(node)[0])}
    for leaf in leaves:
        # Some given names are also places, which are seldom a subject: "Helena opened the shop".
        acts = leaf.end in subjects and lower(leaf) not in listed("never_person")
        acts = acts and any(lower(leaf) in listed(kind) for kind in ("given", "male", "female"))
        if (
            leaf.label == "NNP"
            and (acts or lower(leaf) in known)
            and not any(a <= leaf.start < b for a, b in names.items())
        ):
            names[leaf.start] = leaf.end
    tags = {leaf.end: leaf.label for leaf in leaves}
    names = {a: b for a, b in names.items() if tags.get(b, "").startswith("NN") or text[a:b].lower() in known}
    return sorted(_walk(tree, names, subject=-1, predicative=False), key=lambda each: (each.end, -each.start))


def _walk(node: Tree, names: dict[int, int], *, subject: int, predicative: bool) -> Iterator[Reference]:
    if found := subject_and_verb(node)[0]:
        while found.children[0].label == "NP" and found.children[0].leaves()[-1].label != "POS":
            found = found.children[0]
        subject = found.end
    if node.is_leaf:
        yield from _word(node, names, subject)
    elif node.label == "NP" and not predicative:
        yield from _noun(node, names, subject)
    for part in node.children:
        inner = _walk(part, names, subject=subject, predicative=predicative and node.label != "S")
        beside = node.label == "PP" and lower(node.children[0]) in _BESIDE
        yield from (replace(each, beside=True) for each in inner) if beside else inner
        if part.is_leaf and node.label != "NP":  # "is a doctor" and "like a child" bring in nobody new
            predicative |= lower(part) in ("like", "as") or lemma(part) in ("be", "become")
        predicative &= node.label == "NP" or part.is_leaf or part.label == "ADVP"


def _word(leaf: Tree, names: dict[int, int], subject: int) -> Iterator[Reference]:
    if leaf.start in names:
        end = names[leaf.start]
        yield Reference("name", leaf.start, end, "", "subject" if end == subject else "object", subject)
    elif leaf.label in ("PRP", "PRP$") and lower(leaf) in _FORMS:
        pronoun, case = _FORMS[lower(leaf)]
        if leaf.label == "PRP$":
            case = "possessive"
        elif lower(leaf) in ("you", "her"):
            case = "subject" if leaf.end == subject else "object"
        yield Reference("pronoun", leaf.start, leaf.end, pronoun, case, subject)


def _noun(phrase: Tree, names: dict[int, int], subject: int) -> Iterator[Reference]:
    """ "the old keeper", "her sister", "Tom's boss"."""
    ends = (n for n, part in enumerate(phrase.children) if n and (part.label == "POS" or part.start in names))
    parts = phrase.children[: next(ends, None)]  # "her sister" in "her sister's" and "her sister Mara"
    if len(parts) < 2 or parts[-1].label not in ("NN", "NNP") or any(part.label == "CC" for part in parts):
        return
    first, head = parts[0], parts[-1]
    animate = any(lower(head) in listed(name) for name in ("animate", "man", "woman"))
    if animate and lower(first) not in _NOBODY and not any(a <= head.start < b for a, b in names.items()):
        owner = first.end if first.label == "PRP$" else -1
        if first.children[1:] and first.children[-1].label == "POS":
            owner = first.children[-2].end
        if owner >= 0 or first.label == "DT":
            case: Case = "subject" if head.end == subject else "object"
            yield Reference("noun", first.start, head.end, lower(head), case, subject, owner)
