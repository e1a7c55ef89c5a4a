"""Finding the names of people, from capitals, word lists and the words around them."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from gumption.text.lexicon import listed
from gumption.text.verbs import has_verb, is_finite
from gumption.text.words import Word, Words

_CLOSED = frozenset(("det", "poss", "pron", "wh", "prep", "conj", "aux", "num", "intj", "mark"))
_LATIN = re.compile(r"[A-Za-zÀ-ɏḀ-ỿ\u0300-\u036f'’-]+")
_INNER_CAPITAL = re.compile(
    r"(?!Ma?c|D[aei]|L[ae]|Ja)\w*[a-z][A-Z]|[A-Z]{2,}s"
)  # "PlayStation", but not "McKay"
_NOT_A_NAME = re.compile(r".{3,}(?:ally|ably|ously|fully|tion|sion|ness|ment|ity|ism|sis|ics|ogy|burg|shire)")
_LONGEST_NAME = 8  # words


def find_names(words: Words) -> dict[int, int]:
    """The start and end positions of every person's name, with its title."""
    inner = [word for word in words if word.text[0].isalpha() and not word.first and word.tag not in _CLOSED]
    # In a headline or a shout, capitals say nothing.
    caseless = all(word.text[0].isupper() for word in inner) and (
        sum(map(_is_ordinary, inner)) > 1 or (len(inner) > 0 and inner[0].text.isupper())
    )
    spans = list(_spans(words, caseless))
    names = {start: end for start, end in spans if _is_person(words, start, end, caseless)}
    known = {word.text for start, end in names.items() for word in words[start:end]}
    for start, end in spans:
        word = words[start]
        again = end - start == 1 and word.text in known and not is_title(word)
        if again and words.at(start - 1).lower not in ("in", "the"):
            names[start] = end
    return names


def gender_of(name: list[Word]) -> str:
    """The pronoun that a title or the first given name calls for, or "" if neither settles it."""
    key = _plain(name[0].lower)
    if key in listed("unisex"):
        return ""
    return "he" if key in listed("male") else "she" if key in listed("female") else ""


@lru_cache(maxsize=10_000)
def _plain(name: str) -> str:
    """A name as the lists hold it: its first part, with no accents."""
    return unicodedata.normalize("NFKD", name.split("-")[0]).encode("ascii", "ignore").decode()


def is_title(word: Word) -> bool:
    return word.lower in listed("title") or word.lower in listed("short_title")


def _is_given(word: Word) -> bool:
    name = _plain(word.lower)
    return not is_title(word) and any(
        name in listed(kind) for kind in ("given", "male", "female", "common_name")
    )


def _is_ordinary(word: Word) -> bool:
    """Whether the word has a use other than as a name."""
    if "-" in word.text:  # "Well-known", but not "Jean-Luc" or "Min-jun"
        parts = Words(word.text.replace("-", " "))
        return parts[-1].text.islower() and parts[-1].tag != "unknown"
    return word.tag != "unknown"


def _is_rare(word: Word) -> bool:
    return word.tag not in _CLOSED and sum(word.entry.weights.values()) < 4


def _acts_as_person(words: Words, start: int, end: int) -> bool:
    """Whether the words are the subject of a verb that people do: "Brown smiled", "said Brown"."""
    before, verb = words.at(start - 1), words.at(words.past_adverbs(end))
    if before.lower in listed("quotes") and words.at(start - 2).tag == "mark":
        return True
    human = verb.tag != "aux" and is_finite(verb, share=0.2) and verb.entry.verb in listed("human_verb")
    return human and before.tag != "prep"


def _spans(words: Words, caseless: bool) -> Iterator[tuple[int, int]]:
    """Runs of words that may be one name."""
    end = 0
    for start, word in enumerate(words):
        if start < end:
            continue
        if word.text[0] == "@" and len(word.text) > 1:
            yield start, start + 1
        elif word.text[0].isalpha() and _may_open(words, start, caseless):
            end = start + 1
            while end - start < _LONGEST_NAME and (step := _continuation(words, start, end, caseless)):
                end += step
            yield start, end


def _may_open(words: Words, index: int, caseless: bool) -> bool:
    word, after = words[index], words.at(index + 1)
    capital, common = word.text[0].isupper() and not caseless, word.lower in listed("common_name")
    if word.lower in listed("short_title"):
        return capital or word.lower in ("mr", "mrs", "dr")
    if is_title(word) and word.text[0].isupper() and after.text[:1].isupper():
        return not caseless or not _is_ordinary(after)
    if not (capital or common or word.first):
        return False
    acts = has_verb(words, index + 1) or after.lower == "'s"
    if not capital:
        if _is_ordinary(word):
            return common and _is_rare(word) and acts
        return common or (acts and len(word.text) > 2 and _is_given(word))
    if word.lower in ("will", "may"):
        return (acts and after.lower not in ("have", "do")) or (not word.first and word.lower == "will")
    if word.tag in _CLOSED:
        return word.text == "A" and after.text == "."
    if not (word.first and _is_ordinary(word)):
        return True
    if word.lower in listed("thing_head") or (after.lower in listed("thing_head") and after.text.istitle()):
        return True
    if word.lower in listed("seldom_name"):
        return _acts_as_person(words, index, index + 1)
    if common:
        surname = after.text.istitle() and after.tag not in _CLOSED and not _is_given(after)
        return acts or surname or (after.lower in ("and", ",") and (_is_rare(word) or word.tag == "noun"))
    return _is_given(word) and _is_rare(word) and _acts_as_person(words, index, index + 1)


