"""Pages cross Kafka as deltas, and each reader gets them whole."""

import json
import os
import subprocess
import sys

import zstandard
from confluent_kafka import OFFSET_END, TopicPartition
from confluent_kafka.admin import AdminClient

from evercrawl.local_cluster.process import stop_all
from evercrawl_core.contracts.codec import Decoder
from evercrawl_core.contracts.records.pages import Page
from faults.rig import SABOTAGE
from support.command import eventually, prices
from support.shop import conditional
from support.themes import dress

OWN_EXTRACTOR = """
import evercrawl, json
for page in evercrawl.read_pages("whole"):
    print(json.dumps([page.run_id, page.url, page.html]), flush=True)
"""


def test_your_own_extractor_gets_deltas_and_unchanged_pages_whole(cluster, new_shop):
    shop = dress(new_shop().stock(10))
    routes, statuses = conditional(shop, "ETag", "if-none-match")
    runs = [*cluster.crawl(shop), *cluster.crawl(shop)]
    assert statuses["/p/0"] == 304
    for topic in ("responses", "pages"):
        sizes = [len(one.value()) for one in cluster.read(topic) if one.key().decode().startswith(shop.url + "p/")]
        assert (len(sizes), max(sizes) < 1500) == (20, True)

    wanted = {
        (run["run_id"], shop.url + path[1:]): html for run in runs for path, html in routes.items() if "p" in path
    }
    command, variables = [sys.executable, "-c", OWN_EXTRACTOR], os.environ | cluster.variables
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE) as own:
        try:
            while wanted:
                run_id, url, html = json.loads(own.stdout.readline())
                assert wanted.pop((run_id, url), html) == html
        finally:
            own.kill()


def test_when_bases_are_lost_dead_letters_replay_no_price_is_wrong_and_deltas_can_be_off(
    own_cluster, new_shop, tmp_path
):
    cluster, switch = own_cluster.start_all(partitions=1, but=["product-extractor"]), tmp_path / "switch"
    switch.touch()
    cluster.services.start("product-extractor", PYTHONPATH=SABOTAGE, SABOTAGE_SWITCH=str(switch))
    shop = dress(new_shop().stock(3))
    shop.routes["/p/2"] += "<!-- kills its parser -->"
    (first,) = cluster.crawl(shop)
    assert first["counts"]["dead_letter"] == 1

    switch.unlink()
    eventually(lambda: len(cluster.rows("pages", "list", first["run_id"])) == len(shop.routes))
    admin = AdminClient(cluster.kafka.client_config())
    (deletion,) = admin.delete_records([TopicPartition(cluster.kafka.name("bases"), 0, OFFSET_END)]).values()
    deletion.result()
    stop_all(cluster.replicas("product-extractor"), 20)
    cluster.services.start("product-extractor")
    cluster("dlq", "replay", "--all")
    eventually(lambda: prices(cluster.export()) == shop.prices)

    (second,) = cluster.crawl(shop)
    assert second["state"] != "complete"
    assert "is no longer in" in cluster("dlq", "list").stdout
    assert prices(cluster.export()) == shop.prices

    stop_all(cluster.replicas("fetcher"), 20)
    cluster.services.start("fetcher", EVERCRAWL_KAFKA_DELTAS="off")
    (third,) = cluster.crawl(shop)
    pages = (Decoder().decode(one.value(), Page) for one in cluster.read("pages"))
    sent = {zstandard.decompress(page.body).decode() for page in pages if page.ticket.run_id == third["run_id"]}
    assert (third["state"], sent) == ("complete", set(shop.routes.values()))
