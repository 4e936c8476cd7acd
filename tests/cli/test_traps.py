"""Endless spaces of URLs end by themselves, and real catalogues are never cut."""

import itertools
import random
import time
from urllib.parse import quote, urlencode

import pytest

from support.command import prices
from support.shop import page, product_page


def products(start, count=10):
    return [f"/p/{number}" for number in range(start, start + count)]


def trap(new_shop, listing, home):
    def answer(hit):
        return product_page(hit.route, "5", "/") if hit.route.startswith("/p/") else listing(hit)

    return new_shop({"/": page(*home), "/sitemap.xml": "", "/robots.txt": ""}, otherwise=answer)


def filtered(names, paging):
    def listing(hit):
        chosen = {name: value for name, value in hit.query.items() if name != paging}
        filters = ["/c?" + urlencode(sorted({**chosen, name: "1"}.items())) for name in names if name not in chosen]
        pages = [f"/c?{urlencode([*sorted(chosen.items()), (paging, number)])}" for number in (2, 3)]
        shown = products(10 * int(hit.query.get(paging, 1)))
        return page(*filters, *(shown if not chosen else random.Random(hit.path).sample(shown, 4)), *pages)

    return listing


def filtered_by_path(hit):
    chosen = hit.route.split("/")[2:]
    filters = ["/".join(["/c", *sorted([*chosen, name])]) for name in "abcdefghijkl" if name not in chosen]
    return page(*filters, *products(10, 30))


def test_stackable_filters(machine, new_shop):
    shops = [
        trap(new_shop, filtered([f"f{letter}" for letter in "abcdefghijkl"], "page"), ["/c"]),
        trap(new_shop, filtered([f"attr_{a}{b}" for a in "abcdef" for b in "abcdefghij"], "seite"), ["/c"]),
        trap(new_shop, filtered_by_path, ["/c"]),
    ]
    runs = machine.crawl(*shops, max_pages=200)

    assert [run["counts"]["product"] for run in runs] == [30] * 3
    assert [run["state"] for run in runs] == ["complete"] * 3, [run["counts"] for run in runs]
    assert all("capped for lack of new products: /c" in run["reason"] for run in runs)
    assert (
        len(machine.rows("runs", "urls", runs[0]["run_id"], "--outcome", "capped", "--json"))
        == runs[0]["counts"]["capped"]
    )
    assert any(name.startswith("/c?f") for name in runs[0]["capped"])


@pytest.mark.parametrize("has_skus", [True, False])
def test_a_fresh_parameter_on_every_link(machine, new_shop, has_skus):
    def shop_with(name, fresh):
        def answer(hit):
            def links(*paths):
                return [f"{path}{'&' if '?' in path else '?'}{name}={fresh()}" for path in ("/", "/c", *paths)]

            if hit.route.startswith("/p/"):
                return product_page(hit.route * has_skus, "5", *links("/p/10", "/p/11"), name=hit.route)
            number = int(hit.query.get("page", 1))
            more = [f"/c?page={number + 1}"] * (number < 4)
            return page(*links(*(products(10 * number) + more if hit.route == "/c" else ())))

        return new_shop({"/sitemap.xml": "", "/robots.txt": ""}, otherwise=answer)

    counter, tokens = itertools.count(), random.Random(1)
    spellings = {"t": time.time_ns, "_nonce": lambda: f"{tokens.getrandbits(64):016x}"}
    spellings |= {"n": lambda: next(counter)} if has_skus else {}
    shops = [shop_with(*spelling) for spelling in spellings.items()]

    for name, shop, run in zip(spellings, shops, machine.crawl(*shops), strict=True):
        assert (run["state"], run["counts"]["product"], len(machine.export(shop))) == ("complete", 40, 40)
        assert f"?{name}=*" in run["reason"]
        assert len(shop.paths) < 200


