"""Whatever a limit leaves out of a page shows in its offers' flags, or in a warning where it has none."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from evercrawl import extract
from support.markup import URL, ld, product, shop_page
from support.shop import variants_page

BOX = "<h1>Mug</h1><p>8,50 €</p><button>Comprar</button>"


def script(text):
    return f"<title>Mug</title><h1>Mug</h1><script>{text}</script>"


def each(count, make):
    return [make(number) for number in range(1, count + 1)]


VARIANTS = {
    "a group": lambda n: variants_page("Mug", dict.fromkeys(each(n, "s{}".format), "5")),
    "offers": lambda n: ld(product() | {"offers": each(n, lambda k: {"price": 5, "sku": f"s{k}"})}),
    "shopify": lambda n: script(
        "meta = " + json.dumps({"product": {"variants": each(n, lambda k: {"id": k, "price": 500, "sku": f"s{k}"})}})
    ),
    "woocommerce": lambda n: "<h1>Mug</h1><form data-product_variations='{}'>".format(
        json.dumps(each(n, lambda k: {"variation_id": k, "display_price": 5, "sku": f"s{k}"}))
    ),
    "magento": lambda n: script(
        "spConfig: " + json.dumps({"optionPrices": {k: {"finalPrice": {"amount": 5}} for k in range(n)}})
    ),
    "vtex": lambda n: script(
        "skuJson = " + json.dumps({"name": "Mug", "skus": each(n, lambda k: {"sku": k, "bestPrice": 500})})
    ),
    "an application": lambda n: script(
        "__STATE = " + json.dumps({"name": "Mug", "variants": each(n, lambda k: {"sku": f"s{k}", "price": "5.00"})})
    ),
    "a drop-down list": lambda n: "<h1>Mug</h1><form><select>{}</select><button>Add to cart</button></form>".format(
        "".join(each(n, "<option>Size {}x $5.00".format))
    ),
}


@pytest.mark.parametrize("source", VARIANTS)
def test_variants_past_the_limit_flag_every_offer(source):
    for count, flags in ((2500, ()), (2501, ("variants_cut",))):
        offers = extract(VARIANTS[source](count), "https://shop.example/products/p")
        assert (len(offers), {tuple(offer.flags) for offer in offers}) == (2500, {flags})


DETAILS = {
    "a table": (100, lambda n: BOX + "<table>" + "".join(each(n, "<tr><td>Part {}<td>steel".format))),
    "a list": (100, lambda n: BOX + "<dl>" + "".join(each(n, "<dt>Part {}<dd>steel".format))),
    "properties": (100, lambda n: ld(product(additionalProperty=each(n, lambda k: {"name": f"p{k}", "value": 1})))),
    "a text": (499, lambda n: ld(product(brand="x" * n))),
    "those of late variants": (200, lambda n: VARIANTS["offers"](n) + "<h1>Mug</h1><dl><dt>Made of<dd>clay"),
}


@pytest.mark.parametrize("kind", DETAILS)
def test_details_past_their_limit_are_flagged(kind):
    limit, make = DETAILS[kind]
    assert ["details_cut" in extract(make(count), URL)[0].flags for count in (limit, limit + 2)] == [False, True]


UNREAD = {
    "text": lambda: "<p>x" * 100_001,
    "blocks": lambda: ld({"@type": "Thing"}) * 1001,
    "json to mend": lambda: '<script type="application/ld+json">{a: "' + "x" * 2**20 + '"}</script>',
    "nested json": lambda: '<script type="application/ld+json">' + "[" * 100_000 + "]" * 100_000 + "</script>",
    "properties": lambda: "<div itemscope itemtype=Thing>" + "<meta itemprop=a content=b>" * 50_001,
}


@pytest.mark.parametrize("part", UNREAD)
def test_a_part_that_is_not_read_is_told(part):
    assert extract(BOX + UNREAD[part](), URL)[0].flags == ["page_cut"]
    with pytest.warns(RuntimeWarning, match="was not read whole"):
        assert extract(UNREAD[part](), URL) == []


def test_threads_and_forks_each_get_their_own_pages_offers():
    def price_of(number):
        return extract(shop_page(f"<p>{number},50 €</p>"), URL)[0].price * 2 - 1

    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(price_of, range(1, 30))) == list(range(2, 60, 2))
    if (child := os.fork()) == 0:
        try:
            os._exit(any(price_of(number) != 2 * number for number in range(1, 30)))
        finally:
            os._exit(1)
    assert all(price_of(number) == 2 * number for number in range(30, 60))
    assert os.waitpid(child, 0)[1] == 0


def test_a_script_may_pass_its_own_types_and_its_threads_share_a_process_a_core():
    program = f"""
import concurrent.futures, os, pathlib, evercrawl
os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
class Text(str): pass
class Data(bytes): pass
def price(html):
    rules = {{Text("price"): Text("p")}}
    return str(evercrawl.extract(html, Text({URL!r}), rules=rules, currency=Text("EUR"))[0].price)
box = {BOX!r}
with concurrent.futures.ThreadPoolExecutor(8) as threads:
    found = set(threads.map(price, [Text(box), *(kind(box.encode()) for kind in (Data, memoryview, bytearray))] * 2))
    children = [pid for file in pathlib.Path("/proc/self/task").glob("*/children") for pid in file.read_text().split()]
print(*found, len(children))
"""
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert result.stdout == "8.50 1\n", result.stderr
