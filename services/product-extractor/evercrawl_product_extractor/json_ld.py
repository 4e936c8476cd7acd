"""The schema.org items in a page's JSON-LD."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal

from selectolax.lexbor import LexborHTMLParser

_DECODER = json.JSONDecoder(parse_float=Decimal, strict=False)
_START = re.compile(r"\{|(?<!CDATA)(?<!<!)\[")


def json_ld_documents(tree: LexborHTMLParser) -> Iterator[object]:
    """Whatever wraps or follows the JSON, such as a comment or a semicolon, is passed over."""
    for script in tree.css('script[type*="ld+json" i]'):
        text = script.text()
        if start := _START.search(text):
            try:
                yield _DECODER.raw_decode(text, start.start())[0]
            except (ValueError, ArithmeticError, RecursionError):
                continue
