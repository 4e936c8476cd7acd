"""The words of each language, and what arithmetic tells where they are unknown."""

import json
from pathlib import Path

import pytest

from evercrawl_core.web.currencies import CURRENCIES
from evercrawl_extraction.languages.files import LANGUAGES, load_language
from support.markup import ld, only_offer, product, shop_page, text
from training import cldr
from training.words import made_unknown

COLUMNS = ("language", "amount", "buy", "net", "gross", "lowest", "coupon", "former", "gone", "code")
LINES = Path(__file__).with_name("languages.txt").read_text(encoding="utf-8").splitlines()
ROWS = [dict(zip(COLUMNS, line.split(" | "), strict=True)) for line in LINES if not line.startswith("#")]
each_language = pytest.mark.parametrize("words", ROWS, ids=lambda row: row["language"])
either_order = pytest.mark.parametrize("order", [1, -1])


def offer_of(words, lines, head="", *, has_button=True):
    box = "".join(f"<p>{label.format(words['amount'].replace('#', str(value)))}</p>" for label, value in lines)
    return only_offer(shop_page(f"<div>{box}</div>", head, buy=f"<button>{words['buy']}</button>" * has_button))


def unknown(words):
    return {name: value if name == "amount" else made_unknown(value) for name, value in words.items()}


def test_each_language_has_a_row():
    assert {row["language"] for row in ROWS} == LANGUAGES.keys() - {"mul"}
    assert len(ROWS) >= 35


@each_language
@either_order
def test_the_price_is_not_the_one_without_tax_the_recent_low_the_coupons_or_the_former_one(words, order):
    def read(*lines):
        offer = offer_of(words, lines[::order])
        conditions = [(one.kind, text(one.price)) for one in offer.conditional_prices]
        return text(offer.price), text(offer.regular_price), conditions, offer.availability

    assert read((words["net"], 4124), (words["gross"], 4990)) == ("4990", None, [("without_tax", "4124")], "in_stock")
    assert read((words["lowest"], 799), ("{}", 899)) == ("899", None, [], "in_stock")
    assert read((words["lowest"], 999), ("{}", 899)) == ("899", None, [], "in_stock")
    assert read(("{}", 620), (words["coupon"], 558)) == ("620", None, [("coupon", "558")], "in_stock")
    assert read((words["former"], 749), ("{}", 620)) == ("620", "749", [], "in_stock")


@each_language
def test_sold_out_beats_the_markup_and_the_shown_code_beats_a_row_number(words):
    markup = ld(product("620", None, sku="4711", offer={"availability": "InStock"}))
    offer = offer_of(words, [("{}", 620), (words["gone"], 0), (f"{words['code']}: AB-12", 0)], markup, has_button=False)
    assert (text(offer.price), offer.availability, offer.sku) == ("620", "out_of_stock", "AB-12")


@each_language
@either_order
def test_with_its_words_unknown_a_price_is_right_or_withheld(words, order):
    words = unknown(words)
    for price, lines in {
        "4990": [(words["net"], 4124), (words["gross"], 4990)],
        "899": [(words["lowest"], 799), ("{}", 899)],
        "620": [("{}", 620), (words["coupon"], 558)],
    }.items():
        offer = offer_of(words, lines[::order])
        assert text(offer.price) == price or (offer.price is None and "nothing tells" in offer.no_price_reason)


@either_order
def test_a_tax_rate_between_two_amounts_needs_no_words(order):
    words = unknown(next(row for row in ROWS if row["language"] == "cs"))
    assert text(offer_of(words, [(words["net"], 4124), (words["gross"], 4990)][::order]).price) == "4990"


@either_order
@pytest.mark.parametrize("labels", [("{}", "{}"), ("զբգդ թժ {}", "զբգդ կհձղ {}")])
def test_two_amounts_that_nothing_tells_apart_give_no_price(order, labels):
    offer = offer_of(ROWS[6], [(labels[0], 37), (labels[1], 52)][::order])
    assert offer.price is None
    assert all(word in offer.no_price_reason for word in ("37", "52", "nothing tells"))


def test_the_shipped_facts_are_those_of_babels_cldr():
    facts = cldr.facts()
    assert json.loads(cldr.FILE.read_text("utf-8")) == facts
    assert set(facts["codes"].split()) <= CURRENCIES


@pytest.mark.parametrize("content", ['was = ""', 'was = ["a"]', 'wass = "a"', 'was = "(a|b"', 'was = "a,,b"', "was ="])
def test_a_mistake_in_a_languages_file_names_the_file(tmp_path, content):
    (file := tmp_path / "sq.toml").write_text(content)
    with pytest.raises(ValueError, match=r"^sq\.toml: "):
        load_language(file)
