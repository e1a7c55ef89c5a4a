"""What is known of an English word out of context: its parts of speech, its lemmas, the lists it is on."""

import gzip
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

_DATA = Path(__file__).with_name("data")
# Tag: WordNet part of speech, the form's rough share of that lemma's uses, (suffix, replacement) pairs.
_S = (("s", ""), ("es", ""), ("ies", "y"))
_FORMS = {
    "noun": ("n", 0.72, (("", ""),)),
    "plural": ("n", 0.28, (*_S, ("men", "man"))),
    "verb": ("v", 0.35, (("", ""),)),
    "present": ("v", 0.1, _S),
    "past": ("v", 0.4, (("ed", "e"), ("ed", ""), ("ied", "y"))),
    "ing": ("v", 0.15, (("ing", "e"), ("ing", ""))),
    "adj": ("a", 1.0, (("", ""),)),
    "graded": ("a", 0.05, (("er", ""), ("er", "e"), ("ier", "y"), ("est", ""), ("est", "e"), ("iest", "y"))),
    "adv": ("r", 1.0, (("", ""),)),
}
_AUXILIARY_LEMMAS = {
    **dict.fromkeys(("am", "is", "are", "was", "were"), "be"),
    **dict.fromkeys(("has", "have", "had"), "have"),
    **dict.fromkeys(("does", "do", "did"), "do"),
}


@dataclass(frozen=True, slots=True)
class Entry:
    """A word's readings by tag. `tag` is the likeliest, or "unknown"."""

    tag: str
    lemmas: dict[str, str]
    weights: dict[str, float]

    def share(self, *tags: str) -> float:
        """Roughly how often the word is used under one of these tags, from 0 to 1."""
        return sum(self.weights.get(tag, 0.0) for tag in tags) / (sum(self.weights.values()) or 1.0)

    @property
    def singular(self) -> str:
        """The lemma of a plural noun or a verb in "-s", or "" if the word is unlikely to be either."""
        tags = sorted(self.weights.keys() & {"plural", "present"})
        return self.lemmas[max(tags, key=self.weights.__getitem__)] if self.share(*tags) > 0.1 else ""

    @property
    def verb(self) -> str:
        """The lemma of the word read as a verb, or "" if it cannot be one."""
        tags = self.weights.keys() & {"verb", "present", "past", "ing", "aux"}
        return self.lemmas[max(sorted(tags), key=self.weights.__getitem__)] if tags else ""


@cache
def _lists() -> dict[str, str]:
    derived = gzip.decompress((_DATA / "derived.tsv.gz").read_bytes()).decode()
    lists = dict(line.split("\t") for line in derived.splitlines())
    for name, words in tomllib.loads((_DATA / "written.toml").read_text("utf-8")).items():
        lists[name] = f"{lists.pop(name, '')} {words}"
    return lists


@cache
def listed(name: str) -> frozenset[str]:
    """A bundled word list; see `data/written.toml` and `data/build.py`."""
    return frozenset(_lists()[name].split())


@cache
def _index(prefix: str) -> dict[str, str]:
    """Each word of the lists whose names start with `prefix`, to the rest of its list's name."""
    index: dict[str, str] = {}
    for name, words in _lists().items():
        if name.startswith(prefix):
            index.update(dict.fromkeys(words.split(), name.removeprefix(prefix)))
    return index


@cache
def _irregular(part: str) -> dict[str, str]:
    return dict(pair.split(":") for pair in listed(f"irregular_{part}"))


def _candidates(word: str) -> Iterator[tuple[str, str]]:
    """The (tag, lemma) pairs that spelling allows."""
    for tag, (_, _, endings) in _FORMS.items():
        for suffix, replacement in endings:
            if not suffix:
                yield tag, word
            elif word.endswith(suffix) and word not in listed("uninflected"):
                stem = word.removesuffix(suffix)
                if len(stem + replacement) > 2 or stem in ("go", "do", "be"):
                    yield tag, stem + replacement
    if word not in listed("uninflected"):
        if lemma := _irregular("noun").get(word):
            yield "plural", lemma
        if lemma := _irregular("verb").get(word):
            yield "ing" if word.endswith("ing") else "present" if word.endswith("es") else "past", lemma


def _possible(word: str, tag: str, lemma: str) -> bool:
    """Rules out spellings such as "pass" for "pas", "hoping" for "hop" and "seed" for "see"."""
    if tag in ("plural", "present") and word == lemma + "es":
        return lemma.endswith(("s", "x", "z", "ch", "sh", "o"))
    if tag in ("past", "ing") and word in (lemma + "ed", lemma + "ing"):
        doubled = lemma + lemma[-1] + word.removeprefix(lemma)
        return doubled not in _irregular("verb") or lemma.endswith("l") or len(lemma) > 4
    if word.endswith(("ss", "eed")) and word != lemma:
        return word not in _index("lemmas_") or word in ("agreed", "freed")
    return True


@lru_cache(maxsize=50_000)
def look_up(word: str) -> Entry:
    """The entry of a word in lower case."""
    if tag := _index("tag_").get(word):
        return Entry(tag, {tag: _AUXILIARY_LEMMAS.get(word, word)}, {tag: 1.0})
    if not word[:1].isalpha():
        return Entry("num" if word[:1].isdigit() else "mark", {}, {})
    lemmas: dict[str, str] = {}
    weights: dict[str, float] = {}
    for tag, lemma in _candidates(word):
        part, share, _ = _FORMS[tag]
        code = _index("lemmas_").get(lemma, "")  # "n5v2": a noun seen about 2**5 times, a verb 2**2
        if part in code and _possible(word, tag, lemma):
            weight = share * 2 ** int(code[code.index(part) + 1])
            tag = "adj" if tag == "graded" else "plural" if word in listed("plural") and part == "n" else tag
            if weight > weights.get(tag, 0.0):
                lemmas[tag], weights[tag] = lemma, weight
    return Entry(max(weights, key=weights.__getitem__, default="unknown"), lemmas, weights)
