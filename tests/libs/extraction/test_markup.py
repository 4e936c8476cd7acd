import json

import pytest

from evercrawl import extract
from support.markup import URL, cards, ld, only_offer, prices_of, product, shop_page, text

P = json.dumps(product())


def script(content, kind="application/ld+json"):
    return f'<script type="{kind}">{content}</script>'


NEARLY_VALID = [
    script(P + ";"),
    script(f"//<![CDATA[\n{P}\n//]]>"),
    script(f"/*<![CDATA[*/ {P} /*]]>*/"),
    script(f"<!-- {P} -->"),
    script(" \n") + script(P),
    script("{broken") + script("null") + script(P),
    script('{"@type": "WebSite"}' + P),
    script(f'{{"@type": "WebSite"}},\n{P}'),
    script(f"[{P},]"),
    script(P[:-1] + ",}"),
    script(P[:-1]),
    script(P + "}"),
    script(P.replace('"', "'")),
    script(P.replace('"', "&quot;")),
    script(P.replace(', "offers"', '\n"offers"')),
    script(P.replace('"offers"', '"description": "A 12" mug, the "best" one\nthere is", "offers"')),
    script(P.replace('"offers"', '"description": "Mum\\\'s \\mug", "offers"')),
    script(P.replace('"offers"', '"sku": , // none\n "offers"')),
    script(P.replace('"price"', "price").replace('"name"', "name")),
    script(P.replace('"price"', '"Price"').replace('"offers"', '"Offers"').replace("Product", "product")),
    script(P.replace('"Product"', '["http://schema.org/Product", "Thing"]')),
    script(P.replace('"price"', '"schema:price"'), kind="Application/LD+JSON; charset=utf-8"),
    script("\ufeff" + P),
    ld({"@graph": [product() | {"offers": {"@id": "#o"}}, {"@id": "#o", **product()["offers"]}]}),
    ld({"@type": "ItemPage", "mainEntity": product()}),
    ld({**product()["offers"], "itemOffered": {"@type": "Product", "name": "Stoneware mug"}}),
    ld(product() | {"offers": [{"priceSpecification": [{"price": "8.50", "priceCurrency": "EUR"}]}]}),
    ld(
        product()
        | {"offers": {"@type": "AggregateOffer", "lowPrice": "8.50", "highPrice": "8.50", "priceCurrency": "EUR"}}
    ),
]
OTHER_SYNTAXES = {
    "microdata": '<div itemscope itemtype="http://schema.org/Product"><b itemprop="name">Stoneware mug</b>'
    '<a itemprop="brand" href="/b">Kiln</a><meta itemprop="sku" content="M-1"><p itemprop="offers" itemscope>'
    '<i itemprop="price">8,50 €</i><link itemprop="availability" href="https://schema.org/InStock"></p></div>',
    "rdfa": '<div vocab="https://schema.org/" typeof="Product"><b property="name">Stoneware mug</b>'
    '<i property="brand">Kiln</i><i property="schema:sku">M-1</i><div rel="offers"><div typeof="Offer">'
    '<meta property="price" content="8.50"><meta property="priceCurrency" content="EUR">'
    '<link property="availability" href="https://schema.org/InStock"></div></div></div>',
    "opengraph": '<meta property="og:title" content="Stoneware mug"><meta property="product:brand" content="Kiln">'
    '<meta property="product:retailer_item_id" content="M-1"><meta name="og:price:amount" content="8,50">'
    '<meta property="og:price:currency" content="eur"><meta property="og:availability" content="in stock">',
}


@pytest.mark.parametrize("html", NEARLY_VALID, ids=range(len(NEARLY_VALID)))
def test_json_ld_that_is_nearly_valid(html):
    offer = only_offer(html)
    assert (offer.name, text(offer.price), offer.currency) == ("Stoneware mug", "8.50", "EUR")


@pytest.mark.parametrize("source", OTHER_SYNTAXES)
def test_the_other_syntaxes(source):
    offer = only_offer(OTHER_SYNTAXES[source])
    assert (offer.name, offer.brand, offer.sku, offer.availability) == ("Stoneware mug", "Kiln", "M-1", "in_stock")
    assert (text(offer.price), offer.currency, offer.price_source) == ("8.50", "EUR", source)


def test_json_that_is_cut_within_a_number_gives_no_price():
    assert prices_of(script('{"@type": "Product", "name": "Mug", "offers": {"price": 12')) == []


