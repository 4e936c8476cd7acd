"""A page's essence: equal for two bodies that differ only where no offer and no link depends on it.

It is a digest of the page without its tokens. After a full reading it can also leave out the prices of other products.
It then says where those stand, as the distance from each to the next, and which figures are the product's own.
"""

import re
from functools import cached_property

from xxhash import xxh3_128

from evercrawl_core.contracts.records.responses import Response
from evercrawl_core.web.html_page import HtmlPage
from evercrawl_extraction.card_numbers import NUMBER, CardPrices, figures
from evercrawl_extraction.edition import EDITION

_NUMBER = re.compile(NUMBER.encode())
_OPENS_A_TEXT = re.compile(rb">\s*+(?>&#?\w+;|[^<>\d])*+\Z")
_WITH_CARDS = re.compile(r"(\w+) (\d{1,9}(?:,\d{1,9})*) ([\d,]*)")
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
MAX_LEAD = 200  # bytes between a price's tag and its first digit
MAX_MISSES = 20  # of one number


class Essence:
    def __init__(self, response: Response, html: HtmlPage, body: bytes) -> None:
        hints = response.hints
        setting = (response.url, html.encoding, hints.currency, hints.rules, hints.ignore_params, response.link_rules)
        self._salt = EDITION + repr(setting).encode(errors="replace")
        self._html, self._has_rules = html, bool(hints.rules)
        self._text = body if self._has_rules else html.outline.without_tokens  # a rule may select anything

    def matches(self, known: str) -> bool:
        if not (parts := _WITH_CARDS.fullmatch(known)):
            return known == self.plain
        own, spans, position = parts[3].split(","), [], 0
        for gap in parts[2].split(","):
            number = _NUMBER.match(self._text, position + int(gap))
            if not number or figures(number[0].decode()) in ("", *own):
                return False
            spans.append(number.span())
            position = number.end()
        return parts[1] == self._digest(spans)

    def is_sound(self, links: list[str]) -> bool:
        """Whether the parse has borne out what was left out."""
        return self._has_rules or (self._html.is_as_outlined and not self._html.outline.has_a_token_in(" ".join(links)))

    @cached_property
    def plain(self) -> str:
        return self._digest([])

    def without(self, cards: CardPrices) -> str:
        spans, gaps, position = [], [], 0
        for number in () if self._has_rules else cards.numbers:
            if span := self._as_a_text(number.encode(), position):
                spans.append(span)
                gaps.append(str(span[0] - position))
                position = span[1]
        return f"{self._digest(spans)} {','.join(gaps)} {','.join(cards.own)}" if spans else self.plain

    def _as_a_text(self, number: bytes, position: int) -> tuple[int, int] | None:
        """The next place where the number opens an element's text, and is in no attribute."""
        text, start = self._text, position - 1
        for _ in range(MAX_MISSES):
            if (start := text.find(number, start + 1)) < 0:
                break
            whole, tag_end = _NUMBER.match(text, start), text.rfind(b">", max(start - MAX_LEAD, 0), start)
            if whole and whole[0] == number and tag_end >= 0 and _OPENS_A_TEXT.match(text, tag_end, start):
                tag = text[text.rfind(b"<", 0, tag_end) : tag_end]
                if tag.count(b'"') % 2 == 0 and not tag.lower().startswith((b"<option", b"<title", b"<textarea")):
                    return whole.span()
        return None

    def _digest(self, spans: list[tuple[int, int]]) -> str:
        digest, view, position = xxh3_128(self._salt), memoryview(self._text), 0
        for start, end in spans:
            digest.update(view[position:start])
            digest.update(b"\0" + self._text[start:end].translate(_ZEROS).lstrip(b"0"))  # the way that it is written
            position = end
        digest.update(view[position:])
        return digest.hexdigest()[:24]