def _continuation(words: Words, start: int, end: int, caseless: bool) -> int:
    """How many more words belong to the name that so far is `words[start:end]`."""
    last = words[end - 1]
    abbreviated = len(last.text) == 1 or last.lower in listed("short_title") or last.lower in ("st", "mt")
    skipped = int(abbreviated and words.at(end).text == ".")
    while skipped < 3 and words.at(end + skipped).text in listed("particle"):
        skipped += 1
    word = words.at(end + skipped)
    if word.tag in _CLOSED and word.text not in ("Will", "May", "A", "An", "Do", "He", "Oh", "Ho"):
        return 0
    if word.tag in _CLOSED and abbreviated and not is_title(last):
        return 0
    if caseless or last.text.islower():
        surname = word.tag == "unknown" and word.text.isalpha() and word.lower not in listed("never_person")
        return skipped + 1 if surname or (last.lower in listed("short_title") and word.tag == "noun") else 0
    if not word.text[0].isupper() or (word.lower in listed("calendar") and word.lower.endswith("day")):
        return 0
    verb = words.at(start - 1).entry.verb
    if end - start == 1 and not skipped and not is_title(last) and verb in listed("takes_two_objects"):
        thing = word.lower in listed("never_person")  # "teaches Mara French"
        return (
            0 if thing or (_is_given(word) and words.at(end + 1).lower == "'s") else 1
        )  # "gives Mara Tom's keys"
    return skipped + 1


def _is_person(words: Words, start: int, end: int, caseless: bool) -> bool:
    name, before, after = words[start:end], words.at(start - 1), words.at(end)
    head, last, single = name[0], name[-1], end - start == 1
    if head.text[0] == "@":
        return head.lower[1:] not in listed("never_person")
    if is_title(head):
        return not single and (head.lower in listed("short_title") or last.lower not in listed("thing_head"))
    given, common = _is_given(head), head.lower in listed("common_name")
    if (
        _names_thing(name, caseless)
        or before.lower in ("the", "a", "an")
        or (before.tag == "poss" and not common)
    ):
        return False
    acts = _acts_as_person(words, start, end)
    placed = _follows_place_word(words, start) and after.lower != "'s"
    if single and head.lower in listed("calendar"):
        return given and acts
    if single and head.lower in listed("not_person"):  # "Jordan", "Sydney", "Lisbon"
        visited = before.entry.verb in listed("takes_place") or before.lower == "of"
        return not (placed or visited) if common else given and acts
    if common:
        return not (placed and _is_ordinary(head))
    if given and not _is_ordinary(head):
        return not (placed and before.lower in ("in", "near"))
    if placed or (
        after.tag == "num" and single and not given and before.entry.verb not in listed("takes_two_objects")
    ):
        return False
    if _is_ordinary(head):
        return acts or (given and _is_rare(head) and (after.lower == "'s" or not _is_ordinary(last)))
    return not _NOT_A_NAME.fullmatch(last.lower) and (acts or _is_unlisted_person(words, start, end))


def _names_thing(name: list[Word], caseless: bool) -> bool:
    """Whether the words themselves rule out a person, wherever they stand."""
    head, parts = name[0], [word.lower for word in name]
    if not _LATIN.fullmatch(head.text) or _INNER_CAPITAL.match(head.text):
        return True
    if len(name) == 1:
        acronym = len(head.text) == 1 or (head.text.isupper() and not caseless)
        plural = head.lower.removesuffix("s")
        return (
            acronym
            or _plain(head.lower) in listed("never_person")
            or head.lower in listed("thing_head")
            or (
                plural != head.lower
                and not _is_given(head)
                and (plural in listed("not_person") or plural in listed("calendar"))
            )
        )
    if head.lower in listed("never_person") or parts[-1] in listed("place_or_surname"):
        return not _is_given(head) or parts[-1] in listed("thing_head")
    return not listed("thing_head").isdisjoint(parts) or "_".join(parts) in listed("not_person")


def _follows_place_word(words: Words, start: int) -> bool:
    before, verb = words.at(start - 1), words.at(start - 2)
    if before.lower in ("to", "from", "for"):
        earlier = (words.at(start - back) for back in (2, 3, 4))
        moving = any((word.entry.verb or word.lower) in listed("motion") for word in earlier)
        return moving or (before.lower == "from" and (verb.entry.verb == "be" or verb.clitic))
    if before.lower in ("at", "in", "into"):
        return f"{verb.entry.verb or verb.lower}_{before.lower}" not in listed("takes_person")
    return before.lower in ("near", "across", "throughout", "outside", "through", "via")


def _is_unlisted_person(words: Words, start: int, end: int) -> bool:
    """Decide on a capitalised word that is on no list."""
    head, before, after = words[start], words.at(start - 1), words.at(end)
    if end - start > 1 and _is_ordinary(words[end - 1]) and not _is_rare(words[end - 1]):
        return False
    if after.lower == "'s":
        return True
    if head.first and end - start == 1:
        acts = has_verb(words, end) and after.lower not in ("are", "were")
        return not head.lower.endswith("ing") and (acts or after.lower == "and")
    if before.entry.verb in listed("takes_two_objects") and after.tag not in ("mark", "prep", "conj"):
        return True
    if before.entry.verb in listed("takes_thing") or before.entry.verb in listed("takes_place"):
        return has_verb(words, end) or after.lower in ("to", "home")
    if before.lower in ("from", "on"):  # "orders shoes from Zalando"
        return not any(words.at(start - back).entry.verb in listed("takes_thing") for back in range(2, 6))
    if before.lower == "of":
        return not (words.at(start - 2).text.istitle() or words.at(start - 2).lower in listed("thing_head"))
    modifies = after.tag in ("noun", "plural") and not has_verb(words, end)
    return not modifies and before.tag not in ("adj", "det", "num")
