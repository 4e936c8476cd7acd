"""Within a market a page is read in one way, and a seed keeps its market when its login is renewed."""

import pytest

from evercrawl_core.contracts.records.requests import Hints
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.seeds.markets import market_basis
from evercrawl_core.seeds.sections import Sections, sections_of, with_settings
from support.command import eventually
from support.markup import shop_page
from support.shop import page, redirect, with_index
from support.two_days import by_path, in_words, item

RULE = {"price": "i::attr(data-pay)"}
KETTLE = shop_page("<p>$9.00</p>", below='<i data-pay="7" data-other="5"></i>')


def test_a_watch_list_reads_a_page_as_the_shops_seed_does(machine, new_shop):
    shop = new_shop(with_index({"/p/kettle": KETTLE}))
    for _ in range(2):
        machine.run_seed(shop, rules=RULE, currency="CAD")
        machine.run_seed(shop, id=f"{shop.url} list", watch=[f"{shop.url}p/kettle"])
    assert [(row["price"], row["currency"]) for row in machine.export(shop, "--history")] == [("7", "CAD")] * 4
    assert in_words(machine.changes(shop)) == ["new →7"]


def test_a_seed_for_one_region_says_nothing_of_another(machine, new_shop):
    shop = new_shop(
        {"/ca/": page("/ca/p", "/us/p", "/ca/q"), "/ca/p": KETTLE, "/us/p": KETTLE, "/ca/q": redirect("/us/q")}
    )
    shop.routes["/us/q"] = shop_page("<p>$3.00</p>", name="Peg", below='<i data-pay="2"></i>')
    machine.run_seed(shop, url=f"{shop.url}ca/", rules=RULE, currency="CAD")
    found = {row["url"].removeprefix(shop.url): (row["price"], row["currency"]) for row in machine.export(shop)}
    assert found == {"ca/p": ("7", "CAD"), "us/p": ("9.00", None), "us/q": ("3.00", None)}


def test_of_two_that_tie_the_one_applied_last_holds_and_names_the_other(mode, new_shop):
    shop = new_shop({"/": KETTLE})
    first, second = f"{shop.site} first", f"{shop.site} second"
    mode.run_seed(shop, id=first, rules=RULE)
    options = ("--id", second, "--cron", "@yearly", "--rate", 200, "--rule", "price=i::attr(data-other)")
    assert f"in place of those of {first}" in mode("seeds", "add", shop.url, *options).stderr
    mode.run_due_seeds(shop, 2)
    mode("seeds", "run", first)
    mode.run_due_seeds(shop, 3)
    assert in_words(mode.changes(shop)) == ["new →7", "price 7→5"]
    assert f"in place of those of {first}" in mode("seeds", "list").stdout

    with mode.serving() as api:
        entry = {"url": shop.url, "id": first, "rate": 200, "cron": "@yearly", "rules": RULE}
        assert second in api.post("seeds", json=[entry]).json()["entries"][0]["message"]
        eventually(lambda: f"in place of those of {second}" in mode("seeds", "list").stdout)


@pytest.mark.parametrize(
    ("seeds", "path", "currency"),
    [
        ({"/": "USD", "/ca/": "CAD"}, "/ca/p/1", "CAD"),
        ({"/ca/": "CAD", "/": "USD"}, "/ca/p/1", "CAD"),
        ({"/ca/": "CAD", "/": "USD"}, "/cable/1", "USD"),
        ({"/": "USD", "/ca/": None}, "/ca/p/1", "USD"),
        ({"/ca": "CAD"}, "/ca/fr/p/1", "CAD"),
        ({"/ca/": "CAD"}, "/p/1", None),
        ({"/ca/index.html": "CAD", "/": "USD"}, "/ca/p/1", "CAD"),
        ({"/en-ca/c/mugs": "CAD"}, "/en-us/p/1", None),
        ({"/en-ca/c/mugs": "CAD"}, "/en-ca/p/1", "CAD"),
        ({"/c/mugs": "USD"}, "/p/1", "USD"),
        ({"/trade/": "USD", "/retail/": None}, "/retail/1", None),
        ({"/shop/": "USD", "/shop/sale/": "CAD"}, "/shop/sale/1", "CAD"),
        ({"/?country=ca": "CAD"}, "/p/1?country=us", None),
    ],
)
def test_the_closest_seed_that_states_it_decides(seeds, path, currency):
    host = "https://shop.example"
    stated = enumerate(Seed(host + start, currency=own) for start, own in seeds.items())
    sections = Sections(one for number, seed in stated for one in sections_of(str(number), seed, number))
    assert with_settings(Hints(), host + path, sections.around(host + path)).currency == currency


def test_a_renewed_login_keeps_the_market_and_another_currency_or_login_makes_one(mode, new_shop):
    def answer(hit):
        cookies = hit.headers.get("cookie", "")
        return item("47", currency="USD") if "USD" in cookies else item("30" if "trade" in cookies else "40")

    shop = new_shop({"/robots.txt": "", "/sitemap.xml": ""}, otherwise=answer)
    for session, currency in (("one", "EUR"), ("two", "EUR"), ("three", "USD"), ("four", "EUR")):
        mode.run_seed(shop, cookies={"PHPSESSID": session, "currency": currency})
    mode.run_seed(shop, id=f"{shop.url} list", watch=[shop.url], cookies={"PHPSESSID": "four", "currency": "EUR"})
    assert in_words(mode.changes(shop)) == ["new →40", "new →47"]

    mode.run_seed(shop, id=f"{shop.url} trade", cookies={"PHPSESSID": "trade", "currency": "EUR"})
    rows = mode.export(shop)
    assert (by_path(rows), len({row["market"] for row in rows})) == ({"/": ["30", "40", "47"]}, 3)


@pytest.mark.parametrize(
    ("name", "old", "new", "is_same"),
    [
        ("wordpress_logged_in_5c01", "ann|1700|ab12", "ann|1800|cd34", True),
        ("OCSESSID", "a1", "b2", True),
        ("private_content_version", "0a1b2c3d4e", "5f6a7b8c9d", True),
        ("storefront_digest", "0a1b2c3d4e", "5f6a7b8c9d", True),
        ("current_user_token", "x", "y", True),
        ("frontend", "k3j4h5g6f7", "a9s8d7f6g5", True),
        ("VtexIdclientAutCookie_store", "0a1b2c3d4e", "5f6a7b8c9d", True),
        ("cart_currency", "EUR", "USD", False),
        ("c", "EUR", "USD", False),
        ("localization", "DE", "AT", False),
        ("session_country", "germany", "austria", False),
        ("store", "default", "wholesale2", False),
        ("postcode", "SW1A1AA", "EH11YZ", False),
        ("prefs", "lang%3Den%26cur%3DEUR1", "lang%3Den%26cur%3DUSD1", False),
    ],
)
def test_which_cookies_choose_a_market(name, old, new, is_same):
    bases = {market_basis(Seed("https://shop.example/", cookies={name: value})) for value in (old, new)}
    assert (len(bases) == 1, "" in bases) == (is_same, False)
