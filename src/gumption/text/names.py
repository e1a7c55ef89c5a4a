"""Finding the names of people, from capitals, word lists and the words around them."""

from collections.abc import Iterator

from gumption.text.lexicon import listed
from gumption.text.verbs import is_finite
from gumption.text.words import Word, Words

_CLOSED = frozenset(("det", "poss", "pron", "wh", "prep", "conj", "aux", "num", "intj", "mark"))
_COMMON_SUFFIXES = (
    "ly",
    "ing",
    "ed",
    "tion",
    "sion",
    "ness",
    "ment",
    "ity",
    "ism",
    "sis",
    "ous",
    "ics",
    "ogy",
)
_GIVEN = ("given", "male", "female", "common_name")
_LONGEST_NAME = 8


def find_names(words: Words) -> dict[int, int]:
    """The start and end positions of every person's name, with its title."""
    letters = [word for word in words if word.text[0].isalpha() and not word.first and word.lower != "i"]
    # In a headline or a shout, capitals say nothing.
    shouted = len(letters) > 1 and all(word.text[0].isupper() or word.tag in _CLOSED for word in letters)
    shouted = shouted and sum(word.text[0].isupper() and _is_ordinary(word) for word in letters) > 1
    spans = list(_spans(words, shouted))
    names = {start: end for start, end in spans if _is_person(words, start, end, shouted)}
    known = {word.text for start, end in names.items() for word in words[start:end]}
    for start, end in spans:
        word = words[start]
        if end - start == 1 and word.text in known and word.lower not in listed("title"):
            if not (word.first and _is_ordinary(word)):
                names[start] = end
    return names


def gender_of(name: list[Word]) -> str:
    """ "he" or "she" where a title or the first given name settles it, else ""."""
    for word in name[:2]:
        male, female = word.lower in listed("male"), word.lower in listed("female")
        if male or female:
            return "" if male == female else "he" if male else "she"
    return ""


def _is_given(word: Word) -> bool:
    name = word.lower.split("-")[0]
    return name not in listed("title") and any(name in listed(kind) for kind in _GIVEN)


def _is_ordinary(word: Word) -> bool:
    """Whether the word has a use other than as a name."""
    if "-" in word.text:
        return (
            word.text.rsplit("-")[-1].islower() and not _is_given(word) and not word.lower.startswith("al-")
        )
    return word.tag != "unknown"


def _is_rare(word: Word) -> bool:
    return word.tag not in _CLOSED and sum(word.entry.weights.values()) < 4


def _is_human_verb(word: Word) -> bool:
    return word.tag != "aux" and is_finite(word, share=0.2) and word.entry.verb in listed("human_verb")


def _may_open(words: Words, index: int, shouted: bool) -> bool:
    """Whether a name can start here."""
    word, after = words[index], words.at(index + 1)
    if word.lower in listed("title") and not word.text.isupper():
        after = words.at(index + 2) if after.text == "." and len(word.text) < 5 else after
        if after.text[:1].isupper() or word.tag == "unknown" or word.lower in ("mr", "mrs"):
            return word.text[0].isupper() or _is_rare(word)
    common = word.lower in listed("common_name")
    acts = is_finite(words.at(words.past_adverbs(index + 1)), share=0.1) or after.lower == "'s"
    if not word.text[0].isupper() or shouted:
        if _is_ordinary(word):
            return common and _is_rare(word) and (acts or _is_human_verb(words.at(index - 1)))
        return common or (acts and len(word.text) > 2 and _is_given(word) and word.first)
    if word.lower in ("will", "may"):
        return (acts and after.lower not in ("have", "do")) or (not word.first and word.lower == "will")
    if word.tag in _CLOSED:
        return len(word.text) == 1 and word.text != "I" and after.text == "."
    if word.first and _is_ordinary(word):
        surname = after.text.istitle() and after.tag not in _CLOSED and not _is_given(after)
        if after.lower in listed("thing_head") or word.lower in listed("thing_head"):
            return True
        if common:
            return acts or (surname and word.tag != "verb") or _is_rare(word) or after.lower == "and"
        return _is_given(word) and word.tag != "plural" and _is_human_verb(after) and _is_rare(word)
    return True


def _spans(words: Words, shouted: bool) -> Iterator[tuple[int, int]]:
    """Runs of words that may be one name."""
    end = 0
    for start, word in enumerate(words):
        if start < end:
            continue
        if word.text[0] == "@" and len(word.text) > 1:
            yield start, start + 1
        elif word.text[0].isalpha() and _may_open(words, start, shouted):
            end = start + 1
            while end - start < _LONGEST_NAME and (step := _continuation(words, start, end, shouted)):
                end += step
            yield start, end


