"""The things that a parsed sentence speaks of."""

from gumption.knowledge.reading.clauses import lower
from gumption.syntax.tree import Tree
from gumption.text.lexicon import listed, look_up


def concepts_in(tree: Tree) -> dict[int, str]:
    """Each noun for a thing under its end: in the singular, with any noun before it ("snow shovel")."""
    found = {}
    for phrase in (node for node in tree.walk() if node.label == "NP"):
        hyphens = {part.end for part in phrase.children if part.label == "HYPH"}
        run: list[Tree] = []
        for part in (*phrase.children, phrase):
            if part.label in ("NN", "NNS") and part.word.isalpha():
                run.append(part)
                continue
            if run and part.label != "HYPH" and _is_thing(head := lower(run[-1])):
                modifiers = [] if run[0].start in hyphens else run[-2:-1]
                head = look_up(head).lemmas.get("plural", head) if run[-1].label == "NNS" else head
                found[run[-1].end] = " ".join([*map(lower, modifiers), head])
            run = []
    return dict(sorted(found.items()))


def _is_thing(noun: str) -> bool:
    """Whether a model may know something of it. A word that is on no list may be a term of some field."""
    forms = {noun, look_up(noun).singular}
    listed_or_rare = not forms.isdisjoint(listed("thing")) or look_up(noun).tag == "unknown"
    return len(noun) > 2 and listed_or_rare and forms.isdisjoint(listed("vague"))
