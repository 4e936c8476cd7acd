"""The data that shop platforms embed."""

import json
from html import escape

import pytest

from evercrawl import extract
from support.markup import URL, ld, only_offer, product, shop_page, text

SHOPIFY_URL = "https://shop.example/collections/all/products/tee"
SHOPIFY = {
    "id": 7,
    "title": "Tee",
    "handle": "tee",
    "vendor": "Kiln",
    "options": ["Size"],
    "variants": [
        {
            "id": 71,
            "title": "S",
            "option1": "S",
            "sku": "T-S",
            "price": 1000,
            "compare_at_price": None,
            "available": True,
        },
        {
            "id": 72,
            "title": "L",
            "option1": "L",
            "sku": "T-L",
            "price": 1400,
            "compare_at_price": 1800,
            "available": False,
        },
    ],
}
RECOMMENDED = {"id": 8, "title": "Cap", "handle": "cap", "variants": [{"id": 81, "price": 400}]}
WOOCOMMERCE = [
    {"variation_id": key, "sku": f"T-{size}", "attributes": {"attribute_pa_size": size.lower()}}
    | {"display_price": price, "display_regular_price": regular, "is_in_stock": size == "S"}
    for key, size, price, regular in ((71, "S", 10, 10), (72, "L", 14, 18))
]
MAGENTO = {
    "attributes": {
        "9": {"label": "Size", "options": [{"label": "S", "products": ["71"]}, {"label": "L", "products": ["72"]}]}
    },
    "optionPrices": {
        "71": {"finalPrice": {"amount": 10}, "oldPrice": {"amount": 10}},
        "72": {"finalPrice": {"amount": 14}, "oldPrice": {"amount": 18}},
    },
    "sku": {"71": "T-S", "72": "T-L"},
    "salable": {"9": {"1": ["71"]}},
}
APP = {
    "name": "Tee",
    "variants": [
        {"sku": "T-S", "size": "S", "price": {"centAmount": 1000, "currencyCode": "EUR"}, "inStock": True},
        {"sku": "T-L", "size": "L", "price": {"centAmount": 1400}, "listPrice": {"centAmount": 1800}, "inStock": False},
    ],
}
STATE = {"related": [{"name": "Cap", "price": 4.5}], "product": APP}


def vtex_cache():
    def link(key):
        return {"type": "id", "id": key}

    cache = {"P": {"productName": "Tee", "linkText": "tee", 'items({"filter":"ALL"})': [link("S"), link("L")]}}
    for size, price, regular, quantity in (("S", 10, 10, 5), ("L", 14, 18, 0)):
        cache[size] = {"itemId": f"T-{size}", "sellers": [link(f"{size}.s")], "variations": [link(f"{size}.v")]}
        cache[f"{size}.v"] = {"name": "Size", "values": {"type": "json", "json": [size]}}
        cache[f"{size}.s"] = {"sellerName": "Kiln", "commertialOffer": link(f"{size}.o")}
        cache[f"{size}.o"] = {"Price": price, "ListPrice": regular, "AvailableQuantity": quantity}
    return cache


def flattened(value):
    cells = []

    def add(one):
        cells.append(None)
        index = len(cells) - 1
        if isinstance(one, dict):
            one = {key: add(inner) for key, inner in one.items()}
        elif isinstance(one, list):
            one = [add(inner) for inner in one]
        cells[index] = one
        return index

    add({"data": value})
    return cells


def data(value, kind="application/json"):
    return f'<script type="{kind}">{json.dumps(value)}</script>'


PLATFORMS = {
    "shopify json": (data(RECOMMENDED) + data(SHOPIFY), SHOPIFY_URL, "?variant=72"),
    "shopify literal": (
        f"<script>a = {json.dumps(RECOMMENDED)}; b = {{product: {json.dumps(SHOPIFY)}}}</script>",
        SHOPIFY_URL,
        "?variant=72",
    ),
    "woocommerce": (
        f'<form class="variations_form" data-product_variations="{escape(json.dumps(WOOCOMMERCE))}">'
        '<select name="attribute_pa_size"><option value="s">S<option value="l">L</select></form>',
        URL,
        "?attribute_pa_size=l",
    ),
    "magento": (data({"#form": {"configurable": {"spConfig": MAGENTO}}}, "text/x-magento-init"), URL, "?sku=T-L"),
    "vtex io": (
        f'<template data-varname="__STATE__"><script>{json.dumps(vtex_cache())}</script></template>',
        "https://shop.example/tee/p",
        "?skuId=T-L",
    ),
    "next.js": (data({"props": {"pageProps": STATE}}), URL, "?sku=T-L"),
    "next.js streamed": (
        f"<script>self.__next_f.push([1,{json.dumps('5:' + json.dumps(['$', 'div', STATE]))}])</script>",
        URL,
        "?sku=T-L",
    ),
    "nuxt": (data(flattened(STATE)), URL, "?size=L"),
    "redux": (f"<script>window.__PRELOADED_STATE__ = {json.dumps(STATE)};</script>", URL, "?sku=T-L"),
    "a parsed string": (f"<script>window.page = JSON.parse({json.dumps(json.dumps(STATE))})</script>", URL, "?sku=T-L"),
}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_variants_with_options_stock_and_regular_prices(platform):
    embedded, url, selection = PLATFORMS[platform]

    def read(address):
        found = extract(shop_page("", name="Tee", below=embedded), address)
        return [
            (one.name, one.sku, one.price, one.regular_price, list(one.options.values()), one.availability)
            for one in found
        ]

    small, large = ("Tee", "T-S", 10, None, ["S"], "in_stock"), ("Tee", "T-L", 14, 18, ["L"], "out_of_stock")
    assert read(url) == [small, large]
    assert read(url + selection) == [large, small]


