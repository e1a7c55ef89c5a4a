"""People to PersonX, PersonY and PersonZ, and back."""

import re
from dataclasses import dataclass

from gumption.text.lexicon import look_up
from gumption.text.mentions import (
    CASES,
    PRONOUNS,
    Mention,
    find_mentions,
    is_joined,
    noun_mention,
    pronoun_mention,
)
from gumption.text.verbs import Agreement, agree
from gumption.text.words import PLACEHOLDERS, Words, rewrite, spell_placeholders

# Not "someone": models write that themselves, and `mask` could not tell it from a restored placeholder.
_STRANGERS = ("somebody", "somebody else", "a third person")
AGREEMENT: dict[str, Agreement] = {"I": "I", "you": "they", "we": "they", "they": "they"}
# These are commoner in generated objects than the placeholders that restore to them.
_KEPT_IN_OBJECTS = frozenset(
    {("he", "possessive"), ("she", "possessive"), ("they", "possessive"), ("they", "subject")}
)
_PLACEHOLDER = re.compile("|".join(PLACEHOLDERS))


@dataclass(frozen=True)
class Cast:
    """A subject as the model reads it, and the people behind its placeholders.

    `people` holds a name or a subject pronoun for PersonX, PersonY and PersonZ, as far as there are
    any. It is None when the subject came with placeholders of its own.
    """

    text: str
    people: tuple[str, ...] | None = None

    def restore(self, phrase: str) -> str:
        """Put the people back into a generated object."""
        phrase = spell_placeholders(phrase)
        if self.people is None or not _PLACEHOLDER.search(phrase):
            return phrase
        words, labels, edits = Words(phrase), self._labels(), []
        for index, word in enumerate(words):
            if (label := labels.get(word.text)) in PRONOUNS:
                mention = noun_mention(words, index, index + 1)
                form = PRONOUNS[label][CASES.index(mention.case)]
                edits += _replace(words, mention, form, "it", AGREEMENT.get(label, "it"))
        plain = {key: PRONOUNS[label][1] if label in PRONOUNS else label for key, label in labels.items()}
        return _PLACEHOLDER.sub(lambda match: plain[match[0]], rewrite(phrase, edits))

    def mask(self, phrase: str) -> str:
        """Write an object as the model would under this subject: the inverse of `restore`."""
        phrase = spell_placeholders(phrase)
        if self.people is None:
            return phrase
        placeholders = {label: key for key, label in reversed(self._labels().items())}
        words, edits = Words(phrase), []
        for index in range(len(words)):
            mention = pronoun_mention(words, index)
            if (
                not mention
                or mention.case == "reflexive"
                or (mention.pronoun, mention.case) in _KEPT_IN_OBJECTS
            ):
                continue
            if mention.pronoun in placeholders:
                edits += _mask(words, mention, placeholders[mention.pronoun])
        phrase = rewrite(phrase, edits)
        names = _spellings({label: key for label, key in placeholders.items() if label not in PRONOUNS})
        if not names:
            return phrase
        pattern = "|".join(re.escape(name) for name in sorted(names, key=len, reverse=True))
        return re.sub(rf"(?<!\w)(?:{pattern})(?!\w)", lambda match: names[match[0]], phrase)

    def _labels(self) -> dict[str, str]:
        return dict(zip(PLACEHOLDERS, (*(self.people or ()), *_STRANGERS), strict=False))


def mask_people(text: str) -> Cast:
    """Replace the first three people in `text` by placeholders, in order of appearance."""
    spelled = spell_placeholders(text)
    if _PLACEHOLDER.search(spelled):
        return Cast(spelled)
    words = Words(text)
    mentions = find_mentions(text, words)
    people = list(dict.fromkeys(person for mention, person in mentions if mention.case != "reflexive"))
    placeholders = dict(zip(people, PLACEHOLDERS, strict=False))
    edits = [
        edit
        for mention, person in mentions
        if person in placeholders
        for edit in _mask(words, mention, placeholders[person])
    ]
    return Cast(rewrite(text, edits), tuple(person.label for person in placeholders))


def _spellings(placeholders: dict[str, str]) -> dict[str, str]:
    """Each name whole, in its parts and in lower case, but never as an ordinary word, to its placeholder."""
    short = {
        spelling: key
        for name, key in reversed(placeholders.items())
        if name not in _STRANGERS
        for part in (name, *name.split())
        for spelling in (part, part.lower())
        if len(part) > 2 and part[-1] != "." and (spelling[0].isupper() or look_up(spelling).tag == "unknown")
    }
    return short | placeholders


def _mask(words: Words, mention: Mention, placeholder: str) -> list[tuple[int, int, str]]:
    if mention.case == "reflexive":
        form = "themselves" if mention.pronoun in AGREEMENT else words[mention.start].text
    else:
        form = placeholder + ("'s" if mention.case in ("possessive", "independent") else "")
    return _replace(words, mention, form, AGREEMENT.get(mention.pronoun, "it"), "it")


def _replace(
    words: Words, mention: Mention, form: str, source: Agreement, target: Agreement
) -> list[tuple[int, int, str]]:
    edits = [(words[mention.start].start, words[mention.end - 1].end, form)]
    if mention.case == "subject" and not is_joined(words, mention.start):
        edits += agree(words, mention.start, mention.end, source, target)
    return edits