@pytest.mark.parametrize(
    ("html", "url"),
    [
        (ld(product("4.00", name="Spoon", url="/p/spoon")) + ld(product("60.00")), URL),
        (ld([product("4.00", name="Spoon", offer={"url": "/p/spoon"}), product("60.00", url=URL + "/")]), URL + "?a=1"),
        (ld(product("4.00", name="Spoon")) + ld(product("60.00")) + "<h1>Stoneware mug</h1>", URL),
        (ld(product("60.00", isRelatedTo=[product("4.00", name="Spoon")])), URL),
        (ld({"@type": "ItemList", "itemListElement": [product("4.00", name="Spoon")]}) + ld(product("60.00")), URL),
        (ld([product("4.00", name="Spoon", url="?id=2"), product("60.00", url="?id=1")]), URL + "?id=1"),
        (shop_page("<p>60,00 €</p>", ld(product("4.00", name="Spoon", url="/p/spoon"))), URL),
        (shop_page("<p>60,00 €</p>", ld(product("4.00", name="Stoneware mug lid", url="/p/lid"))), URL),
        (shop_page("", ld(product("60.00")), above=cards("4,00 €", "5,00 €"), below=cards("6,00 €", "7,00 €")), URL),
    ],
)
def test_a_carousel_is_not_the_product(html, url):
    assert prices_of(html, url) == ["60.00"]


def sizes(**prices):
    return [
        product(price, sku=f"T-{size}", name=f"Tee {size}", size=size, offer={"url": f"{URL}?variant={size}"})
        for size, price in prices.items()
    ]


GROUP = {"@type": "ProductGroup", "@id": "#tee", "name": "Tee", "brand": {"@type": "Brand", "name": "Kiln"}}


@pytest.mark.parametrize(
    "markup",
    [
        GROUP | {"hasVariant": sizes(S="10", L="14")},
        [GROUP, *(one | {"isVariantOf": {"@id": "#tee"}} for one in sizes(S="10", L="14"))],
        GROUP | {"hasVariant": [one | {"offers": one["offers"] | {"url": None}} for one in sizes(S="10", L="14")]},
    ],
)
def test_a_group_gives_an_offer_for_each_variant_and_the_url_selects_one(markup):
    def read(url):
        return [(one.sku, text(one.price), one.options, one.brand) for one in extract(ld(markup), url)]

    small, large = ("T-S", "10", {"size": "S"}, "Kiln"), ("T-L", "14", {"size": "L"}, "Kiln")
    assert read(URL) == [small, large]
    assert read(URL + "?variant=L") == read(URL + "?utm_source=s&variant=L") == [large, small]


def test_the_buy_box_selects_a_variant_and_never_gives_its_price_to_another():
    html = shop_page('<p class="price">14 €</p>', ld(GROUP | {"hasVariant": sizes(S="10", L="14")}), name="Tee")
    assert [(one.sku, text(one.price), one.flags) for one in extract(html, URL)] == [
        ("T-L", "14", []),
        ("T-S", "10", []),
    ]
    assert prices_of(html, URL + "?variant=S") == ["10", "14"]


def test_sellers_conditions_and_specifications():
    offers = [
        {
            "price": price,
            "priceCurrency": "EUR",
            "seller": {"name": seller},
            "itemCondition": f"https://schema.org/{kind}",
        }
        for price, seller, kind in (("8.50", "Kiln", "NewCondition"), ("5", "Attic", "UsedCondition"))
    ]
    weight = {"@type": "PropertyValue", "name": "Weight", "value": 300, "unitText": "g"}
    found = extract(ld(product(additionalProperty=[weight], gtin13="0012345678905") | {"offers": offers}), URL)

    assert [(text(one.price), one.seller, one.condition) for one in found] == [
        ("8.50", "Kiln", "new"),
        ("5", "Attic", "used"),
    ]
    assert (found[1].specifications, found[1].gtin) == ({"Weight": "300 g"}, "0012345678905")


def test_price_specifications_are_kept_apart():
    parts = [
        {"price": 7, "validForMemberTier": {"name": "Gold"}},
        {"price": 12, "priceType": "https://schema.org/StrikethroughPrice"},
        {"price": 34, "referenceQuantity": {"value": 1, "unitCode": "KGM"}},
        {"price": "8.50"},
    ]
    offer = only_offer(ld(product(None, offer={"priceSpecification": parts})))

    assert (text(offer.price), text(offer.regular_price)) == ("8.50", "12")
    assert (text(offer.unit_price.price), offer.unit_price.unit) == ("34", "kg")
    assert [(one.kind, text(one.price), one.label) for one in offer.conditional_prices] == [("member", "7", "Gold")]


