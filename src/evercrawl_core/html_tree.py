"""Parses a page, unless it nests so deeply that the parser's time would grow with the square of its size."""

import re
from collections import Counter

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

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


def parse_html(html: str) -> LexborHTMLParser:
    encoded = html.encode(errors="replace")
    if encoded.count(b"<") > UNCHECKED_TAGS:
        _check_depth(encoded)
    # With its events, each option of a select would revisit all the others.
    return LexborHTMLParser(encoded, options=LexborDocumentOptions.WO_EVENTS)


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
