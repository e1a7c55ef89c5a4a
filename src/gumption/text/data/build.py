"""Derive `derived.tsv.gz` from WordNet 3.0, SCOWL, Faker's given names and ConceptNet-100k.

With Debian's `wordnet-base` and `scowl`, and `faker` from PyPI:

    python -m gumption.text.data.build /usr/share/wordnet /usr/share/dict/scowl train100k.txt
"""

import gzip
import importlib
import pkgutil
import re
import sys
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

PARTS = {"noun": "n", "verb": "v", "adj": "a", "adv": "r"}
ADJECTIVES, ACT, ANIMAL, PLACES, PERSON, PLANT = (
    (0, 1),
    4,
    5,
    (15, 17),
    18,
    20,
)  # WordNet's lexicographer files
STUFF = (13, PLANT, 27)  # foods, plants and substances, whose rare names must not pass for people
TANGIBLE = (ANIMAL, 6, 17, 19, *STUFF)  # with artefacts, natural objects and weather
SOMETHING_FRAMES = {1, 3, 4, 5, 10, 11, 12, 23}  # verb frames whose subject is not "somebody"
LATIN_NAME = re.compile(r"[A-Z][a-z]{1,8}")
NAME_LOCALES = re.compile(
    r"en(_(?!TH).*)?|es_(ES|MX)|fr_FR|de_CH|it_IT|pt_BR|pl_PL|tr_TR|.._NG|sw|ja_JP|zh_CN"
)

# Whether a relation's subject and object are usually activities (1) or things (-1).
ACTIVITY_VOTES = {
    **dict.fromkeys(("HasPrerequisite", "MotivatedByGoal", "Causes"), (1, 0)),
    **dict.fromkeys(("HasSubevent", "HasFirstSubevent", "HasLastSubevent"), (1, 1)),
    **dict.fromkeys(("AtLocation", "PartOf", "MadeOf"), (-1, -1)),
    "CapableOf": (-1, 1),
    "CausesDesire": (0, 1),
}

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


def read_spellings(scowl: Path, kind: str, size: int = 50) -> set[str]:
    """SCOWL's words up to a size; 50 is its medium dictionary and 70 its large one."""
    paths = [path for path in scowl.glob(f"*-{kind}.*") if int(path.suffix[1:]) <= size]
    return {word.lower() for path in paths for word in path.read_text("latin-1").split()}


def add_words(lists: Lists, wordnet: Path, scowl: Path) -> None:
    spellings, rare = read_spellings(scowl, "words"), read_spellings(scowl, "words", 70)
    capitalised = read_spellings(scowl, "upper") | read_spellings(scowl, "proper-names")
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
                if part in ("noun", "adj") and is_not_person(lemma, senses[0], lemma in capitalised):
                    lists["not_person"].add(lemma)
            elif part == "noun" and lemma.count("_") == 1:
                compounds.append(lemma)
            elif len(lemma) > 1 and (
                lemma in spellings or (lemma in rare and len(lemma) > 5 and common[0].file in STUFF)
            ):
                parts[lemma] += f"{letter}{min(9, counts[lemma, letter].bit_length())}"
                if part == "noun" and common[0].file in (ANIMAL, PERSON):
                    lists["animate"].add(lemma)
                if part == "noun" and common[0].file in TANGIBLE:
                    lists["thing"].add(lemma)
                if part == "noun" and common[0].file == ACT and lemma.endswith("ing"):
                    lists["gerund"].add(lemma)
                if part == "verb" and not common[0].frames & SOMETHING_FRAMES:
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
            latin = form in parts and form.endswith(("a", "i"))  # "cola" is no plural of "colon"
            if form in spellings and PARTS[part] in parts.get(lemma, "") and not latin:
                lists[f"irregular_{part}"].add(f"{form}:{lemma}")


def is_not_person(lemma: str, sense: Synset, familiar: bool) -> bool:
    """Places, and familiar capitalised words that name no individual: "French", "Easter", "Muslim"."""
    if not re.fullmatch(r"[a-z]{3,}(_[a-z]+)?", lemma):
        return False
    if sense.file in PLACES:
        return True
    if sense.file in ADJECTIVES:
        return familiar and lemma.endswith(("an", "ese", "ish", "i", "ch", "ic"))
    return familiar and sense.file not in (ANIMAL, PLANT) and not (sense.file == PERSON and sense.instance)


def add_names(lists: Lists) -> None:
    package = importlib.import_module("faker.providers.person")
    genders: defaultdict[str, list[str]] = defaultdict(list)
    for module in pkgutil.iter_modules(package.__path__):
        provider = importlib.import_module(f"{package.__name__}.{module.name}").Provider
        for gender in ("male", "female"):
            romanised = getattr(provider, f"first_romanized_names_{gender}", ())
            given = [*romanised, *getattr(provider, f"first_names_{gender}", ())]
            plain = {unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode() for name in given}
            for name in {name.lower() for name in plain if LATIN_NAME.fullmatch(name)}:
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


def add_terms(lists: Lists, conceptnet: Path) -> None:
    """Two-word terms that open with a possible verb, sorted by the relations that they take part in."""
    verbs = {lemma for name, lemmas in lists.items() if re.match("lemmas_.*v", name) for lemma in lemmas}
    ambiguous = {
        lemma
        for name, lemmas in lists.items()
        if re.match("lemmas_n.v|lemmas_.*v.a", name)
        for lemma in lemmas
    }
    votes: Counter[str] = Counter()
    for line in conceptnet.read_text("utf-8").splitlines():
        relation, *terms, _ = line.split("\t")
        for term, vote in zip(terms, ACTIVITY_VOTES.get(relation, (0, 0)), strict=True):
            if re.fullmatch("[a-z]+ [a-z]+", term) and term.split()[0] in verbs:
                votes[term] += vote
    for term, vote in votes.items():
        pair = term.replace(" ", "_")
        if vote < -1:
            lists["compound"].add(pair)
        elif vote > 0 and (term.split()[0] in ambiguous or pair in lists["compound"]):
            lists["verb_object"].add(pair)


def add_things(lists: Lists, conceptnet: Path) -> None:
    """Words whose first sense is not tangible, but that people gave uses and places: "school", "money"."""
    rows = (line.split("\t") for line in conceptnet.read_text("utf-8").splitlines())
    counts = Counter(row[1] for row in rows if row[0] in ("UsedFor", "AtLocation") and row[1].isalpha())
    lists["thing"].update(word for word, count in counts.items() if count > 3)


def main(wordnet: str, scowl: str, conceptnet: str) -> None:
    lists: Lists = defaultdict(set)
    add_words(lists, Path(wordnet), Path(scowl))
    add_names(lists)
    add_terms(lists, Path(conceptnet))
    add_things(lists, Path(conceptnet))
    text = "".join(f"{name}\t{' '.join(sorted(lists[name]))}\n" for name in sorted(lists))
    Path(__file__).with_name("derived.tsv.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
