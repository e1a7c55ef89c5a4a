"""Making verbs agree with a subject that has been replaced."""

import re
from collections.abc import Iterator
from typing import Literal

from gumption.text.lexicon import listed
from gumption.text.words import Word, Words

Agreement = Literal["I", "they", "it"]
_COLUMN = {"I": 0, "they": 1, "it": 2}
_ROWS = [
    ("am", "are", "is"),
    ("was", "were", "was"),
    ("have", "have", "has"),
    ("do", "do", "does"),
    ("am not", "aren't", "isn't"),
    ("wasn't", "weren't", "wasn't"),
    ("haven't", "haven't", "hasn't"),
    ("don't", "don't", "doesn't"),
]
_AUXILIARIES = {spelling: row for row in _ROWS for form in row for spelling in (form, form.replace("'", ""))}
_CLITICS = {"'m": "am", "'re": "are", "'ve": "have", "'ll": "will"}
_CLAUSE_REACH = 16  # words searched for a second verb joined by "and"


def is_finite(word: Word, *, share: float = 0.02) -> bool:
    """Whether the word can be the verb of "he" or "she"."""
    return (
        word.tag == "aux" or word.entry.share("present", "past") > share or word.lower in listed("same_past")
    )


def has_verb(words: Words, index: int) -> bool:
    """Whether the verb of a singular subject starts at `index`. An object after it settles a doubt."""
    index = words.past_adverbs(index)
    takes_object = words.at(index + 1).tag in ("det", "poss", "pron", "noun", "plural")
    return is_finite(words.at(index), share=0.0 if takes_object else 0.08)


def stands_for_verb(words: Words, index: int) -> bool:
    """Whether the "'s" at `index` is "is" or "has" rather than a possessive."""
    after, following = words.at(index + 1), words.at(index + 2)
    if words.at(index - 1).lower in ("he", "she", "it", "that", "there", "here", "what", "who"):
        return True
    if after.lower in ("a", "an", "the", "not", "been", "got", "going", "gonna", "here", "so"):
        return True
    predicate = after.tag in ("adj", "ing", "past") and not after.entry.share("noun", "plural")
    return (
        predicate
        and following.tag in ("mark", "prep", "det", "poss", "pron")
        and following.text not in (",", "_")
    )


def spelled_out(words: Words, index: int) -> str:
    """The auxiliary that the clitic at `index` stands for."""
    clitic, verb = words[index].lower, words.past_adverbs(index + 1)
    after = words.at(verb)
    if clitic == "'d":
        had = after.entry.share("past") > after.entry.share("verb") or words.at(index + 1).lower == "better"
        return "had" if had else "would"
    if clitic == "'s":
        active = after.tag == "past" and words.at(verb + 1).tag in ("det", "poss", "pron")
        return "has" if active or after.lower in ("got", "been", "had") else "is"
    return _CLITICS[clitic]


def _conjugate(word: Word, source: Agreement, target: Agreement) -> str:
    """The form for `target` of a verb that agrees with `source`; any other word as it is."""
    if row := _AUXILIARIES.get(word.lower):
        return row[_COLUMN[target]]
    if source == "it" != target:
        return word.entry.lemmas.get("present", word.lower)
    if source != "it" == target and word.lower not in listed("same_past"):
        if word.lower in ("wanna", "gotta"):
            return "wants to" if word.lower == "wanna" else "has to"
        if word.entry.share("verb") > word.entry.share("past") and word.lower != "be":
            if re.search("[^aeiou]y$", word.lower):
                return word.lower[:-1] + "ies"
            return word.lower + ("es" if re.search("(s|x|z|ch|sh|[^o]o)$", word.lower) else "s")
    return word.lower


def _verbs_of(words: Words, start: int, end: int) -> Iterator[Word]:
    """The verbs whose subject is `words[start:end]`."""
    before, index = words.at(start - 1), words.past_adverbs(end)
    verb = words.at(index)
    if is_inverted(words, start):
        yield before
        return
    yield verb
    if verb.tag == "past" or (verb.tag == "aux" and verb.entry.verb not in ("be", "have")):
        return
    for position in range(index + 1, index + _CLAUSE_REACH):
        word = words.at(position)
        if word.lower in ("and", "but", "or", "then", ","):
            following = words.past_adverbs(position + 1)
            second = words.at(following)
            takes_object = words.at(following + 1).tag in ("det", "poss", "pron")
            likely = second.entry.share("verb", "present") > (0.02 if takes_object else 0.45)
            if word.lower != "," and (likely or second.lower in _AUXILIARIES):
                yield second
        elif (
            word.tag in ("mark", "conj", "wh", "aux")
            or word.lower in ("i", "he", "she", "we", "they", "that")
            or (word.lower == "to" and words.at(position + 1).tag == "verb")
        ):
            return


def is_inverted(words: Words, start: int) -> bool:
    """Whether the subject at `start` follows its auxiliary, as in a question."""
    if words.at(start - 1).tag != "aux":
        return False
    before = words.at(start - 2)
    asks = words.at(start - 3).tag == "wh" or words.at(start - 4).lower == "how"  # "how many cats do you"
    return before.tag in ("mark", "wh", "conj", "intj") or (asks and before.tag != "pron")


def agree(
    words: Words, start: int, end: int, source: Agreement, target: Agreement
) -> list[tuple[int, int, str]]:
    """Edits to the verbs of the subject `words[start:end]`, which changes from `source` to `target`."""
    edits = []
    if (clitic := words.at(end)).clitic:
        verb = spelled_out(words, end)
        form = _AUXILIARIES[verb][_COLUMN[target]] if verb in _AUXILIARIES else verb
        edits.append((words[end - 1].end, clitic.end, f" {form}"))
    elif source != target:
        for word in _verbs_of(words, start, end):
            if (form := _conjugate(word, source, target)) != word.lower:
                case = str.upper if word.text.isupper() else str.capitalize if word.text.istitle() else str
                edits.append((word.start, word.end, case(form)))
    return edits
