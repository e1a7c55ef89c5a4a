"""Putting a graph's terse phrases into grammatical form: articles, number and the forms of a verb."""

import re
import tomllib
from functools import cache
from pathlib import Path

from gumption.text.lexicon import listed, look_up
from gumption.text.words import PLACEHOLDERS

_DETERMINED = ("det", "poss", "num")
_QUANTIFIERS = ("more", "much", "less", "enough", "other", "lots", "plenty", "own")
_SEVERAL = ("many", "several", "few", "both", "these", "those", "various", "all", "most")
_BEFORE_GERUND = ("for", "from", "by", "of", "without", "after", "before")
# After each of these, a word is taken for a verb if more than this share of its uses is one.
_BEFORE_VERB = {"to": 0.5, "and": 0.3, "or": 0.3, "not": 0.3} | dict.fromkeys(
    ("that", "who", "which", "can"), 0
)
_MASS_ENDING = re.compile(r"(ness|ism|ology|ics|ware|ing|dough|milk|water|wood|meat)$")
_AN = re.compile(
    r"(?!uni[^nmd]|u[bfklrstv][aeiou]|eu|ewe|on(c?e)\b)[aeiou]|h(our|onest|onou?r|eir)|8|1[18]\b"
)
_THIRD = {"be": "is", "are": "is", "am": "is", "were": "was", "have": "has", "do": "does", "don't": "doesn't"}
# Where the word list's irregular plural is not the usual one, or the spelling misleads.
_PLURALS = {"person": "people", "penny": "pennies", "genius": "geniuses", "index": "indexes"}
_PLURALS |= {noun: noun for noun in ("fish", "sheep", "deer", "moose", "aircraft", "species", "series")}
_PLURALS |= {
    noun: f"{noun}s"
    for noun in """brother bandit cherub seraph monarch stomach epoch patriarch human german roman shaman
    talisman cayman ottoman stadium forum aquarium formula antenna virtuoso concerto tempo libretto""".split()  # noqa: SIM905
}


@cache
def _nouns(name: str) -> frozenset[str]:
    lists = tomllib.loads((Path(__file__).with_name("data") / "nouns.toml").read_text("utf-8"))
    return frozenset(lists[name].split())


@cache
def irregular_plurals() -> dict[str, str]:
    pairs = (pair.split(":") for pair in sorted(listed("irregular_noun")))
    return {singular: plural for plural, singular in pairs}


def indefinite(phrase: str) -> str:
    return f"{'an' if _AN.match(phrase.lower()) else 'a'} {phrase}"


def is_mass(noun: str) -> bool:
    derived = _MASS_ENDING.search(noun) and not (noun.endswith("ics") and look_up(noun).share("plural") > 0.5)
    return noun in _nouns("mass") or (bool(derived) and noun not in _nouns("count"))


def is_plural(phrase: str) -> bool:
    """Whether a noun phrase takes a plural verb."""
    words = phrase.lower().split()
    run = words[: _run_end(words, 0)] or words[:1]
    if words[0] in ("i", "you", "we", "they", "these", "those", "both") or words[len(run) :][:1] == ["and"]:
        return True
    return _is_plural_noun(run[-1]) and words[0] not in ("a", "an")


def in_number(phrase: str, *, plural: bool) -> str:
    """A noun phrase with its head in the plural or in the singular, and no indefinite article."""
    words = re.sub(r"(?i)^an? (?=\S)", "", phrase).split()
    head = words[last := max(_run_end(words, 0) - 1, 0)]
    if not plural and _is_plural_noun(head):
        words[last] = look_up(head).singular or head
    elif plural and look_up(head).share("noun") and not (_is_plural_noun(head) or is_mass(head)):
        words[last] = _PLURALS.get(head) or irregular_plurals().get(head) or _regular_plural(head)
    return " ".join(words)


