"""Words from the identifiers that ConceptNet and CSKG give their nodes and relations."""

import re

_MERGED = re.compile(r"\+(?=/c/|[a-z]+:)")  # CSKG joins the identifiers of merged nodes with "+"
_WORDED = re.compile(r"/c/[^/]+/([^/]+).*|wn:(.+)\.[a-z]\.\d+|fn:lu:[^:]+:(.+)|(?:at|rg|vg):(?!I\d+$)(.+)")
_FIRST_LABEL = re.compile(r"^(?:\\.|[^|])*", re.DOTALL)
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))
_LETTERS = {control: letter for letter, control in _CONTROLS.items()}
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
    first = _FIRST_LABEL.findall(labels)[0]
    match = _KGTK_STRING.fullmatch(first)
    if not match:
        return re.sub(r"\\(['\"|\\])", r"\1", first)
    return re.sub(r"\\(x[0-9a-f]{2}|u[0-9a-f]{4}|.)", _unescaped, "".join(match.groups("")))


def kgtk_string(text: str) -> str:
    """The inverse of `label_text`."""
    escaped = re.sub(r"""[\\'"|\x00-\x1f\x85\u2028\u2029]""", _escaped, text)
    return f"'{escaped}'@en"


def slug(text: str) -> str:
    """Text as part of an identifier, as ConceptNet writes it. No two texts give the same."""
    return re.sub(r"[^\w '.-]|_", lambda match: _percent(match[0]), text).replace(" ", "_")


def _percent(character: str) -> str:
    return "".join(f"%{byte:02X}" for byte in character.encode(errors="backslashreplace"))


def _escaped(match: re.Match[str]) -> str:
    character = match[0]
    return "\\" + (
        character if character.isprintable() else _LETTERS.get(character, f"u{ord(character):04x}")
    )


def _unescaped(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code[1:], 16)) if code[1:] else _CONTROLS.get(code, code if code in "\\'\"|" else match[0])


def relation_name(relation: str) -> str:
    return relation.removeprefix("/r/").removeprefix("at:")
