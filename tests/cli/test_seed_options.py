"""What a seed's options do."""

import base64
import json
import time
from datetime import datetime

import pytest

from support.command import eventually, prices
from support.shop import Reply, page, product_page, redirect, with_index


def test_patterns_depth_and_ignored_parameters(machine, new_shop):
    def tree():
        routes = {"/": page("/c/a", "/blog", "/p/1?ref=a", "/p/1?Ref=b", "/go"), "/go": redirect("/p/secret")}
        routes |= {"/c/a": page("/c/b", "/p/2"), "/c/b": page("/p/3"), "/blog": page("/p/4", "/p/secret")}
        return new_shop(
            routes, otherwise=lambda hit: hit.route.startswith("/p/") and product_page(hit.route, "1", "/p/9")
        )

    cases = [
        ({"deny": ["secret", "/c/b$"]}, "1 2 4 9"),
        ({"allow": ["/p/\\d"]}, "1 9"),
        ({"allow": ["/p/\\d"], "follow": ["/c/"]}, "1 2 3"),
        ({"max_depth": 2}, "1 2 4 9 secret"),
        ({"depth": 0}, ""),
    ]
    shops = [tree() for _ in cases]
    runs = machine.run_seeds(
        *((shop, options | {"ignore_params": ["r*f"]}) for shop, (options, _) in zip(shops, cases, strict=True))
    )

    for shop, (_, expected) in zip(shops, cases, strict=True):
        assert sorted({hit.route[3:] for hit in shop.hits if hit.route.startswith("/p/")}) == expected.split()
        assert sum(hit.route == "/p/1" for hit in shop.hits) <= 1
    assert (runs[0]["counts"]["excluded"], runs[0]["dropped_links"]) == (1, {"denied": 2})


def test_depth_is_that_of_the_shortest_way_however_slow(mode, new_shop):
    routes = {"/": page("/slow", "/a"), "/slow": Reply(page("/hub"), delay=2), "/a": page("/b"), "/b": page("/hub")}
    shop = new_shop(routes | {"/hub": page("/p"), "/p": product_page("A", "1", "/deeper")})
    assert mode.run_seed(shop, max_depth=3)["counts"] == {"no_product": 5, "product": 1}


def test_cookies_headers_and_language_go_with_every_request_and_make_a_market(mode, new_shop):
    def answer(hit):
        cookies = hit.headers.get("cookie", "")
        if hit.path == "/p" and "seen=1" not in cookies:
            return Reply(status=302, headers={"Location": "/p", "Set-Cookie": "seen=1; Path=/"})
        if hit.path == "/p":
            return product_page("A", "99" if "currency" in cookies else "7" if "region=sul" in cookies else "9")
        return None

    routes = {"/": Reply(page("/usd"), headers={"Set-Cookie": "region=norte"})}
    routes["/usd"] = Reply(page("/old"), headers={"Set-Cookie": "currency=USD"})
    shop = new_shop(routes | {"/old": redirect("/p")}, otherwise=answer)
    mode.run_seed(shop, cookies={"region": "sul"}, headers={"X-Key": "k1"}, language="pt-BR")

    assert all("region=sul" in hit.headers["cookie"] and "norte" not in hit.headers["cookie"] for hit in shop.hits)
    assert {(hit.headers["x-key"], hit.headers["accept-language"]) for hit in shop.hits} == {("k1", "pt-BR")}
    mode.run_seed(shop)
    assert sorted((row["price"], (row["market"] or "")[:5]) for row in mode.export(shop)) == [("7", "pt-BR"), ("9", "")]


def test_a_pool_of_proxies_is_used_in_turn_and_one_that_is_down_is_passed_over(mode, new_shop):
    shop = new_shop().stock(6)
    proxies = [new_shop(otherwise=shop.as_by_proxy) for _ in range(3)]
    proxies[2].close()
    run = mode.run_seed(shop, proxies=[proxy.url.replace("//", "//ann:pw@") for proxy in proxies])

    assert (run["state"], prices(mode.export(shop)), shop.hits) == ("complete", shop.prices, [])
    for proxy in proxies[:2]:
        assert {hit.headers["proxy-authorization"] for hit in proxy.hits} == {
            f"Basic {base64.b64encode(b'ann:pw').decode()}"
        }


