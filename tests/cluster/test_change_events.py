import signal
from collections import Counter
from contextlib import closing

from confluent_kafka import Consumer, TopicPartition

from evercrawl.local_cluster.process import stop_all
from evercrawl_core.contracts.codec import Decoder
from evercrawl_core.contracts.records.price_changes import Change
from support.command import eventually
from support.shop import variants_page, with_index

KILLS, CHANGES_BETWEEN_KILLS = 4, 150


def catalogue(price):
    pages = {f"/{page}": {f"{page}-{size}": f"{price + size}" for size in range(100)} for page in range(10)}
    return with_index({path: variants_page(f"Shirt {path}", prices) for path, prices in pages.items()})


def test_a_writer_that_is_killed_again_and_again_gives_exactly_the_thousand_changes(own_cluster, new_shop):
    cluster, shop = own_cluster.start_all(partitions=1), new_shop(catalogue(100))
    (first,) = cluster.crawl(shop)
    stop_all(cluster.replicas("writer"), 15)
    shop.routes = catalogue(200)
    cluster.send_seeds({"action": "run", "url": shop.url})
    eventually(lambda: cluster.replicas("scheduler")[0].log.read_text().count("run ended") == 2)

    with closing(Consumer(cluster.kafka.consumer_config("watcher"))) as watcher:
        watcher.assign([TopicPartition(cluster.kafka.name("price-changes"), 0, 1000)])
        seen = set()

        def count_seen():
            seen.update(one.value() for one in watcher.consume(100, 0.02) if not one.error())
            return len(seen)

        for kill in range(1, KILLS + 1):
            writer = cluster.services.spawn("writer")
            eventually(lambda: count_seen() >= kill * CHANGES_BETWEEN_KILLS, pause=0)  # noqa: B023
            writer.send(signal.SIGKILL)
            assert kill > 1 or len(seen) < 1000, "it was killed only after its work"
    cluster.services.start("writer")
    (second,) = cluster.ended_runs(shop, but=[first["run_id"]])

    events = {one.value() for one in cluster.read("price-changes")}
    changes = [change for event in events if (change := Decoder().decode(event, Change)).run_id == second["run_id"]]
    assert (len(events), len({change.id for change in changes})) == (2000, 1000), "a repeat is the same bytes"
    assert Counter((change.kind, change.new.price - change.old.price) for change in changes) == {("price", 100): 1000}
    stored = cluster.rows("changes", "--json", "--kind", "price")
    assert sorted(change["id"] for change in stored) == sorted(change.id for change in changes)
