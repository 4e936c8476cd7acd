"""Any bytes give offers or none, never an exception, and soon."""

import json
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evercrawl import extract
from evercrawl_core.contracts.codec import encode
from evercrawl_extraction.loose_json import json_at
from support.markup import URL, cards, ld, prices_of, product, shop_page

KEYS = (
    "@type @id @graph @value name url sku price offers hasVariant isVariantOf itemOffered priceSpecification "
    "priceCurrency "
    "lowPrice highPrice availability seller brand variesBy additionalProperty value referenceQuantity variants options "
    "option1 title handle id product attributes optionPrices finalPrice amount salable products skus dimensions items "
    "productName sellers commertialOffer type data prices centAmount nodes node display_price listPrice"
)
WORDS = [
    "Product",
    "ProductGroup",
    "Offer",
    "#a",
    "id",
    "8.50",
    "1.299",
    "1e999",
    "-1",
    "EUR",
    "Tee",
    "tee",
    "\ud800",
    "http://[",
    "٣",
    "²",
]
VALUES = st.recursive(
    st.sampled_from([None, True, 0, 1, 2, 4990, 8.5, 1e300, 10**30, *WORDS]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=7),
    max_leaves=25,
)
OBJECTS = st.dictionaries(st.sampled_from(KEYS.split()), VALUES, max_size=12)
CARRIERS = [
    *('<script type="application/ld+json">%s</script>', '<script type="application/json">%s</script>'),
    *(
        "<script>var skuJson_0 = %s</script>",
        "<script>__STATE__ = %s</script>",
        '<script>var meta = {"product":%s}</script>',
    ),
    *('<script>optionPrices; "spConfig": %s</script>', "<form data-product_variations='[%s]'></form>"),
    "<script>var prestashop</script><p id=product-details data-product='%s'>",
]
FRAGMENTS = [
    *"<h1> </h1> <div> </div> <p> <s> <sup> <table><tr><td> <td> <dl><dt> <dd> <li>".split(),
    *"<select> <svg> <br> <form> <frameset>".split(),
    *(
        '<a href="/x">',
        "</a>",
        '<b class="price">',
        "</b>",
        '<i itemscope itemtype="Product">',
        '<i itemprop="price">',
        "</i>",
    ),
    *(
        '<u typeof="Product">',
        '<u rel="offers">',
        '<u property="price">',
        "<input type=submit value=Comprar>",
        "<title>Mug</title>",
    ),
    *(
        "€",
        "R$",
        "$",
        "元",
        "万",
        "1",
        "19",
        ",",
        ".",
        "99",
        "1.299",
        "٣",
        "²",
        " ",
        "-",
        "%",
        "10x de",
        "por",
        "/kg",
        "no Pix",
    ),
    *("Mug", "Add to cart", "Sold out", "SKU:", "Brand", ":", "\x00", "\ud800", "9" * 5000),
]


def check(html, url=URL, **hints):
    for offer in extract(html, url, **hints):
        assert (offer.price is None) == (offer.no_price_reason is not None)
        assert offer.price is None or 0 < offer.price < (offer.regular_price or 10**19)
        encode(offer)


@given(st.binary(), st.text())
def test_any_bytes_and_any_url(body, url):
    assert extract(body, url) == []


@settings(max_examples=400)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40), st.sampled_from([None, {"price": "b", "sku": "//td/text()"}]))
def test_any_tag_soup(fragments, rules):
    check("".join(fragments), rules=rules)
    check(shop_page("".join(fragments)))


@settings(max_examples=150)
@given(OBJECTS, st.sampled_from([URL, "https://shop.example/products/tee", "https://shop.example/tee/p"]))
def test_any_json_in_any_place(fields, url):
    written = json.dumps(
        {"@type": "Product", "name": "Tee", "title": "Tee", "variants": [fields], "skus": [fields]} | fields
    )
    for carrier in CARRIERS:
        check("<h1>Tee</h1>" + carrier % written, url)


@given(st.data())
def test_a_page_cut_or_spliced_anywhere(data):
    html = shop_page("<p>De 9,50 € por 8,50 €</p>", ld(product(sku="A")), below=cards("4 €", "5 €"))
    start, end = (data.draw(st.integers(0, len(html))) for _ in range(2))
    check(html[:start] + html[end:])


@given(OBJECTS)
def test_repair_keeps_the_meaning_of_json(value):
    written = json.dumps({"a": value}, indent=1)
    assert json_at(written[:-1] + ",}", 0) == json_at(written, 0) is not None


def offers(count):
    return [{"@type": "Offer", "price": n + 1, "sku": f"s{n}"} for n in range(count)]


HUGE = {
    "nested boxes": lambda: "<div>" * 300_000,
    "nested and closed": lambda: "<div>" * 200_000 + "$1" + "</div>" * 200_000,
    "nested prices": lambda: "<h1>Mug</h1>" + "<div class=price>$1" * 4900,
    "nested microdata": lambda: "<div itemscope itemtype=Product>" + "<span itemprop=name>x" * 4900,
    "nested tables": lambda: "<h1>Mug</h1><p>$1</p>" + "<table><tr><td>a<td>" * 2000,
    "nested headings": lambda: "<h1><div>Mug " * 2400,
    "nested json": lambda: '<script type="application/ld+json">' + "[" * 1_000_000,
    "nested objects": lambda: '<script type="application/ld+json">' + '{"a":' * 150_000 + "1" + "}" * 150_000,
    "broken json": lambda: '<script type="application/ld+json">{' + '"a" \'b /* ' * 100_000,
    "open quotes": lambda: '<script type="application/ld+json">{"a' + '" ' * 400_000,
    "open apostrophes": lambda: '<script type="application/ld+json">{' + "'\\" * 400_000,
    "many blocks": lambda: ld(product()) * 30_000,
    "many offers": lambda: ld(product() | {"offers": offers(100_000)}),
    "references": lambda: ld(
        {
            "@graph": [
                {"@id": "#v", "offers": offers(3000)},
                *[{"@type": "Product", "hasVariant": [{"@id": "#v"}] * 300}] * 500,
            ]
        }
    ),
    "a cycle": lambda: ld({"@id": "#a", "@type": "Product", "mainEntity": {"@id": "#a"}, "isVariantOf": {"@id": "#a"}}),
    "many amounts": lambda: "<h1>Mug</h1>" + "<p>$1.50 " * 200_000,
    "one long line": lambda: "<h1>Mug</h1><p>" + "R$ 1,50 no Pix " * 300_000,
    "one long number": lambda: "<h1>Mug</h1><p>$" + "1," * 2_000_000,
    "one long title": lambda: "<title>" + "a - " * 1_000_000 + "</title><h1>" + "a " * 1_000_000,
    "style": lambda: "<style>" + "line-through" * 300_000 + "</style><h1>Mug</h1><p>$1",
}


@pytest.mark.parametrize("kind", HUGE)
def test_huge_input_does_not_stall(kind):
    with warnings.catch_warnings(record=True, action="always") as said:
        check(HUGE[kind]())
    assert not [warning for warning in said if "the parser died, or took" in str(warning.message)]


def test_below_the_limits_a_large_page_is_read_whole():
    padding = "<p><a href=/x>link</a>" * 20_000
    assert prices_of(padding + "<div>" * 4900 + "<h1>Mug</h1><p>8,50 €</p><button>Comprar</button>") == ["8.50"]
    assert prices_of(ld(product(description="x" * 16_000_000))) == ["8.50"]
    assert len(prices_of(ld(product() | {"offers": offers(2500)}))) == 2500
