"""The place of a price in its page's source is the right occurrence, or none."""

import json
from datetime import UTC, datetime
from html import escape

import pytest

from evercrawl_core.contracts.packing import pack
from evercrawl_core.contracts.records.pages import Page
from evercrawl_core.contracts.records.requests import Hints
from evercrawl_core.contracts.records.ticket import Ticket
from evercrawl_extraction.observations import observe
from evercrawl_rereading.price_source import locate_price
from evercrawl_store.documents import offer_document
from support.markup import ld, product, shop_page

DECOY = '<!-- <b>10.00</b> --><script>var old = "<p>10,00 €</p>", price = 10.00</script><a title="> 10,00 €"></a>'
SHOPIFY = (
    '{"id": 7, "title": "Tee", "handle": "tee", "variants": [{"id": 1, "price": 1000}, {"id": 2, "price": «1000»}]}'
)
VARIANTS = [{"sku": "A", "price": "10.00"}, {"sku": "B", "price": "«10.00»"}]
WOOCOMMERCE = '[{"variation_id": 1, "display_price": 10.50}, {"variation_id": 2, "display_price": «10.50»}]'
# The last offer's price stands between the marks.
CASES = {
    "json-ld": (ld(product(name="Tee") | {"weight": "10.00", "offers": VARIANTS}), None),
    "malformed": (
        '<script type="application/ld+json">{"@type": "Product", "offers": {"price": «10.0»,},}</script>',
        None,
    ),
    "microdata": (
        '<div itemscope itemtype="//schema.org/Product"><b id=10 itemprop=price content=«10»>10</b></div>',
        None,
    ),
    "opengraph": ("<META property='og:price:amount' CONTENT=' «10.00» '>", None),
    "shopify": (f"<script>if (a) {{ product = {SHOPIFY} }}</script>", None),
    "woocommerce": (f'<form data-product_variations="{escape(WOOCOMMERCE)}"></form>', None),
    "nuxt": ('<script type="application/json">[{"data":1},{"name":2,"price":3},"Tee","«10.00»"]</script>', None),
    "entities": ("<p><s>110,00 €</s> <b>«1&#160;210&#x2C;00&nbsp;&euro;»</b></p>", None),
    "cents apart": ('<p class="price"><i>«$</i>10<sup>99»</sup></p>', None),
    "rule": ("<p>10,00 €</p><u>soon</u><u><s>110,00 €</s> «1.010,5» €</u>", "u"),
    "rule for an attribute": ('<p>10,00 €</p><u data-was="7" data-pay="«7»">7</u>', "u::attr(data-pay)"),
    "rule for other digits": ("<p>10,00 €</p><u>«١٬٢٤٩٫٥٠» €</u>", "//u/text()"),
    "rule that computes": ("<p>10,00 €</p><u>7</u>", "concat(//u, '0')"),
}


@pytest.mark.parametrize("name", CASES)
def test_the_place_is_where_the_price_was_read(name):
    box, rule = CASES[name]
    marked = shop_page(box, DECOY, "Tee")
    hints = Hints(rules={"price": rule} if rule else {})
    body = pack(marked.replace("«", "").replace("»", "").encode())
    page = Page(Ticket("", "", "", 0), "https://shop.example/products/tee", datetime.now(UTC), "", body, hints)
    found, _ = observe(page)
    row = json.loads(json.dumps(offer_document("id", found.offers[-1], found)))

    assert locate_price((page, row, [hints])) == ((marked.index("«"), marked.index("»") - 1) if "«" in box else None)
    assert locate_price((page, row | {"price": "3.21"}, [hints])) is None
