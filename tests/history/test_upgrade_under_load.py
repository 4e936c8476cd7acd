"""A cluster of format 1 is upgraded in the middle of its runs. Nothing is lost, doubled or falsely changed."""

import time
from collections import Counter
from contextlib import ExitStack, closing

import pytest
from confluent_kafka import Consumer, TopicPartition

from evercrawl.local_cluster.process import stop_all
from evercrawl.local_cluster.services import is_ready
from evercrawl_core.contracts.codec import Decoder
from evercrawl_core.contracts.records.offers import OfferUpdate
from evercrawl_core.contracts.records.price_changes import Change
from evercrawl_core.contracts.service_names import RING
from evercrawl_core.runtime.kafka.lag import LagMeter
from evercrawl_store.tables import HISTORY
from faults.checker import Findings, by_site, check_changes, check_stored, moment
from faults.shops import ENDLESS, TruthfulShop
from support.command import eventually, json_lines, prices
from support.releases import NEW_FIELDS
from support.shop import conditional
from support.upgrade_steps import upgrading

PARTITIONS, PRODUCTS = 2, 30
SLOWEST, SLOW, RATE, FAST = 0.2, 1, 4, 100  # requests a second
# Each reader stops before its writer, so that records of format 1 wait in every topic. The fetcher is the last.
WAVES = {
    ("writer",): ("products", "status"),
    ("scheduler",): ("frontier",),
    ("url-filter", "product-extractor"): ("links", "pages"),
    ("raw-extractor",): ("responses",),
}
BUSY_TOPICS = {"seeds", "requests", *(topic for topics in WAVES.values() for topic in topics)}


class Shops(ExitStack):
    def __init__(self, new_shop):
        super().__init__()
        self.plain, self.cached, self.private, self.changing = (new_shop().stock(PRODUCTS) for _ in range(4))
        self.fixed = [self.plain, self.cached, self.private, self.changing]
        conditional(self.cached, "ETag", "if-none-match")
        self.renewed = new_shop().stock(3)  # format 1 stores it twice, with two logins
        # Each of their answers has a new price.
        self.busy, self.slow, self.cron = (self.enter_context(closing(TruthfulShop(n))) for n in (ENDLESS, ENDLESS, 3))
        self.all = [*self.fixed, self.renewed, self.busy, self.slow, self.cron]

    def change_one(self):
        self.changing.set_price(0, "0.50")
        self.changing.set_price(PRODUCTS - 1, "0.60")
        del self.changing.routes["/p/7"], self.changing.prices[f"{self.changing.site}-7"]

    def seed(self, shop, rate, login="one"):
        cookies = {"session": login} if shop in (self.private, self.slow, self.renewed) else {}
        cron = "* * * * *" if shop is self.cron else "@yearly"
        return {"url": shop.url, "id": shop.url, "rate": rate, "cron": cron, "cookies": cookies, "sitemaps": False}


def run_again(*shops):
    return [{"action": "run", "id": shop.url} for shop in shops]


def await_ended(read_runs, counts):
    def have_ended():
        ended = Counter(run["site"] for run in read_runs() if run["state"] != "running")
        return all(ended[shop.site] >= count for shop, count in counts.items())

    eventually(have_ended, 120, pause=1)


@pytest.mark.slow
def test_open_runs_go_on_and_only_true_changes_are_told(own_cluster, release_1, new_shop):
    def old_rows(*command):
        return json_lines(cluster(*command, **release_1).stdout)

    with Shops(new_shop) as shops:
        cluster, seed, thrice = own_cluster, shops.seed, [*shops.fixed, shops.renewed]
        cluster("init", "--partitions", PARTITIONS, **release_1)
        cluster.services.start(*RING, **release_1)
        cluster.send_seeds(*(seed(shop, FAST) for shop in thrice), seed(shops.cron, RATE), seed(shops.slow, SLOWEST))
        await_ended(cluster.runs_of_any_format, dict.fromkeys(thrice, 1))
        cluster.send_seeds(seed(shops.renewed, FAST, "two"), *run_again(shops.renewed), seed(shops.busy, RATE))
        await_ended(cluster.runs_of_any_format, {shops.renewed: 2})
        old_history, old_changes = old_rows("export", "--history"), old_rows("changes", "--json")

        with upgrading(cluster, *RING, "api") as new:
            shops.change_one()
            eventually(lambda: len(shops.slow.paths) > 1)  # so its next requests wait in their topic
            slowed_at = time.time()
            cluster.send_seeds(*(seed(shop, SLOW) for shop in shops.fixed), *run_again(*shops.fixed))
            eventually(lambda: all(shop.hits[-3].time > slowed_at for shop in shops.fixed))
            stop_in_waves(cluster, but=new)
            cluster.send_seeds(*(seed(shop, RATE) for shop in shops.fixed))
            with closing(LagMeter(cluster.kafka)) as meter:
                assert {lag.topic for lag in meter.measure() if any(lag.waiting)} == BUSY_TOPICS
            assert [one.name for one in new if '"event": "partition' in one.log.read_text()] == []
            assert [one.name for one in new if is_ready(one)] == ["scheduler-2"]  # which has its copies
            switched_at = time.time()

        taken_over_at = time.time()
        eventually(lambda: shops.slow.hits[-1].time > taken_over_at)  # a request of format 1, with its secrets
        for shop in (shops.busy, shops.slow):
            shop.end_the_catalogue()
        cluster.send_seeds(seed(shops.slow, RATE))
        await_ended(cluster.peek_runs, dict.fromkeys(shops.fixed, 2) | {shops.busy: 1, shops.slow: 1})
        assert max(shop.busiest(since=slowed_at) for shop in shops.all) <= RATE
        cluster.send_seeds(*(seed(shop, FAST) for shop in shops.fixed), seed(shops.renewed, FAST, "three"))
        cluster.send_seeds(*run_again(*thrice))
        await_ended(cluster.peek_runs, dict.fromkeys(thrice, 3))
        eventually(lambda: moment(cluster.peek_runs(shops.cron)[-1]["started_at"]) > switched_at, pause=1)
        cluster.send_seeds(seed(shops.cron, RATE) | {"cron": "@yearly"})
        cluster.await_runs(lambda runs: all(run["state"] != "running" for run in runs))
        cluster.await_the_writer()

        rows, log = cluster.export(None, "--history"), cluster.changes()
        assert [row for row in old_history if row | NEW_FIELDS not in rows] == []
        kept = [{name: change[name] for name in old_changes[0]} for change in log]
        assert [change for change in old_changes if change not in kept] == []
        check_shops(cluster, shops, by_site(rows), by_site(log))
        check_the_whole(cluster, rows, log)


