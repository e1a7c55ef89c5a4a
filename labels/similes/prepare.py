"""Write the seed and the corpus of the bundled detectors, and the files that they are measured on.

python labels/similes/prepare.py DATA FOLDER
"""

import csv
import gzip
import hashlib
import json
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from gumption.similes.finding.labels import meant
from gumption.similes.finding.patterns import Candidate, candidates
from gumption.text.documents import Document, read_documents

HERE = Path(__file__).parent
HELD_OUT = ("bram-stoker", "edith-wharton", "hector-hugh-munro", "joseph-conrad", "l-m-montgomery", "o-henry",
            "sinclair-lewis", "thomas-hardy", "virginia-woolf", "zane-grey")  # fmt: skip
MSD_SIMILES, MSD_LITERAL = "msd/English_similes-3576.txt", "msd/English_Literal-4570.txt"
Row = tuple[Candidate, int]


def key(candidate: Candidate) -> str:
    """A digest of the words round an anchor, so that a label needs no copy of its text."""
    before, after = (
        re.findall("[a-z]+", text.lower())
        for text in (candidate.sentence[: candidate.start], candidate.sentence[candidate.start :])
    )
    return hashlib.sha256(" ".join(before[-3:] + after[:4]).encode()).hexdigest()[:10]


def table(path: Path) -> list[dict[str, str]]:
    dialect = {"delimiter": "\t", "quoting": csv.QUOTE_NONE} if path.suffix != ".csv" else {}
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, **dialect))


def sentences_of(data: Path, source: str) -> Iterable[str]:
    if source == "scope":
        with gzip.open(data / "similes/scope/weak_simile.txt.gz", "rt", encoding="utf-8") as file:
            return file.read().split("\n")
    documents = read_documents(data / "books" / f"{source}.txt.gz")
    return (sentence.plain for document in documents for sentence in document.sentences())


def joined(data: Path, name: str) -> Iterator[tuple[Candidate, dict[str, str]]]:
    """Each row of a label file, with the candidate that its key stands for."""
    labels: dict[str, dict[str, dict[str, str]]] = defaultdict(dict)
    for row in table(HERE / name):
        labels[row["source"]][row["key"]] = row
    for source, wanted in labels.items():
        patterns = sorted({row["pattern"] for row in wanted.values()})
        for sentence in sentences_of(data, source):
            for candidate in candidates(sentence, patterns):
                if row := wanted.pop(key(candidate), None):
                    yield candidate, row


def topics(data: Path) -> Iterator[dict]:
    """`heads` count words from the anchor. Any of them is right."""
    for each, row in joined(data, "topics.tsv"):
        words = list(re.finditer(r"[^\W_]+", each.sentence))
        anchor = sum(word.end() <= each.start for word in words)
        places = [anchor + int(n) for n in row["heads"].split() if n != "none"]
        if all(0 <= place < len(words) for place in places):
            topic = " ".join(words[place][0] for place in places)
            yield {"sentence": each.sentence, "anchor": each.start, "topic": topic, "source": row["source"]}


def public(similes: Path) -> Iterator[Row]:
    """The metaphors and literal sentences of Jankowiak, and the similes that end the narratives."""
    for line in (similes / "jankowiak/jankowiak.jsonl").read_text("utf-8").splitlines():
        triple = json.loads(line)
        for sentence, label in zip(triple["sentences"], triple["labels"], strict=True):
            yield from ((each, label - 1) for each in meant(sentence, "be") if label)
    lines = (similes / "narrative/train.jsonl").read_text("utf-8").splitlines()
    for narrative in {row["simile"]: row["narrative"] for row in map(json.loads, lines)}.values():
        *_, last = Document.of(narrative).sentences()
        yield from ((each, 1) for each in meant(last.text, "like")[-1:])


def measured_on(similes: Path) -> dict[str, list[dict]]:
    """MSD's "like" rows, and the gold components. The component rules were written on the "dev" files."""
    msd = {
        "simile": [row for row in table(similes / MSD_SIMILES) if row["Comparator"].split()[-1] == "like"],
        "literal": [row for row in table(similes / MSD_LITERAL) if re.search(r"\blike\b", row["Response"])],
    }
    texts = {(name, row["Index"]): row["Response"] for name, rows in msd.items() for row in rows}
    relabelled = {(row["msd_file"], row["index"]): row["label"] for row in table(HERE / "forum.tsv")}
    spans = [{"sentence": r["Response"], "topic": r["Source"], "vehicle": r["Target"]} for r in msd["simile"]]
    gold = table(similes / "maps_kb/component_extraction/component_extraction_labeled.csv")
    return {
        "msd": [{"sentence": text, "pattern": "like", "label": name} for (name, _), text in texts.items()],
        "forum": [{"sentence": texts[row], "pattern": "like", "label": y} for row, y in relabelled.items()],
        "msd-components-dev": spans[::8],
        "msd-components-test": [row for number, row in enumerate(spans) if number % 8],
        "gold-components-dev": gold[:134],
        "gold-components-test": gold[134:],
    }


def main(data: Path, folder: Path) -> None:
    (folder / "books").mkdir(parents=True, exist_ok=True)
    judged = ((each, int(row["label"])) for each, row in joined(data, "judged.tsv"))
    examples = (*judged, *public(data / "similes"))
    seed = [{"sentence": each.sentence, "anchor": each.start, "label": label} for each, label in examples]
    for name, rows in {"seed": seed, "topics": topics(data), **measured_on(data / "similes")}.items():
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")
    books = [path for path in sorted(data.glob("books/*.gz")) if not path.name.startswith(HELD_OUT)]
    for book in books[::10]:
        (folder / "books" / book.name).write_bytes(book.read_bytes())


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
