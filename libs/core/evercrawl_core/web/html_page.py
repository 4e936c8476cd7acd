"""A page's text and its tree, which is parsed once for all who read it."""

import re
from codecs import BOM_UTF8
from collections import Counter
from functools import cached_property

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode
from w3lib.encoding import html_encoding

from evercrawl_core.contracts.packing import html_text
from evercrawl_core.web.page_outline import Outline

# One walk finds them all: each further query would cost as much again.
_INDEXED = {
    LexborHTMLParser("").create_node(tag).tag_id: tag
    for tag in (
        "a area base button dl form frame h1 iframe img input link meta noscript script select style svg table "
        "template textarea title"
    ).split()
}
# Deeper, the parser's time would grow with the square of a page's size.
MAX_DEPTH = 5000
UNCHECKED_TAGS = 30_000  # however these nest, they parse in about a second, and nearly every real page has fewer
_TAG = re.compile(
    rb"<!--(?:.*?-->|.*)|<(script|style)\b(?:.*?</\1|.*)|<(/?)([a-z][^\s/<>]*+)([^<>]*+)", re.IGNORECASE | re.DOTALL
)
_NEVER_NEST = frozenset(
    b"area base br col embed hr img input link meta param source track wbr "
    b"a body dd dt form head html li option p td th tr".split()
)


class TooDeepError(ValueError):
    def __init__(self) -> None:
        super().__init__(f"the page nests its elements more than {MAX_DEPTH} deep")


class HtmlPage:
    def __init__(self, html: bytes | str, content_type: str = "") -> None:
        self._html = html
        self._content_type = content_type

    def mentions(self, word: str) -> bool:
        """Anywhere in its source. The word is ASCII."""
        return word in self._html if isinstance(self._html, str) else word.encode() in self._html

    @cached_property
    def text(self) -> str:
        """Most pages are read from their tree alone, and never decoded."""
        return self._html if isinstance(self._html, str) else html_text(self._html, self._content_type)

    @cached_property
    def encoding(self) -> str:
        return "utf-8" if isinstance(self._html, str) else html_encoding(self._content_type, self._html)

    @cached_property
    def outline(self) -> Outline:
        return Outline(self._in_utf_8)

    @property
    def is_as_outlined(self) -> bool:
        """Whether the parser has found the scripts just where the outline has them. Raises TooDeepError."""
        return self._parse.is_as_outlined

    @property
    def tree(self) -> LexborHTMLParser:
        """Its scripts may be blank: `script_texts` has them. Raises TooDeepError."""
        return self._parse.tree

    @property
    def tags(self) -> dict[str, list[LexborNode]]:
        """The elements of the kinds that readers ask for, in the page's order."""
        return self._parse.tags

    @cached_property
    def script_texts(self) -> list[str]:
        """Of `tags["script"]`. A mute one is empty."""
        parse, outline = self._parse, self.outline
        is_blank = outline.taken_out.__contains__ if parse.is_as_outlined else lambda _: False
        return [outline.script_for(text) if is_blank(text) else text for text in parse.script_texts]

    @cached_property
    def _in_utf_8(self) -> bytes:
        if isinstance(self._html, bytes) and self.encoding == "utf-8":
            return self._html.removeprefix(BOM_UTF8)  # its nodes give broken bytes as a browser shows them
        return self.text.encode(errors="replace")

    @cached_property
    def _parse(self) -> "_Parse":
        outline = self.outline
        short = _Parse(outline.without_scripts())
        is_whole = len(short.script_texts) == outline.scripts and outline.taken_out.keys() <= set(short.script_texts)
        short.is_as_outlined = is_whole and not _is_any_foreign(short.tags["script"])
        if short.is_as_outlined or not outline.taken_out:
            return short
        del short  # a large page has no room for two trees
        return _Parse(self._in_utf_8)

    @cached_property
    def headlines(self) -> list[str]:
        """Its title and its first headings, in lower case."""
        return [" ".join(node.text().lower().split())[:200] for node in self.tags["title"][:1] + self.tags["h1"][:2]]


class _Parse:
    def __init__(self, source: bytes) -> None:
        if len(source) - len(source.replace(b"<", b"")) > UNCHECKED_TAGS:  # `count` takes three times as long
            _check_depth(source)
        self.is_as_outlined = False
        # With its events, each option of a select would revisit all the others.
        self.tree = LexborHTMLParser(source, options=LexborDocumentOptions.WO_EVENTS)
        found: dict[int, list[LexborNode]] = {tag_id: [] for tag_id in _INDEXED}
        for node in self.tree.root.traverse() if self.tree.root else ():
            if node.tag_id in found:
                found[node.tag_id].append(node)
        self.tags = {_INDEXED[tag_id]: nodes for tag_id, nodes in found.items()}
        self.script_texts = [node.text() for node in self.tags["script"]]


def _is_any_foreign(scripts: list[LexborNode]) -> bool:
    """In SVG and MathML, a script holds markup and not plain text."""
    seen = set()
    for script in scripts:
        node = script.parent
        while node is not None and node.mem_id not in seen:
            if node.tag in ("svg", "math"):
                return True
            seen.add(node.mem_id)
            node = node.parent
    return False


def _check_depth(html: bytes) -> None:
    stack: list[bytes] = []
    is_open: Counter[bytes] = Counter()
    for tag in _TAG.finditer(html):
        name = (tag[3] or b"br").lower()
        if tag[2]:
            while is_open[name] and (closed := stack.pop()):
                is_open[closed] -= 1
                if closed == name:
                    break
        elif name not in _NEVER_NEST and not (tag[4].endswith(b"/") and is_open[b"svg"]):
            stack.append(name)
            is_open[name] += 1
            if len(stack) > MAX_DEPTH:
                raise TooDeepError