def test_endless_pages_and_calendars(mode, new_shop):
    def by_query(hit):
        number = int(hit.query.get("page", 1))
        return page(f"/c?page={number + 1}", f"/login?next={number}", *(products(10 * number) if number <= 3 else ()))

    def by_path(hit):
        number = int(hit.route.rpartition("/")[2])
        return page(f"/c/page/{number + 1}", *products(10 * min(number, 3)))

    def calendar(hit):
        month = int(hit.query.get("month", 0))
        return page(f"/events?month={month + 1}", f"/events?month={month - 1}", *products(10, 30))

    def relative(hit):
        return page("more/", *products(10, 30))

    kinds = ((by_query, "/c"), (by_path, "/c/page/1"), (calendar, "/events"), (relative, "/help/"))
    shops = [trap(new_shop, listing, [start]) for listing, start in kinds]
    runs = mode.crawl(*shops)

    assert [(run["state"], run["counts"]["product"], "capped" in run["causes"]) for run in runs] == [
        ("complete", 30, True)
    ] * 4
    assert sum("/c?page" in path for path in shops[0].paths) < 15
    assert max(len(shop.paths) for shop in shops) < 150


@pytest.mark.slow
def test_long_and_awkward_catalogues_are_not_cut(machine, new_shop):
    def long(hit):
        number = int(hit.query.get("page", 1))
        return page(*products(2 * number, 2), *[f"/c?page={number + 1}"] * (number < 60))

    def overlapping(hit):
        """Its first twenty pages repeat what the home page links."""
        number = int(hit.query.get("page", 0))
        return page(*products(5 * number, 5), *[f"/c?page={number + 1}"] * (number < 22))

    def hubs(hit):
        name = hit.route.removeprefix("/c/")
        return page(*([f"/c/{name}-x"] if name.count("x") < 2 else products(int(name.partition("-")[0]), 1)))

    def blog_first(hit):
        return (
            page(f"/c/post-{hit.route[3:]}")
            if hit.route[3:].isdigit() and hit.route != "/c/99"
            else page(*products(1, 3))
        )

    shops = [
        trap(new_shop, long, ["/c"]),
        trap(new_shop, overlapping, [*products(0, 100), "/c"]),
        trap(new_shop, hubs, [f"/c/{number}" for number in range(80)]),
        trap(new_shop, blog_first, [f"/c/{number}" for number in range(100)]),
    ]
    runs = machine.crawl(*shops)
    assert [(run["counts"]["product"], run["capped"]) for run in runs] == [(120, {}), (115, {}), (80, {}), (3, {})]


def test_links_that_change_a_cart_or_log_out_are_never_requested(machine, new_shop):
    deeds = [
        "/c?add-to-cart=41",
        "/cart/add?id=41",
        "/checkout/cart/add/product/4/",
        "/carrinho/adicionar/4",
        "/logout",
    ]
    deeds += [
        "/index.php?route=account/logout",
        "/p.php?action=buy_now&id=4",
        "/panier?add=1&id_product=4",
        "/cart/41:1",
    ]
    deeds += ["/customer/account/logout/", "/?add_to_wishlist=4", "/addToCart.aspx?p=4", "/users/sign_out"]
    pages = [
        "/p/golf-cart",
        "/cart/golf",
        "/p/add-to-cart-mug",
        "/bag/leather-tote",
        "/p/logout-t-shirt",
        "/p?address=1",
    ]
    shop = new_shop({path: product_page(path, "1") for path in pages})
    shop.routes["/"] = (
        page(*deeds, *pages) + '<a href="/x?i=4">Add to cart</a><a href="/s" data-method="delete">Bye</a>'
    )
    (run,) = machine.crawl(shop)

    assert sorted(shop.paths) == sorted(["/", *pages])
    assert (run["dropped_links"], len(prices(machine.export(shop)))) == ({"action": len(deeds) + 2}, len(pages))


FILTERS = {
    "a parameter": lambda name: f"/c/tea?{name}=1",
    "a parameter and the first page": lambda name: f"/c/tea?{name}=1&page=1",
    "two parameters": lambda name: f"/c/tea?{name}=1&sort=new",
    "a range": lambda name: f"/c/tea?{name}_from=1",
    "a segment": lambda name: f"/c/tea/{name}",
    "a search": lambda name: f"/search?in=tea&{name}=1",
}
MARKED = "/c/tea?o={}"
NEXT_PAGES = [
    "/c/tea?page={}",
    "/c/tea?strona={}",
    "/c/tea?PAGEN_1={}",
    "/c/tea/page/{}",
    "/c/tea/{}",
    "/c/tea/seite-{}/",
    MARKED,
]


