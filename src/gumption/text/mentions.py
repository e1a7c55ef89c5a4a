"""Which names and pronouns mention a person, in which case, and who is the same as whom."""

from dataclasses import dataclass, field
from typing import Literal

from gumption.text.lexicon import listed
from gumption.text.names import find_names, gender_of
from gumption.text.verbs import is_finite, is_inverted
from gumption.text.words import Words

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


def is_joined(words: Words, start: int) -> bool:
    """Whether the word at `start` is the second half of a subject such as "Sam and I"."""
    if words.at(start - 1).lower != "and":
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
        verbal = following.tag == "det" or following.lower in ("not", "been", "got", "going", "gonna", "here")
        if verbal and following.lower not in ("every", "many", "few"):
            return Mention(start, end, "subject")
        alone = following.tag in ("prep", "conj") or (following.tag == "mark" and following.text != "_")
        return Mention(start, end + 1, "independent" if alone else "possessive")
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
    if before.tag in ("verb", "present", "past", "ing", "aux") or before.lower in ("thanks", "help", "helps"):
        if before.entry.verb not in listed("takes_clause") and before.lower != "like":
            return False
    if verb.lower == "and":
        return before.tag in ("mark", "conj", "wh")
    return is_finite(verb) or verb.entry.share("verb") > 0.02 or verb.lower in ("wanna", "gotta")


def pronoun_mention(words: Words, index: int) -> Mention | None:
    """The mention made by the word at `index`, if it is a personal pronoun."""
    word = words[index]
    if word.lower not in _FORMS:
        return None
    before, after = words.at(index - 1), words.at(index + 1)
    pronoun, case = _FORMS[word.lower]
    closes = after.tag in ("mark", "prep", "conj", "det", "poss", "pron", "wh", "aux") and after.text != "_"
    if word.text in ("US", "U") and not before.text.isupper():
        return None
    if word.lower == "i" and not _is_subject(words, index, index + 1):
        if before.text.istitle() and not before.first or after.text in (".", ")") and before.tag == "mark":
            return None  # a numeral
    if word.lower == "mine" and before.tag in ("det", "poss", "adj", "noun"):
        return None
    if word.lower == "my" and closes:
        return None
    if word.lower in ("you", "u"):
        thanks = before.lower == "thank" and words.at(index - 2).tag in ("mark", "intj", "conj", "adv")
        if thanks or (
            after.lower in ("know", "see") and words.at(index + 2).text == "," and before.tag != "aux"
        ):
            return None
        case = "subject" if _is_subject(words, index, index + 1) else "object"
    elif word.lower == "his" and closes:
        case = "independent"
    elif word.lower == "her" and not closes and _owns(words, index):
        case = "possessive"
    return Mention(index, index + 1, case, pronoun)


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
        word, before = self.words[index], self.words.at(index - 1)
        if word.tag == "plural" and not (
            self.subject and before.text.istitle() and "present" in word.entry.lemmas
        ):
            self.plural_seen = True
        elif word.lower in listed("animate") and word.tag == "noun" and before.entry.verb != "be":
            if is_finite(self.words.at(self.words.past_adverbs(index + 1)), share=0.1):
                self.subject, self.noun_subject, self.noun_seen = None, True, True

    def resolve(self, mention: Mention) -> tuple[Mention, Referent | None]:
        if not mention.pronoun:
            referent: Referent | None = self._named(mention)
        elif mention.pronoun in self.speakers:
            referent = self.speakers[mention.pronoun]
        else:
            gives = self.words.at(mention.start - 1).entry.verb in (
                "give",
                "lend",
                "hand",
                "send",
                "buy",
                "bring",
                "offer",
                "teach",
                "owe",
            )
            if mention.case == "possessive" and mention.pronoun == "she" and gives and self.subject:
                if not self._fits(self.subject, "she"):
                    mention = Mention(mention.start, mention.end, "object", "she")
            referent = self._third(mention)
        if referent and referent.label not in self.speakers and referent not in self.recent:
            self.recent = [*self.recent[-_REMEMBERED:], referent]
        infinitive = self.words.at(mention.end).lower == "to" and self.words.at(mention.end + 1).tag == "verb"
        if mention.case == "subject" or (mention.case == "object" and infinitive):
            self.subject, self.noun_subject = referent, referent is None
        self.plural_seen |= is_joined(self.words, mention.start)
        return mention, referent

    def _named(self, mention: Mention) -> Referent:
        name = [word for word in self.words[mention.start : mention.end] if word.lower[0] not in "'."]
        title = name[0].lower if name[0].lower in listed("title") else ""
        parts, gender = {word.lower for word in name[bool(title) :]}, gender_of(name)
        for known in self.recent:
            if known.parts and (parts <= known.parts or known.parts <= parts):
                if title == known.title or not (
                    title and (known.title or (gender and known.gender != gender))
                ):
                    known.parts |= parts
                    return known
        return Referent(self.text[name[0].start : name[-1].end], gender, parts, title)

    def _fits(self, referent: Referent, pronoun: str) -> bool:
        if pronoun == "they" or referent.label in self.speakers:
            return referent.label == pronoun
        return referent.gender in (pronoun, "")

    def _third(self, mention: Mention) -> Referent | None:
        """Who "he", "she" or "they" is; None when a noun or a group seems to be meant."""
        pronoun, subject = mention.pronoun, self.subject
        own = mention.case != "object" or self.words.at(mention.start - 1).lower in (
            "behind",
            "around",
            "before",
            "beside",
        )
        if own and self.noun_subject and pronoun != "they" and mention.case != "subject":
            if not any(known.gender == pronoun for known in self.recent):
                return None
        candidates = (
            [subject, *self.recent] if own and subject else [r for r in self.recent if r is not subject]
        )
        fitting = [known for known in candidates if self._fits(known, pronoun)]
        if fitting:
            sure = [known for known in fitting if known.gender == pronoun]
            referent = sure[0] if sure and mention.case == "object" else fitting[0]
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
