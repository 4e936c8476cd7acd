"""An offer keeps its identity through what shops do to their pages, and nothing else is taken for it."""

import random

import pytest

from support.markup import shop_page
from support.ring import Ring
from support.two_days import CASES, Case, by_path, expected, first_day, in_words, second_day


@pytest.mark.parametrize("name", CASES)
def test_in_any_order_of_arrival(name):
    for seed in range(3):
        case, ring = CASES[name], Ring(random.Random(seed))
        told = ring.crawl(first_day(case))
        assert [change["kind"] for change in told] == ["new"] * len(ring.export())
        assert ring.crawl(first_day(case)) == []
        changes = [change for _ in range(3) for change in ring.crawl(second_day(case))]
        assert (in_words(changes), by_path(ring.export())) == expected(case)


@pytest.mark.parametrize("money", ["{},00 €", "€{}.00", "{},00 zł", "CHF {}.00"])
def test_an_option_that_names_its_new_price_is_the_same_choice(money):
    def shop(price):
        options = f"<option>250 g {money.format(price)}<option>500 g {money.format(35)}"
        return {"/p/tea": shop_page(f'<p>{money.format(price)}</p><select name="size">{options}</select>', name="Tea")}

    case, ring = Case(shop(20), shop(18), ["price 20.00→18.00"], {"/p/tea": ["18.00"]}), Ring(random.Random(0))
    ring.crawl(first_day(case))
    assert (in_words(ring.crawl(second_day(case))), by_path(ring.export())) == expected(case)


def test_through_the_command(mode, new_shop):
    """A cluster differs only in the order of arrival, which the test above varies. So it gets every third case."""
    names = list(CASES)[:: 3 if hasattr(mode, "services") else 1]
    shops = {name: new_shop(first_day(CASES[name])) for name in names}
    mode.crawl(*shops.values())
    cursor = mode.changes(None, "--last", 1)[0]["cursor"]
    for name, shop in shops.items():
        shop.routes = second_day(CASES[name])
    for _ in range(2):
        mode.crawl(*shops.values())

    changes, rows = mode.changes(None, "--after", cursor), mode.export()

    def found(shop):
        own_changes, own_rows = ([one for one in listed if one["site"] == shop.site] for listed in (changes, rows))
        return in_words(own_changes), by_path(own_rows)

    assert {name: found(shop) for name, shop in shops.items()} == {name: expected(CASES[name]) for name in names}
