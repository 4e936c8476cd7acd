"""An offer's history goes on when its `sku` becomes the code that a buyer sees."""

import pytest

from support.markup import ld, product, shop_page
from support.shop import page


def kettle(price, shown="", image="/a.jpg"):
    markup = ld(product(price, name="Kettle 1.7 l", sku="4711", image=image))
    return shop_page(f"<p>€{price}</p><p>{shown}</p>", markup, name="Kettle 1.7 l")


def story(mode, shop):
    rows = sorted(mode.export(shop, "--history"), key=lambda row: row["fetched_at"])
    assert len({row["offer_id"] for row in rows}) == 1
    return [(row["sku"], row["price"]) for row in rows], [change["kind"] for change in mode.changes(shop)]


def test_a_shown_code_comes_and_goes_while_the_product_moves_and_its_price_changes(mode, new_shop):
    shop = new_shop({"/": page("/a"), "/a": kettle("40")})
    mode.crawl(shop)
    shop.routes["/a"] = kettle("35", "Product code: 4712")  # as like the markup's as a sibling's code would be
    mode.crawl(shop)
    shop.routes = {"/": page("/b"), "/b": kettle("30", image="/b.jpg")}
    mode.crawl(shop)

    assert story(mode, shop) == ([("4711", "40"), ("4712", "35"), ("4711", "30")], ["new", "price", "price"])
    (row,) = mode.export(shop)
    assert (row["image"], row["quantity"]) == (f"{shop.url}b.jpg", {"amount": "1.7", "unit": "l", "count": 1})
    assert row["price_evidence"].endswith("at head > script:nth-of-type(1) /offers/price")


@pytest.mark.parametrize("is_reextracted", [False, True])
def test_format_1_stored_the_markups_code(machine, release_1, new_shop, is_reextracted):
    shop = new_shop({"/": page("/a"), "/a": kettle("40", "Product code: 4712")})
    machine("crawl", shop.url, "--rate", 200, **release_1)
    if is_reextracted:
        machine("reextract")
    shop.routes["/a"] = kettle("35", "Product code: 4712")
    machine.crawl(shop)

    assert story(machine, shop) == ([("4712" if is_reextracted else "4711", "40"), ("4712", "35")], ["new", "price"])


def test_a_number_that_two_urls_share_does_not_join_their_products(machine, new_shop):
    paths = ("/p/5796959/blue", "/p/5796959/red")
    shop = new_shop({"/": page(*paths)} | dict.fromkeys(paths, shop_page("<p>€40</p>", name="Kettle")))
    machine.crawl(shop)
    assert len(machine.export(shop)) == 2
