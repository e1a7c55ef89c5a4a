"""Speed of reading documents on one core: python benchmarks/documents.py DATA [EVERY]"""

import json
import re
import sys
import time
from pathlib import Path

from gumption.text.documents import read_documents

if __name__ == "__main__":
    books = sorted(Path(sys.argv[1], "books").iterdir())[:: int(sys.argv[2]) if sys.argv[2:] else 10]
    for name, keep in {"all": None, "like": re.compile(r"like\b").search}.items():
        start, characters, sentences = time.process_time(), 0, 0
        for document in read_documents(books):
            characters += document.length
            sentences += sum(1 for _ in document.sentences(keep))
        speed = round(characters / 1e6 / (time.process_time() - start), 1)
        print(json.dumps({"keep": name, "books": len(books), "sentences": sentences, "mb_per_second": speed}))
