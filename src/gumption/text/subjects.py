"""What kind of subject a text is, and how ConceptNet would write it."""

import re
from typing import Literal

from gumption.text.lexicon import listed, look_up
from gumption.text.names import find_names
from gumption.text.verbs import stands_for_verb
from gumption.text.words import PLACEHOLDERS, Words, spell_placeholders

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
    if count > _LONGEST_TERM or re.search("[?!。？！]", text):
        return "event"
    if not count or not re.search("[A-Za-z]", text):  # in another script only length can tell
        return "event" if count > 2 or len(_UNSPACED_SCRIPT.findall(text)) > 4 else "concept"
    start = next(index for index, word in enumerate(words) if word.tag != "mark")
    names = find_names(words)
    activity = start not in names and _opens_with_verb(words, start)
    closed = words[-1].text == "." and count > (4 if activity else 2)
    # An order, or a sentence whose verb is hidden among commas, or someone called by name.
    long = count > 5 and ("," in text or (activity and words[start].tag != "ing"))
    called = start in names and words.at(names[start]).text == ","
    punctuated = words[start].text[0].isupper() and (closed or long or called)
    if punctuated or _is_utterance(words, start) or _has_clause(words, start, set(names.values()), activity):
        return "event"
    return "activity" if activity else "concept"


def _is_utterance(words: Words, start: int) -> bool:
    """Whether the opening words can only be said, not named."""
    head, after = words[start], words.at(start + 1)
    if head.text in PLACEHOLDERS:
        return after.lower != "'s"
    if head.tag == "intj" or head.lower == "thanks" or f"{head.lower}_{after.lower}" in listed("greeting"):
        return True
    if words[0].text[0] == "@" or (after.text == "," and head.tag in ("adv", "det", "verb")):
        return True
    if head.lower in _SUBJECT_PRONOUNS or head.tag in ("wh", "conj"):
        return after.tag != "mark" or after.clitic
    if head.tag == "aux" and (after.lower in _SUBJECT_PRONOUNS or head.lower.endswith("n't")):
        return (head.lower, after.lower) not in (("do", "it"), ("have", "it"))
    return head.text[0].isupper() and any(word.lower in ("me", "please") for word in words)


def _opens_with_verb(words: Words, start: int) -> bool:
    if words[start].lower == "to":
        return bool(words.at(start + 1).entry.verb)
    if words[start].tag == "adv" and words.at(start + 1).entry.share("verb", "ing", "aux") > 0.1:
        start += 1
    head, after = words[start], words.at(start + 1)
    share = head.entry.share("verb", "ing")
    if head.lower in ("have", "do", "be", "being", "having") or (share and words.at(start - 1).tag == "adv"):
        return True
    if not share:
        return head.tag in ("present", "past") and after.tag in ("det", "poss", "pron")
    if after.tag == "mark":
        return (share > 0.5 or head.lower in listed("gerund")) and not after.clitic
    if after.tag in ("det", "poss", "pron") or after.text in PLACEHOLDERS:
        return after.lower != "that" or share > 0.5
    if after.lower == "of":
        return share > 0.8
    if after.tag in ("prep", "adv", "conj"):
        return share > (0.02 if after.lower in ("up", "out", "off", "down", "away") else 0.35)
    noun = after.entry.singular or after.lower
    for verb in (head.lower, head.entry.verb):  # "drinking water" is a thing, "drink water" is not
        if f"{verb}_{noun}" in listed("verb_object"):
            return True
        if f"{verb}_{noun}" in listed("compound"):
            return head.entry.verb in listed("light_verb") and head.tag == "verb"
    if after.text.istitle() and head.text.istitle():
        return head.entry.verb in listed("light_verb")
    return share > 0.35 or ("ing" in head.entry.lemmas and share > 0.15)


