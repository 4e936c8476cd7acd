"""What a shop sees of the fetcher."""

import time
from itertools import pairwise

import pytest

from support.command import prices
from support.shop import Reply, in_turn, page, product_page, redirect


def test_robots_txt_is_read_first_and_obeyed(machine, new_shop):
    shop = new_shop(
        {
            "/robots.txt": "\ufeffUser-agent: *\nDisallow: /p/\nAllow: /p/sale/\nDisallow: /*?sort=\n",
            "/": page("/p/1", "/p/sale/2", "/c?sort=price", "/old"),
            "/old": redirect("/p/3"),
            "/p/sale/2": product_page("A", "2"),
        }
    )
    (run,) = machine.crawl(shop)

    assert shop.hits[0].path == "/robots.txt"
    assert sorted(shop.paths) == ["/", "/old", "/p/sale/2"]
    assert run["state"] == "complete"
    assert run["counts"] == {"product": 1, "no_product": 1, "robots_denied": 1}
    assert run["dropped_links"] == {"robots_denied": 2}


def test_a_shop_that_forbids_evercrawl_by_name_is_blocked_and_one_that_names_another_is_not(machine, new_shop):
    closed = new_shop({"/robots.txt": "User-agent: *\nAllow: /\n\nUser-agent: EverCrawl\nDisallow: /"}).stock(2)
    open_ = new_shop({"/robots.txt": "User-agent: otherbot\nDisallow: /"}).stock(2)
    refused, allowed = machine.crawl(closed, open_)

    assert (refused["state"], closed.paths) == ("blocked", [])
    assert "robots.txt forbids" in refused["reason"]
    assert allowed["counts"]["product"] == 2
    assert all(hit.headers["user-agent"].startswith("evercrawl/") for hit in closed.hits + open_.hits)


def test_no_page_is_fetched_and_none_dropped_while_robots_txt_fails(mode, new_shop):
    shop = new_shop({"/robots.txt": in_turn(Reply(status=503), Reply(status=500), "")}).stock(5)
    (run,) = mode.crawl(shop)

    assert [hit.path for hit in shop.hits[:4]] == ["/robots.txt"] * 3 + ["/"]
    assert (run["state"], run["counts"]["product"]) == ("complete", 5)


def test_requests_are_evenly_spaced_with_robots_txt_and_redirects_among_them(mode, new_shop):
    plain = new_shop({"/": redirect("/shop"), "/shop": page(*(f"/{number}" for number in range(8)))})
    delaying = new_shop({"/robots.txt": "User-agent: *\nCrawl-delay: 0.5"}).stock(3)
    mode.crawl(plain, delaying, rate=5)

    assert len(plain.hits) == 12
    assert min(later.time - earlier.time for earlier, later in pairwise(plain.hits)) > 0.19
    assert min(later.time - earlier.time for earlier, later in pairwise(delaying.hits)) > 0.49


def test_a_429_stops_the_host_for_its_retry_after_and_the_page_is_fetched_later(mode, new_shop):
    shop = new_shop().stock(12)
    shop.routes["/p/3"] = in_turn(Reply(status=429, headers={"Retry-After": 3}), shop.routes["/p/3"])
    (run,) = mode.crawl(shop, rate=8)

    refused_at = next(hit.time for hit in shop.hits if hit.path == "/p/3")
    assert not [hit for hit in shop.hits if refused_at + 1 < hit.time < refused_at + 3]
    assert run["state"] == "complete"
    assert prices(mode.export(shop)) == shop.prices
    assert shop.fetched_twice == ["/p/3"]


@pytest.mark.heavy
def test_hundreds_of_slow_hosts_are_fetched_at_once(mode, new_shop):
    shops = [new_shop({"/": Reply(product_page("A", "1"), delay=12)}) for _ in range(300)]
    started = time.time()
    runs = mode.crawl(*shops, rate=1)

    assert {run["state"] for run in runs} == {"complete"}
    arrivals = sorted(shop.hits[-1].time for shop in shops)
    assert max(sum(first <= moment < first + 12 for moment in arrivals) for first in arrivals) >= 200
    assert time.time() - started < 180, "one at a time would take an hour"


def test_two_seeds_of_one_host_share_a_run_its_pages_and_its_rate(mode, new_shop):
    shop = new_shop().stock(40)
    seeds = [shop.url + "c/0", shop.url + "c/20"]
    mode("seeds", "add", *seeds, "--rate", 20)
    (run,) = mode.run_due_seeds(shop)

    assert len(run["seeds"]) == 2
    assert prices(mode.export(shop)) == shop.prices
    assert not shop.fetched_twice
    assert shop.busiest() <= 20


def test_seeds_of_one_host_with_different_rates_share_the_lowest(mode, new_shop):
    shop = new_shop({f"/{name}": page(*(f"/{name}/{n}" for n in range(count))) for name, count in (("a", 9), ("b", 2))})
    mode("seeds", "apply", "-", input=f"url,rate\n{shop.url}a,4\n{shop.url}b,100")
    runs = mode.run_due_seeds(shop, count=2)

    assert [run["state"] for run in runs] == ["complete"] * 2
    assert len(shop.paths) == 13
    assert shop.busiest() <= 4


def test_a_private_address_is_refused_unless_allowed(mode, new_shop):
    hidden = new_shop(address="127.200.0.1").stock(1)
    relay = new_shop({"/robots.txt": redirect(hidden.url + "robots.txt")}).stock(1)
    mode("seeds", "add", hidden.url, relay.url, "--rate", 50)

    for shop in (hidden, relay):
        (run,) = mode.run_due_seeds(shop)
        assert (run["state"], run["counts"]) == ("failed", {"address_refused": 1})
        assert "a private network" in run["reason"] and "EVERCRAWL_ALLOW_NETWORKS" in run["advice"]
    assert hidden.hits == []


def test_the_user_agent_can_name_a_contact(machine, new_shop):
    shop = new_shop().stock(1)
    machine("crawl", shop.url, "--rate", 100, EVERCRAWL_USER_AGENT="evercrawl (prices@firm.example)")
    assert {hit.headers["user-agent"] for hit in shop.hits} == {"evercrawl (prices@firm.example)"}
