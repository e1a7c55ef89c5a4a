"""Between the user's words and those that the model was trained on."""

import re
import unicodedata
from dataclasses import dataclass

from gumption.knowledge.relations import CONCEPTUAL, SOCIAL
from gumption.text.people import Cast, mask_people
from gumption.text.subjects import concept_form, kind_of
from gumption.text.words import spell_placeholders

LONGEST_READ = 20_000  # characters; far more than any prompt holds
_INVISIBLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff\u200b\ufeff]")
_SPACED_CLITIC = re.compile(r" ' (?=(?:s|t|d|m|re|ve|ll)\b)")  # as GPT-1's tokeniser writes it


def tidy(text: str) -> str:
    """One line, with single spaces and composed accents."""
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub(" ", text)).split())


def plain_object(text: str) -> str:
    """An object as the commonsense graphs are trained on: lower case but for PersonX, no full stop."""
    joined = _SPACED_CLITIC.sub("'", text.lower().replace("’", "'"))
    return spell_placeholders(joined).rstrip(". ") or text


@dataclass(frozen=True)
class Wording:
    """A subject as the model reads it, and the way of its objects there and back.

    With no `cast`, all text passes as it is.
    """

    subject: str
    cast: Cast | None = None

    def to_model(self, text: str) -> str:
        text = tidy(text)
        return plain_object(self.cast.mask(text)) if self.cast else text

    def to_user(self, text: str) -> str:
        text = tidy(text)
        return self.cast.restore(plain_object(text)) if self.cast else text


def style_of(relation: str) -> str:
    """How subjects are written for a relation. A user's own relations have no conventions."""
    return "social" if relation in SOCIAL else "conceptual" if relation in CONCEPTUAL else "verbatim"


def word(subject: str, style: str) -> Wording:
    subject = tidy(subject)[:LONGEST_READ]
    if style == "verbatim":
        return Wording(subject)
    if style == "conceptual" and kind_of(subject) != "event":
        return Wording(concept_form(subject) or subject, Cast(subject))
    cast = mask_people(subject.replace("’", "'"))
    return Wording(cast.text.rstrip(". ") or cast.text, cast)
