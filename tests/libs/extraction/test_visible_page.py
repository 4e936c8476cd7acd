"""Pages with no markup at all."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evercrawl import extract
from support.markup import BUY, URL, cards, ld, only_offer, prices_of, product, shop_page, text


def bare(box):
    return f"<h1>Stoneware mug</h1>{box}"


@pytest.fixture(params=[shop_page, bare])
def page(request):
    return request.param


@pytest.mark.parametrize(
    ("written", "price", "currency"),
    [
        ("R$ 24.500", "24500", "BRL"),
        ("R$&nbsp;1.299,00", "1299.00", "BRL"),
        ("£1,299.50", "1299.50", "GBP"),
        ("1.299,00 €", "1299.00", "EUR"),
        ("1&#8239;299,00&nbsp;€ TTC", "1299.00", "EUR"),
        ("EUR 19,90", "19.90", "EUR"),
        ("19,– € inkl. MwSt. zzgl. Versand", "19", "EUR"),
        ("19€90", "19.90", "EUR"),
        ("CHF 1'299.–", "1299", "CHF"),
        ("US $1,299", "1299", "USD"),
        ("$25.00 CAD", "25.00", "CAD"),
        ("MXN $ 1,299.00", "1299.00", "MXN"),
        ("$ 19.990", "19990", None),
        ("₹1,23,456", "123456", "INR"),
        ("1 299 zł", "1299", "PLN"),
        ("1.299,- kr.", "1299", None),
        ("￥1,299.00", "1299.00", None),
        ("售价：1299元", "1299", None),
        ("RMB １２９", "129", "CNY"),
        ("¥1.5万", "15000", None),
        ("NT$1,299", "1299", "TWD"),
        ("12.500 KWD", "12.500", "KWD"),
        ("<span>$</span><span>79</span><span>.</span><span>99</span>", "79.99", None),
        ("<span>$</span>229<sup>99</sup>", "229.99", None),
        ("<span>1.299</span><sup>,90</sup> <span>€</span>", "1299.90", "EUR"),
        ("19<sup>€90</sup>", "19.90", "EUR"),
        ('R$ <span>1.299</span><span class="cents">90</span>', "1299.90", "BRL"),
        ("$<!-- -->12<!-- -->.50", "12.50", None),
        ("<b>4.5</b> <span><i>€</i><i>19,90</i></span>", "19.90", "EUR"),
        ('<span class="price">19,90</span>', "19.90", None),
        ("Preço: 19,90", "19.90", None),
        (".99 €", "0.99", "EUR"),
        ("nur ,99 €", "0.99", "EUR"),
        ("-,99 €", "0.99", "EUR"),
        ("€ –,99", "0.99", "EUR"),
        ("CHF -.50", "0.50", "CHF"),
        ("$.99", "0.99", None),
        ("USD .125", "0.125", "USD"),
        ("<span>£</span><span>.</span><span>99</span>", "0.99", "GBP"),
        ('<span class="price">-,99</span>', "0.99", None),
        ("Our low price 19</p><p>,99 €", "19.99", "EUR"),
        ("Model 15</p><p>$.99", "0.99", None),
        ("19<sup>.99</sup> €", "19.99", "EUR"),
        ("19<sup>.99 EUR incl. VAT</sup>", "19.99", "EUR"),
        ("ab 19</p><p>,99 €", "19.99", "EUR"),
        ("It holds a lot.99 €", "99", "EUR"),
        ("Yours for...99 €", "99", "EUR"),
        ("Made by <b>Acme</b>.</p><p>99 €", "99", "EUR"),
        ("Made in 1985.</p><p>99 €", "99", "EUR"),
        ("Rs.99", "99", None),
        ('<span class="price"><b>Rs</b>.1299</span>', "1299", None),
    ],
)
def test_how_amounts_are_written(page, written, price, currency):
    offer = only_offer(page(f"<p>{written}</p>"))
    assert (offer.name, offer.currency) == ("Stoneware mug", currency)
    assert float(offer.price) == float(price)


def test_cents_below_a_number_stand_alone_only_where_that_ends_a_name():
    assert prices_of(f"<h1>Brush no. 15</h1><p>.99 €</p>{BUY}") == ["0.99"]
    for box in ("<p>Knaller 19</p><p>,99 €</p>", "<p>Pack of 2 .99 €</p>"):
        assert only_offer(shop_page(box)).price is None


@pytest.mark.parametrize(
    ("written", "price"), [("–,99", "0.99"), ("Now .99 €", "0.99"), ("EUR .99", "0.99"), ("Rs.99", "99")]
)
def test_a_rule_reads_cents_that_have_no_zero(written, price):
    (offer,) = extract(shop_page(f"<p id=x>{written}</p>"), URL, rules={"price": "#x"})
    assert str(offer.price) == price


@given(
    st.integers(1, 10**9),
    st.sampled_from([(",", "."), (".", ","), ("\u00a0", ","), ("'", "."), ("", "."), ("", ",")]),
    st.sampled_from(["{} €", "€{}", "R$ {}", "CHF {}", "{} EUR", "¥{}", "{}元", "<i>£</i><b>{}</b>"]),
)
def test_any_amount_comes_back_from_any_format(cents, separators, pattern):
    plain = f"{cents // 100}.{cents % 100:02}"
    written = f"{cents // 100:,}".replace(",", separators[0]) + separators[1] + plain[-2:]
    if "£" not in pattern or separators[0] != "\u00a0":
        assert prices_of(shop_page(f"<p>{pattern.format(written)}</p>")) == [plain]


@pytest.mark.parametrize(
    "box",
    [
        "<p>De R$ 1.499,00 por R$ 1.299,00</p>",
        "<p>De: <span>R$ 1.499,00</span></p><p>Por: <span>R$ 1.299,00</span></p><p>Economize R$ 200,00</p>",
        "<p>Was $1,499.00 Now $1,299.00</p>",
        "<p>$1,299.00 <small>(was $1,499.00, you save $200.00)</small></p>",
        "<p>Save $200.00</p><p><s>$1,499.00</s> $1,299.00</p>",
        "<table><tr><td>List Price:<td>$1,499.00<tr><td>Price:<td>$1,299.00<tr><td>You Save:<td>$200.00 (13%)</table>",
        "<p>Antes 1.499,00 € Ahora 1.299,00 €</p><p>Ahorras 200,00 €</p>",
        "<p>1.299,00 € statt 1.499,00 €</p><p>Sie sparen 200,00 €</p>",
        "<p>UVP 1.499,00 €</p><p>-13%</p><p>1.299,00 €*</p><p>Niedrigster Preis der letzten 30 Tage: 1.199,00 €</p>",
        "<p>1 299,00 € au lieu de 1 499,00 €</p><p>Dont 12,00 € d'éco-participation</p>",
        "<p>原价：¥1499.00 现价：¥1299.00</p><p>满2000元减100元</p>",
        '<p><span class="price-old">1.499,00 €</span><span class="price-new">1.299,00 €</span></p>',
        '<p><span style="text-decoration: line-through">1.499,00 €</span> 1.299,00 €</p>',
        '<style>.k9{text-decoration:line-through}</style><p class="k9">1.499,00 €</p><p>Sale!</p><p>1.299,00 €</p>',
        '<div><span class="a1">$1,299.00</span><span class="b2">$1,499.00</span></div>',
        '<p class="price"><del aria-hidden="true"><bdi><span>$</span>1,499.00</bdi></del> <span '
        'class="screen-reader-text">'
        "Original price was: $1,499.00.</span><ins><bdi><span>$</span>1,299.00</bdi></ins><span "
        'class="screen-reader-text">'
        "Current price is: $1,299.00.</span></p>",
        '<div class="price price--on-sale"><div class="price__regular"><span>Regular price</span><span>$1,299.00'
        "</span></div>"
        '<div class="price__sale"><span>Regular price</span><span><s>$1,499.00</s></span><span>Sale price</span>'
        "<span>$1,299.00</span></div><small>Unit price / per</small></div>",
    ],
)
def test_a_sale(page, box):
    offer = only_offer(page(box))
    assert (text(offer.price), text(offer.regular_price), offer.conditional_prices) == ("1299.00", "1499.00", [])


@pytest.mark.parametrize(
    ("parts", "conditions"),
    [
        (
            ["10x de R$ 129,90 sem juros", "R$ 1.299,00", "R$ 1.169,10 no Pix"],
            [("instalments", "129.90"), ("pix", "1169.10")],
        ),
        (
            ["R$ 1.169,10 à vista no PIX", "ou R$ 1.299,00 em até 10x de R$ 129,90"],
            [("instalments", "129.90"), ("pix", "1169.10")],
        ),
        (["No Pix: R$ 1.169,10", "R$ 1.299,00", "12 x R$ 108,25"], [("instalments", "108.25"), ("pix", "1169.10")]),
        (["R$ 1.299,00", "R$ 1.234,05 no boleto"], [("payment_method", "1234.05")]),
        (["$1,299.00", "or 4 interest-free payments of $324.75 with Klarna"], [("instalments", "324.75")]),
        (["As low as $54.13/mo", "$1,299.00"], [("instalments", "54.13")]),
        (["$1,169.10 with code SAVE10", "$1,299.00"], [("coupon", "1169.10")]),
        (["Member price: $1,199.00", "Regular price: $1,299.00"], [("member", "1199.00")]),
        (["$1,299.00", "Subscribe & save: $1,104.15"], [("subscription", "1104.15")]),
        (
            ["12 cuotas sin interés de $ 108,25", "$ 1.299,00", "Precio socio $ 1.199,00"],
            [("instalments", "108.25"), ("member", "1199.00")],
        ),
        (
            ["1.299,00 €", "oder 12 Raten à 108,25 €", "1.199,00 € mit Gutschein"],
            [("coupon", "1199.00"), ("instalments", "108.25")],
        ),
        (
            ["ou 4x 324,75 € sans frais", "1 299,00 €", "Prix adhérent : 1 199,00 €"],
            [("instalments", "324.75"), ("member", "1199.00")],
        ),
        (
            ["会员价 ¥1199.00", "¥1299.00", "券后 ¥1249.00", "¥108.25 x 12期"],
            [("coupon", "1249.00"), ("instalments", "108.25"), ("member", "1199.00")],
        ),
    ],
)
@pytest.mark.parametrize("tag", ["p", "span"])
@pytest.mark.parametrize("order", [1, -1])
def test_conditional_prices_are_kept_apart_and_labelled(page, parts, conditions, tag, order):
    offer = only_offer(page(f"<div>{' '.join(f'<{tag}>{part}</{tag}>' for part in parts[::order])}</div>"))

    assert (text(offer.price), offer.regular_price) == ("1299.00", None)
    assert sorted((one.kind, text(one.price)) for one in offer.conditional_prices) == conditions
    assert all(one.label for one in offer.conditional_prices)


@pytest.mark.parametrize(
    ("written", "unit"),
    [
        ("R$ 79,60/kg", "kg"),
        ("R$ 79,60 o quilo", "quilo"),
        ("(79,60 € / 1 kg)", "1 kg"),
        ("1 kg = 79,60 €", "1 kg"),
        ("Prix au litre : 79,60 €", "litre"),
        ("<b>79,60 €</b><i>/</i><i>100 ml</i>", "100 ml"),
        ("£79.60 per kg", "kg"),
        ("79.60元/斤", "斤"),
    ],
)
@pytest.mark.parametrize("order", [1, -1])
def test_a_unit_price(page, written, unit, order):
    offer = only_offer(page("".join([f"<p>{written}</p>", "<p>19,90 €</p>"][::order])))
    assert (text(offer.price), text(offer.unit_price.price), offer.unit_price.unit) == ("19.90", "79.60", unit)


@pytest.mark.parametrize(
    ("box", "reason"),
    [
        ("<p>10x de R$ 129,90</p>", "instalments"),
        ("<p>R$ 1.169,10 no Pix</p>", "pix"),
        ("<p>R$ 79,60/kg</p>", "unit price"),
        ("<p><s>R$ 79,60</s></p>", "struck out"),
        ("<p>Preço sob consulta</p>", "sob consulta"),
    ],
)
def test_a_page_with_no_price_that_any_buyer_pays_says_so(box, reason):
    offer = only_offer(shop_page(box))
    assert offer.price is None
    assert reason in offer.no_price_reason


@pytest.mark.parametrize(
    "other",
    [
        "Shipping: $4.99",
        "+ $4.99 shipping",
        "Frete: R$ 15,00",
        "Frete grátis acima de R$ 199",
        "Envío gratis a partir de 50 €",
        "zzgl. 4,95 € Versand",
        "Versandkostenfrei ab 50 €",
        "Livraison offerte dès 50 €",
        "运费：¥10.00",
        "Get $10 off your first order",
        "2-year protection plan: $9.99",
        "Free shipping",
        "Product code: 5531",
    ],
)
@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("tag", ["p", "span"])
def test_other_amounts_beside_the_price(page, other, order, tag):
    offer = only_offer(
        page("<div>{}</div>".format(" ".join([f"<{tag}>{other}</{tag}>", f"<{tag}>$19.90</{tag}>"][::order])))
    )
    assert (text(offer.price), offer.regular_price) == ("19.90", None)


def test_other_products_never_lend_their_price():
    others = cards("4,00 €", "5,00 €", "6,00 €")
    related = (
        '<section class="related-products"><h2>See also</h2><p>Spoon <span class="price">4,00 €</span></p></section>'
    )
    for place in ({"above": others}, {"below": others}, {"below": related}):
        assert prices_of(shop_page("<p>60,00 €</p>", **place)) == ["60.00"]
        assert prices_of(shop_page("<p>Sold out</p><p>SKU: M-1</p>", buy="", **place)) == [None]


def test_the_name_need_not_be_in_the_first_h1():
    html = '<title>Blue teapot - Kiln</title><h1><a href="/">Kiln</a></h1><p>Cart 3 €</p>'
    html += f"<div>Blue teapot</div><p>25 €</p>{BUY}"
    offer = only_offer(html)
    assert (offer.name, text(offer.price)) == ("Blue teapot", "25")


@pytest.mark.parametrize(
    ("head", "expected", "currency", "flags"),
    [
        ("", None, None, []),
        ("", "CAD", "CAD", []),
        ("", "EUR", None, []),
        ('<meta property="og:price:currency" content="AUD">', None, "AUD", []),
        ('<script>shop = {"currencyCode": "NZD"}</script>', "USD", "NZD", ["unexpected_currency"]),
        ('<script>a = [{"currency": "NZD"}, {"currency": "USD"}]</script>', None, None, []),
        (ld(product("199", "BRL")), "USD", "BRL", ["unexpected_currency"]),
    ],
)
def test_a_dollar_sign_alone_names_no_currency(head, expected, currency, flags):
    offer = only_offer(shop_page("<p>$ 199</p>", head), currency=expected)
    assert (text(offer.price), offer.currency, offer.currency_symbol, offer.flags) == ("199", currency, "$", flags)


@pytest.mark.parametrize(
    ("box", "availability"),
    [
        (BUY, "in_stock"),
        ('<input type="submit" value="In den Warenkorb">', "in_stock"),
        (f'<span class="badge">Sold out</span>{BUY}', "in_stock"),
        (f'<p style="display:none">Out of stock</p><label>XL - sold out</label>{BUY}', "in_stock"),
        ("<p>有货</p>", "in_stock"),
        ("<button disabled>Sold out</button>", "out_of_stock"),
        ("<p>Out of stock</p><button disabled>Add to cart</button>", "out_of_stock"),
        *(
            (f"<p>{words}</p>", "out_of_stock")
            for words in ("Produto esgotado", "Agotado", "Nicht lieferbar", "Rupture de stock", "缺货")
        ),
        ("<button>Pre-order</button>", "preorder"),
        (f"<p>Available on backorder</p>{BUY}", "backorder"),
        ("<p>This product is discontinued</p>", "discontinued"),
        ("", None),
    ],
)
def test_stock(box, availability):
    assert only_offer(shop_page(f"<p>8,50 €</p>{box}", buy="")).availability == availability


def test_a_page_that_is_sold_out_overrules_its_markup():
    offer = only_offer(
        shop_page("<p>8,50 €</p><p>Esgotado</p>", ld(product(offer={"availability": "InStock"})), buy="")
    )
    assert (offer.availability, offer.flags) == ("out_of_stock", ["stock_disagrees"])


@pytest.mark.parametrize(
    "label",
    [
        "SKU: AB-12",
        "<b>SKU</b> <i>AB-12</i>",
        "Art.-Nr.: AB-12",
        "Réf. : AB-12",
        "(Cód. AB-12)",
        "Item #AB-12",
        "商品编号：AB-12",
    ],
)
def test_a_labelled_sku(label):
    assert only_offer(shop_page(f"<p>8,50 €</p><p>{label}</p>")).sku == "AB-12"


def test_specifications_seller_and_condition():
    below = (
        "<table><tr><th>Capacity<td>350 ml<tr><th>Brand<td>Kiln<tr><th>EAN<td>4006381333931</table>"
        "<dl><dt>Glaze:<dd>Matt <b>blue</b></dl><ul><li><b>Weight:</b> 300 g<li>Safe in a dishwasher</ul>"
        "<table><tr><td>S<td>M<td>L</table>"
    )
    (offer,) = extract(shop_page("<p>8,50 €</p><p>Sold by <a>Attic</a></p><p>Condition: Used</p>", below=below), URL)

    assert (offer.brand, offer.gtin, offer.seller, offer.condition) == ("Kiln", "4006381333931", "Attic", "used")
    assert offer.specifications == {
        "Capacity": "350 ml",
        "Brand": "Kiln",
        "EAN": "4006381333931",
        "Glaze": "Matt blue",
        "Weight": "300 g",
    }


def test_parts_that_react_streams_are_read_in_their_places():
    late = f'<div hidden id="S:1"><p>8,50 €</p>{BUY}</div>'
    html = shop_page('<template id="B:1"></template>', buy="", below="<p>Words</p>" * 600).replace("</body>", late)
    assert prices_of(html) == ["8.50"]


@pytest.mark.parametrize(
    "html",
    [
        "<h1>Case for iPhone 15</h1><p class=price>€25</p>",
        "<h1>Case for iPhone 15</h1><p>€25</p>",
        "<h1>Tea towels, set of 6</h1><p class=price><span>€</span><sup>25</sup></p>",
        "<div><h1>Case for iPhone 15</h1><span>25</span><span>€</span></div>",
        "<h1>Case for <b>15</b></h1><p>€25</p>",
        "<h1>Case</h1><span>Fits iPhone 15</span><span class=price>€25</span>",
        "<h1>Case</h1><table><tr><td>Pack of 15</td><td>€25</td></tr></table>",
    ],
)
def test_a_number_in_one_box_does_not_take_the_next_ones_amount_as_cents(html):
    assert str(only_offer(html + BUY).price) == "25"


@pytest.mark.parametrize(
    "box",
    [
        "<p>Seulement 15<sup>€25</sup></p>",
        "<p>15<span>€25</span></p>",
        "<div class=price><div>15</div><div>€25</div></div>",
    ],
)
def test_cents_after_a_sign_may_have_a_box_of_their_own(box):
    assert str(only_offer(bare(box) + BUY).price) == "15.25"
