"""Pages of the kinds that give wrong prices: other scripts, stale markup, applications' state, and other products."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evercrawl import extract
from support.markup import BUY, URL, ld, only_offer, prices_of, product, shop_page, text


@pytest.mark.parametrize(
    ("written", "price", "currency"),
    [
        ("1,249.00 ر.س.", "1249.00", "SAR"),
        ("د.إ 1,249.00", "1249.00", "AED"),
        ("١٢٫٥٠٠ د.ك", "12.50", "KWD"),
        ("12万8,000円（税込）", "128000", "JPY"),
        ("1만 2천원", "12000", "KRW"),
        ("Rp 1,5 juta", "1500000", "IDR"),
        ("US$ ١٬٢٤٩٫٥٠", "1249.50", "USD"),
        ("₹१,२४९", "1249", "INR"),
        ("฿๑,๒๔๙", "1249", "THB"),
        ('<span class="inr"></span><span style="display:none">Rs. </span>1,276.00', "1276.00", None),
        ("1 276,00<span hidden> Kč</span>", "1276.00", "CZK"),
        ("VED 12,50", "12.50", "VED"),
        ("SVC 12.50", "12.50", "SVC"),
        ("1250 KPW", "1250", "KPW"),
        ("12 500 ֏", "12500", "AMD"),
        ("49,90 ₾", "49.90", "GEL"),
        ("25 Canadian dollars", "25", "CAD"),
        ('<span class="price">Q 1,249.00</span>', "1249.00", "GTQ"),
        ('<span class="price">1 249 ብርር</span>', "1249", None),
    ],
)
def test_amounts_in_any_script(written, price, currency):
    offer = only_offer(shop_page(f"<p>{written}</p>"))
    assert (text(offer.price), offer.currency) == (price, currency)


@given(st.integers(1, 9999), st.integers(0, 9999), st.sampled_from(["{}万{}円", "{}만 {}원", "¥{}万{}"]))
def test_myriads_add_up(myriads, rest, pattern):
    assert prices_of(shop_page(f"<p>{pattern.format(myriads, f'{rest:,}' if rest else '')}</p>")) == [
        str(myriads * 10_000 + rest)
    ]


@pytest.mark.parametrize("words", ["1.25 L", "Size S $", "5 K", "DIN 933", "AMD 7600"])
def test_a_letter_that_is_also_a_currencys_sign_makes_no_amount(words):
    assert prices_of(shop_page(f"<p>{words}</p><p>Price on request</p>")) == [None]


@pytest.mark.parametrize(
    ("switch", "currency"),
    [
        ("<li><a>€ Euro</a><li><a>£ Pound Sterling</a><li><a>$ US Dollar</a>", "USD"),
        ("<li>EUR (€)<li>CAD ($)", "CAD"),
        ("<li>$ US Dollar<li>$ Australian Dollar", None),
    ],
)
def test_a_currency_switch_says_what_a_sign_means(switch, currency):
    assert only_offer(shop_page("<p>$602.00</p>", above=f"<nav><ul>{switch}</ul></nav>")).currency == currency


@pytest.mark.parametrize("label", ["As low as €48.00", "Ab 48,00 €", "48,00 €"])
def test_the_variants_whose_price_is_shown_beat_those_of_stale_markup(label):
    config = {"optionPrices": {key: {"finalPrice": {"amount": price}} for key, price in (("1", 48), ("2", 56))}}
    markup = ld(product() | {"offers": [{"price": price, "priceCurrency": "EUR"} for price in (60, 70)]})
    script = f'<script type="text/x-magento-init">{json.dumps({"jsonConfig": config})}</script>'
    assert [(one.price, one.flags) for one in extract(shop_page(f"<p>{label}</p>", markup, below=script), URL)] == [
        (48, []),
        (56, []),
    ]


def state(value):
    return f'<script id="__NEXT_DATA__" type="application/json">{json.dumps(value)}</script>'


def flight(*rows):
    return f"<script>self.__next_f.push([1,{json.dumps(''.join(rows))}])</script>"


def mug(price):
    return {"name": "Stoneware mug", "price": price}


STATES = {
    "JSON in a string": state({"props": {"pageProps": {"data": json.dumps({"product": mug("24.50")})}}}),
    "a string in a string": state({"cache": json.dumps({"body": json.dumps([mug(24.5)])})}),
    "with and without tax": state({"product": mug({"priceWithoutVat": 21.88, "priceWithVat": 24.5})}),
    "gross and net": state({"product": {"name": "Stoneware mug", "price": 20.59, "price_incl_tax": 24.5}}),
    "a row": flight('7:{"amount":"24.50"}\n', f"8:{json.dumps(mug('$7'))}\n"),
    "a path into a row": flight(f"8:{json.dumps(mug('$a:offer:0'))}\n", 'a:{"offer":[{"amount":"24.50"}]}\n'),
    "a row after a text": flight("3:T5,Grüß", f"8:{json.dumps(mug('$$24.50'))}\n"),
    "Apollo": state({"ROOT_QUERY": {}, "Product:1": mug({"__ref": "Money:9"}), "Money:9": {"amount": "24.50"}}),
    "Nuxt's function": "<script>window.__NUXT__=(function(a,b){return {data:[{name:b,price:a}]}}"
    '(24.5,"Stoneware mug"));</script>',
}


@pytest.mark.parametrize("kind", STATES)
def test_an_applications_state_with_its_references_resolved(kind):
    assert only_offer(shop_page("", below=STATES[kind])).price == 24.5


def test_a_reference_to_a_row_that_is_not_there_is_no_price():
    assert not any(prices_of(shop_page("", below=flight(f"8:{json.dumps(mug('$7'))}\n"))))


@pytest.mark.parametrize(
    ("gone", "title", "button"),
    [
        ("Currently unavailable.", "Consider these available items", "Add to Cart"),
        ("Derzeit nicht verfügbar.", "Diese verfügbaren Artikel passen auch", "In den Einkaufswagen"),
        ("Немає в наявності", "Розгляньте натомість", "Купити"),
    ],
)
@pytest.mark.parametrize("is_above", [True, False])
def test_a_product_that_is_offered_instead_lends_neither_price_nor_stock(gone, title, button, is_above):
    card = f'<div><a href="/p/other">Glass teapot</a><p>€389.00</p><button>{button}</button></div>'
    other = f"<div><h2>{title}</h2>{card}</div>"
    offer = only_offer(shop_page(f"<p>{gone}</p>", buy="", **{"above" if is_above else "below": other}))
    assert (offer.price, offer.availability) == (None, "out_of_stock")


@pytest.mark.parametrize(
    "first",
    [
        {"@type": "DeliveryChargeSpecification", "price": 4.95},
        {"@type": "PaymentChargeSpecification", "price": 2},
        {"priceComponentType": "https://schema.org/Downpayment", "price": 10},
        {"priceType": "https://schema.org/SalePrice", "price": 50, "validThrough": "2020-01-31T23:59:59Z"},
        {"price": 50, "validFrom": "2999-01-01"},
    ],
)
@pytest.mark.parametrize("shape", [ld, lambda item: shop_page("", ld(item))])
def test_price_specifications_count_by_type_and_date(first, shape):
    assert prices_of(shape(product(None, offer={"priceSpecification": [first, {"price": 70}]}))) == ["70"]


@pytest.mark.parametrize(("last_day", "prices"), [("2020-01-31", ("70", None)), ("2999-01-31", ("50", "70"))])
def test_a_list_price_holds_again_once_the_sale_is_over(last_day, prices):
    parts = [{"priceType": "ListPrice", "price": 70}, {"priceType": "SalePrice", "price": 50, "validThrough": last_day}]
    offer = only_offer(ld(product(None, offer={"priceSpecification": parts})))
    assert (text(offer.price), text(offer.regular_price)) == prices


@pytest.mark.parametrize("shown", ["$18 – $45", "<bdi>18,00 €</bdi> – <bdi>45,00 €</bdi>", "od 18 zł", "18円～"])
@pytest.mark.parametrize("markup", ["", ld(product("18", None))])
def test_the_low_end_of_a_range_is_flagged_whatever_the_markup_says(shown, markup):
    offer = only_offer(shop_page(f'<p class="price">{shown}</p>', markup))
    assert (offer.price, offer.flags) == (18, ["from_price"])


@pytest.mark.parametrize(
    ("box", "declared", "path", "sku"),
    [
        ("<p>Product code: AB-12</p>", "4711", "/p/mug", "AB-12"),
        ("<table><tr><th>Cikkszám<td>AB-12</table>", "4711", "/p/mug", "AB-12"),
        ("<p>Référence LA-77 B</p>", "412", "/p/mug", "LA-77 B"),
        ("<p>Model: ZX900</p>", "4711", "/p/mug", "4711"),
        ("<p>Ապրանքի կոդ: AB-1234</p>", None, "/p/mug", "AB-1234"),
        ("", None, "/mug-5796959.html", "5796959"),
        ("", None, "/show?product_id=57969", "57969"),
        ("", None, "/p/57969/stoneware-mug", "57969"),
        ("", None, "/product-57969/stoneware-mug", "57969"),
        ("", None, "/stoneware-mug-57969/p", "57969"),
        ("", None, "/12345-mugs/57969-stoneware-mug.html", "57969"),
        ("", None, "/12345-mugs/stoneware-mug.html", None),
        ("", None, "/kitchen-c12345/stoneware-mug", None),
        ("", None, "/de/kategorie/12345/becher", None),
        ("", "M-1", "/p/5796959", "M-1"),
        ("<p>Ծավալ: 500ml</p>", None, "/p/mug-500ml-blue", None),
    ],
)
def test_the_sku_is_the_code_that_a_buyer_sees(box, declared, path, sku):
    html = shop_page(f"<p>8,50 €</p>{box}", ld(product(sku=declared)), buy=BUY)
    assert only_offer(html, f"https://shop.example{path}").sku == sku