def with_articles(phrase: str, *, verb: bool = False) -> str:
    """Put back what ConceptNet drops: "part of violin", "two wheel", or with `verb`, "put key in lock"."""
    words = phrase.split()
    start = _verb_at(words) + 1 if verb else 0
    done = words[:start]
    while start < len(words):
        before, word = [each.lower() for each in words[max(start - 2, 0) : start]], words[start]
        previous, entry = "".join(before[-1:]), look_up(word.lower())
        share, end = entry.share("verb"), start + 1
        if previous in ("be", "get") and share > 0.6 and not entry.share("adj"):
            done.append(participle(word))
        elif previous in _BEFORE_GERUND and share > 0.9:
            done.append(gerund(word))
        elif share > _BEFORE_VERB.get(previous, 1) and (verb or previous not in ("and", "or")):
            done.append(word)
        else:
            end = max(_run_end(words, start), end)
            done.append(_with_article(words[start:end], before, "".join(words[end : end + 1])))
        start = end
    return " ".join(done)


def clause(phrase: str) -> str:
    """A lemmatised clause with its verb in agreement: "it be surprise" gives "it is a surprise"."""
    subject, found, rest = re.split(r"( be\b|(?<=^it)(?= )|(?<=^you)(?= )(?! be\b)|$)", phrase, maxsplit=1)
    if not (rest := f"{found}{rest}".strip()) or look_up(subject.split()[-1]).tag in ("aux", "prep"):
        return phrase
    rest = with_articles(rest, verb=True)
    if is_plural(subject):
        return f"{with_articles(subject)} {re.sub('^be(?= |$)', 'am' if subject == 'i' else 'are', rest)}"
    return f"{with_articles(subject)} {finite(rest)}"


def bare(phrase: str) -> str:
    """A verb phrase as it would follow "to"."""
    words = re.sub(r"(?i)^to (?=\S)", "", phrase).split()
    if words[0].lower() in ("does", "do", "did") and words[1:2] == ["not"]:
        del words[0]
    elif words[0].lower() in ("doesn't", "don't", "didn't"):
        words[0] = "not"
    verb = words[place := _verb_at(words)].lower()
    entry = look_up(verb)
    words[place] = verb if "verb" in entry.lemmas else entry.verb or words[place]
    return " ".join(words)


def finite(phrase: str) -> str:
    """A verb phrase as it would follow "she": "to go home" gives "goes home"."""
    words = re.sub(r"(?i)^to (?=\S)", "", phrase).split()
    if words[0].lower() == "not" and len(words) > 1:
        rest = bare(" ".join(words[1:]))
        return f"is not {rest[3:]}" if rest.startswith("be ") else f"does not {rest}"
    verb = words[place := _verb_at(words)].lower()
    entry = look_up(verb)
    if verb in _THIRD:
        words[place] = _THIRD[verb]
    elif entry.share("verb") >= entry.share("past", "present") and entry.tag != "aux":
        words[place] = _with_s(verb)
    else:
        words[place] = verb
    return " ".join(words)


def gerund(phrase: str) -> str:
    """A verb phrase as a noun: "to ride a bike" gives "riding a bike"."""
    words = bare(phrase).split()
    verb = words[place := _verb_at(words)]
    if verb.endswith("ie"):
        words[place] = verb[:-2] + "ying"
    elif re.search("[^eoy]e$", verb) and verb != "be":
        words[place] = verb[:-1] + "ing"
    elif look_up(doubled := verb + verb[-1] + "ing").verb == verb and not verb.endswith(("el", "us")):
        words[place] = doubled
    elif look_up(verb).tag != "unknown" or not verb.endswith("ing"):
        words[place] = verb + "ing"
    return " ".join(words)


def participle(phrase: str) -> str:
    """A verb phrase as it would follow "be": "eat raw" gives "eaten raw"."""
    words = bare(phrase).split()
    verb = words[place := _verb_at(words)]
    if forms := _past_forms().get(verb):
        # Of "ate" and "eaten", "sang" and "sung", the participle is the one in -n or with a u.
        words[place] = max(forms, key=lambda form: (form.endswith(("n", "ne")), "u" in form, form))
    elif not _keeps_form(verb):
        words[place] = verb + ("d" if verb.endswith("e") else "ed")
    return " ".join(words)


def verb_share(phrase: str) -> float:
    """How likely it is, from its first word alone, that a phrase opens with a verb."""
    words = re.sub(r"(?i)^to (?=\S)", "", phrase).lower().split()
    entry = look_up(words[_verb_at(words)])
    share = entry.share("verb", "present", "past", "ing", "aux")
    marked = len(words) < len(phrase.split())
    return 1.0 if marked and (share or entry.tag == "unknown") else share


