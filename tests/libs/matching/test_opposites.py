"""Model-labelled pairs that differ in a letter, a sign or a small word, or that borrow a GTIN."""

import pytest

import evercrawl

GTIN = "4006381333931"


def statuses(ours, theirs, own=None, their=None):
    rows = evercrawl.match([{"id": "1", "name": ours} | (own or {})], [{"id": "2", "name": theirs} | (their or {})])
    return [row["status"] for row in rows]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("Solgar Vitamin C 100 Tablets", "Solgar Vitamin A 100 Tablets"),
        ("Anker USB-C Cable 2 m", "Anker USB-A Cable 2 m"),
        ("Fussmatten Mercedes A-Klasse Velours", "Fussmatten Mercedes E-Klasse Velours"),
        ("Einhell Akkuschrauber TE-CD 18 mit Akku", "Einhell Akkuschrauber TE-CD 18 ohne Akku"),
        ("Font Vella agua con gas 1 l", "Font Vella agua sin gas 1 l"),
        ("Acuvue Oasys lenses -2.50", "Acuvue Oasys lenses +2.50"),
        ("Ugreen HDMI to VGA adapter", "Ugreen VGA to HDMI adapter"),
    ],
)
def test_an_opposite_is_no_certain_match_and_the_same_is(ours, theirs):
    assert "matched" not in statuses(ours, theirs)
    assert statuses(ours, ours.upper()) == ["matched"]


@pytest.mark.parametrize(
    ("ours", "theirs", "price"),
    [
        ("Acme Steel Kettle", "Acme Steel Kettle 2-pack", "39"),
        ("Brita Maxtra Filter", "6 x Brita Maxtra Filter", "99"),
        ("Coca-Cola 24 x 330 ml", "Coca-Cola", "1"),
        ("Acme Glass Teapot", "Replacement lid for Acme Glass Teapot", "4"),
    ],
)
def test_a_pack_or_an_accessory_with_the_products_gtin_waits_for_review_unless_it_costs_as_much(ours, theirs, price):
    own = {"gtin": GTIN, "price": "20"}
    assert statuses(ours, theirs, own, own | {"price": price}) == ["review"]
    assert statuses(ours, theirs, own, own | {"price": "19"}) == ["matched"]