def _has_clause(words: Words, start: int, name_ends: set[int], activity: bool) -> bool:
    """Whether a finite verb follows something that can be its subject."""
    head, subject = words[start], start
    for index in range(start + 1, len(words)):
        if words[index - 1].tag != "adv":
            subject = index - 1
        before, word, after = words[subject], words[index], words.at(index + 1)
        if word.tag == "wh" or (word.lower == "that" and before.tag in ("noun", "plural", "pron")):
            return False
        if word.clitic and (word.lower != "'s" or stands_for_verb(words, index)):
            return not activity
        if word.lower in ("i", "he", "she", "we", "they") and after.tag != "mark":
            return not activity
        if before.tag in ("prep", "conj", "poss", "mark") or before.lower in ARTICLES:
            continue
        if word.tag == "aux":  # but "tin can", "free will"
            found = word.lower not in ("can", "will", "might") or bool(
                words.at(words.past_adverbs(index + 1)).entry.verb
            )
            found = found and (not activity or head.tag == "ing" or index == start + 1)
        elif activity:  # "smoking kills", but not "getting married"
            found = (
                index == start + 1 and word.tag in ("present", "past") and after.tag not in ("noun", "plural")
            )
            found = (
                found
                and head.entry.share("noun", "ing") > 0.1
                and head.entry.verb not in listed("light_verb")
            )
        else:
            named = subject + 1 in name_ends or before.text in PLACEHOLDERS or before.tag == "pron"
            found = _is_verb_of(words, start, subject, index, named)
        if found:
            return True
    return False


def _is_verb_of(words: Words, start: int, subject: int, index: int, named: bool) -> bool:
    """Whether the word at `index` is a verb of the one at `subject`, rather than more of a noun phrase."""
    head, noun, word, after = words[start], words[subject], words[index], words.at(index + 1)
    nominal = (
        noun.tag == "unknown" or noun.lower in ("this", "that") or noun.entry.share("noun", "plural") > 0.15
    )
    if not (named or nominal) or (word.text.istitle() and after.tag == "mark"):
        return False
    joined = any(earlier.lower == "and" for earlier in words[start if named else subject - 1 : subject])
    plural = noun.tag == "plural" or joined
    base = plural or (word.lower in listed("same_past") and after.tag != "mark")
    share = word.entry.share("past", "verb" if base else "present")
    if named or after.tag in ("det", "poss", "pron") or after.text in PLACEHOLDERS:
        return share > 0
    sentence = head.text[0].isupper() or head.tag in ("det", "poss")
    if word.tag == "past" and not sentence and word.lower.endswith(("ed", "en", "made")):
        return after.tag == "mark"  # "house made of wood", "sun dried tomato"
    if after.lower == "of":
        return share > 0.8
    if head.lower in ("a", "an") and word.lower.endswith("s") and words[start + 1].lower != "few":
        return share > 0  # "a" takes no plural
    if sentence and (after.tag in ("prep", "adv") or noun.lower in listed("animate") or noun.tag == "plural"):
        return share > 0.04
    if not sentence and after.tag == "mark" and "plural" in word.entry.lemmas:
        return False  # "dog treats", "bus stops"
    return share > (0.25 if plural or sentence else 0.6)


def concept_form(text: str) -> str:
    """A concept or activity as ConceptNet writes it: lower case, lemmatised, with no article."""
    words = text.strip().rstrip(".").split() if text.count(".") == 1 else text.split()
    if len(words) > 1 and words[0].lower() == "to" and look_up(words[1].lower()).verb:
        del words[0]
    # A final "a" is a letter, as in "vitamin a".
    kept = [word for word in words[:-1] if word.lower() not in ARTICLES] + words[-1:]
    return " ".join(map(_lemma, kept)) or text.strip()


def _lemma(text: str) -> str:
    word, *rest = Words(text)
    if word.text in PLACEHOLDERS:
        return text
    if rest and [part.lower for part in rest] not in (["'s"], ["'"]):
        return text.lower()
    lemmas, lower = word.entry.lemmas, word.text.lower()
    if word.lower in listed("common_name") and not rest and text.istitle():
        return lower
    if word.entry.singular:
        return lemmas.get("plural", word.entry.singular)
    # An irregular past that is a word in its own right ("saw", "rose", "left") stays.
    if lower.endswith(("ing", "ed")) or not lemmas.keys() & {"noun", "verb", "adj"}:
        return lower if "verb" in lemmas else word.entry.verb or lower
    return lower
