"""A tuple without its spelling, which is all that a critic ever sees.

Graphs are written in house styles ("PersonX be tired", "to go home", "a dog"), and their shares of true
tuples differ. A critic that saw the style would learn to judge by it.
"""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from gumption.knowledge.relations import OF_OTHERS
from gumption.knowledge.wording import style_of, tidy, word
from gumption.text.lexicon import look_up
from gumption.text.people import Cast
from gumption.text.subjects import ARTICLES
from gumption.text.verbs import spelled_out, stands_for_verb
from gumption.text.words import Words, spell_placeholders

LONGEST, PHRASE_TOKENS = 400, 48  # characters, and then tokens, of a subject or object that are read
# To the encoder each placeholder would be two rare tokens. These are one, and it knows how they relate.
_PEOPLE = {"personx": "i", "persony": "you", "personz": "someone", "peoplex": "they"}
_PRONOUNS = {
    **dict.fromkeys(("he", "she", "him", "her", "them"), "they"),
    **dict.fromkeys(("himself", "herself", "themselves", "themself", "oneself", "yourself"), "self"),
    **{"me": "i", "myself": "self", "somebody": "someone"},
}
_NEGATED = re.compile(r"(\w+)n'?t|(can)not")
_CLIPPED = {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
_LINKING = frozenset(("be", "feel", "get", "become", "seem", "look", "very", "so", "too", "not", "and"))
# Verbs that only say the relation again: "PersonX wants to rest" under xWant.
_SAID_AGAIN = {"Want": "want", "Intent": "want", "Need": "need", "React": "feel", "Attr": "seem"}


class Claim(NamedTuple):
    subject: str
    relation: str
    object: str


def claim_of(subject: str, relation: str, object_: str) -> Claim:
    """Lemmas in lower case, with no articles, marks or names, and no words that the relation implies."""
    plain, cast = _subject(subject[: 4 * LONGEST], style_of(relation))
    text = tidy(object_[: 4 * LONGEST])[:LONGEST]
    agent = "you" if relation in OF_OTHERS else "i"
    again = next((verb for ending, verb in _SAID_AGAIN.items() if relation.endswith(ending)), "")
    return Claim(plain, relation, _plain(cast.mask(text) if cast else text, agent, again))


@lru_cache(maxsize=4096)
def _subject(text: str, style: str) -> tuple[str, Cast | None]:
    text = tidy(text)[:LONGEST]
    wording = word(text, style)
    has_people = wording.cast and wording.cast.people
    return _plain(wording.subject if has_people else text, "i", ""), wording.cast if has_people else None


@lru_cache(maxsize=65536)
def _plain(text: str, agent: str, again: str) -> str:
    words = _content(Words(spell_placeholders(unicodedata.normalize("NFKC", text).replace("_", " "))))
    last = len(words) - 1
    lemmas = [_lemma(each, last=n == last and words[n - 1] not in _PEOPLE) for n, each in enumerate(words)]
    start = int(len(words) > 1 and lemmas[0] in (agent, "they"))
    # Then "wants to", "will be", "does" and the like.
    while start < last and (
        lemmas[start] in ("to", "will", "be", again) or lemmas[start : start + 2] == ["do", "not"]
    ):
        start += 1
    states = {n for n in range(1, len(words)) if lemmas[n - 1] in _LINKING} | {start} & {last}
    kept = [
        words[n] if n in states and _is_state(words[n], again in ("feel", "seem")) else lemmas[n]
        for n in range(start, len(words))
    ]
    return " ".join(kept) or text.lower()


def _content(words: Words) -> list[str]:
    """The words that carry meaning, in lower case, with contractions written out."""
    content: list[str] = []
    for index, each in enumerate(words):
        lower, after = each.lower, words.at(index + 1)
        if lower == "'s" and not stands_for_verb(words, index):
            continue
        # "PersonX's hair", "his hair" and "PersonX hair" all give "hair".
        owns = after.lower == "'s" and not stands_for_verb(words, index + 1)
        bare = bool(content) and after.tag in ("noun", "plural", "adj")
        if (
            (lower in ("personx", "one") and owns)
            or (lower == "personx" and bare)
            or (lower == "her" and after.tag in ("noun", "plural", "adj"))
            or each.tag == "poss"
            or (lower in ARTICLES and after.tag != "mark")
            or (len(lower) == 1 and unicodedata.category(lower)[0] == "P" and lower not in "#%&")
        ):
            continue
        if each.tag == "aux" and (negated := _NEGATED.fullmatch(lower)):
            verb = negated[1] or negated[2]
            content += [_CLIPPED.get(verb, verb), "not"]
        elif words.at(index - 1).lower == "be":
            content += _participle(lower).split("-")
        else:
            content += (spelled_out(words, index) if each.clitic else lower).split("-")
    return content


def _lemma(text: str, *, last: bool) -> str:
    if person := _PEOPLE.get(text) or _PRONOUNS.get(text):
        return person
    entry = look_up(text)
    if entry.singular:
        return entry.lemmas.get("plural", entry.singular)
    inflected = text.endswith(("ing", "ed")) and "verb" not in entry.lemmas
    # "Saw a dog" and "PersonX saw" hold a verb, but "saw" is a thing.
    past = entry.share("past", "aux") > (0.99 if last else 0.5)
    return (entry.verb if inflected or past else "") or text


def _is_state(text: str, of_person: bool) -> bool:
    """Whether a participle is an adjective, and keeps its ending: "bored" is not "boring"."""
    return look_up(text).share("adj") > (0 if of_person or text.endswith("ed") else 0.3)


def _participle(text: str) -> str:
    """What a lemmatiser took from "be excite"."""
    if (entry := look_up(text)).share("verb") > 0.15 and not entry.share("adj"):
        for participle in (f"{text}d", f"{text}ed", f"{text[:-1]}ied"):
            if (found := look_up(participle)).share("adj") and found.verb == text:
                return participle
    return text
