"""The cases in training/themes.txt. The rankers are fitted on them too, so they guard behaviour and measure nothing."""

import pytest

from evercrawl import extract
from support.markup import ld, product
from training.themes import cases


def plain(value):
    if isinstance(value, list):
        return ",".join(map(plain, value)) or "-"
    return "-" if value is None else value if isinstance(value, str) else f"{value.normalize():f}"


@pytest.mark.parametrize(("html", "url", "expected"), [pytest.param(*case[1:], id=case.name) for case in cases()])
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
