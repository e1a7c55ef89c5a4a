"""The clauses that a parsed sentence states as facts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from gumption.syntax.tree import Tree
from gumption.text.lexicon import listed, look_up

Leaves = tuple[Tree, ...]

USUAL_WORDS, MAX_WORDS = 12, 24  # a clause is trimmed towards the first, and given up past the second
_MARKS = frozenset((",", ".", ":", "``", "''", "-LRB-", "-RRB-", "NFP"))
_FINITE = frozenset(("VBD", "VBZ", "VBP", "MD"))
_NEGATIONS = frozenset(("not", "n't", "never", "no", "hardly", "scarcely", "barely", "neither", "nobody"))
_LINKING = frozenset(("be", "do", "have", "feel", "seem", "appear"))
_NEARLY = frozenset(("almost", "nearly", "seldom", "rarely"))
_CONDITIONS = frozenset(("if", "unless", "provided", "suppose", "supposing", "perhaps", "maybe"))
_ADJUNCTS = frozenset(("when", "while", "whilst", "because", "since", "as", "after", "although", "though"))
_ADJUNCTS |= {"before", "until", "till", "once", "whereas", "for", "whenever"}


@dataclass(frozen=True)
class Clause:
    """A subject and one verb phrase, cut down to what the event needs."""

    subject: Leaves
    predicate: Leaves

    @property
    def verb(self) -> str:
        """The lemma of the main verb: the first that is no auxiliary."""
        verb = ""
        for leaf in self.predicate:
            if leaf.label.startswith("VB") and verb in ("", "be", "have", "do"):
                verb = lemma(leaf)
            elif verb and leaf.label != "RB":
                break
        return verb

    @property
    def negated(self) -> bool:
        return any(lower(leaf) in _NEGATIONS for leaf in (*self.subject, *self.predicate[:4]))

    @property
    def willed(self) -> bool:
        """Whether the subject does something, rather than being in a state or having it done to them."""
        verbs = [leaf for leaf in self.predicate[:4] if leaf.label.startswith("VB")]
        passive = any(lemma(a) == "be" and b.label == "VBN" for a, b in zip(verbs, verbs[1:], strict=False))  # noqa: RUF007
        return not (passive or self.negated or self.verb in listed("stative"))


def lower(leaf: Tree) -> str:
    return leaf.word.lower().replace("’", "'")


def lemma(leaf: Tree) -> str:
    word = lower(leaf)
    return "be" if word in ("'m", "'re", "'s", "been") else look_up(word).verb or word


def clauses(node: Tree) -> Iterator[Clause]:
    """Questions, orders and conditionals give none, and neither does what is only thought or reported."""
    parts = node.children
    if node.label in ("SQ", "SBARQ", "SBAR") or (node.label == "S" and _is_conditional(node)):
        return
    subject, phrase = subject_and_verb(node)
    if not (subject and phrase):
        for part in parts:
            if part.label == "SBAR":
                yield from _adjunct(part)
            elif part.label == "NP":
                yield from _relatives(part)
            elif part.label != "VP" and not part.is_leaf:
                yield from clauses(part)
        return
    first = next((leaf for leaf in phrase.leaves() if leaf.label[:2] in ("VB", "MD")), None)
    if first is None or (first.label in ("VBG", "VB") and len(parts) == 2):
        return
    doer, is_fact = _noun_phrase(subject), first.label != "MD" or lower(first) == "could"
    before = parts[: parts.index(phrase)]
    adverbs = tuple(leaf for part in before if _qualifies(part) for leaf in part.leaves())
    for part in parts:
        if part is phrase:
            yield from (Clause(doer, words) for words in _predicates(phrase, adverbs))
        if is_fact:
            yield from _within(part, doer, first, aside=part is not phrase)


def subject_and_verb(node: Tree) -> tuple[Tree | None, Tree | None]:
    subject = None
    for part in node.children if node.label == "S" else ():
        if part.label == "VP":
            return subject, part
        if part.label == "NP" and not (subject and part.children[0].label != "PRP" and _is_time(part)):
            subject = part
    return None, None


def _is_time(phrase: Tree) -> bool:
    return lower(phrase.leaves()[-1]) in listed("vague")


def _is_conditional(clause: Tree) -> bool:
    """Whether "if" governs the clause; it does not in "as if", "asked if" or a clause joined by "and"."""
    own = [leaf for part in clause.children if not _is_finite_clause(part) for leaf in part.leaves()]
    words = ["", *map(lower, own)]
    return any(
        word in _CONDITIONS
        and leaf.label[:2] != "VB"
        and before != "as"
        and look_up(before).verb not in ("ask", "wonder", "know", "see", "check")
        for before, word, leaf in zip(words, words[1:], own, strict=False)
    )


def _is_finite_clause(node: Tree) -> bool:
    subject, phrase = subject_and_verb(node)
    return bool(subject and phrase and any(leaf.label in _FINITE for leaf in phrase.leaves()[:2]))


def _qualifies(part: Tree) -> bool:
    """Whether it is an adverb that the clause would be false without."""
    words = map(lower, part.leaves()) if part.label in ("ADVP", "RB") else ()
    return not (_NEGATIONS | _NEARLY).isdisjoint(words)


def _within(node: Tree, doer: Leaves, finite: Tree, *, aside: bool) -> Iterator[Clause]:
    """The further facts in a part of a clause. An `aside` is outside its verb phrase, or after a comma."""
    if node.label == "SBAR":
        yield from _adjunct(node)
    elif node.label == "NP":
        yield from _relatives(node)
    elif aside and [part.label for part in node.children] == ["VP"] and node.leaves()[0].label == "VBG":
        if lower(node.leaves()[0]) not in ("being", "having"):  # "..., carrying a cello"
            plural = doer[-1].label == "NNS" or lower(doer[-1]) in ("we", "you", "they")
            be = ("was", "were")[plural] if finite.label == "VBD" else ("is", "are")[plural]
            be = "am" if be == "is" and doer[-1].word == "I" else be
            auxiliary = Tree(finite.label, (), be, -1, -1)
            yield from (Clause(doer, words) for words in _predicates(node.children[0], (auxiliary,)))
    elif aside and [part.label for part in node.children] == ["VP"] and node.leaves()[0].label in _FINITE:
        yield from (Clause(doer, words) for words in _predicates(node.children[0], ()))
    elif node.label in ("S", "PRN"):
        if aside:
            yield from clauses(node)
    elif node.label in ("VP", "PP"):
        aside, factive = False, False
        for part in node.children:
            if factive and part.label == "SBAR" and _opener(part) in ("that", ""):
                yield from clauses(part.children[-1]) if part.children[-1].label == "S" else ()
            else:
                yield from _within(part, doer, finite, aside=aside)
            aside |= part.label in (",", ":", "CC")
            factive = part is finite and lemma(part) in listed("factive")


def _opener(clause: Tree) -> str:
    """The conjunction or relative word of a subordinate clause."""
    leaves = [
        leaf for part in clause.children if part.label not in ("S", "RB", "ADVP") for leaf in part.leaves()
    ]
    return " ".join(lower(leaf) for leaf in leaves if leaf.label not in _MARKS)


def _adjunct(clause: Tree) -> Iterator[Clause]:
    result = _opener(clause) == "so" and all(leaf.label != "MD" for leaf in clause.leaves())  # not a purpose
    if result or _opener(clause) in _ADJUNCTS:
        for part in clause.children:
            yield from clauses(part)


def _relatives(phrase: Tree) -> Iterator[Clause]:
    """ "Tom, who had missed the bus" says that Tom had missed it."""
    head, *rest = phrase.children
    for part in (inner for each in rest for inner in (each.children if each.label == "PRN" else [each])):
        if part.label == "NP":
            yield from _relatives(part)
        elif part.label == "SBAR" and _opener(part) in ("who", "which") and head.label == "NP":
            body = part.children[-1]
            subject, verb = subject_and_verb(body)
            if verb and not subject and lower(head.leaves()[0]) not in ("no", "any", "anyone", "nobody"):
                yield from clauses(replace(body, children=(head, *body.children)))


def _predicates(phrase: Tree, before: Leaves) -> Iterator[Leaves]:
    """The words of each verb phrase that "and" or "but" joins, with the auxiliaries that they share."""
    parts = phrase.children
    inner = [part for part in parts if part.label == "VP"]
    either = any(lower(part) == "or" for part in parts) and _NEGATIONS.isdisjoint(map(lower, before))
    if inner and not either:
        lead = parts[: parts.index(inner[0])]
        if len(lead) > 1 and lead[0].label[:2] == "VB" and lead[-1].label == "CC":  # "sighed and sat down"
            yield from _predicates(
                Tree.phrase("VP", [Tree.phrase("VP", lead[:-1]), *parts[len(lead) - 1 :]]), before
            )
            return
        shared = [part for part in lead if part.label[:2] in ("VB", "MD", "TO") or _qualifies(part)]
        before += tuple(leaf for part in shared for leaf in part.leaves())
        for index, part in enumerate(parts):
            if part.label[:2] == "VB" and index > len(lead):  # "did not greet them or smile"
                part = Tree.phrase("VP", [part])
            if part.label == "VP":
                own = (
                    parts[index - 1].leaves() if part is not inner[0] and _qualifies(parts[index - 1]) else ()
                )
                apart = part is not inner[0] and part.leaves()[0].label in _FINITE  # "had left and knew it"
                yield from _predicates(part, (*(() if apart else before), *own))
        return
    kept = _complements(parts)
    while len(kept) > 2 and kept[-1].label in ("PP", "ADVP", "S") and _count(kept) > USUAL_WORDS:
        kept.pop()
    words = (*before, *(leaf for part in kept for leaf in _noun_phrase(part)))
    commas = (n for n, leaf in enumerate(words) if leaf.label == "," and not _is_listing(words, n))
    words = words[: next(commas, None)]
    while words and words[-1].label in (",", "CC"):
        words = words[:-1]
    verbs = [leaf for leaf in words if leaf.label[:2] in ("VB", "MD")]
    if verbs and verbs[0].label != "VBG" and len(words) <= MAX_WORDS and not _is_empty(words, verbs):
        yield words


def _is_listing(words: Leaves, comma: int) -> bool:
    after = [leaf.label for leaf in words[comma + 1 :]]
    return after[:1] == [words[comma - 1].label] == ["JJ"] or ("CC" in after and _FINITE.isdisjoint(after))


def _is_empty(words: Leaves, verbs: list[Tree]) -> bool:
    """Whether the words are a speech tag, or an auxiliary whose verb is left unsaid."""
    content = [leaf for leaf in words if leaf.label[:2] not in ("VB", "MD", "RB", "PR", "TO")]
    tags = listed("says") - {
        "laugh",
        "sigh",
        "cry",
        "scream",
        "sob",
        "gasp",
        "call",
        "return",
        "agree",
        "beg",
    }
    return not content and all(
        lemma(verb) in tags or lemma(verb) in _LINKING for verb in verbs if verb.label != "MD"
    )


def _complements(parts: Sequence[Tree]) -> list[Tree]:
    """A verb and what follows it, up to a comma or an adverbial clause."""
    kept: list[Tree] = []
    for part in parts:
        opener = _opener(part).split()[:1] if part.label == "SBAR" else []
        if (part.label in (",", ":") or _ADJUNCTS.intersection(opener) or opener == ["so"]) and kept:
            break
        if part.label not in _MARKS and part.label != "PRN":
            kept.append(part)
    return kept


def _count(parts: Sequence[Tree]) -> int:
    return sum(len(_noun_phrase(part)) for part in parts)


def _noun_phrase(node: Tree) -> Leaves:
    """A phrase's words, without asides, relative clauses and whatever follows a comma."""
    if node.is_leaf:
        return () if node.label in _MARKS - {","} else (node,)
    parts = list(node.children)
    if node.label == "VP":
        parts = _complements(parts)
    elif node.label == "S" and [part.label for part in parts[:2]] == ["S", ","]:
        parts = parts[:1]
    elif node.label == "NP" and parts[0].label == "NP" and all(part.label != "CC" for part in parts):
        ends = (n for n, part in enumerate(parts) if part.label in (",", ":", "SBAR", "PRN"))
        end = next(ends, len(parts))
        rest = [part for part in parts[end:] if part.label not in _MARKS]
        light = len(parts[0].leaves()) == 1 and parts[0].leaves()[0].label[:3] != "NNP"  # "something to eat"
        parts = parts if light and rest and parts[end].label == "SBAR" else parts[:end]
    words = tuple(leaf for part in parts if part.label != "PRN" for leaf in _noun_phrase(part))
    return words[:-1] if words and words[-1].label == "," else words
