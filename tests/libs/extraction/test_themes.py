"""The cases in themes.txt, each on its own and inside a shop's menu and footer."""

import re
from pathlib import Path

import pytest

from evercrawl import extract
from support.markup import BUY, cards, ld, product

ABOVE = '<header><p>Free shipping over $75</p><nav><a href="/c/new">New</a><a href="/c/sale">Sale</a></nav></header>'
BELOW = '<footer><p>About us</p><a href="/terms">Terms</a><a href="/help">Help</a><p>Get $10 off</p></footer>'


def cases():
    lines = Path(__file__).with_name("themes.txt").read_text(encoding="utf-8").splitlines()
    rows = [(number, line) for number, line in enumerate(lines, 1) if line and not line.startswith("#")]
    for (number, line), (_, html) in zip(rows[::2], rows[1::2], strict=True):
        expected = dict(word.partition("=")[::2] for word in line.split())
        is_whole = expected.pop("whole", None) is not None
        url = "https://shop.example" + expected.pop("path", "/products/item")
        html = filled(html)
        yield pytest.param(html, url, expected, id=f"line {number}")
        if not is_whole:
            yield pytest.param(f"{ABOVE}<main>{html}</main>{BELOW}", url, expected, id=f"line {number} in a shop")


def filled(html):
    heading = re.search(r"<h1>([^<]+)", html)
    parts = {
        "buy": lambda _: BUY,
        "cards": lambda prices: cards(*prices.split(";")),
        "shelf": lambda prices: cards(*(price + BUY for price in prices.split(";"))),
        "ld": lambda price: ld(product(*price.split(), name=heading[1], offer={"availability": "InStock"})),
    }
    return re.sub(r"\{(buy|cards|shelf|ld) ?(.*?)\}", lambda found: parts[found[1]](found[2]), html)


def plain(value):
    if isinstance(value, list):
        return ",".join(map(plain, value)) or "-"
    return "-" if value is None else value if isinstance(value, str) else f"{value.normalize():f}"


@pytest.mark.parametrize(("html", "url", "expected"), list(cases()))
def test_a_theme(html, url, expected):
    offers = extract(html, url)
    found = {"prices": [offer.price for offer in offers]}
    for offer in offers[:1]:
        found |= {name: getattr(offer, name) for name in ("price", "regular_price", "currency", "availability", "sku")}
        found |= {"name": offer.name, "flags": offer.flags}
        found["unit_price"] = offer.unit_price and offer.unit_price.price
        found["conditions"] = sorted({one.kind for one in offer.conditional_prices})
        expected = {"regular_price": "-"} | expected

    assert {name: plain(value) for name, value in found.items() if name in expected} == expected


def test_markup_of_a_product_that_a_page_of_prose_does_not_mention_is_no_offer():
    markup = ld(product("8.50", name="Stoneware mug"))
    page = f"<title>Opening hours</title>{markup}<h1>Opening hours</h1><p>{'We open at nine. ' * 30}</p>"

    assert extract(page, "https://shop.example/hours") == []
