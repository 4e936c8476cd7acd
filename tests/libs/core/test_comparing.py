"""Which prices count in a comparison, and what it says of them."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evercrawl_core.catalog.comparing import Exchange, clean_rates
from evercrawl_core.contracts.plain import to_plain
from evercrawl_core.contracts.records.catalog import Product
from evercrawl_core.contracts.records.offers import Offer
from evercrawl_matching.price_comparison import comparison_of
from evercrawl_matching.side_by_side import side_by_side

CANS = "5449000000996"
MINE = to_plain(Product("P", "Kettle", price=Decimal(10), currency="EUR"))
EUROS = Exchange({}, ["EUR"])


def offer(site="a.example", price="9", **details):
    known = dict(site=site, offer_id=site, price=price, currency="EUR", delisted_at=None, fetched_at="", market=None)
    return to_plain(Offer(name="Kettle")) | known | details


@pytest.mark.parametrize(
    ("details", "counted"),
    [
        ({"availability": "backorder"}, 9),
        ({"availability": "discontinued"}, "sold_out"),
        ({"condition": "refurbished"}, "used"),
        ({"price": "0.00"}, "no_price"),
        ({"flags": ["stale"]}, "stale"),
        ({"flags": ["from_price"]}, "from_price"),
        ({"currency": None}, "unknown_currency"),
        ({"currency": "GBP"}, "other_currency"),
    ],
)
def test_what_is_left_out(details, counted):
    assert EUROS.price_of(offer(**details), MINE) == counted


def test_a_catalogue_with_no_currency_is_compared_only_where_shops_have_just_one():
    unnamed = MINE | {"currency": None}
    assert EUROS.price_of(offer(), unnamed) == 9
    assert Exchange({}, ["EUR", "GBP"]).price_of(offer(), unnamed) == "unknown_currency"


@pytest.mark.parametrize(
    "rates", [["USD=1"], ["USD/EUR=0"], ["USD/JPY=1,500"], ["USD/ABC=2"], ["USD/EUR=1", "EUR/USD=1"]]
)
def test_a_rate_that_is_unclear_is_refused(rates):
    with pytest.raises(ValueError, match=r"rate|two ways|currency"):
        clean_rates(rates)


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.integers(1, 20), st.booleans()), max_size=8))
def test_the_lowest_and_the_rank_are_of_those_in_stock_and_a_shop_counts_once(shops):
    offers = [
        offer(site, str(price), offer_id=str(number), availability="in_stock" if has else "out_of_stock")
        for number, (site, price, has) in enumerate(shops)
    ]
    row, on_sale = comparison_of(MINE, offers, 0, EUROS), [(price, site) for site, price, has in shops if has]
    assert row == comparison_of(MINE, offers[::-1], 0, EUROS)
    assert (row["lowest"] and (int(row["lowest"]["price"]), row["lowest"]["site"])) == min(on_sale, default=None)
    assert row["rank"] == (1 + len({site for price, site in on_sale if price < 10}) if on_sale else None)


def test_side_by_side_keeps_packs_and_other_barcodes_apart():
    sonix = dict(name="Sonix WH-900", brand="Sonix", mpn="WH-900")
    offers = [
        offer("a", "1.00", name="Cola 330 ml", gtin=CANS),
        offer("b", "0.90", name="Cola can 33 cl", gtin=CANS),
        offer("c", "0.50", name="Cola 6 x 330 ml", gtin=CANS),
        offer("d", **sonix, gtin="4006381333931"),
        offer("e", **sonix, gtin="5901234123457"),
    ]
    (cola,) = side_by_side(lambda: offers, EUROS)
    assert [(one["site"], one["left_out"]) for one in cola["competitors"]] == [
        ("b", None),
        ("a", None),
        ("c", "doubtful"),
    ]
    (joined,) = side_by_side(lambda: [offers[3], offer("f", **sonix)], EUROS)
    assert (joined["id"], joined["offers"]) == ("4006381333931", 2)
