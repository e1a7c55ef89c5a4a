"""Which names and pronouns mention a person, in which case, and who is the same as whom."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from gumption.text.lexicon import listed
from gumption.text.names import find_names, gender_of, is_title
from gumption.text.verbs import has_verb, is_finite, is_inverted, stands_for_verb
from gumption.text.words import Word, Words

Case = Literal["subject", "object", "possessive", "independent", "reflexive"]
CASES: tuple[Case, ...] = ("subject", "object", "possessive", "independent", "reflexive")
PRONOUNS = {
    "I": ("I", "me", "my", "mine", "myself"),
    "you": ("you", "you", "your", "yours", "yourself"),
    "we": ("we", "us", "our", "ours", "ourselves"),
    "he": ("he", "him", "his", "his", "himself"),
    "she": ("she", "her", "her", "hers", "herself"),
    "they": ("they", "them", "their", "theirs", "themselves"),
}
_FORMS: dict[str, tuple[str, Case]] = {
    form.lower(): (pronoun, case)
    for pronoun, forms in PRONOUNS.items()
    for form, case in reversed(list(zip(forms, CASES, strict=True)))
} | {"u": ("you", "subject"), "ur": ("you", "possessive"), "yourselves": ("you", "reflexive")}
_REMEMBERED = 8  # how many people back a name or pronoun can reach


@dataclass(eq=False)
class Referent:
    """A person in the text: `label` is the name as first written, or a key of `PRONOUNS`."""

    label: str
    gender: str = ""
    parts: set[str] = field(default_factory=set)
    title: str = ""


@dataclass(frozen=True, slots=True)
class Mention:
    """`words[start:end]`, with any possessive ending. `pronoun` is "" for a name."""

    start: int
    end: int
    case: Case
    pronoun: str = ""


def named(text: str, words: list[Word], people: Iterable[Referent]) -> Referent:
    """The first of `people` whom these words of `text` can name, or else a new person."""
    name = [word for word in words if word.lower[0] not in "'."]
    title = name[0].lower if len(name) > 1 and is_title(name[0]) else ""
    parts, gender = {word.lower for word in name[bool(title) :]}, gender_of(name)
    for known in people:
        overlaps = bool(known.parts) and (parts <= known.parts or known.parts <= parts)
        # "Mrs Lee" is neither "Mr Lee" nor "Tom Lee".
        differs = (title and known.title and title != known.title) or {gender, known.gender} == {"he", "she"}
        if overlaps and not (differs and (title or known.title)):
            known.parts |= parts
            return known
    return Referent(text[name[0].start : name[-1].end], gender, parts, title)


def is_joined(words: Words, start: int) -> bool:
    """Whether the word at `start` is the second half of a subject such as "Sam and I"."""
    if words.at(start - 1).lower != "and" or words.at(start + 1).clitic:
        return False
    for index in range(start - 2, start - 6, -1):
        word = words.at(index)
        if word.tag in ("mark", "conj", "wh") and not word.clitic:
            return index < start - 2
        if word.tag in ("aux", "verb", "present", "past", "prep") and not word.text.istitle():
            return False
        if word.lower in ("i", "we", "they") or (word.lower == "you" and index < start - 2):
            return False
    return False


def noun_mention(words: Words, start: int, end: int) -> Mention:
    """The mention made by a name or a placeholder at `words[start:end]`."""
    after, following = words.at(end), words.at(end + 1)
    if after.lower == "'s":
        if stands_for_verb(words, end):
            return Mention(start, end, "subject")
        return Mention(start, end + 1, "independent" if _ends_phrase(following) else "possessive")
    if after.lower == "'" and words[end - 1].lower[-1] == "s" and following.tag in ("noun", "plural", "adj"):
        return Mention(start, end + 1, "possessive")
    return Mention(start, end, "subject" if _is_subject(words, start, end) else "object")


def _is_subject(words: Words, start: int, end: int) -> bool:
    before, verb = words.at(start - 1), words.at(words.past_adverbs(end))
    if verb.clitic or is_inverted(words, start):
        return True
    if before.tag == "prep" and before.lower not in ("as", "after", "before", "until", "till"):
        return verb.tag == "aux" and before.lower in ("for", "up", "out", "down", "off")
    if verb.tag == "aux" and verb.lower not in ("do", "have"):
        return True
    governed = before.tag in ("verb", "present", "past", "ing", "aux") or before.lower in (
        "thanks",
        "help",
        "helps",
    )
    if governed and before.entry.verb not in listed("takes_clause") and before.lower != "like":
        return False
    if verb.lower == "and":
        return before.tag in ("mark", "conj", "wh")
    return is_finite(verb) or verb.entry.share("verb") > 0.02 or verb.lower in ("wanna", "gotta")


def pronoun_mention(words: Words, index: int) -> Mention | None:
    """The mention made by the word at `index`, if it is a personal pronoun."""
    word, after, end = words[index], words.at(index + 1), index + 1
    if word.lower not in _FORMS or _is_lookalike(words, index):
        return None
    pronoun, case = _FORMS[word.lower]
    if case == "subject" and pronoun in ("you", "we", "they") and after.lower in ("all", "both", "guys"):
        end += words.at(end + 1).tag not in ("det", "poss", "plural")  # "we all", but not "you all the money"
    if word.lower in ("you", "u"):
        case = "subject" if _is_subject(words, index, end) else "object"
    elif word.lower == "his" and _ends_phrase(after):
        case = "independent"
    elif word.lower == "her" and not _ends_phrase(after) and _owns(words, index):
        case = "possessive"
    return Mention(index, end, case, pronoun)


def _ends_phrase(word: Word) -> bool:
    """Whether a possessive before this word is left with nothing to own. "_" opens a blank or italics."""
    return word.tag in ("mark", "prep", "conj", "det", "poss", "pron", "wh", "aux") and word.text not in (
        "_",
        "“",
    )


def _is_lookalike(words: Words, index: int) -> bool:
    """Whether a pronoun's spelling is something else here: "the US", "World War I", "a mine", "thank you"."""
    before, word, after = words.at(index - 1), words[index], words.at(index + 1)
    if word.lower == "us" and before.lower == "the":
        return True
    if word.text in ("US", "U"):
        return not (before.text.isupper() and len(before.text) > 1)
    if word.lower == "i":
        numeral = (before.text.istitle() and not before.first) or (
            before.tag == "mark" and after.text in (".", ")")
        )
        return numeral and not _is_subject(words, index, index + 1)
    if word.lower == "mine":
        return before.tag in ("det", "poss", "adj", "noun") or before.lower == "to"
    if word.lower in ("you", "u"):
        thanks = before.lower == "thank" and words.at(index - 2).tag in ("mark", "intj")
        filler = after.lower in ("know", "see") and words.at(index + 2).text == "," and before.tag != "aux"
        return thanks or filler
    return word.lower == "my" and _ends_phrase(after)


