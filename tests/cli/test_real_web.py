"""Shops that redirect, hide, hang and fight back, and what their runs then say."""

import gzip
import os
import threading
import time
from contextlib import closing, nullcontext, suppress
from itertools import pairwise

import pytest

from evercrawl_fetcher.dependencies import OPEN_FETCHES
from faults.shops import ENDLESS, TruthfulShop
from support.command import eventually, prices
from support.shop import Reply, in_turn, page, product_page, redirect, sitemap, with_index

SIGN_IN = '<title>Entrar | Loja</title><form><input name="email"><input type="password"></form>'


def test_sessions_bases_refreshes_and_canonical_links(machine, new_shop):
    spellings = [
        "/p/1",
        "/p/1;jsessionid=A1",
        "/p/1?PHPSESSID=b2",
        "/p/1?sid=0a1b2c3d4e5f6a7b8c9d",
        "/p/1?gad_source=1",
    ]
    routes = {
        "/": page(*spellings, "/p/1?sid=2", "/p/1?sku=2", "/based", "/refresh", "/c/mugs/mug-7", "/mug-7", "/a", "/b")
    }
    routes |= {
        "/based": page("x", markup='<base href="/deep/">'),
        "/refresh": '<meta http-equiv="Refresh" content="0; URL=/new">',
    }
    routes |= dict.fromkeys(
        ("/c/mugs/mug-7", "/mug-7"), '<link rel="canonical" href="/mug-7">' + product_page(None, "7")
    )
    routes |= {
        path: '<link rel="canonical" href="/">' + product_page(None, price)
        for path, price in (("/a", "1"), ("/b", "2"))
    }
    shop = new_shop(routes)
    (run,) = machine.crawl(shop)

    assert sorted(path for path in shop.paths if path.startswith("/p/")) == ["/p/1", "/p/1?sid=2", "/p/1?sku=2"]
    assert {"/deep/x", "/new"} <= set(shop.paths)
    assert (sorted(row["price"] for row in machine.export(shop)), run["counts"]["same_product"]) == (["1", "2", "7"], 1)


def test_a_seed_that_moves_within_its_site_is_crawled_under_the_new_robots_txt(machine, new_shop):
    new = new_shop({"/robots.txt": "User-agent: *\nDisallow: /p/1"}).stock(3)
    old = new_shop({"/": redirect(new.url, 301)}, address=new.site)
    (run,) = machine.crawl(old)
    assert (run["state"], sorted(path for path in new.paths if "/p/" in path)) == ("complete", ["/p/0", "/p/2"])


def test_an_expired_login_is_named_and_the_prices_stay(machine, new_shop):
    walls = [redirect("/account/login?next=/p"), redirect("/gate"), SIGN_IN, Reply(status=401)]
    shops = [new_shop({"/gate": SIGN_IN, "/account": redirect("/login")}).stock(3) for _ in walls]
    for shop in shops:
        shop.routes["/c/0"] += '<a href="/account">Me</a><form><input type="password"></form>'
    first = machine.crawl(*shops)
    for shop, wall in zip(shops, walls, strict=True):
        shop.routes |= {f"/p/{number}": wall for number in range(3)}

    assert [(run["state"], run["reason"]) for run in first] == [("complete", None)] * 4
    for shop, run in zip(shops, machine.crawl(*shops), strict=True):
        assert (run["state"], run["causes"], "a login is required" in run["reason"]) == (
            "blocked",
            ["login_required"],
            True,
        )
        assert prices(machine.export(shop)) == shop.prices


def test_a_run_with_few_products_says_why(machine, new_shop):
    shops = {
        "blocked": new_shop(with_index({f"/{number}": Reply(status=403) for number in range(3)})),
        "robots_txt": new_shop({"/robots.txt": "User-agent: *\nDisallow: /p/"}).stock(3),
        "needs_browser": new_shop({"/": '<div id="app"></div><script src="/app.js"></script>'}),
        "moved": new_shop({"/": redirect("https://elsewhere.example/")}),
        "budget_spent": new_shop().stock(30),
        "no_products": new_shop({"/": page()}),
    }
    runs = dict(zip(shops, machine.crawl(*shops.values(), max_pages=9), strict=True))

    assert {cause: run["causes"] for cause, run in runs.items()} == {cause: [cause] for cause in shops}
    assert "has moved" in runs["moved"]["reason"] and "https://elsewhere.example/" in runs["moved"]["reason"]
    assert "Turn on rendering" in runs["needs_browser"]["advice"]


def test_the_guard_holds_at_each_redirect_for_every_spelling_of_an_address(machine, new_shop):
    hidden = new_shop(address="127.200.0.3")
    hosts = ["127.200.0.3", "2143813635", "0x7f.0xc8.0.3", "0177.200.3", "[::ffff:127.200.0.3]", "[::1]"]
    shops = [
        new_shop({"/": page(), "/robots.txt": "Sitemap: /s", "/s": redirect(f"http://{host}:{hidden.port}/")})
        for host in hosts
    ]
    runs = machine.run_seeds(*((shop, {}) for shop in shops))

    assert ([run["counts"].get("address_refused") for run in runs], hidden.hits) == ([1] * len(hosts), [])


