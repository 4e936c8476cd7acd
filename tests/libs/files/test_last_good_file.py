"""`crawl -o` replaces a file by a much smaller one only where that is the truth, or what was asked for."""

import json

import pytest

from support.command import prices
from support.modes import ALLOWED
from support.shop import Reply, page, redirect

NOTICE = "<title>提示</title><h1>请稍候</h1><p>感谢您的光临</p>"


class Crawls:
    def __init__(self, machine, shop, *options):
        self.machine, self.shop, self.options = machine, shop, options
        self()

    def __call__(self, *options, status=0):
        arguments = (self.shop.url, "--rate", 500, "-o", "p.json", *self.options, *options)
        return self.machine("crawl", *arguments, status=status).stderr

    def all_but_two(self, reply):
        self.shop.routes |= {f"/p/{number}": reply for number in range(2, 10)}


def saved(machine):
    return prices(json.loads((machine.folder / "p.json").read_text()))


@pytest.mark.parametrize(
    "reply",
    [
        Reply("Not Acceptable!", 406),
        redirect("http://127.0.0.9:9/queue"),
        redirect("/"),
        redirect("/p/0"),
        NOTICE,
        Reply("{}", headers={"Content-Type": "application/json"}),
        None,
    ],
    ids=["406", "waiting room", "home", "one product", "notice", "json", "robots.txt"],
)
def test_it_stays_when_most_known_products_give_none(machine, new_shop, reply):
    crawl = Crawls(machine, shop := new_shop().stock(10))
    if reply:
        crawl.all_but_two(reply)
    else:
        shop.routes["/robots.txt"] = "User-agent: *\nDisallow: /p/\nAllow: /p/0\n"
    for _ in range(2):
        assert "p.json stays as it was, since" in crawl(status=1)
    assert saved(machine) == shop.prices


@pytest.mark.parametrize("options", [(), ("--max-pages", 12, "--deny", "/blog/")])
def test_a_shop_that_has_shrunk_is_believed_at_the_fourth_run(machine, new_shop, options):
    crawl = Crawls(machine, shop := new_shop().stock(10), *options)
    crawl.all_but_two(Reply(status=404))
    shop.routes["/"] = page("/c/0", "/blog/1", "/about", "/contact")
    for _ in range(3):
        assert "fell from 10 to 2" in crawl(status=1)
    assert saved(machine) == shop.prices
    crawl()
    assert len(saved(machine)) == 2


@pytest.mark.parametrize("options", [("--max-pages", 3), ("--deny", "/p/[2-9]")])
def test_a_budget_or_a_pattern_of_ones_own_writes_less(machine, new_shop, options):
    crawl = Crawls(machine, new_shop().stock(10))
    for _ in range(2):
        crawl(*options)
        assert len(saved(machine)) == 2


def test_it_stays_when_throttling_uses_up_the_time(machine, new_shop):
    crawl = Crawls(machine, shop := new_shop().stock(10))
    answers = iter([shop.routes["/p/0"]])
    shop.routes |= {f"/p/{n}": lambda: next(answers, Reply("", 429, {"Retry-After": 600}, 0.3)) for n in range(10)}
    said = crawl("--max-seconds", 3, status=1)
    assert "asks for fewer requests (HTTP 429)" in said
    assert saved(machine) == shop.prices
    assert "is spent, and 127." in crawl("--max-seconds", 1, status=1)


def test_it_holds_the_offers_of_seeds_that_were_not_due(machine, new_shop):
    machine.variables["EVERCRAWL_ALLOW_NETWORKS"] = ALLOWED
    due, resting, removed, typed = (new_shop().stock(2) for _ in range(4))
    machine("seeds", "add", due.url, resting.url, removed.url, "--rate", 500)
    machine("crawl", "--due", "-o", "p.json")
    machine("seeds", "remove", removed.url)
    resting.set_price(0, "77")
    machine("crawl", resting.url, typed.url, "--rate", 500)
    due.set_price(0, "88")

    machine("seeds", "run", due.url)
    assert "with 2 more of the seeds that were not due" in machine("crawl", "--due", "-o", "p.json").stderr
    assert saved(machine) == due.prices | resting.prices
    machine("seeds", "run", due.url)
    assert prices(machine.rows("crawl", "--due", "-o", "-")) == due.prices