def _continuation(words: Words, start: int, end: int, shouted: bool) -> int:
    """How many more words belong to the name that so far is `words[start:end]`."""
    last, skipped = words[end - 1], 0
    titled = last.lower in listed("title")
    if words.at(end).text == "." and (
        len(last.text) == 1 or last.lower in ("st", "mt") or (titled and _is_rare(last))
    ):
        skipped = 1
    while skipped < 3 and words.at(end + skipped).text in listed("particle"):
        skipped += 1
    word = words.at(end + skipped)
    if word.tag in _CLOSED and not (
        word.text.istitle() and (word.lower in ("will", "may") or word.text == "A")
    ):
        return 0
    if word.text[0].islower() or shouted:
        surname = word.tag == "unknown" and word.text.isalpha() and (titled or last.text[0].islower())
        return skipped + 1 if surname and not _is_given(word) or (titled and surname) else 0
    if not word.text[0].isupper() or word.lower in listed("calendar") - {"may", "june", "april"}:
        return 0
    if (
        not titled
        and not skipped
        and _is_given(last)
        and words.at(start - 1).entry.verb in listed("takes_two_objects")
    ):
        # "gives Mary John's keys" names two people.
        return 0 if _is_given(word) and words.at(end + 1).lower == "'s" else 1
    return skipped + 1


def _is_person(words: Words, start: int, end: int, shouted: bool) -> bool:
    name, before, after = words[start:end], words.at(start - 1), words.at(end)
    head, parts = name[0], [word.lower for word in name]
    if head.text[0] == "@":
        return head.lower[1:] not in listed("never_person")
    if not listed("thing_head").isdisjoint(parts[-1:] if head.lower in listed("title") else parts):
        return len(name) == 2 and (head.lower in ("mr", "mrs", "ms") or head.lower == "miss")
    if head.lower in listed("title"):
        return len(name) > 1
    if head.lower in listed("never_person") or (len(name) > 1 and "_".join(parts) in listed("not_person")):
        return len(name) > 1 and _is_given(head) and name[-1].tag == "unknown"
    if not shouted and (head.text.isupper() and (len(name) == 1 or len(head.text) > 1)):
        return False
    if not all(word.text.isascii() or word.text[0] < "\u0250" or word.text[0] in "ḀẠ" for word in name):
        return False
    if any(character.isdigit() or character in "&@" for character in head.text) or "." in head.text:
        return False
    given, common = _is_given(head), head.lower in listed("common_name")
    if before.lower in ("the", "a", "an") or (before.tag == "poss" and not common):
        return False
    if len(name) > 1 and parts[-1] in listed("place_or_surname") and not given:
        return False
    acts = _is_human_verb(words.at(words.past_adverbs(end)))
    addressed = before.entry.verb in listed("human_verb") and before.lower in (
        "said",
        "asked",
        "cried",
        "replied",
    )
    if len(name) == 1 and head.lower in listed("calendar"):
        return given and acts and before.tag != "prep"
    placed = _is_placed(words, start) and after.lower != "'s"
    if len(name) > 1 and given:
        return common or not placed
    if head.lower in listed("not_person"):
        return acts or addressed if not common else not placed and before.lower != "of"
    if given and not _is_ordinary(head):
        return common or not placed
    if given and common:
        return not placed
    if addressed or (acts and before.tag != "prep" and (not head.first or not _is_ordinary(head))):
        return not (head.first and head.lower.endswith(("ly", "ing")))
    if placed or after.text[:1].isdigit() or any(map(_is_ordinary, name[-1:] if len(name) > 1 else name)):
        return given and not placed and not head.first and after.tag not in ("noun", "plural", "num")
    return _is_unlisted_person(words, start, end)


def _is_placed(words: Words, start: int) -> bool:
    """Whether the words before `start` introduce a place."""
    before, verb = words.at(start - 1), words.at(start - 2)
    if before.lower in ("to", "from", "for", "toward", "towards"):
        earlier = [words.at(start - back) for back in (2, 3)]
        moving = any(
            word.entry.verb in listed("motion") or word.lower in listed("motion") for word in earlier
        )
        return moving or (before.lower == "from" and (verb.entry.verb == "be" or verb.clitic))
    if before.lower == "at":
        return verb.entry.verb not in listed("takes_at")
    if before.lower == "in":
        return verb.entry.verb not in ("believe", "confide", "trust", "interest")
    return before.lower in ("near", "into", "across", "throughout", "outside", "around", "through")


def _is_unlisted_person(words: Words, start: int, end: int) -> bool:
    """Decide on a capitalised word that is on no list."""
    head, before, after = words[start], words.at(start - 1), words.at(end)
    if _is_ordinary(head) and head.tag != "noun":
        return False
    if not head.text.istitle() and not head.text.startswith(
        ("Mc", "Mac", "De", "Di", "La", "Le", "O'", "O’")
    ):
        if "-" not in head.text:
            return False
    if (
        head.lower.removesuffix("s") in listed("not_person") | listed("calendar")
        if head.lower[-1] == "s"
        else False
    ):
        return False
    if head.first and end - start == 1:
        acts = is_finite(words.at(words.past_adverbs(end)), share=0.05) or after.lower in ("'s", "and")
        return acts and not head.lower.endswith(_COMMON_SUFFIXES) and after.lower not in ("are", "were")
    if after.lower == "'s":
        return True
    if before.entry.verb in listed("takes_two_objects") and after.tag in ("det", "poss", "pron", "num"):
        return True
    if before.entry.verb in listed("takes_thing") or before.entry.verb in listed("takes_place"):
        return False
    modifies = after.tag in ("noun", "plural") and not is_finite(after, share=0.1)
    if modifies and before.entry.verb not in listed("takes_two_objects"):
        return False
    return before.lower not in ("on", "of", "from") and before.tag not in ("adj", "det", "num")
