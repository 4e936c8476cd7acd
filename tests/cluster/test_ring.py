"""The main job, on the real servers."""

import json

import pytest
import redis

from evercrawl_core.contracts.codec import Decoder
from evercrawl_core.contracts.records.kinds import kinds_on
from evercrawl_core.contracts.topics import Topic
from support.command import eventually, prices
from support.shop import page


@pytest.mark.heavy
def test_twenty_shops_from_the_console_producer_with_two_replicas_of_each_service(own_cluster, new_shop):
    cluster = own_cluster.start_all(replicas=2, partitions=6)
    shops = [new_shop().stock(60) for _ in range(20)]

    cluster.console_produce(json.dumps([{"url": shop.url, "rate": 10, "_comment": "once"} for shop in shops]))

    for run in cluster.ended_runs(*shops):
        assert (run["state"], run["counts"]) == ("complete", {"product": 60, "no_product": 4})
    assert prices(cluster.export()) == {sku: price for shop in shops for sku, price in shop.prices.items()}
    for shop in shops:
        assert sorted(shop.paths) == sorted(shop.routes)
        assert shop.busiest() <= 10
    assert cluster.read("dead-letters") == []


def test_a_seed_due_every_minute_runs_again_and_history_shows_the_new_price(cluster, new_shop):
    shop = new_shop().stock(1)
    shop.set_price(0, "10")
    first_page = shop.routes["/p/0"]
    shop.set_price(0, "12")
    second_page = shop.routes["/p/0"]
    shop.routes["/p/0"] = lambda: first_page if shop.paths.count("/p/0") == 1 else second_page

    cluster.send_seeds({"url": shop.url, "scheduler": "* * * * *", "rate": 50})
    eventually(lambda: [run["state"] for run in cluster.peek_runs(shop)][:2] == ["complete"] * 2, 120, pause=1)
    cluster("seeds", "remove", shop.url)

    first, second = cluster.runs(shop)[:2]
    history = {row["run_id"]: row for row in cluster.export(shop, "--history")}
    assert [history[run["run_id"]]["price"] for run in (first, second)] == ["10", "12"]
    assert len({row["offer_id"] for row in history.values()}) == 1
    assert second["run_id"].split("-")[0].endswith("00Z"), "its id derives from the tick"
    assert [offer["price"] for offer in cluster.export(shop)] == ["12"]


def test_a_shop_of_50000_urls_does_not_delay_a_small_one_on_its_partition(own_cluster, new_shop):
    cluster = own_cluster.start_all(partitions=1)
    big = new_shop({"/": page(*(f"/p/{number}" for number in range(50_000)))})
    alone, beside = new_shop().stock(40), new_shop().stock(40)
    cluster.crawl(alone, rate=20)

    cluster.send_seeds({"url": big.url})
    eventually(lambda: any(run["waiting"] > 49_000 for run in cluster.peek_runs(big)))
    (run,) = cluster.crawl(beside, rate=20)

    assert run["state"] == "complete"
    assert prices(cluster.export(beside)) == beside.prices
    took = [shop.hits[-1].time - shop.hits[0].time for shop in (alone, beside)]
    assert took[1] < took[0] * 2 + 30
    assert big.busiest() == 1
    assert cluster.runs(big)[0]["state"] == "running"
    released = sum(message.key() == big.site.encode() for message in cluster.read("requests"))
    assert released <= len(big.hits) + 10, "the backlog stays in the scheduler"


def test_each_run_has_its_own_bloom_filter_that_expires(cluster, new_shop):
    shop = new_shop().stock(30)
    runs = cluster.crawl(shop)
    shop.routes = {path: html.replace("<body>", "<body>Reopened") for path, html in shop.routes.items()}
    runs += cluster.crawl(shop)

    server = redis.Redis.from_url(cluster.variables["EVERCRAWL_REDIS"])
    for run in runs:
        key = f"{cluster.namespace}:bloom:{run['run_id']}"
        assert run["counts"] == {"product": 30, "no_product": 3}
        assert server.bf().card(key) == 33
        assert server.ttl(key) > 3600
        assert server.bf().info(key).size * 8 / server.bf().info(key).capacity > 33, "bits a URL, for an error of 1e-7"


def test_a_reader_of_products_has_every_offer_before_the_end_of_the_run(cluster, new_shop):
    shop = new_shop().stock(60)
    cluster.crawl(shop)

    own = [message for message in cluster.read("products") if message.key() == shop.site.encode()]
    kinds = [type(Decoder().decode(message.value(), *kinds_on(Topic.PRODUCTS))).__name__ for message in own]
    assert [kind for kind in kinds[:-1] if kind != "RunUrls"] + kinds[-1:] == ["PageOffers"] * 60 + ["RunStatus"]


def test_without_a_product_extractor_fetching_goes_on_and_the_run_stays_running(own_cluster, new_shop):
    cluster = own_cluster.start_all(partitions=1, but=["product-extractor"])
    shop = new_shop().stock(30)

    cluster.send_seeds({"url": shop.url, "rate": 100})
    eventually(lambda: any(run["in_flight"] == 33 and not run["waiting"] for run in cluster.peek_runs()))
    eventually(lambda: len(shop.paths) == len(cluster.read("pages")) == 33)
    # A later run on the same partition, which needs no extractor. Its end is stored after all news of the first.
    assert cluster.crawl(new_shop({"/robots.txt": "User-agent: *\nDisallow: /"}))[0]["state"] == "blocked"
    assert [run["state"] for run in cluster.runs(shop)] == ["running"]

    cluster.services.start("product-extractor")
    assert cluster.ended_runs(shop)[0]["state"] == "complete"
    assert prices(cluster.export()) == shop.prices
    assert not shop.fetched_twice


def test_live_settings_change_the_rate_of_a_running_crawl(cluster, new_shop):
    shop = new_shop().stock(120)
    name = f"rate:{shop.site}:{shop.port}"
    cluster.send_seeds({"url": shop.url, "rate": 1})
    eventually(lambda: len(shop.hits) >= 3)
    assert shop.busiest() == 1

    cluster("config", "set", name, 50)
    assert name in cluster("config", "list").stdout

    assert cluster.ended_runs(shop, seconds=100)[0]["state"] == "complete"
    assert 3 < shop.busiest() <= 50
    cluster("config", "unset", name)
    assert name not in cluster("config", "list").stdout


def test_live_settings_bound_the_open_fetches(cluster, new_shop):
    shop = new_shop(delay=0.25).stock(20)
    with cluster.open_fetches(2):
        cluster.crawl(shop)
    assert shop.busiest(0.25) == 2
