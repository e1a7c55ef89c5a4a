"""Words from the identifiers that ConceptNet and CSKG give their nodes and relations."""

import re

_MERGED = re.compile(r"\+(?=/c/|[a-z]+:)")  # CSKG joins the identifiers of merged nodes with "+"
_WORDED = re.compile(r"/c/[^/]+/([^/]+).*|wn:(.+)\.[a-z]\.\d+|fn:lu:[^:]+:(.+)|(?:at|rg|vg):(?!I\d+$)(.+)")
_KGTK_STRING = re.compile(r"""'(.*)'@[\w-]+|"(.*)\"""")


def node_language(node: str) -> str | None:
    """The language of "/c/en/dog"; None for other kinds of identifier."""
    return node.split("/", 3)[2] if node.startswith("/c/") else None


def node_text(node: str) -> str:
    """`/c/en/ice_cream/n` gives "ice cream". An identifier that has no words, like `wd:Q42`, stays."""
    for part in _MERGED.split(node):
        if match := _WORDED.fullmatch(part):
            return "".join(match.groups("")).replace("_", " ")
    return label_text(node)


def label_text(labels: str) -> str:
    """The first of a KGTK list of labels, without KGTK's string marks."""
    first = re.split(r"(?<!\\)\|", labels, maxsplit=1)[0]
    match = _KGTK_STRING.fullmatch(first)
    return re.sub(r"\\(['\"|\\])", r"\1", "".join(match.groups("")) if match else first)


def relation_name(relation: str) -> str:
    return relation.removeprefix("/r/").removeprefix("at:")