def test_a_platform_and_the_markup_complete_each_other():
    markup = ld(product("10.00", name="Tee", sku="T-S", gtin13="4006381333931"))
    found = extract(shop_page('<input name="id" value="72">', markup + data(SHOPIFY), name="Tee"), SHOPIFY_URL)
    assert [(one.sku, one.currency, one.gtin) for one in found] == [
        ("T-L", "EUR", None),
        ("T-S", "EUR", "4006381333931"),
    ]


def test_shopify_analytics_and_its_currency():
    meta = {
        "product": {"vendor": "Kiln", "variants": [{"id": 1, "price": 150000, "name": "Tee", "public_title": None}]}
    }
    script = f'<script>Shopify.currency = {{"active":"JPY"}}; var meta = {json.dumps(meta)};</script>'
    offer = only_offer(script, SHOPIFY_URL)
    assert (text(offer.price), offer.currency, offer.brand, offer.options) == ("1500", "JPY", "Kiln", {})


def test_the_vtex_portal_and_its_placeholder_price():
    skus = [
        {
            "sku": 1,
            "dimensions": {"Cor": "Azul"},
            "available": True,
            "bestPrice": 12990,
            "bestPriceFormated": "R$ 129,90",
        },
        {"sku": 2, "dimensions": {"Cor": "Rosa"}, "available": False, "bestPrice": 999999999},
    ]
    found = extract(
        f"<script>var skuJson_0 = {json.dumps({'name': 'Tee', 'skus': skus})};</script>", "https://shop.example/tee/p"
    )
    assert [(text(one.price), one.currency, one.options) for one in found] == [
        ("129.90", "BRL", {"Cor": "Azul"}),
        (None, "BRL", {"Cor": "Rosa"}),
    ]


def test_prestashop():
    details = {"name": "Tee", "reference": "T", "price": "14,00 €", "price_amount": 14, "has_discount": True}
    details |= {
        "price_without_reduction": 18,
        "attributes": {"1": {"group": "Taille", "name": "L", "reference": "T-L"}},
    }
    offer = only_offer(
        f'<script>var prestashop = {{}}</script><p id="product-details" data-product="{escape(json.dumps(details))}">'
    )
    assert (offer.sku, offer.price, offer.regular_price, offer.currency, offer.options) == (
        "T-L",
        14,
        18,
        "EUR",
        {"Taille": "L"},
    )


@pytest.mark.parametrize(
    ("fields", "price"),
    [
        ({"price": 49.9}, "49.9"),
        ({"price": "49.90"}, "49.90"),
        ({"price": 129}, "129"),
        ({"price": 4990}, None),
        ({"price": 4990, "formattedPrice": "49,90 €"}, "49.90"),
        ({"priceCents": 4990}, "49.90"),
        ({"price": 4990, "currency": "JPY"}, "4990"),
        ({"price": 59.9, "salePrice": 49.9}, "49.9"),
        ({"price": {"currentValue": 49.9, "value": 59.9}}, "49.9"),
        ({"price": {"salePercent": 20, "salesTax": 3.5, "saleId": 77, "amount": 49.9}}, "49.9"),
        ({"price": {"centAmount": 12500, "currencyCode": "KWD"}}, "12.500"),
    ],
)
@pytest.mark.parametrize("title", ["<title>Tee</title>", ""])
def test_a_bare_integer_that_may_be_cents_is_no_price(fields, price, title):
    offer = only_offer(title + data({"props": {"pageProps": {"product": {"name": "Tee", **fields}}}}))
    assert (text(offer.price), "may be cents" in (offer.no_price_reason or "")) == (price, price is None)


def test_each_price_in_the_data_has_its_own_unit():
    offer = only_offer(data({"product": {"name": "Tee", "price": 19.9, "listPrice": {"centAmount": 2490}}}))
    assert (text(offer.price), text(offer.regular_price)) == ("19.9", "24.90")


def test_a_point_in_the_data_that_may_mark_thousands_gives_no_price():
    offer = only_offer(data({"product": {"name": "Tee", "price": "1.299", "currency": "EUR"}}))
    assert offer.price is None
    assert "may mean thousands" in offer.no_price_reason


def test_a_listing_in_the_data_gives_no_offer():
    assert extract("<title>Shirts</title>" + data({"products": [APP, {"name": "Cap", "price": 4.5}]}), URL) == []
