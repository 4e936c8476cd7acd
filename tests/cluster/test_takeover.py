"""A part dies, and the crawl goes on."""

import shutil
import signal

import pytest
import redis

from support.command import eventually, prices


def begin(cluster, shops, rate):
    cluster.send_seeds(*({"url": shop.url, "rate": rate} for shop in shops))
    eventually(lambda: all(len(shop.paths) > 2 * rate for shop in shops))


def assert_whole(cluster, shops):
    for run, shop in zip(cluster.ended_runs(*shops), shops, strict=True):
        assert (run["state"], run["counts"]["product"]) == ("complete", len(shop.prices))
    assert len(cluster.runs()) == len(shops)
    assert prices(cluster.export(None, "--history")) == {sku: p for shop in shops for sku, p in shop.prices.items()}


def test_every_service_is_killed_and_the_scheduler_loses_its_disk(own_cluster, new_shop):
    cluster = own_cluster.start_all()
    shops = [new_shop().stock(100) for _ in range(2)]
    begin(cluster, shops, rate=8)

    for replica in cluster.replicas(""):
        replica.send(signal.SIGKILL)
        replica.wait(10)
    assert all(len(shop.paths) < 100 for shop in shops)
    shutil.rmtree(cluster.folder / ".evercrawl")
    cluster.start_all()

    assert_whole(cluster, shops)
    for shop in shops:
        assert len(shop.fetched_twice) <= 24, "three seconds of work"
        assert shop.busiest() <= 8


def test_a_scheduler_and_a_fetcher_that_wake_after_a_freeze_change_nothing(own_cluster, new_shop):
    cluster = own_cluster.start_all()
    frozen = cluster.replicas("scheduler") + cluster.replicas("fetcher")
    shops = [new_shop().stock(90) for _ in range(3)]
    begin(cluster, shops, rate=5)

    for replica in frozen:
        replica.send(signal.SIGSTOP)
    try:
        cluster.services.start("scheduler", "fetcher")
        before = [len(shop.paths) for shop in shops]
        eventually(lambda: all(len(shop.paths) > count + 15 for shop, count in zip(shops, before, strict=True)))
        assert max(shop.busiest() for shop in shops) <= 5
    finally:
        for replica in frozen:
            replica.send(signal.SIGCONT)

    assert_whole(cluster, shops)
    assert [replica.exit_status for replica in frozen] == [None, None]
    request_ids = [dict(message.headers())["request-id"] for message in cluster.read("requests")]
    assert len(set(request_ids)) == len(request_ids)
    assert max(shop.busiest() for shop in shops) <= 6, "a freeze between the last check and the socket lets one out"


@pytest.mark.alone
def test_with_redis_emptied_and_then_frozen_the_crawl_stays_exact(cluster, new_shop):
    shop = new_shop().stock(150)
    begin(cluster, [shop], rate=20)
    redis.Redis.from_url(cluster.variables["EVERCRAWL_REDIS"]).flushall()
    eventually(lambda: len(shop.paths) > 80)

    for server in cluster.servers.redis:
        server.send(signal.SIGSTOP)
    try:
        late = new_shop().stock(50)
        runs = cluster.crawl(late) + cluster.ended_runs(shop)
    finally:
        for server in cluster.servers.redis:
            server.send(signal.SIGCONT)

    assert [run["counts"]["product"] for run in runs] == [50, 150]
    assert shop.fetched_twice == late.fetched_twice == []
    # The url-filter rests after a failure, and the next test may count on Redis.
    server = redis.Redis.from_url(cluster.variables["EVERCRAWL_REDIS"])
    eventually(lambda: server.exists(f"{cluster.namespace}:bloom:{cluster.crawl(new_shop().stock(1))[0]['run_id']}"))
