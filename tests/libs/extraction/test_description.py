"""An offer's picture and quantity."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evercrawl import Quantity, extract
from support.markup import URL, ld, only_offer, product, shop_page

PRICE = "<p>8,50 €</p>"


@pytest.mark.parametrize(
    ("html", "image"),
    [
        (ld(product(image=["/a.jpg", "/b.jpg"])), "https://shop.example/a.jpg"),
        (ld(product(image={"@type": "ImageObject", "contentUrl": "//cdn.example/a.jpg"})), "https://cdn.example/a.jpg"),
        (shop_page(PRICE, '<meta property="og:image" content="/og.jpg">'), "https://shop.example/og.jpg"),
        (
            shop_page(f'<img src="x.png" alt="Sale"><img src="data:," data-src="m.jpg" alt="Stoneware mug">{PRICE}'),
            "https://shop.example/p/m.jpg",
        ),
        (shop_page(PRICE, '<meta property="og:image" content="/shop-logo.png">'), None),
        (ld(product(image="javascript:alert(1)")), None),
    ],
)
def test_the_picture(html, image):
    assert only_offer(html).image == image


@pytest.mark.parametrize(
    ("name", "quantity"),
    [
        ("Flour 1 kg", ("1", "kg", 1)),
        ("Cola 6 × 330 ml", ("330", "ml", 6)),
        ("Cola 330ml x 24", ("330", "ml", 24)),
        ("Cola 0,33 l, pack of 6", ("0.33", "l", 6)),
        ("Lotion 8 fl. oz (236 ml)", ("8", "fl oz", 1)),
        ("Молоко 3,2% 930 мл", ("930", "ml", 1)),
        ("Batterien AA, 12 Stück", ("12", "piece", 1)),
        ("大米5公斤", ("5", "kg", 1)),
        ("Cola 2 x 6 x 330 ml", ("330", "ml", 12)),
        ("Ham 1 lb 8 oz", ("24", "oz", 1)),
        ("Oil 0.5 l 500 ml", ("0.5", "l", 1)),
        ("Whey 1 kg, 30 g protein", ("1", "kg", 1)),
        ("Omega 3 - 250 ml", ("250", "ml", 1)),
        ("Rice 1,500 g", ("1500", "g", 1)),
        ("Rice 1,500 kg", None),
        ("Coffee 1⁄2 lb", None),
        ("Coffee 1 / 2 lb", None),
        ("Tea 100 / 250 g", None),
        ("Nappies 4 - 9 kg", None),
        ("Nappies 4 to 9 kg", None),
        ("Windeln 4 bis 9 kg", None),
        ("Phone 5G 128GB", None),
        ("Paper 80 g/m²", None),
        ("Dog food 2 kg or 12 kg", None),
        ("Nappies 4-9 kg", None),
        ("Levi's 501 32W 34L", None),
        ("Rack for up to 300 kg", None),
    ],
)
def test_the_quantity_in_a_name(name, quantity):
    expected = quantity and Quantity(Decimal(quantity[0]), *quantity[1:])
    assert only_offer(shop_page(PRICE, name=name)).quantity == expected


@given(
    st.integers(1, 99),
    st.integers(1, 999),
    st.sampled_from(["g", "kg", "ml", "l"]),
    st.sampled_from(["{}x{}{}", "{} × {} {}"]),
)
def test_any_pack_comes_back(count, amount, unit, pattern):
    name = f"Juice {pattern.format(count, amount, unit)}"
    assert only_offer(ld(product(name=name))).quantity == Quantity(amount, unit, count)


def test_a_variant_has_the_quantity_of_its_option_and_a_product_that_of_its_specifications():
    members = [product(price, name="Tea 100 g", size=size) for price, size in (("4", "100 g"), ("9", "250 g"))]
    found = extract(ld({"@type": "ProductGroup", "name": "Tea 100 g", "hasVariant": members}), URL)
    assert [one.quantity for one in found] == [Quantity(100, "g"), Quantity(250, "g")]

    table = "<table><tr><th>Shipping weight<td>1 kg<tr><th>Net weight<td>750 g</table>"
    assert only_offer(shop_page(PRICE, below=table)).quantity == Quantity(750, "g")
