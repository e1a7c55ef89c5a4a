"""Derive `derived.tsv.gz` from WordNet 3.0, SCOWL and Faker's given names.

With Debian's `wordnet-base` and `scowl`, and `faker` from PyPI:

    python -m gumption.text.data.build /usr/share/wordnet /usr/share/dict/scowl
"""

import gzip
import importlib
import pkgutil
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

PARTS = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
ANIMAL, PERSON = 5, 18  # WordNet's lexicographer files
SOMETHING_FRAMES = {1, 3, 4, 5, 10, 11, 12, 23}  # verb frames whose subject is not "somebody"
LATIN_NAME = re.compile(r"[A-ZÀ-Þ][a-zß-ž]{1,8}")
NAME_LOCALES = re.compile(
    r"en(_(?!TH).*)?|es_(ES|MX)|fr_FR|de_CH|it_IT|pt_BR|pl_PL|tr_TR|.._NG|sw|ja_JP|zh_CN"
)

Lists = defaultdict[str, set[str]]


class Synset(NamedTuple):
    file: int
    words: list[str]
    instance: bool
    frames: set[int]


def read_senses(wordnet: Path, part: str) -> Iterator[tuple[str, list[Synset]]]:
    """Each lemma with its senses, commonest first."""
    synsets = {}
    for line in (wordnet / f"data.{part}").read_text().splitlines():
        if not line.startswith(" "):
            head = line.split("|")[0]
            fields = head.split()
            words = [word.split("(")[0] for word in fields[4 : 4 + 2 * int(fields[3], 16) : 2]]
            frames = {int(frame) for frame in re.findall(r"\+ (\d\d) \w\w ", head)}
            synsets[fields[0]] = Synset(int(fields[1]), words, " @i " in head, frames)
    for line in (wordnet / f"index.{part}").read_text().splitlines():
        if not line.startswith(" "):
            fields = line.split()
            yield fields[0], [synsets[offset] for offset in fields[-int(fields[2]) :]]


def add_words(lists: Lists, wordnet: Path, scowl: Path) -> None:
    spellings = {
        word
        for path in scowl.glob("*-words.[1-5]0") for word in path.read_text("latin-1").split()
    } | set((scowl / "english-words.35").read_text("latin-1").split())  # fmt: skip
    counts: Counter[tuple[str, str]] = Counter()
    for line in (wordnet / "cntlist.rev").read_text().splitlines():
        key, _, count = line.split()
        counts[key.split("%")[0], " nvara"[int(key.split("%")[1][0])]] += int(count)
    parts: defaultdict[str, str] = defaultdict(str)
    compounds = []
    for part, letter in PARTS.items():
        for lemma, senses in read_senses(wordnet, part):
            common = [sense for sense in senses if lemma in sense.words]
            if not common:
                if part in ("noun", "adj") and is_not_person(lemma, senses[0]):
                    lists["not_person"].add(lemma)
            elif part == "noun" and lemma.count("_") == 1:
                compounds.append(lemma)
            elif lemma in spellings and len(lemma) > 1:
                parts[lemma] += f"{letter}{min(9, counts[lemma, letter].bit_length())}"
                if part == "noun" and common[0].file in (ANIMAL, PERSON):
                    lists["animate"].add(lemma)
                if part == "verb" and not any(sense.frames & SOMETHING_FRAMES for sense in common[:1]):
                    lists["human_verb"].add(lemma)
    for lemma, code in parts.items():
        lists[f"lemmas_{code}"].add(lemma)
    verbs = {lemma for lemma, code in parts.items() if "v" in code and counts[lemma, "v"]}
    for compound in compounds:  # only those that could be read as a verb and its object
        first, second = compound.split("_")
        gerund = first.endswith("ing") and {first[:-3], first[:-4], first[:-3] + "e"} & verbs
        if counts[second, "n"] and (
            gerund or (first in verbs and 3 * counts[first, "v"] > counts[first, "n"])
        ):
            lists["compound"].add(compound)
    for part in ("noun", "verb"):
        for line in (wordnet / f"{part}.exc").read_text().splitlines():
            form, lemma, *_ = line.split()
            if form in spellings and PARTS[part] in parts.get(lemma, ""):
                lists[f"irregular_{part}"].add(f"{form}:{lemma}")


def is_not_person(lemma: str, sense: Synset) -> bool:
    """Places, groups, dates, languages, artefacts and adjectives such as "French"."""
    if not re.fullmatch(r"[a-z]{3,}(_[a-z]+)?", lemma):
        return False
    if sense.file in (15, 17):  # locations, natural objects
        return True
    return "_" not in lemma and (
        sense.file in (6, 13, 28)
        or (sense.file <= 1 and lemma.endswith(("an", "ese", "ish", "i", "ch", "ic")))
    )


def add_names(lists: Lists) -> None:
    package = importlib.import_module("faker.providers.person")
    genders: defaultdict[str, list[str]] = defaultdict(list)
    for module in pkgutil.iter_modules(package.__path__):
        provider = importlib.import_module(f"{package.__name__}.{module.name}").Provider
        for gender in ("male", "female"):
            romanised = getattr(provider, f"first_romanized_names_{gender}", ())
            given = [*romanised, *getattr(provider, f"first_names_{gender}", ())]
            for name in {name.lower() for name in given if LATIN_NAME.fullmatch(name)}:
                genders[name].append(gender)
                if NAME_LOCALES.fullmatch(module.name):
                    lists["given"].add(name)
                if module.name in ("en_US", "en_GB"):
                    lists["common_name"].add(name)
    for name in lists["given"]:  # a gender is believed only where several lists agree on it
        gender, votes = Counter(genders[name]).most_common(1)[0]
        if votes >= 3 and votes > 0.8 * len(genders[name]):
            lists[gender].add(name)
    lists["given"] -= lists["male"] | lists["female"]


def main(wordnet: str, scowl: str) -> None:
    lists: Lists = defaultdict(set)
    add_words(lists, Path(wordnet), Path(scowl))
    add_names(lists)
    text = "".join(f"{name}\t{' '.join(sorted(lists[name]))}\n" for name in sorted(lists))
    Path(__file__).with_name("derived.tsv.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
