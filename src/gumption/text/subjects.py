"""What kind of subject a text is, and how ConceptNet would write it."""

import re
from typing import Literal

from gumption.text.lexicon import listed
from gumption.text.names import find_names
from gumption.text.words import PLACEHOLDERS, Word, Words, spell_placeholders

Kind = Literal["event", "activity", "concept"]
ARTICLES = ("a", "an", "the")
_LONGEST_TERM = 12  # words
_SUBJECT_PRONOUNS = ("i", "you", "u", "he", "she", "it", "we", "they", "there")
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")


def kind_of(text: str) -> Kind:
    """Whether `text` is a clause or utterance, a bare verb phrase or a noun phrase."""
    text = spell_placeholders(text.strip()[:500])
    words = Words(text)
    count = sum(word.tag != "mark" for word in words)
    if count > _LONGEST_TERM or any(word.text in "?!。？！" for word in words):
        return "event"
    if not re.search("[A-Za-z]", text):  # another script: only length can tell
        return "event" if count > 2 or len(_UNSPACED_SCRIPT.findall(text)) > 4 else "concept"
    start = next(index for index, word in enumerate(words) if word.tag != "mark" or index == len(words) - 1)
    activity = _opens_with_verb(words, start)
    if _is_utterance(words, start) or _has_clause(words, start, activity):
        return "event"
    if words[start].text[0].isupper() and words[-1].text == "." and count > (4 if activity else 2):
        return "event"
    return "activity" if activity else "concept"


def _is_utterance(words: Words, start: int) -> bool:
    head, after = words[start], words.at(start + 1)
    if (
        head.tag == "intj"
        or head.text[0] == "@"
        or head.lower in ("thanks", "let's", "no", "well")
        and after.tag != "noun"
    ):
        return head.lower != "well" or after.text == ","
    if (head.lower, after.lower) in (("thank", "you"), ("let", "'s"), ("no", "problem"), ("no", "way")):
        return True
    if head.lower == "good" and after.lower in ("morning", "afternoon", "evening", "night", "luck", "job"):
        return head.text[0].isupper()
    if head.text in PLACEHOLDERS or head.lower in _SUBJECT_PRONOUNS or head.tag in ("wh", "conj"):
        return after.tag != "mark" or (after.clitic and head.text not in PLACEHOLDERS)
    if head.tag == "aux" and head.lower not in ("have", "do"):
        return after.lower in _SUBJECT_PRONOUNS or after.text in PLACEHOLDERS or head.lower.endswith("n't")
    return (
        any(
            word.lower in ("i", "me", "my", "we", "please") and word.text != "I"
            for word in words
            if head.tag != "poss"
        )
        and head.text[0].isupper()
        or (head.tag == "aux" and after.lower in ("i", "you", "we", "they"))
    )


def _opens_with_verb(words: Words, start: int) -> bool:
    if words[start].lower == "to":
        return bool(words.at(start + 1).entry.verb)
    if words[start].tag == "adv" and words.at(start + 1).tag in ("verb", "ing", "aux"):
        start += 1
    head, after = words[start], words.at(start + 1)
    share = head.entry.share("verb", "ing")
    if head.lower in ("have", "do", "be", "being", "having"):
        return True
    if not share:
        return head.tag in ("present", "past") and after.tag in ("det", "poss", "pron")
    if after.tag == "mark":
        return share > 0.5 and not after.clitic
    if after.tag in ("det", "poss", "pron") or after.text in PLACEHOLDERS:
        return after.lower != "that" or share > 0.5
    if after.lower == "of":
        return share > 0.8
    if after.tag in ("prep", "adv", "conj"):
        return share > 0.2
    noun = after.entry.lemmas.get("plural", after.lower)
    if f"{head.lower}_{noun}" in listed("compound") and words.at(start + 2).tag == "mark":
        return head.lower in listed("light_verb") or (head.tag == "verb" and share > 0.75)
    if after.text.istitle() and head.text.istitle():
        return share > 0.75
    return share > 0.3 or ("ing" in head.entry.lemmas and share > 0.15)