def test_errors_slow_a_host_and_it_recovers(machine, new_shop):
    """A busy machine widens the gaps too, so the catalogue goes on until the shop has seen them narrow again."""
    rate, linked_from_home = 40, 80

    def gaps():
        return [later.time - earlier.time for earlier, later in pairwise(shop.hits[:])]

    def has_recovered():
        later = gaps()[32:]
        return any(sorted(later[start : start + 20])[5] < 2 / rate for start in range(len(later) - 19))

    def product(hit):
        number = int(hit.path[3:]) + linked_from_home
        return product_page(hit.path, "1", *[f"/p/{number}"] * (number < 500 and not has_recovered()))

    failing = {f"/{number}": in_turn(Reply(status=500), "") for number in range(8)}
    home = page(*failing, *(f"/p/{number}" for number in range(linked_from_home)))
    shop = new_shop({"/": home, "/robots.txt": "", "/sitemap.xml": "", **failing}, otherwise=product)
    machine.run_seed(shop, rate=rate)

    assert sorted(gaps()[12:32])[10] > 2 / rate
    assert has_recovered()


def test_shops_on_one_server_share_its_cap_and_a_lone_host_keeps_its_rate(machine, new_shop):
    links = {f"/{number}": page() for number in range(30)}
    crowd, lone = new_shop(with_index(links), address="127.0.0.1"), new_shop(with_index(links))
    twins = [crowd.url, crowd.url.replace("127.0.0.1", "localhost")]
    machine("crawl", *twins, lone.url, "--rate", 20, EVERCRAWL_ADDRESS_RATE="2")

    assert (len(crowd.paths), len(lone.paths)) == (62, 31)
    assert crowd.busiest() <= 28  # 40 with no cap
    assert lone.busiest() > 3


def bombs(new_shop):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    zeros = gzip.compress(bytes(2**26)) * 32
    routes = {f"/flood/{n}": Reply(endless=(b"<p>" * 20_000, 0)) for n in range(20)}
    routes |= {f"/bomb/{n}": Reply(gzip.compress(zeros), headers={"Content-Encoding": "gzip, gzip"}) for n in range(20)}
    shop = new_shop(with_index(routes | {"/drip": Reply(endless=(b" ", 0.2))}))
    shop.routes["/robots.txt"] = "Sitemap: /laughs.xml\nSitemap: /zeros.gz\nSitemap: /endless.xml"
    shop.routes["/laughs.xml"] = f'<!DOCTYPE u [<!ENTITY e0 "ha">{entities}]>' + sitemap("e9").replace("e9", "&e9;")
    shop.routes |= {"/zeros.gz": Reply(zeros), "/endless.xml": Reply(endless=(b"<url/>" * 20_000, 0))}
    return shop


@pytest.mark.slow
def test_bombs_and_endless_bodies_get_an_outcome_soon_and_in_little_memory(mode, new_shop):
    shop, started = bombs(new_shop), time.time()
    if hasattr(mode, "services"):
        (run,) = mode.crawl(shop)
        statuses = [open(f"/proc/{one.pid}/status").read() for one in mode.services.processes]  # noqa: SIM115, PTH123
        peak = max(int(text.split("VmHWM:")[1].split()[0]) for text in statuses)
    else:
        peak = os.wait4(mode.start("crawl", shop.url, "--rate", 200).pid, 0)[2].ru_maxrss
        (run,) = mode.runs()

    assert run["counts"] == {"no_product": 1, "too_large": 42, "too_slow": 1, "bad_sitemap": 1}
    assert peak < 700_000
    assert time.time() - started < 90


@pytest.fixture
def connections(mode):
    """How many a fetcher has. A cluster can be given fewer, so that fewer hosts exhaust them."""
    with mode.open_fetches(200) if hasattr(mode, "services") else nullcontext(OPEN_FETCHES) as count:
        yield count


@pytest.mark.slow
def test_hosts_that_hang_leave_room_for_the_others(mode, connections, new_shop):
    """Once warm, each of them would hold 32 connections, and all of them more than a fetcher has."""
    hanging, while_they_hung, is_over = [], [], threading.Event()

    def warm_and_then_hang(hit):
        if hit.path[1:].isdigit() and int(hit.path[1:]) >= 20:
            hanging.append(hit)
            is_over.wait()
        return Reply(status=404)

    def end_the_hanging():
        with suppress(AssertionError):
            eventually(lambda: len(hanging) > 0.4 * connections, 180)
        time.sleep(5)  # for the hosts to take whatever room is left
        before = len(healthy.hits)
        with suppress(AssertionError):
            eventually(lambda: len(healthy.hits) >= before + 3, 15)
        while_they_hung.extend(healthy.hits[before:])
        healthy.end_the_catalogue()
        is_over.set()

    index = {"/": page(*(f"/{number}" for number in range(45)))}
    hung = [new_shop(index, otherwise=warm_and_then_hang) for _ in range(connections // 20)]
    with closing(healthy := TruthfulShop(ENDLESS)):
        threading.Thread(target=end_the_hanging, daemon=True).start()
        mode.run_seeds(*((shop, {"rate": 50, "sitemaps": False}) for shop in hung), (healthy, {"rate": 3}))

    assert len(hanging) > 0.4 * connections
    assert len(while_they_hung) >= 3, "with no room it would get none"
