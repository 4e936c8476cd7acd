"""`inspect` names the place of each variant's price, and that place holds it in the page's source."""

import json
import re
from decimal import Decimal
from html import escape

import pytest
from selectolax.lexbor import LexborHTMLParser

from support.markup import ld, product, shop_page

URL = "https://shop.example/products/tee"
SHOPIFY = {
    "id": 7,
    "title": "Tee",
    "handle": "tee",
    "variants": [{"id": 1, "price": "10.00"}, {"id": 2, "price": "14.00"}],
}
WOOCOMMERCE = [{"variation_id": 1, "display_price": 10}, {"variation_id": 2, "display_price": 14}]
MICRODATA = "".join(
    f'<p itemprop="offers" itemscope><b itemprop="price" content="{price}">x</b></p>' for price in (10, 14)
)
PAGES = {
    "visible": ('<svg></svg><div id="a"><p>Blue</p><p><s>14 €</s> <b>10 €</b></p></div>', 1),
    "opengraph": ('<meta property="og:price:amount" content="10">', 1),
    "json-ld": (
        ld({"@type": "WebSite"})
        + ld(product(name="Tee") | {"offers": [{"Price": 10}, {"priceSpecification": {"price": 14}}]}),
        2,
    ),
    "microdata": (f'<div itemscope itemtype="https://schema.org/Product">{MICRODATA}</div>', 2),
    "shopify": (f"<script>;</script><script>product = {json.dumps(SHOPIFY)}</script>", 2),
    "woocommerce": (f'<form data-product_variations="{escape(json.dumps(WOOCOMMERCE))}"></form>', 2),
    "nuxt": ('<script type="application/json">[{"data":1},{"name":2,"price":3},"Tee","10.00"]</script>', 1),
    "state": (
        '<script type="application/json">{"a/b": {"name": "Tee", "sale_price": {"Amount": "10.00"}}}</script>',
        1,
    ),
}


def text_at(html, place):
    node = LexborHTMLParser(html).css_first(place["selector"])
    value = node.attrs[place["attribute"]] if place["attribute"] else node.text()
    if place["pointer"]:
        value = json.JSONDecoder().raw_decode(value, re.search(r"[\[{]", value).start())[0]
        for key in place["pointer"].split("/")[1:]:
            value = value[int(key) if isinstance(value, list) else key.replace("~1", "/")]
    return str(value)


@pytest.mark.parametrize("source", PAGES)
def test_each_variants_price_is_at_its_place(machine, source):
    box, count = PAGES[source]
    (machine.folder / "page.html").write_text(html := shop_page(box, name="Tee"))
    offers = json.loads(machine("inspect", "page.html", "--url", URL, "--json").stdout)["offers"]
    places = [offer["sources"]["price"]["place"] for offer in offers]

    assert [text_at(html, place) for place in places] == [place["text"] for place in places]
    assert [Decimal(place["text"].strip(" €")) for place in places] == [10, 14][:count]
    assert [Decimal(offer["price"]) for offer in offers] == [10, 14][:count]