def test_the_guard_holds_for_a_proxy_and_for_what_lies_behind_it(machine, new_shop):
    hidden, proxy, shop = new_shop(address="127.200.0.2"), new_shop(), new_shop()
    runs = machine.run_seeds((shop, {"proxy": hidden.url}), (hidden, {"proxy": proxy.url}))
    assert ([run["counts"] for run in runs], hidden.hits, proxy.hits) == ([{"address_refused": 1}] * 2, [], [])


def test_secrets_stay_out_of_listings_and_logs(mode, new_shop):
    shop = new_shop()
    secrets = {
        "cookies": "session=hunter2",
        "headers": {"Authorization": "Bearer hunter2"},
        "proxy": "ann:hunter2@127.0.0.1:9",
    }
    good = {"id": f"secret-{shop.site}", "url": shop.url, "max_seconds": 2} | secrets
    bad = [
        good | {"id": "a", "rate": -1},
        good | {"id": "b", "proxy": "ftp://ann:hunter2@x"},
        good | {"id": "c", "cookies": 7},
    ]
    bad.append(good | {"id": "d", "headers": {"Authorization": "hunter2\r\nX: y"}})
    shown = [mode("seeds", "apply", "-", *dry, input=json.dumps([good, *bad]), status=1) for dry in (["--dry-run"], [])]
    if hasattr(mode, "produce"):
        mode.produce("seeds", json.dumps(bad).encode(), json.dumps(good).encode()[:-1])
    mode.run_due_seeds(shop)
    shown += [mode(*command) for command in (["seeds", "list"], ["seeds", "list", "--json"], ["runs", "--json"])]

    assert mode.seeds()[good["id"]]["cookies"] == {"session": "***"}
    texts = [result.stdout + result.stderr for result in shown] + [log.read_text() for log in mode.folder.glob("*.log")]
    assert not [text for text in texts if "hunter2" in text]
    for cookies, change in (("session=hunter2", "unchanged"), ("session=other", "changed")):
        assert (
            f" {change} "
            in mode("seeds", "apply", "-", "--dry-run", input=json.dumps(good | {"cookies": cookies})).stdout
        )


def test_a_watch_list_fetches_only_its_urls_and_tells_of_one_that_is_gone(machine, new_shop):
    shop = new_shop().stock(5)
    run = machine.run_seed(shop, watch=[f"{shop.url}p/{number}" for number in (1, 3, 77)])

    assert sorted(hit.path for hit in shop.hits) == ["/p/1", "/p/3", "/p/77", "/robots.txt"]
    assert (run["state"], run["reason"]) == ("complete", "1 of 3 watched URLs gave no product")


@pytest.mark.parametrize(
    ("mode", "urgent"),
    [("machine", "watch"), ("machine", "priority"), pytest.param("cluster", "priority", marks=pytest.mark.servers)],
    indirect=["mode"],
)
def test_an_urgent_seed_goes_ahead_of_a_big_run_on_its_host(mode, new_shop, urgent):
    shop = new_shop(with_index({f"/w/{n}": product_page(n + 1, "1") for n in range(20)}))
    shop.routes["/big"] = page(*(f"/p/{number}" for number in range(500)))
    common = {"rate": 10, "sitemaps": False}
    first = (
        {"watch": [f"{shop.url}w/{n}" for n in range(20)]} if urgent == "watch" else {"url": shop.url, "priority": 5}
    )
    mode(
        "seeds", "apply", "-", input=json.dumps([{"url": shop.url + "big", "max_pages": 100, **common}, first | common])
    )
    mode.run_due_seeds(shop, count=2)

    places = [place for place, path in enumerate(shop.paths) if path.startswith("/w/")]
    assert len(places) == 20
    assert sum(path.startswith("/p/") for path in shop.paths[: places[-1]]) < 0.8 * sum(
        "/p/" in path for path in shop.paths
    )
    assert shop.busiest() <= 10


def test_seeds_spread_their_starts_over_a_window(machine):
    seeds = [
        {"id": f"spread-{n}", "url": f"http://127.0.0.1:9/{n}", "spread": "100h", "cron": "@yearly"} for n in range(30)
    ]
    machine("seeds", "apply", "-", input=json.dumps(seeds))
    listed = eventually(
        lambda: len(found := [s for name, s in machine.seeds().items() if "spread-" in name]) == 30 and found
    )
    machine("seeds", "remove", *(seed["id"] for seed in seeds))

    hours = sorted((datetime.fromisoformat(seed["next_run_at"]).timestamp() - time.time()) / 3600 for seed in listed)
    assert 0 < hours[0] < 20 < 80 < hours[-1] < 100