def test_with_a_budget_paging_goes_before_filters(machine, new_shop):
    def shop_with(filter_link, next_page):
        numbers = {"/c/tea": 1} | {next_page.format(number): number for number in range(2, 7)}

        def listing(hit):
            number = numbers.get(hit.path, 0)
            filters = (filter_link(f"f{letter}") for letter in "abcdefghijkl")
            mark = ' rel="next"' * (next_page == MARKED)
            more = f'<a href="{next_page.format(number + 1)}"{mark}>More</a>' * (0 < number < 6)
            return page(*filters, *products(5 * max(number, 1), 5)) + more

        return trap(new_shop, listing, ["/c/tea"])

    kinds = [(name, NEXT_PAGES[0]) for name in FILTERS] + [("a segment", one) for one in NEXT_PAGES[1:]]
    runs = machine.crawl(*(shop_with(FILTERS[name], next_page) for name, next_page in kinds), max_pages=48)

    assert {kind: run["counts"]["product"] for kind, run in zip(kinds, runs, strict=True)} == dict.fromkeys(kinds, 30)


def test_with_a_budget_paging_goes_first_also_where_products_look_like_any_other_page(machine, new_shop):
    menu = ["/about/", "/contact/", "/terms/", "/green-tea/"]
    filters = [f"/green-tea/f{letter}/" for letter in "abcdefghijkl"]
    listings = ["/green-tea/", *(f"/green-tea/strana-{number}/" for number in range(2, 7))]
    routes = dict.fromkeys(["/", *menu, *filters], page(*menu))
    for number, path in enumerate(listings):
        shown = [f"/tea-{number}-{place}/" for place in range(5)]
        routes[path] = page(*menu, *filters, *shown, *listings[number + 1 : number + 2])
        routes |= {one: product_page(one, "5", *menu) for one in shown}

    assert machine.crawl(new_shop(routes), max_pages=50)[0]["counts"]["product"] == 30


GROWTHS = {
    "a parameter": lambda path: f"{path}{'&' if '?' in path else '?'}lang=en",
    "a parameter with another value": lambda path: f"{path}{'&' if '?' in path else '?'}via={len(path)}",
    "an escaped ampersand": lambda path: f"{path}{'&amp;amp;' if '?' in path else '?'}lang=en",
    "a question mark": lambda path: f"{path}?lang=en",
    "its own address": lambda path: f"/help/x?back={quote(path, safe='')}",
    "a segment": lambda path: f"{path}/more",
    "two segments": lambda path: f"{path}/a/b",
    "a first segment": lambda path: f"/en{path}",
    "a slash": lambda path: path.replace("/x", "//x"),
}


@pytest.mark.parametrize("is_a_product", [False, True])
def test_a_url_that_grows_by_copies_is_cut_after_three(machine, new_shop, is_a_product):
    def shop_with(grow):
        def answer(hit):
            return product_page("", "5", grow(hit.path)) if is_a_product else page(grow(hit.path), *products(0, 2))

        return trap(new_shop, answer, ["/help/x"])

    shops = {name: shop_with(grow) for name, grow in GROWTHS.items()}
    runs = machine.crawl(*shops.values())

    copies = {name: sum("help" in path for path in shop.paths) - 1 for name, shop in shops.items()}
    assert max(copies.values()) <= 3, copies
    assert all(run["state"] == "complete" and run["capped"] for run in runs)


def test_urls_that_repeat_a_part_are_followed_while_they_bring_products(machine, new_shop):
    def by_path(hit):
        depth = hit.path.count("/1")
        return page(*products(depth, 1), *[f"{hit.path}/1"] * (depth < 8))

    def by_query(hit):
        """It adds its parameter again with each page."""
        number = int(hit.query["page"])
        return page(*products(number, 1), *[f"/c?{'x=1&' * number}page={number + 1}"] * (number < 8))

    runs = machine.crawl(trap(new_shop, by_path, ["/c/1"]), trap(new_shop, by_query, ["/c?page=1"]))
    assert [(run["counts"]["product"], run["capped"]) for run in runs] == [(8, {})] * 2
