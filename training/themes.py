"""The written cases in themes.txt, each on its own and inside a shop's menu and footer."""

import json
import re
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from training.examples import Example

BUY = "<button>Add to cart</button>"
ABOVE = '<header><p>Free shipping over $75</p><nav><a href="/c/new">New</a><a href="/c/sale">Sale</a></nav></header>'
BELOW = '<footer><p>About us</p><a href="/terms">Terms</a><a href="/help">Help</a><p>Get $10 off</p></footer>'
_CARD = (
    '<div class="tile"><a href="/p/{0}"><img src="/{0}.jpg"></a><a href="/p/{0}">Other thing {0}</a><b>{1}</b></div>'
)


class Case(NamedTuple):
    name: str
    html: str
    url: str
    expected: dict[str, str]

    def example(self) -> Example:
        accepted: dict[str, frozenset[Any]] = {"kind": frozenset({self.expected.get("prices") != "-"})}
        for decision, field, read in (("price", "price", Decimal), ("sku", "sku", str), ("stock", "availability", str)):
            if text := self.expected.get(field):
                accepted[decision] = frozenset({None if text == "-" else read(text)})
        return Example(self.html, self.url, accepted, version="written")


def cases() -> Iterator[Case]:
    lines = Path(__file__).with_name("themes.txt").read_text(encoding="utf-8").splitlines()
    rows = [(number, line) for number, line in enumerate(lines, 1) if line and not line.startswith("#")]
    for (number, line), (_, written) in zip(rows[::2], rows[1::2], strict=True):
        expected = dict(word.partition("=")[::2] for word in line.split())
        is_whole = expected.pop("whole", None) is not None
        html, url = _filled(written), "https://shop.example" + expected.pop("path", "/products/item")
        yield Case(f"line {number}", html, url, expected)
        if not is_whole:
            yield Case(f"line {number} in a shop", f"{ABOVE}<main>{html}</main>{BELOW}", url, expected)


def _filled(html: str) -> str:
    def part(found: re.Match[str]) -> str:
        if found[1] == "ld":
            offer = dict(zip(("price", "priceCurrency"), found[2].split(), strict=True), availability="InStock")
            item = {"@type": "Product", "name": re.findall(r"<h1>([^<]+)", html)[0], "offers": offer}
            return f'<script type="application/ld+json">{json.dumps(item)}</script>'
        cards = (_CARD.format(n, price + BUY * (found[1] == "shelf")) for n, price in enumerate(found[2].split(";")))
        return BUY if found[1] == "buy" else f"<div>{''.join(cards)}</div>"

    return re.sub(r"\{(buy|cards|shelf|ld) ?(.*?)\}", part, html)
