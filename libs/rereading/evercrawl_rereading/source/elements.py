"""Finds an element in a page's source: each start tag is given its own offset as an attribute, before parsing."""

import re
from dataclasses import dataclass
from functools import cached_property

from evercrawl_core.web.html_page import HtmlPage
from evercrawl_core.web.selectors import elements_of, parse_page
from evercrawl_rereading.source.excerpt import Excerpt

MAX_ELEMENT_CHARACTERS = 200_000
_MARK = "data-evercrawl-at"
_ATTRIBUTES = r"""(?:=\s*+"[^"]*+"|=\s*+'[^']*+'|[^>])*+>"""
_COMMENT = r"<!--(?:-?>|.*?(?:--!?>|\Z))"
_START_TAG = re.compile(rf"<([a-z][^\s/>]*+)({_ATTRIBUTES})", re.IGNORECASE)
_PIECE = re.compile(
    rf"{_COMMENT}|<(?P<raw>script|style|textarea|title)(?=[\s/>]){_ATTRIBUTES}.*?(?=</(?P=raw)|\Z)"
    rf"|<(?P<name>[a-z][^\s/>]*+){_ATTRIBUTES}",
    re.IGNORECASE | re.DOTALL,
)
_UNSEEN = re.compile(rf"{_PIECE.pattern}|</[^>]*+>", _PIECE.flags)
_ATTRIBUTE = re.compile(r"""([^\s/>=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*)))?""")
_SCRIPT_END = re.compile(r"</script|\Z", re.IGNORECASE)
_OPENS = re.compile(r"<(?!(?:br|hr|img|input|link|meta|wbr)\b)[a-z]", re.IGNORECASE)
SPACE = re.compile(r"[\s\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]+")


@dataclass(frozen=True)
class Element:
    page: Excerpt
    tag: re.Match[str]
    text: str  # as the parser has it

    @property
    def name(self) -> str:
        return self.tag[1].lower()

    def attributes(self) -> dict[str, Excerpt]:
        found: dict[str, Excerpt] = {}
        for one in _ATTRIBUTE.finditer(self.page.text, *self.tag.span(2)):
            if one.lastindex and one.lastindex > 1:
                found.setdefault(one[1].lower(), self.page.part(*one.span(one.lastindex)).without_entities())
        return found

    def code(self) -> Excerpt:
        """What a script or a template holds."""
        start = self.tag.end()
        if self.name == "script":
            return self.page.part(start, next(_SCRIPT_END.finditer(self.page.text, start)).start())
        return self.page.part(start, self.page.text.find(f"</{self.tag[1]}", start)).without_entities()

    def shown(self) -> Excerpt:
        """Its text with no spaces. An end tag may be missing, so the length of the parser's text says where it ends."""
        rest = self.page.part(self.tag.end(), self.tag.end() + MAX_ELEMENT_CHARACTERS)
        return rest.replacing(_UNSEEN).without_entities().replacing(SPACE).part(0, len(SPACE.sub("", self.text)))

    def holds_directly(self, offset: int) -> bool:
        before = self.page.text[self.tag.end() : offset]
        return len(_OPENS.findall(before)) <= before.count("</")


class Elements:
    def __init__(self, source: str) -> None:
        self._page = Excerpt(source)

    def by_selector(self, selector: str) -> Element | None:
        """As the extractor's own parser sees the page."""
        node = HtmlPage(self._marked).tree.css_first(selector)
        return None if node is None else self._at(node.attrs.get(_MARK), node.text())

    def by_rule(self, rule: str, most: int) -> list[Element]:
        """Those that it matches, or whose text or attribute it matches."""
        nodes = elements_of(parse_page(self._marked), rule)[:most]
        found = (self._at(node.attrib.get(_MARK), node.xpath("string()").get() or "") for node in nodes)
        return list(filter(None, found))

    @cached_property
    def _marked(self) -> str:
        def mark(piece: re.Match[str]) -> str:
            if (name := piece["raw"] or piece["name"]) is None:
                return piece[0]
            return f'<{name} {_MARK}="{piece.start()}"{piece[0][len(name) + 1 :]}'

        return _PIECE.sub(mark, self._page.text)

    def _at(self, mark: str | None, text: str) -> Element | None:
        tag = _START_TAG.match(self._page.text, int(mark)) if mark else None
        return tag and Element(self._page, tag, text)
