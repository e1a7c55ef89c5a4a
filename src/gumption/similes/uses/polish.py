"""Rewrite a literal sentence with a simile."""

import re
from collections.abc import Callable, Mapping, Sequence

from gumption.similes.nouns import agreeing, singular
from gumption.similes.properties.words import adjective_of
from gumption.similes.uses.records import Form, Polished, Rewrite, Suggested
from gumption.similes.uses.slots import Slot, slots
from gumption.similes.uses.suggest import Request
from gumption.similes.uses.wording import Shape, written
from gumption.syntax.parser import Parser
from gumption.text.documents import Document

_MARKED = re.compile(r"\[([^\W\d_][^\[\]]{0,80})\]")
_TRIED = 3  # words, until one has a vehicle
_OFTEN_COMPARED = 5  # statements in the base, from which a word reads well in "as _ as"


def polish(
    text: str,
    parser: Parser,
    suggest: Callable[[Request], Sequence[Suggested]],
    stated: Mapping[str, int],
    *,
    form: Form,
    fresh: bool,
) -> Polished:
    """One simile goes into the text: at the words in square brackets, or else where it suits best."""
    mark = _MARKED.search(text)
    plain = text[: mark.start()] + mark[1] + text[mark.end() :] if mark else text
    places = _places(plain, parser, (mark.start(), mark.end() - 2) if mark else None)
    for start, slot in places[:_TRIED]:
        vehicles = suggest(Request(slot.word, slot.topic, slot.lead, avoid=slot.sentence, fresh=fresh))
        usual = stated.get(adjective_of(slot.word), 0) >= _OFTEN_COMPARED
        shape: Shape = form if form != "auto" else "as" if usual else "added"
        rewrites: dict[str, Rewrite] = {}
        for each in vehicles:
            keep = slot.plural or each.cliche  # "as hard as nails"
            phrase = agreeing(each.phrase if keep else singular(each.phrase), plural=slot.plural)
            new = plain[:start] + written(slot, phrase, shape) + plain[start + len(slot.sentence) :]
            rewrites.setdefault(new, Rewrite(new, each.score, phrase, each.source))
        if rewrites:
            return Polished(text, slot.word, tuple(rewrites.values()))
    if places:
        return Polished(text, places[0][1].word, note=f'No vehicle was found for "{places[0][1].word}".')
    return Polished(text, note="Nothing to polish: no adjective or adverb here can take a simile.")


def _places(text: str, parser: Parser, marked: tuple[int, int] | None) -> list[tuple[int, Slot]]:
    """The slots of all the sentences, the best first, each with its sentence's offset."""
    sentences = [
        each for each in Document.of(text).sentences() if not marked or each.start <= marked[0] < each.end
    ]
    found = [
        (each.start, slot)
        for each, tree in zip(sentences, parser.parse([each.source for each in sentences]), strict=True)
        for slot in slots(each.source, tree, marked and (marked[0] - each.start, marked[1] - each.start))
    ]
    return sorted(found, key=lambda place: place[1].role == "attribute")