@pytest.mark.parametrize(
    ("written", "currency", "price"),
    [
        ("1.299,00", "BRL", "1299.00"),
        ("1,299.00", "USD", "1299.00"),
        ("1 299,00", "EUR", "1299.00"),
        ("R$ 1.299", "BRL", "1299"),
        ("19.990", "CLP", "19990"),
        ("1.299", "KWD", "1.299"),
        ("1.299", "USD", "1.299"),
        ("1.299", "BRL", None),
        (".99", "USD", "0.99"),
        ("$.99", "USD", "0.99"),
        ("Rs.99", "INR", "99"),
        ("12.900000", "EUR", "12.90"),
        (19.899999999999999, "EUR", "19.9"),
        (1e3, "EUR", "1000.0"),
        ("-5", "EUR", None),
        ("10 - 20", "EUR", None),
        (True, "EUR", None),
    ],
)
def test_amounts_in_markup(written, currency, price):
    offer = only_offer(ld(product(written, currency)))
    assert (text(offer.price), offer.no_price_reason is None) == (price, price is not None)


@pytest.mark.parametrize(
    ("box", "markup", "price"),
    [
        ("<p>61,50 € c/ IVA</p>", product("50.00", offer={"valueAddedTaxIncluded": "false"}), "61.50"),
        ("<p>50,00 € s/ IVA</p><p>61,50 € c/ IVA</p>", product("50.00"), "61.50"),
        ("<p>£50.00 ex. VAT <span>£60.00 inc. VAT</span></p>", product("50.00", "GBP"), "60.00"),
        ("<p>50,00 € HT / 60,00 € TTC</p>", product("50.00"), "60.00"),
        ("<p>Netto: 50,00 €<br>Brutto: 59,50 €</p>", product("50.00"), "59.50"),
        ("<p><del>50,00 €</del> 39,00 €</p>", product("50.00"), "39.00"),
        ("<p>R$ 1.169,10 no Pix</p><p>ou R$ 1.299,00 no cartão</p>", product("1169.10", "BRL"), "1299.00"),
        ('<p class="price">19,99 €</p>', product(1999), "19.99"),
    ],
)
@pytest.mark.parametrize("buy", ["", "<button>Comprar</button>"])
def test_the_buy_box_wins_and_the_offer_is_flagged(box, markup, price, buy):
    offer = only_offer(shop_page(box, ld(markup), buy=buy))
    assert (text(offer.price), offer.flags, offer.price_source) == (price, ["markup_disagrees"], "page")


@pytest.mark.parametrize(
    "box",
    [
        "<p>8,50 €</p>",
        "",
        "<p>Shipping: 3,90 €</p>",
        "<p>Add a gift wrap for +2,00 €</p>",
        "<p>or 3 payments of 2,83 €</p>",
        '<p class="price">0,00 €</p>',
        '<p class="price" style="display: none">7,00 €</p>',
        "<p>We have made this mug since the year it cost only 2,00 € and have never once changed its shape.</p>",
        "<p>8,50 €</p><p>approx. $9.20</p>",
    ],
)
def test_markup_stands_where_nothing_contradicts_it(box):
    offer = only_offer(shop_page(box, ld(product())))
    assert (text(offer.price), offer.flags, offer.price_source) == ("8.50", [], "json-ld")


def test_variants_that_the_page_does_not_show_lose_a_price_that_is_known_to_be_wrong():
    markup = GROUP | {"hasVariant": sizes(S="10", M="10", L="14")}
    found = extract(shop_page('<p class="price">12,30 €</p>', ld(markup), name="Tee"), URL)

    assert [(text(one.price), one.flags) for one in found] == [
        (p, ["markup_disagrees"]) for p in ("12.30", "12.30", None)
    ]
    assert "14" in found[2].no_price_reason


@pytest.mark.parametrize(
    "words", ["Preço sob consulta", "Price on request", "Preis auf Anfrage", "Prix sur demande", "价格面议"]
)
@pytest.mark.parametrize("zero", ["0.00", 0, ""])
def test_a_price_on_request_keeps_the_product(words, zero):
    offer = only_offer(
        shop_page(f"<p>{words}</p>", ld(product(zero, sku="M-1")), below=cards("4,00 €", "5,00 €", "6,00 €"))
    )
    assert (offer.sku, offer.price, offer.no_price_reason) == ("M-1", None, f"the page says {words!r}")


def test_a_range_gives_its_low_end_with_a_flag_unless_the_page_shows_one_price():
    markup = ld(
        product() | {"offers": {"@type": "AggregateOffer", "lowPrice": 10, "highPrice": 14, "priceCurrency": "EUR"}}
    )
    for box, price, flags in (("<p>10 € – 14 €</p>", "10", ["from_price"]), ("<p>12 €</p>", "12", [])):
        offer = only_offer(shop_page(box, markup))
        assert (text(offer.price), offer.flags) == (price, flags)
