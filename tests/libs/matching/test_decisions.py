"""Statuses and reasons, through `evercrawl.match`."""

import pytest

import evercrawl

GTIN = "4006381333931"


def rows(products):
    return [{"id": str(at), **({"name": one} if isinstance(one, str) else one)} for at, one in enumerate(products)]


def outcome(ours, theirs):
    found = evercrawl.match(rows([ours]), rows([theirs]))
    return (found[0]["status"], *found[0]["reasons"]) if found else None


def matched(products, offers):
    found = evercrawl.match(rows(products), rows(offers))
    return [(int(row["left"]), int(row["right"])) for row in found if row["status"] == "matched"]


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ({"name": "Pen", "gtin": GTIN}, {"name": "Stift", "gtin": f"0{GTIN}"}, ("matched", "same GTIN")),
        (
            {"name": "Grinder", "brand": "Graef", "mpn": "CM-702"},
            {"name": "Kaffeemühle", "brand": "GRAEF GmbH", "mpn": "cm702"},
            ("matched", "same brand and MPN"),
        ),
        ("Lavazza Oro 1 kg", "LAVAZZA oro 1000g", ("matched", "same words", "same size 1 kg")),
        ("Crucial X9 SSD 1 TB", "Crucial SSD X9 1000 GB", ("matched", "same words", "same capacity 1 TB")),
        ("Sony WH-1000XM5", "Sony WH1000XM5 Headphones", ("matched", "similar names", "same model code WH-1000XM5")),
        (
            {"name": "Cola 330 ml", "gtin": GTIN},
            {"name": "Cola 6 x 330 ml", "gtin": GTIN},
            ("review", "same GTIN", "pack differs: 1 and 6"),
        ),
        (
            {"name": "Bulb", "brand": "Osram", "mpn": "A60-827"},
            {"name": "Bulb, pack of 3", "brand": "Osram", "mpn": "A60-827"},
            ("review", "same brand and MPN", "only one is a pack of 3"),
        ),
        (
            {"name": "iPhone 15", "gtin": GTIN},
            {"name": "iPhone 15 refurbished", "gtin": GTIN},
            ("review", "same GTIN", "condition differs: new and refurbished"),
        ),
        (
            {"name": "iPhone 15", "gtin": GTIN},
            {"name": "iPhone 15", "gtin": GTIN, "condition": "used"},
            ("matched", "same GTIN", "condition differs: new and used"),
        ),
        ("Acme Espresso Beans 1 kg", "Acme Espresso Beans", ("review", "similar names", "the offer names no size")),
        (
            {"name": "Logitech G502 Hero", "price": 60},
            {"name": "Logitech G502 Hero Mouse Weights", "price": 6},
            ("review", "similar names", "the offer costs under a third as much"),
        ),
        (
            "Jif Creamy Peanut Butter",
            "Jif Crunchy Peanut Butter",
            ("review", "similar names", 'words differ: "creamy" and "crunchy"'),
        ),
    ],
)
def test_the_status_and_the_reasons(ours, theirs, expected):
    assert outcome(ours, theirs) == expected


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("Lavazza Oro 1 kg", "Lavazza Oro 500 g"),
        ("Coca-Cola 330 ml", "Coca-Cola 6 x 330 ml"),
        ("JBL Flip 6 Black", "JBL Flip 6 Blau"),
        ("Apple iPhone 15", "Apple iPhone 14"),
        ("Apple iPhone 15", "Apple iPhone 15 Pro"),
        ("Apple iPhone 15", "Apple iPhone 15 Silicone Case"),
        ("Apple iPhone 15", {"name": "Apple iPhone 15", "condition": "used"}),
        ("Sony WH-1000XM5", "Ear pads for Sony WH-1000XM5"),
        ({"name": "Running Shorts", "brand": "Adidas"}, {"name": "Running Shorts", "brand": "Puma"}),
    ],
)
def test_what_is_plainly_another_product_is_not_even_for_review(ours, theirs):
    assert outcome(ours, theirs) is None


@pytest.mark.parametrize("variants", [("6.1 inch", "6.7 inch"), ("Black", "Blue")])
def test_an_offer_that_names_no_variant_is_for_review_whatever_its_price(variants):
    products = [{"name": f"Apple iPhone 15 {one}", "price": 700 + 200 * at} for at, one in enumerate(variants)]
    (row,) = evercrawl.match(rows(products), rows([{"name": "Apple iPhone 15", "price": 700}]))
    assert (row["status"], row["reasons"][-1]) == ("review", "another product fits as well")


def test_a_shop_may_list_one_product_several_times():
    offers = ["Sony WH-1000XM5 Headphones", "SONY WH1000XM5 Wireless Noise Cancelling Headphones", "Sony WH-1000XM4"]
    assert matched(["Sony WH-1000XM5 Headphones"], offers) == [(0, 0), (0, 1)]


def test_a_name_with_a_word_slipped_in_gives_way_to_the_name_itself():
    assert matched(["Nivea Creme 150 ml"], ["Nivea Soft Creme 150 ml", "NIVEA Creme 150ml"]) == [(0, 1)]


def test_a_gtin_outweighs_a_likelier_name():
    products = [{"name": "Stabilo Boss yellow", "gtin": GTIN}, "Yellow highlighter pen"]
    assert matched(products, [{"name": "Yellow highlighter pen", "gtin": GTIN}]) == [(0, 0)]
