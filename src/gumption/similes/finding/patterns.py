"""The cheap first step: every place in a sentence that could be a simile."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal, get_args

from gumption.errors import GumptionError
from gumption.similes.finding.wordlists import DEGREE, NO_IMAGE, NO_PROPERTY, NO_VEHICLE, SUBJECTS
from gumption.text.lexicon import listed, look_up

Pattern = Literal["like", "as", "be"]
PATTERNS: tuple[Pattern, ...] = get_args(Pattern)
DEFAULT_PATTERNS: tuple[Pattern, ...] = ("like", "as")

_REACH = 80  # characters on each side of an anchor that the rules read
_TOKEN = re.compile(r"[^\W_]+(?:['-][^\W_]+)*|--|[^\s_*]")
_LIKE = re.compile(r"(?<![^\W_])(?<![^\W_]-)(?<![^\W_]- )like(?![^\W_]|-[^\W_])", re.IGNORECASE)
_AS = re.compile(r"(?<![^\W_])as(?![^\W_]|-[^\W_])", re.IGNORECASE)
_BE = re.compile(r"\b(?:is|are|was|were|am)\b(?!['’])|(?<=['’])(?:re|m)\b|(?<=he['’])s\b", re.IGNORECASE)
_PLACE_FIRST = re.compile(  # "Round her neck was a chain": the subject comes after the verb
    r"(?:^|[,;:.!?\"“‘—]|\band|\bbut) ?(?:on|in|at|by|over|round|around|about|under|above"
    r"|below|behind|before|beside|between|upon|across|beneath|beyond|within|near|among)"
    r" (?:\w+ )(?!(?:i|you|he|she|it|we|they) )\w+ $",
    re.IGNORECASE,
)
_LIKE_THE_VERB = re.compile(
    r"(?:(?<!am )(?<!are )(?<!was )(?<!were )\b(?:i|we|they)"
    r"|\b(?:would|should|might)|'d|\b(?:do|does|did) ?n'?t)"
    r"(?: really| much| rather)? $"
)


@dataclass(frozen=True, slots=True)
class Candidate:
    """`start` and `end` hold the comparing word: "like", the copula, or the "as" before the vehicle.

    `opening` is where "as cold as" begins. A candidate that is not `plausible` needs no detector.
    """

    sentence: str
    pattern: Pattern
    start: int
    end: int
    opening: int
    property: str | None = None
    plausible: bool = True


def check_patterns(names: Collection[str]) -> tuple[Pattern, ...]:
    if unknown := [name for name in names if name not in PATTERNS]:
        raise GumptionError(f"There is no pattern {unknown[0]!r}. Choose from {', '.join(PATTERNS)}.")
    return tuple(pattern for pattern in PATTERNS if pattern in names)


def check_threshold(value: float) -> float:
    if not 0 < value <= 1:
        raise GumptionError(f"A threshold is a probability above 0, up to 1, not {value}.")
    return value


def candidates(sentence: str, patterns: Collection[Pattern] = PATTERNS) -> list[Candidate]:
    """In the order of the sentence."""
    finders = {"like": _likes, "as": _as_phrases, "be": _copulas}
    found = [candidate for pattern in patterns for candidate in finders[pattern](sentence)]
    return sorted(found, key=lambda candidate: candidate.start)


def _before(sentence: str, position: int) -> list[re.Match[str]]:
    """The tokens before `position`, nearest first."""
    return list(_TOKEN.finditer(sentence, max(0, position - _REACH), position))[::-1]


def _after(sentence: str, position: int) -> list[str]:
    """The tokens after `position`, padded with full stops."""
    return _TOKEN.findall(sentence[position : position + _REACH].replace("’", "'")) + ["."] * 8


def _likes(sentence: str) -> Iterator[Candidate]:
    for match in _LIKE.finditer(sentence):
        start, end = match.span()
        before = sentence[max(0, start - _REACH) : start].lower().replace("’", "'")
        first = next((word for word in _after(sentence, end) if word not in "\"“‘'"), ".")
        plausible = first not in ".!?;)" and not _LIKE_THE_VERB.search(" ".join(before.split()) + " ")
        yield Candidate(sentence, "like", start, end, start, plausible=plausible)


def _as_phrases(sentence: str) -> Iterator[Candidate]:
    """Finds "as cold as", "as cold and hard as", "as cold to the touch as" and a bare "cold as"."""
    taken = -1
    for match in _AS.finditer(sentence):
        tokens = _before(sentence, match.start())[:6]
        words = [token[0].lower() for token in tokens]
        after = [word.lower() for word in _after(sentence, match.end())]
        gap = next((n for n, word in enumerate(words) if word in ("as", "so")), 0)
        if gap and tokens[gap].start() != taken and (size := _stated(words[:gap][::-1])):
            opening, first, last = tokens[gap], tokens[gap - 1], tokens[gap - size]
            plausible = first[0].lower() not in NO_PROPERTY or (first[0].lower(), after[0]) == ("long", "a")
            plausible = plausible and words[gap] == "as"  # "nothing so dull as Latin" ranks things of a kind
        elif words and words[0] not in NO_PROPERTY and _is_bare(words[0], after):
            opening = first = last = tokens[0]
            plausible = True
        else:
            continue
        taken = match.start()
        plausible = plausible and after[0] not in NO_VEHICLE and after[0] not in ".,!?;)"
        stated = " ".join(sentence[first.start() : last.end()].split())
        yield Candidate(sentence, "as", *match.span(), opening.start(), stated, plausible)


def _stated(between: list[str]) -> int:
    """How many of the words between the two "as" name the property; 0 if they are no comparison."""
    if len(between) == 1:
        return int(between[0][0].isalpha() and look_up(between[0]).tag not in ("pron", "det", "conj"))
    if look_up(between[0]).share("adj", "adv") < 0.2 or not between[-1][0].isalpha():
        return 0
    if between[-2] in ("and", "or") or between[1] == ",":
        return len(between)
    return int(look_up(between[1]).tag == "prep" or between[1] in ("a", "an", "round"))


def _is_bare(word: str, after: list[str]) -> bool:
    noun = after[0] in ("a", "an", "the", "any") or look_up(after[0]).tag in ("noun", "plural", "unknown")
    noun = noun or _as_noun(after[0]) > 0.9  # "thick as glue", though "glue" is more often a verb
    adjective = look_up(word).share("adj") > 0.25 or word == "still"
    return noun and (adjective or (word.endswith("ly") and after[0] in ("a", "an")))


def _copulas(sentence: str) -> Iterator[Candidate]:
    """A noun or a person, a form of "be", and a short noun phrase that could be an image."""
    for match in _BE.finditer(sentence):
        if _is_image(_after(sentence, match.end())) and _has_subject(sentence, match.start()):
            yield Candidate(sentence, "be", *match.span(), match.start())


def _has_subject(sentence: str, position: int) -> bool:
    if _PLACE_FIRST.search(sentence[max(0, position - _REACH) : position]):
        return False
    word = next((t[0].lower() for t in _before(sentence, position) if t[0] not in "'’"), ".")
    return word in (*SUBJECTS, "you", "thou") or _as_noun(word) > 0.1 or look_up(word).tag == "verb"


def _is_image(after: list[str]) -> bool:
    words = after[1:] if after[0] in DEGREE else after
    article = words[0] if words[0] in ("a", "an", "the", "my") else ""
    words = words[bool(article) :]
    size = next(n for n, word in enumerate(words) if not _is_content(word))
    while size > 1 and _as_noun(words[size - 1]) < 0.3:
        size -= 1  # a participle or an adjective after the noun
    if not 0 < size <= 3 or (head := words[size - 1]) in NO_IMAGE or head in listed("gerund"):
        return False
    if article:
        return _as_noun(head) > 0.1 and (article != "the" or (size == 1 and words[1] == "of"))
    progressive = look_up(words[0]).share("ing", "adv") > 0.5
    known = look_up(head).tag != "unknown" or head.endswith("s")
    return known and not progressive and size <= 2 and _as_noun(head) >= 0.4


def _as_noun(word: str) -> float:
    """How likely the word is a noun where no finite verb can stand."""
    entry = look_up(word)
    if not entry.share("noun", "plural"):
        return float(entry.tag == "unknown")
    return entry.share("noun", "plural", "verb", "present")


def _is_content(word: str) -> bool:
    open_class = ("noun", "plural", "verb", "present", "past", "ing", "adj", "unknown")
    return word.islower() and look_up(word).tag in open_class and word != "like"