def is_adjective(phrase: str) -> bool:
    """Whether a phrase describes rather than names: "very tired", "good for you", but not "good friend"."""
    first, *rest = (words := phrase.lower().split())[_verb_at(words) :]
    if look_up(first).share("adj") <= 0.4 or rest[:1] in (["off"], ["up"], ["out"], ["down"]):
        return False
    return not rest or rest[0] == "that" or look_up(rest[0]).tag in ("prep", "conj", "mark")


@cache
def _past_forms() -> dict[str, list[str]]:
    forms: dict[str, list[str]] = {}
    for form, verb in (pair.split(":") for pair in listed("irregular_verb")):
        if (
            not form.endswith(("ing", "s"))
            and verb not in ("work", "burn", "learn")
            and not _keeps_form(verb)
        ):
            forms.setdefault(verb, []).append(form)
    return forms


def _keeps_form(verb: str) -> bool:
    return verb in listed("same_past") or verb in ("run", "come", "become", "rid", "shed", "bet")


def _verb_at(words: list[str]) -> int:
    """The position of the first word that is not an adverb."""
    adverbs = (look_up(word.lower()).tag == "adv" for word in words[:-1])
    return next((place for place, adverb in enumerate(adverbs) if not adverb), len(words) - 1)


def _run_end(words: list[str], start: int) -> int:
    """The end of the determiners, adjectives and nouns that begin at `start`."""
    previous = ""
    for place in range(start, len(words)):
        word, following = words[place].lower(), "".join(words[place + 1 : place + 2]).lower()
        tag, next_tag = look_up(word).tag, look_up(following).tag
        if (tag, place) == ("adv", start) and word != "not":
            ends = next_tag not in ("adj", "past")
        elif word in ("and", "or"):
            ends = previous != "adj"
        elif previous in ("noun", "plural") and tag in ("verb", "past", "ing"):  # "tool use for cutting"
            ends = word in ("make", "made", "use", "used") or (next_tag == "prep" and following != "of")
        else:
            ends = tag in ("prep", "conj", "wh", "aux", "mark", "pron", "adv") and word != "can"
            ends |= bool(previous) and (
                word == "that" or (previous in ("noun", "plural") and tag in _DETERMINED)
            )
        if ends:
            return place
        previous = tag
    return len(words)


def _with_article(run: list[str], before: list[str], after: str) -> str:
    text, head, first = " ".join(run), run[-1], run[0].lower()
    entry, previous = look_up(head), "".join(before[-1:])
    # Where nothing else fits, a word that is mostly a verb is still a noun: "take walk".
    doubtful = entry.share("adj", "adv") > entry.share("noun") or (not before and len(run) == 1)
    noun = entry.share("noun") > (0.15 if doubtful and after != "of" else 0)
    if not noun or _is_plural_noun(head) or f"{previous}_{text}" in _nouns("bare"):
        return text
    if len(run) > 1 and (first in _SEVERAL or (look_up(first).tag == "num" and first not in ("one", "1"))):
        return in_number(text, plural=True) if re.fullmatch(r"[a-z]+|\d{1,3}", first) else text
    owned = any(word.endswith(("'s", "’s", "s'")) or word.startswith(PLACEHOLDERS) for word in run)
    if owned or look_up(first).tag in _DETERMINED or first in _QUANTIFIERS or previous in ("her", "that"):
        return text
    if text.replace(" ", "_") in _nouns("unique") or first in ("same", "best"):
        return f"the {text}"
    sort = previous == "of" and before[0] in _nouns("sorts")
    return text if sort or is_mass(head) or before in (["go", "by"], ["travel", "by"]) else indefinite(text)


def _is_plural_noun(word: str) -> bool:
    entry = look_up(word)
    return entry.share("plural") > entry.share("noun") and not is_mass(word)


def _regular_plural(noun: str) -> str:
    if noun.endswith("man"):
        return noun[:-3] + "men"
    return noun + "s" if noun.endswith("o") and not noun.endswith(("ato", "ero", "cho")) else _with_s(noun)


def _with_s(word: str) -> str:
    if re.search("[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if re.search("(s|x|z|ch|sh|[^o]o)$", word) else "s")
