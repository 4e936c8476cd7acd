"""Seeds that share a run, of which some are paused, cancelled or removed."""

import random
from collections import Counter

import pytest

from evercrawl_core.contracts.outcomes import Outcome
from evercrawl_core.contracts.records.products import Absence
from support.partition import SHOP, Partition

PRODUCTS = {name: {f"{name}/p{number}" for number in range(12)} for name in "abc"}
COMMON = {"common/p0", "common/p1"}


class Shop:
    def __init__(self, names="ab"):
        self.partition = Partition()
        self.gone, self.marked, self.absent = set(), set(), set()
        self.hits = Counter()
        for name in names:
            self.partition.order(url=SHOP + name, id=name, rate=0.3)

    def order(self, action, *names):
        for name in names:
            self.partition.order(action=action, id=name)

    def crawl(self, turns=60):
        """Gives the paths that were requested."""
        self.hits = Counter()
        for _ in range(turns):
            requests = self.partition.turn(1)
            self.absent |= {one.url.removeprefix(SHOP) for one in self.partition.records if isinstance(one, Absence)}
            for request in requests:
                self._answer(request, request.url.removeprefix(SHOP))
        return set(self.hits)

    def _answer(self, request, path):
        self.hits[path] += 1
        if path in self.gone:
            self.partition.report(request, Outcome.NOT_FOUND)
            return
        linked = (PRODUCTS[path] | COMMON) - self.gone if path in PRODUCTS else ()
        links = {(request.ticket.run_id, link) for link in linked} - self.marked  # as the Bloom filter does
        self.marked |= links
        self.partition.answer(request, sorted(link for _, link in links), offers=int("/" in path))


def pages_of(*names):
    return COMMON.union(names, *(PRODUCTS[name] for name in names))


def test_an_undisturbed_run_fetches_each_page_once():
    shop = Shop()
    for _ in range(2):
        assert (shop.crawl(), max(shop.hits.values())) == (pages_of("a", "b"), 1)
        shop.order("run", "a", "b")
    assert [(run.state, run.seed_ids) for run in shop.partition.ended] == [("complete", ["a", "b"])] * 2


@pytest.mark.parametrize("action", ["pause", "cancel", "remove"])
@pytest.mark.parametrize(("leaver", "stayer"), ["ab", "ba"])
def test_the_seed_that_stays_requests_all_of_its_own_products_and_none_of_the_others(action, leaver, stayer):
    shop = Shop()
    shop.crawl()
    shop.gone = {"a/p3", "b/p3"}
    shop.order("run", "a", "b")
    shop.crawl(turns=1)
    shop.order(action, leaver)
    shop.absent.clear()

    assert shop.crawl() == pages_of(stayer)
    assert shop.absent == {f"{stayer}/p3"}
    assert [(run.state, run.seed_ids) for run in shop.partition.ended[1:]] == [
        ("cancelled", ["a", "b"]),
        ("complete", [stayer]),
    ]
    shop.order("resume", leaver)
    assert shop.crawl() == (pages_of(leaver) if action == "pause" else set())


def test_a_run_whose_seeds_are_all_paused_is_only_held():
    shop = Shop()
    first = shop.crawl(turns=3)
    shop.order("pause", "a", "b")
    assert shop.crawl() == set()
    shop.order("resume", "a", "b")
    assert shop.crawl() == pages_of("a", "b") - first


@pytest.mark.parametrize("seed", range(25))
def test_whatever_the_commands_only_active_seeds_are_crawled_and_no_live_product_is_missed(seed):
    dice, shop, paused = random.Random(seed), Shop("abc"), set()
    shop.crawl()
    for _ in range(12):
        name, action = dice.choice("abc"), dice.choice(["pause", "resume", "cancel", "run", "run"])
        shop.order(action, *(dice.sample("abc", 3) if action == "run" else name))
        paused = paused | {name} if action == "pause" else paused - {name} if action == "resume" else paused
        assert shop.crawl(dice.randint(1, 6)) <= pages_of(*set("abc") - paused)
        if dice.random() < 0.3:
            shop.partition.turn()
            shop.partition.take_over()
    shop.order("resume", *"abc")
    shop.partition.now += 3600  # for the leases of what no one answered
    shop.crawl()
    assert not shop.absent
    for run in shop.partition.ended:
        assert run.state == "cancelled" or run.counts["product"] == 12 * len(run.seed_ids) + 2

    for name in "abc":
        shop.gone = {f"{name}/p5"}
        shop.order("run", name)
        assert shop.crawl() >= pages_of(name) and shop.absent >= shop.gone
