"""Recognises what a shop makes anew for each request: by its name, or as a tag or a comment that no reader asks for."""

import re
from functools import lru_cache
from typing import NamedTuple

MAX_REMEMBERED, MAX_REMEMBERED_BYTES = 20_000, 300
READ_META = re.compile(r"^(?:og|product|evercrawl):|currency$")  # readers get no other meta tags
_NAME = (
    rb"(?:nonce|token|[cx]srf(?:[_-]?(?:key|value|hash))?|form_?key|secret"
    rb"|(?:request|req|trace|span|correlation|session|visit|visitor|ray|page[_-]?view)[_-]?(?:uu)?id"
    rb"|timestamp|(?:server|request|render|current|queue|application)[_-]?time"
    rb"|(?:generated|rendered|dehydrated)[_-]?at)"
)
_QUOTE = rb"""(?:\\{0,3}["']|&quot;)"""
_VALUE = rb"[\w+/=.:-]{8,}+"
BEFORE_A_TOKEN = rb"(?i)%b%b?\]? ?[:=]" % (_NAME, _QUOTE)  # of an attribute, a variable or a key
_TOKEN = re.compile(rb" ?(?:%b(%b)%b|(\d{10,16}+(?:\.\d+)?)\s*+[,;}])" % (_QUOTE, _VALUE, _QUOTE))
_ATTRIBUTE = re.compile(rb"""([^\s/>=]++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s>]*+)))?""")
_TOKENS_FIELD = re.compile(rb"(?:%b|^__(?:VIEWSTATE\w*|EVENTVALIDATION))[_\]]*$" % _NAME, re.IGNORECASE)
_PRODUCTS_FIELD = re.compile(rb"sku|asin|item|article|goods|prod|price|^ps?[_-]?(?:id|no|code)", re.IGNORECASE)
_UNIQUE_ID = re.compile(rb"[A-Za-z_-]+[_-]([0-9a-f]{13})")  # from PHP's uniqid()
_ASSETS = frozenset(b"stylesheet preload modulepreload prefetch".split())
_MARKUP = re.compile(rb"item|property|typeof|hreflang|price")  # in the names of attributes
# With no tag and no quote in it, what only looks like a comment cannot span anything else.
_STAMP = re.compile(rb"""<!--(?=[^\d>]*+\d)(?>[^<>"']++|(?<=\w)'(?=\w))*+>""")


class Span(NamedTuple):
    start: int
    end: int


def token_after(html: bytes, position: int) -> Span | None:
    found = _TOKEN.match(html, position)
    return found and Span(*found.span(found.lastindex or 0))


def is_a_stamp(html: bytes, comment: Span) -> bool:
    """Such as the time at which a cache made the page."""
    return bool(_STAMP.fullmatch(html, *comment))


def tokens_in_tag(tag: bytes) -> tuple[Span, ...]:
    """Of an `input`, a `label`, a `meta` or a `link`. Most of a page's tags are on all of its shop's pages."""
    return (_remembered_tokens if len(tag) <= MAX_REMEMBERED_BYTES else _tokens_in_tag)(tag)


def _tokens_in_tag(tag: bytes) -> tuple[Span, ...]:
    kind, *found = _ATTRIBUTE.finditer(tag, 1)
    # Of two attributes with one name, a browser takes the first.
    spans = {one[1].lower(): Span(*one.span(one.lastindex or 0)) for one in reversed(found)}
    values = {name: tag[start:end] for name, (start, end) in spans.items()}
    name, field, volatile = kind[1].lower(), values.get(b"name", b""), b""
    if _MARKUP.search(b" ".join(values)):
        return ()
    if name == b"link" and values.get(b"rel", b"").lower() in _ASSETS:
        volatile = b"href"
    elif name == b"meta" and values.keys() == {b"name", b"content"} and field.isascii() and b"&" not in field:
        volatile = b"" if READ_META.search(field.lower().decode()) else b"content"
    elif name == b"input" and values.get(b"type", b"").lower() == b"hidden" and _TOKENS_FIELD.search(field):
        volatile = b"" if _PRODUCTS_FIELD.search(field) else b"value"
    unique = (_UNIQUE_ID.fullmatch(tag, *spans[one]) for one in (b"id", b"for") if one in spans)
    tokens = [spans[volatile]] if volatile in spans and tag[spans[volatile].start - 1] in b"\"'" else []
    return (*tokens, *(Span(*one.span(1)) for one in unique if one))


_remembered_tokens = lru_cache(MAX_REMEMBERED)(_tokens_in_tag)