def _has_clause(words: Words, start: int, activity: bool) -> bool:
    """Whether a finite verb follows something that can be its subject."""
    name_ends = set(find_names(words).values())
    for index in range(start + 1, len(words)):
        word, after = words[index], words.at(index + 1)
        back = index - 1
        while back > start and words[back].tag == "adv":
            back -= 1
        before = words[back]
        if word.tag == "wh" or word.lower == "that":
            return False
        if word.lower in ("i", "he", "she", "we", "they") and not activity and after.tag != "mark":
            return True
        if word.clitic and (word.lower != "'s" or before.tag in ("pron", "det", "adv") or after.tag == "det"):
            return True
        if before.tag in ("prep", "conj", "poss", "mark") or before.lower in ARTICLES:
            continue
        if word.tag == "aux":
            noun = (
                word.lower in ("can", "will", "might")
                and not words.at(words.past_adverbs(index + 1)).entry.verb
            )
            if not noun and (not activity or words[start].tag == "ing" or index == start + 1):
                return True
        elif not activity and _is_verb_of(before, word, after, back + 1 in name_ends, words[start]):
            return True
        elif (
            activity
            and index == start + 1
            and word.tag in ("present", "past")
            and after.tag not in ("noun", "plural")
        ):
            if (
                before.entry.share("noun", "ing") > 0.1
                and before.lower not in listed("light_verb")
                and before.entry.verb not in listed("light_verb")
            ):
                return True
    return False


def _is_verb_of(subject: Word, word: Word, after: Word, named: bool, head: Word) -> bool:
    proper = named or subject.tag == "pron" or subject.text in PLACEHOLDERS
    if not proper and subject.tag not in ("unknown", "det") and subject.entry.share("noun", "plural") < 0.15:
        return False
    if word.text[0].isupper() and not word.text.isupper() and after.tag == "mark":
        return False
    plural = subject.tag == "plural" or subject.lower in ("i", "you", "we", "they")
    share = word.entry.share("past", "verb" if plural else "present")
    if word.lower in listed("same_past") and after.tag != "mark":
        share = word.entry.share("verb")
    if proper or after.tag in ("det", "poss", "pron"):
        return share > 0.01
    sentence = head.text[0].isupper() or head.tag in ("det", "poss")
    if (
        word.tag == "past"
        and not sentence
        and word.lower.endswith(("ed", "en", "made"))
        and after.tag != "mark"
    ):
        return False  # "house made of wood", "sun dried tomato"
    if after.lower == "of":
        return share > 0.8
    return share > (0.1 if sentence and after.tag in ("prep", "adv") else 0.25 if plural or sentence else 0.6)


def concept_form(text: str) -> str:
    """A concept or activity as ConceptNet writes it: lower case, lemmatised, with no article."""
    words = text.strip().rstrip(".").split() if text.count(".") == 1 else text.split()
    if len(words) > 1 and words[0].lower() == "to" and Words(words[1])[0].entry.verb:
        del words[0]
    # A final "a" is a letter, as in "vitamin a".
    kept = [word for word in words[:-1] if word.lower() not in ARTICLES] + words[-1:]
    named = len(kept) > 1 and all(word.istitle() for word in kept) and kind_of(text) == "concept"
    return " ".join(_lemma(word, named) for word in kept) or text.strip()


def _lemma(text: str, named: bool) -> str:
    word, *rest = Words(text)
    if word.text in PLACEHOLDERS:
        return text
    if rest and [part.lower for part in rest] not in (["'s"], ["'"]):
        return text.lower()
    lemmas, lower = word.entry.lemmas, word.text.lower()
    if lower in listed("not_person") or lower in listed("common_name"):
        return lower
    if word.tag in ("plural", "present") or word.entry.share("plural") > 0.1:
        return lemmas.get("plural") or lemmas["present"]
    # An irregular past that is a word in its own right ("saw", "rose", "left") stays.
    if lower.endswith(("ing", "ed")) or not lemmas.keys() & {"noun", "verb", "adj"}:
        return lower if "verb" in lemmas else word.entry.verb or lower
    return lower
