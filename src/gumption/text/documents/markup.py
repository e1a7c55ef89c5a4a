"""The prose of HTML, Markdown and EPUB, with a blank line between paragraphs."""

import posixpath
import re
import zipfile
import zlib
from typing import IO
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, fromstring

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from gumption.errors import GumptionError

MAX_MARKUP = 64_000_000  # bytes of a page, or of all the pages of a book, unpacked
MAX_DEPTH = 2_000

_UNREAD = (
    "head, script, style, noscript, template, nav, svg, math, iframe, select, textarea, button, rt, [hidden],"
    "pre:has(code), sup:has(a), .pg-boilerplate, .pagenum, [role=navigation], [role=doc-noteref]"
)
_BLOCKS = frozenset(
    "address article aside blockquote caption center dd details div dl dt figcaption figure footer form "  # noqa: SIM905
    "h1 h2 h3 h4 h5 h6 header hr li main ol p pre section summary table td th tr ul".split()
)
_TAG = re.compile(rb"<(/?)(div|span|section|article|blockquote|ul|ol|dl|table|b|i|em|strong)[\s>]", re.I)
# XHTML may close any element in its opening tag; an HTML parser would take the rest for its content.
_SELF_CLOSED = re.compile(rb"<(title|script|style|textarea|iframe|a|span|div)(\s[^<>]*)?/>")
_FRONT_MATTER = re.compile(r"\A---\n\w[\w -]*:.*?\n(?:---|\.\.\.)\n", re.DOTALL)
_SPACE = re.compile(r"\s+")


def html_text(page: bytes, name: str) -> str:
    page = _SELF_CLOSED.sub(rb"<\1\2></\1>", page)
    depth = 0
    for closing, _ in _TAG.findall(page):  # the parser's time grows with the square of the depth
        depth = max(depth - 1, 0) if closing else depth + 1
        if depth > MAX_DEPTH:
            raise GumptionError(f"{name} nests its elements more than {MAX_DEPTH:,} deep")
    tree = LexborHTMLParser(page, encoding=True)
    unread = {node.mem_id for node in tree.css(_UNREAD)}
    pieces: list[str] = []
    stack = [(tree.body, False)]  # (node, inside <pre>); no node stands for the end of a block
    while stack:
        node, verbatim = stack.pop()
        if node is None:
            pieces.append("\n\n")
        elif node.is_text_node:
            text = node.text_content or ""
            pieces.append(text if verbatim else _SPACE.sub(" ", text))
        elif node.tag == "br":
            pieces.append("\n")
        elif node.mem_id not in unread:
            edge = [(None, False)] if node.tag in _BLOCKS else []
            inside = [(child, verbatim or node.tag == "pre") for child in node.iter(include_text=True)]
            stack += [*edge, *reversed(inside), *edge]
    text = "\n".join(" ".join(line.split()) for line in "".join(pieces).replace("\xad", "").split("\n"))
    return re.sub(r"\n{3,}", "\n\n", text).strip()


def markdown_text(text: str, name: str) -> str:
    # Line breaks are kept, so that a dialogue with one turn a line stays in turns.
    reader = MarkdownIt("commonmark", {"breaks": True}).enable(["table", "strikethrough"])
    return html_text(reader.render(_FRONT_MATTER.sub("", text)).encode(), name)


def epub_text(stream: IO[bytes], name: str) -> str:
    """The pages of the book's spine, in order."""
    try:
        with zipfile.ZipFile(stream) as book:
            pages = [book.getinfo(page) for page in _spine(book, name)]
            _check_size(sum(page.file_size for page in pages), name)
            return "\n\n".join(filter(None, (html_text(book.read(page), name) for page in pages)))
    except KeyError as error:
        raise GumptionError(f"{name} is an incomplete EPUB book: {error.args[0]}") from error
    except (zipfile.BadZipFile, zlib.error, RuntimeError, ParseError) as error:
        raise GumptionError(f"{name} is not a readable EPUB book: {error}") from error


def read_page(stream: IO[bytes], name: str) -> bytes:
    page = stream.read(MAX_MARKUP + 1)
    _check_size(len(page), name)
    return page


def _check_size(size: int, name: str) -> None:
    if size > MAX_MARKUP:
        raise GumptionError(
            f"{name} has more than {MAX_MARKUP:,} bytes of markup; split it, or save it as text"
        )


def _spine(book: zipfile.ZipFile, name: str) -> list[str]:
    def elements(member: str, tag: str) -> list[Element]:
        with book.open(member) as stream:
            return list(fromstring(read_page(stream, name)).iterfind(f".//{{*}}{tag}"))

    roots = (
        elements("META-INF/container.xml", "rootfile") if "META-INF/container.xml" in book.namelist() else []
    )
    if not roots:
        raise GumptionError(f"{name} is a zip archive or an office file; unpack it, or save it as text")
    package = roots[0].attrib["full-path"]
    paths = {
        item.get("id"): posixpath.normpath(
            posixpath.join(posixpath.dirname(package), unquote(item.attrib["href"]))
        )
        for item in elements(package, "item")
        if "html" in item.get("media-type", "") and "nav" not in item.get("properties", "").split()
    }
    pages = [paths[key] for item in elements(package, "itemref") if (key := item.get("idref")) in paths]
    if "META-INF/encryption.xml" in book.namelist():  # also lists fonts, which do not matter
        locked = {
            unquote(each.get("URI", "")) for each in elements("META-INF/encryption.xml", "CipherReference")
        }
        if locked.intersection(pages):
            raise GumptionError(f"{name} is locked with DRM, so its text cannot be read")
    return list(dict.fromkeys(pages))