def stop_in_waves(cluster, but):
    def await_a_record(topic):
        def end():
            places = (TopicPartition(cluster.kafka.name(topic), number) for number in range(PARTITIONS))
            return sum(consumer.get_watermark_offsets(place, 30)[1] for place in places)

        before = end()
        eventually(lambda: end() > before, pause=0.05)

    with closing(Consumer(cluster.kafka.consumer_config("test"))) as consumer:
        for services, topics in WAVES.items():
            stop_all([one for service in services for one in cluster.replicas(service) if one not in but], 30)
            for topic in topics:
                await_a_record(topic)


def check_shops(cluster, shops, history, changes):
    runs, latest = by_site(cluster.runs()), by_site(cluster.export())
    for shop in shops.fixed:
        counts = [PRODUCTS, *[len(shop.prices)] * 2]
        assert [(run["state"], run["counts"]["product"]) for run in runs[shop.site]] == [
            ("complete", n) for n in counts
        ]
        assert Counter(row["run_id"] for row in history[shop.site]) == {
            run["run_id"]: count for run, count in zip(runs[shop.site], counts, strict=True)
        }
        assert prices(latest[shop.site]) == shop.prices
        true = {"new": PRODUCTS} | ({"price": 2, "delisted": 1} if shop is shops.changing else {})
        assert Counter(change["kind"] for change in changes[shop.site]) == true
        # Format 1 kept no readings, so a page whose 304 was on its way is requested once more.
        requests = Counter(path for path in shop.paths if "/p/" in path)
        assert len(requests) == PRODUCTS and {*requests.values()} <= ({3, 4} if shop is shops.cached else {3})
    assert {hit.headers["cookie"] for hit in shops.private.hits + shops.slow.hits if "/p/" in hit.path} == {
        "session=one"
    }
    assert (prices(latest[shops.renewed.site]), len(changes[shops.renewed.site])) == (shops.renewed.prices, 6)
    stored = cluster("pages", "get", runs[shops.plain.site][0]["run_id"], shops.plain.url + "p/0").stdout
    assert stored == shops.plain.routes["/p/0"]

    found = Findings()
    for shop in (shops.busy, shops.slow, shops.cron):
        check_stored(found, shop, runs[shop.site], history[shop.site], latest[shop.site])
        check_changes(found, shop, changes[shop.site], history[shop.site])
        assert len(history[shop.site]) == len(shop.served)
    assert (found.problems, found.lost, found.doubled) == ([], 0, 0)
    _, *ticks = (moment(run["run_id"].partition("-")[0]) for run in runs[shops.cron.site])
    assert ticks == [ticks[0] + 60 * minute for minute in range(len(ticks))]


def check_the_whole(cluster, rows, log):
    announced = {Decoder().decode(one.value(), OfferUpdate).offer_id for one in cluster.read("offers")}
    assert announced == {row["offer_id"] for row in rows}
    published = Counter(Decoder().decode(one.value(), Change).id for one in cluster.read("price-changes"))
    assert published == Counter(change["id"] for change in log)
    assert cluster.read("dead-letters") == []
    # Format 1 stored some of these after `init` had started.
    assert len(cluster.export(None, "--history", "--since", "1d")) == len(rows)
    with closing(cluster.open_backend()) as backend:
        assert [row for row in backend.scan(HISTORY) if None in row.value] == []
