"""Stream the similes of documents, as `gumption similes find` prints them."""

from collections.abc import Iterable, Iterator
from typing import Any

from gumption.batches import batched
from gumption.similes.finding.finder import Finder, Simile
from gumption.text.documents import Document, Sentence

_CHUNK = 4000  # sentences, of which a few hundred reach a model
_NO_CANDIDATE = Simile("like", 0, 0, 0.0, False).to_dict() | dict.fromkeys(
    ("pattern", "anchor_start", "anchor_end")
)


def scan(
    documents: Iterable[Document], finder: Finder, *, rejected: bool = False
) -> Iterator[dict[str, Any]]:
    """One record a simile; with `rejected`, one for each other candidate and each line that has none."""
    sentences = ((each, document.by_line) for document in documents for each in document.sentences())
    for chunk in batched(sentences, _CHUNK):
        found = finder.find([sentence.plain for sentence, _ in chunk], rejected=rejected)
        for (sentence, by_line), similes in zip(chunk, found, strict=True):
            records = [simile.to_dict() for simile in similes] or [_NO_CANDIDATE] * (rejected and by_line)
            yield from (_placed(record, sentence) for record in records)


def _placed(record: dict[str, Any], sentence: Sentence) -> dict[str, Any]:
    """Components are cut from the text as it is written, with any marks of stress."""
    parts = {
        name: sentence.text[record[f"{name}_start"] : record[f"{name}_end"]]
        for name in ("topic", "vehicle")
        if record[name]
    }
    place = {
        "document": sentence.document,
        "line": sentence.line,
        "start": sentence.start,
        "end": sentence.end,
    }
    return {"sentence": sentence.text, **record, **parts, **place}
