"""Topics that the tags round a comparison give away, however the far parts of the tree are attached."""

from collections.abc import Iterator
from itertools import takewhile

from gumption.similes.finding.comparison import Comparison, is_definite
from gumption.similes.finding.phrases import FINITE, Phrase, is_noun, is_word, lemma, lower
from gumption.similes.finding.wordlists import CAUSING, HANDLING, HAVING, RELATIVES, SUBJECTS, TIMES
from gumption.text.lexicon import listed


def _activity(at: Comparison) -> Iterator[Phrase]:
    """The first gerund in "reading this book is like wading", where parsers often lose their way."""
    before = at.reading.preceding(at.first, 12)
    verb = next((n for n, word in enumerate(before[:3]) if word.label in FINITE), None)
    if verb is not None and at.is_activity():
        run = takewhile(lambda word: is_word(word) and word.label not in FINITE, before[verb + 1 :])
        words = list(run)[::-1]
        first = next((n for n, word in enumerate(words) if word.label == "VBG"), None)
        if first is not None and not (first and words[first - 1].label.startswith(("DT", "NN", "JJ", "PRP"))):
            yield Phrase(words[first:], words[first])


def _adjacent(at: Comparison) -> Iterator[Phrase | None]:
    """A subject with only its verb between it and the comparison. This needs the tags alone."""
    before = [at.first, *at.reading.preceding(at.first, 6)]
    verbs = list(takewhile(lambda word: word.label.startswith(("VB", "MD", "RB", "RP")), before[1:]))
    for word in before[len(verbs) + 1 :][:1]:
        phrase, finite = at.reading.noun_before(word), before[len(verbs)].label in FINITE
        opens = all(not is_word(each) for each in at.reading.preceding(phrase.words[0], 1))
        if lower(word) in RELATIVES and word.label != "DT" and finite:
            yield at.modified(word)
        elif lower(word) in SUBJECTS or (is_noun(word) and finite and opens):
            yield phrase


def _fronted(at: Comparison) -> Iterator[Phrase]:
    """The subject after an opening comparison: "and, like a witch on a broom, a cat flew in"."""
    before = at.reading.preceding(at.first, 2)
    spoken = [word for word in before if is_word(word)]
    if len(spoken) == 2 or any(lower(word) not in ("and", "but", "then", "for", "yet") for word in spoken):
        return
    ahead = list(takewhile(lambda word: word.label not in FINITE, at.reading.following(at.last, 16)))
    for start in [at.last, *(word for word in ahead if word.word == ",")]:
        phrase = at.reading.noun_after(start)
        if phrase and phrase.words[0] in ahead and phrase.words[0].label not in ("VBG", "VBN"):
            following = at.reading.following(at.reading.with_of(phrase).words[-1], 1)
            yield from (phrase for word in following if word.label in FINITE)


def _aside(at: Comparison) -> Iterator[Phrase | None]:
    """A comparison between a subject and its verb: "Death, like a parent, comes"."""
    before, after = at.before(), at.reading.following(at.last, 2)
    labels = [word.label for word in before[:1] + after]
    if labels[:2] == [",", ","] and labels[-1] in FINITE and len(before) > 1:
        relative = lower(before[1]) in RELATIVES
        phrase = at.modified(before[1]) if relative else at.reading.noun_before(before[1])
        if relative or (phrase and not at.is_object(phrase)):
            yield phrase


def _neighbour(at: Comparison) -> Iterator[Phrase]:
    """The noun just before the comparison, in "a face like a fist" and "wore it like a badge"."""
    before = at.before()
    apart = at.adjective and len(before) > 1 and before[0].word == ","
    before = before[apart:]
    if not before or not is_noun(before[0]) or lower(before[0]) in TIMES or at.first.label.startswith("VB"):
        return
    phrase = at.reading.noun_before(before[0])
    governor = next(iter(at.reading.preceding(phrase.words[0], 1)), None)
    word, label = (lemma(governor), governor.label) if governor else ("", "")
    indefinite = not is_definite(phrase.words[0])
    if word in ("as", "like"):  # the vehicle of the comparison before
        return
    if apart:
        described = lower(phrase.words[0]) in ("a", "an") or label == "," or before[0].label == "NNP"
    elif at.adjective:
        described = indefinite or label != "IN" or word == "with"
    else:
        listing = "," in [each.label for each in at.reading.preceding(phrase.words[0], 2)]
        owned = label == "," and phrase.words[0].label == "PRP$"  # "..., his hair like a hedge"
        described = owned or (indefinite and (word in HAVING or (listing and label in (",", "CC"))))
    if described or (label.startswith("VB") and word in HANDLING and not apart):
        yield phrase


def _caused(at: Comparison) -> Iterator[Phrase]:
    """The object that acts, in "set the trough rocking like a cradle"."""
    before = at.before()
    if len(before) > 1 and before[0].label in ("VB", "VBG", "VBN") and is_noun(before[1]):
        phrase = at.reading.noun_before(before[1])
        if any(lemma(word) in CAUSING for word in at.reading.preceding(phrase.words[0], 1)):
            yield phrase


def _speaker(at: Comparison) -> Iterator[Phrase | None]:
    """The subject after its verb, in: "Out!" cried Ivo, rushing at them like a bull."""
    before = at.reading.preceding(at.first, 20)
    verb = next((n for n, word in enumerate(before[:-1]) if word.label in FINITE), None)
    if verb and lower(before[verb]) in listed("quotes") and not is_word(before[verb + 1]):
        yield at.reading.noun_after(before[verb])


def _sibling(at: Comparison) -> Iterator[Phrase | None]:
    """The topic of the comparison before, in "clouds soft as pearl and warm as flame"."""
    before = at.reading.preceding(at.first, 8)
    run = list(takewhile(lambda word: not word.label.startswith("VB"), before))
    anchor = next((n for n, word in enumerate(run[:-1]) if lower(word) == "as"), None)
    if at.adjective and anchor and run[0].label in ("CC", ",") and run[anchor + 1].label == "JJ":
        yield from _neighbour(Comparison(at.reading, run[anchor + 1], at.last, True))


NEARBY_RULES = (_activity, _adjacent, _fronted, _aside, _neighbour, _caused, _speaker, _sibling)