def _owns(words: Words, index: int) -> bool:
    """Whether "her" at `index` is a possessive."""
    after, following = words.at(index + 1), words.at(index + 2)
    if words.at(index - 1).entry.verb in listed("takes_bare_verb") and after.entry.share("verb", "ing") > 0.4:
        return False
    if after.lower in ("back", "home"):
        return words.at(index - 1).tag == "prep" or words.at(index - 1).entry.verb in (
            "hurt",
            "turn",
            "leave",
            "sell",
        )
    if after.tag in ("adj", "adv", "past") and after.entry.share("noun", "plural") < 0.25:
        return (
            following.tag in ("noun", "plural", "adj", "unknown")
            or following.text == ","
            or after.lower == "own"
        )
    return True


class _Discourse:
    """The people met so far, read left to right."""

    def __init__(self, text: str, words: Words) -> None:
        self.text, self.words = text, words
        self.speakers = {pronoun: Referent(pronoun) for pronoun in ("I", "you", "we")}
        self.recent: list[Referent] = []
        self.subject: Referent | None = None
        self.noun_subject = False  # the clause is about "the doctor" or "a dog"
        self.noun_seen = False
        self.plural_seen = False

    def note_noun(self, index: int) -> None:
        """Remember a noun that a later pronoun may stand for."""
        word, before = self.words[index], self.words.at(index - 1)
        if word.tag == "plural":
            self.plural_seen |= not (
                before.text.istitle() and "present" in word.entry.lemmas and self.subject
            )
        elif word.tag == "noun" and word.lower in listed("animate") and has_verb(self.words, index + 1):
            self.subject, self.noun_subject, self.noun_seen = None, True, True

    def resolve(self, mention: Mention) -> tuple[Mention, Referent | None]:
        if not mention.pronoun:
            name = self.words[mention.start : mention.end]
            referent: Referent | None = named(self.text, name, self.recent)
        elif mention.pronoun in self.speakers:
            referent = self.speakers[mention.pronoun]
        else:
            if mention.pronoun == "she" and mention.case == "possessive" and self._receives(mention):
                mention = replace(mention, case="object")
            referent = self._third(mention)
        if referent and referent.label not in self.speakers and referent not in self.recent:
            self.recent = [*self.recent[-_REMEMBERED:], referent]
        infinitive = self.words.at(mention.end).lower == "to" and self.words.at(mention.end + 1).tag == "verb"
        if mention.case == "subject" or (mention.case == "object" and infinitive):
            self.subject, self.noun_subject = referent, referent is None
        self.plural_seen |= is_joined(self.words, mention.start)
        return mention, referent

    def _receives(self, mention: Mention) -> bool:
        """Whether "her" is the one who is given something, as in "Tom gives her flowers"."""
        gives = self.words.at(mention.start - 1).entry.verb in listed("gives")
        recipient = any(self.words.at(mention.end + ahead).lower == "to" for ahead in (1, 2))
        return gives and not recipient and not (self.subject and self._fits(self.subject, "she"))

    def _fits(self, referent: Referent, pronoun: str) -> bool:
        if pronoun == "they" or referent.label in self.speakers:
            return referent.label == pronoun
        return referent.gender in (pronoun, "")

    def _third(self, mention: Mention) -> Referent | None:
        """Who "he", "she" or "they" is; None when a noun or a group seems to be meant."""
        pronoun, subject = mention.pronoun, self.subject
        before = self.words.at(mention.start - 1).lower
        own = mention.case != "object" or before in (
            "behind",
            "around",
            "before",
            "beside",
        )  # may be the subject
        if own and self.noun_subject and mention.case != "subject" and pronoun != "they":
            return next((known for known in self.recent if known.gender == pronoun), None)
        others = [known for known in self.recent if known is not subject]
        candidates = [subject, *others] if own and subject else others
        fitting = [known for known in candidates if self._fits(known, pronoun)]
        if fitting:
            sure = [known for known in fitting if known.gender == pronoun]
            referent = (
                sure[0] if sure and mention.case in ("subject", "object") and len(others) < 3 else fitting[0]
            )
            referent.gender = pronoun
            return referent
        if pronoun == "they":
            if mention.case == "possessive" and subject and subject.parts and not self.plural_seen:
                return subject if len(self.recent) == 1 else None
            if self.plural_seen or len(self.recent) > 1 or mention.case != "subject":
                return None
        elif self.noun_seen and (own or not self.noun_subject):
            return None
        return Referent(pronoun, pronoun)


def find_mentions(text: str, words: Words) -> list[tuple[Mention, Referent]]:
    """Every mention of a person, in order."""
    names, discourse = find_names(words), _Discourse(text, words)
    found, index = [], 0
    while index < len(words):
        mention = (
            noun_mention(words, index, names[index]) if index in names else pronoun_mention(words, index)
        )
        if mention:
            mention, referent = discourse.resolve(mention)
            if referent:
                found.append((mention, referent))
            index = mention.end
        else:
            discourse.note_noun(index)
            index += 1
    return found
