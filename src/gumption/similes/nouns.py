"""The grammar of vehicles: head nouns, articles and number."""

from gumption.graph.spelling import node_key
from gumption.similes.vocabulary import word_list
from gumption.text.grammar import in_number, indefinite, is_mass, is_plural
from gumption.text.lexicon import look_up

ARTICLES = ("a", "an", "the")
_MASS = word_list("mass")
_UNIQUE = frozenset(("sun", "moon", "sky", "sea", "wind", "ocean", "world", "universe", "devil", "weather"))


def is_general(term: str, phrase: str) -> bool:
    """Whether `phrase` is the term with at most an article, and so can stand in any sentence."""
    return phrase.lower() in (term, *(f"{article} {term}" for article in ARTICLES))


def head_place(words: list[str]) -> int:
    """With no parse: the last word before a preposition, a clause or a participle."""
    for place, word in enumerate(words[1:], 1):
        tag, after_noun = (
            look_up(word.lower()).tag,
            look_up(words[place - 1].lower()).tag in ("noun", "plural"),
        )
        if tag in ("prep", "wh", "mark") or word == "that" or (tag in ("ing", "past") and after_noun):
            return place - 1
    return len(words) - 1


def head_of(term: str) -> str:
    words = term.split() or [term]
    return node_key(words[head_place(words)])


def phrase_for(term: str) -> str:
    """A term with the article that it most likely takes."""
    words = term.split() or [term]
    head = words[head_place(words)]
    if term in _UNIQUE:
        return f"the {term}"
    if look_up(words[0]).tag in ("det", "poss", "num", "pron") or is_plural(head) or _is_stuff(head):
        return term
    return indefinite(term)


def agreeing(phrase: str, *, plural: bool) -> str:
    """The phrase with "a" or "an" as they are written today, or in the plural if it is simple enough."""
    article, *words = phrase.split()
    if article not in ("a", "an") or not words:
        return phrase
    place = head_place(words)
    head, rest = words[place], words[place + 1 :]
    simple = not rest or (rest[0] == "of" and len(rest) == 2)
    if plural and simple and look_up(head).share("noun") and not is_mass(head) and words[0] != "single":
        return " ".join([*words[:place], in_number(head, plural=True), *rest])
    return indefinite(" ".join(words))


def singular(phrase: str) -> str:
    """A bare plural of one or two words as one thing, "a comet". Any other phrase stays."""
    *before, head = phrase.split()
    entry = look_up(head)
    counted = (
        is_plural(head)
        and not entry.share("noun")
        and [look_up(word).tag for word in before] in ([], ["adj"])
    )
    return phrase_for(" ".join([*before, entry.singular])) if counted and entry.singular else phrase


def _is_stuff(noun: str) -> bool:
    return is_mass(noun) or noun in _MASS
