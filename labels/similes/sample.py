"""Draw similes from authors left out of training, and count the verdicts of `checked.tsv` on such a draw.

Any change to the patterns or the detectors changes the draw.

python labels/similes/sample.py DATA > sample.jsonl
"""

import json
import random
import sys
from collections import Counter
from pathlib import Path

from prepare import HELD_OUT, HERE, key, table

from gumption.similes.finding.components import extract
from gumption.similes.finding.finder import Finder
from gumption.similes.finding.patterns import PATTERNS, candidates
from gumption.text.documents import read_documents

SIZES = {"like": 200, "as": 200, "be": 50}


def main(data: Path) -> None:
    chance, finder = random.Random(0), Finder.open(patterns=PATTERNS)
    shelves = [sorted(data.glob(f"books/{author}--*")) for author in HELD_OUT]
    for count in (2, 2, 3):  # the first two draws were studied while writing the rules and the chooser
        books = [book for shelf in shelves for book in chance.sample(shelf, min(count, len(shelf)))]
        shelves = [sorted(set(shelf) - set(books)) for shelf in shelves]
    sentences = (sentence for document in read_documents(books) for sentence in document.sentences())
    pool = [(s.document, each) for s in sentences for each in candidates(s.plain) if each.plausible]
    chance.shuffle(pool)
    for pattern, size in SIZES.items():
        waiting, accepted = [pair for pair in pool if pair[1].pattern == pattern], []
        while waiting and len(accepted) < size:
            batch, waiting = waiting[:100], waiting[100:]
            scores = finder.detectors([each for _, each in batch])
            accepted += [
                pair for pair, p in zip(batch, scores, strict=True) if p >= finder.thresholds[pattern]
            ]
        parts = finder.components([each for _, each in accepted[:size]])
        by_rules = extract(list(parts), finder.parser.parse)
        for book, each in accepted[:size]:
            found, source = parts[each], Path(book).name.removesuffix(".txt.gz")
            record = {"source": source, "key": key(each), "pattern": pattern}
            texts = {
                "topic": found.topic and found.topic.text,
                "vehicle": found.vehicle and found.vehicle.text,
            }
            ruled = by_rules[each].topic
            texts["topic_by_rules"] = ruled and ruled.text
            print(json.dumps({**record, "sentence": each.sentence, "anchor": each.start, **texts}))
    verdicts = Counter((row["pattern"], row["verdict"]) for row in table(HERE / "checked.tsv"))
    print(dict(sorted(verdicts.items())), file=sys.stderr)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
