import json
from contextlib import closing

from confluent_kafka import TopicPartition
from confluent_kafka.admin import AdminClient

from evercrawl.local_cluster.process import stop_all
from evercrawl_core.contracts.codec import encode
from evercrawl_core.contracts.records.notify_rules import NotifyRule
from evercrawl_core.contracts.records.offers import Offer, OfferUpdate
from evercrawl_core.contracts.records.requests import Access, Request, UrlKind
from evercrawl_core.contracts.records.ticket import Ticket
from evercrawl_core.contracts.topics import Topic, partition_of
from evercrawl_core.runtime.dead_letters import letter_for
from evercrawl_core.runtime.message import Message
from faults.rig import SABOTAGE
from faults.shops import TruthfulShop
from support.command import eventually
from support.shop import conditional


def test_a_page_that_kills_its_parser_is_set_aside_and_a_bad_release_sets_none_aside(own_cluster, new_shop, tmp_path):
    cluster, switch = own_cluster.start_all(partitions=1, but=["product-extractor"]), tmp_path / "switch"
    fragile = {"PYTHONPATH": SABOTAGE, "SABOTAGE_SWITCH": str(switch)}
    shop = TruthfulShop(50, marked=7)
    cluster.send_seeds({"url": shop.url, "rate": 100})
    eventually(lambda: len(cluster.read("pages")) == 51)

    bad = cluster.services.spawn("product-extractor", SABOTAGE="bad-release", **fragile)
    assert bad.wait(60) == 1
    assert "fails on nearly every record of pages" in bad.log.read_text()
    assert cluster.rows("dlq", "list", "--json") == []

    switch.touch()
    cluster.services.start("product-extractor", **fragile)
    (run,) = cluster.ended_runs(shop)
    (letter,) = cluster.rows("dlq", "list", "--json")
    assert (run["state"], run["counts"]["dead_letter"], letter["site"]) == ("partial", 1, shop.site)
    assert "the parser died" in cluster("dlq", "list").stdout
    assert json.loads(cluster("dlq", "show", letter["id"]).stdout)["record"]["url"] == shop.url + "p/7"

    switch.unlink()
    assert "1 replayed" in cluster("dlq", "replay", "--all").stderr
    eventually(lambda: {row["sku"] for row in cluster.export()} == shop.catalogue)
    assert cluster.rows("dlq", "list", "--json") == []
    assert cluster.rows("dlq", "list", "--json", "--all")[0]["replayed_at"]
    shop.close()


def test_a_bad_release_sets_no_page_aside_though_they_come_one_by_one_among_unchanged_ones(own_cluster, new_shop):
    cluster, unchanged = own_cluster.start_all(partitions=1), new_shop().stock(60)
    conditional(unchanged, "ETag", "if-none-match")
    cluster.run_seed(unchanged)
    stop_all(cluster.replicas("product-extractor"), 20)
    (bad,) = cluster.services.start("product-extractor", SABOTAGE="bad-release", PYTHONPATH=SABOTAGE)
    with closing(TruthfulShop(25)) as one, closing(TruthfulShop(25)) as other:
        again = {"url": unchanged.url, "id": unchanged.url, "rate": 6, "cron": "@yearly"}
        changed = ({"url": shop.url, "rate": 1.5} for shop in (one, other))
        cluster.send_seeds(again, {"action": "run", "id": unchanged.url}, *changed)
        assert bad.wait(60) == 1
    assert cluster.rows("dlq", "list", "--json") == []


def test_a_letter_is_shown_without_secrets_and_can_be_replayed_with_mended_bytes(cluster, new_shop, tmp_path):
    shop = new_shop()

    def request(rate):
        access = Access(cookies={"session": "hunter2"})
        return encode(
            Request(Ticket(shop.site, "run", "key", 1), shop.url, [], UrlKind.PAGE, rate, 2**40, access=access)
        )

    cluster.produce("requests", request(0), headers={"site": shop.site})
    (letter,) = eventually(lambda: [row for row in cluster.rows("dlq", "list", "--json") if row["site"] == shop.site])
    assert '"session": "***"' in cluster("dlq", "show", letter["id"]).stdout
    assert cluster("dlq", "show", letter["id"], "--raw", text=False).stdout == request(0)

    (tmp_path / "mended").write_bytes(request(50))
    cluster("dlq", "replay", letter["id"], "--value", tmp_path / "mended")
    eventually(lambda: shop.paths)
    assert "no dead letter 9999" in cluster("dlq", "show", 9999, status=1).stderr


def set_aside(cluster, service, topic, key, record, partition):
    """Sends a good record, and the letter that a release with a bug would have made of it."""
    offset = sum(one.partition() == partition for one in cluster.read(topic))
    cluster.produce(topic, encode(record), key=key, partition=partition)
    letter = letter_for(service, topic, partition, Message(offset, key.encode(), encode(record), {}), "a bug")
    cluster.produce("dead-letters", encode(letter))


def test_letters_of_the_catalogue_the_matcher_and_the_notifier(own_cluster, tmp_path):
    cluster, mended = own_cluster, tmp_path / "mended"
    cluster.init(partitions=2)
    cluster.services.start("writer")
    cluster.produce("catalog", b'[{"id": "K1", "name": "Kettle"}, {"id": "T1"}]')
    eventually(lambda: cluster.read("dead-letters"))
    assert "entry 1" in json.loads(cluster("dlq", "show", 0).stdout)["record"]["faults"][0]
    mended.write_text('{"id": "T1", "name": "Toaster"}')

    rule = NotifyRule("drops", "edit", ["https://hooks.example/hunter2"], "whsec_hunter2")
    site = "shop.example"
    of_the_rule, of_the_site = partition_of(rule.name, 2), partition_of(site, 2)
    old, new, other = (OfferUpdate(site, key, None, Offer(name=name)) for key, name in ("ax", "ay", "bz"))
    set_aside(cluster, "notifier", Topic.NOTIFY_RULES, rule.name, rule, of_the_rule)  # 1, which will have expired
    set_aside(cluster, "notifier", Topic.NOTIFY_RULES, rule.name, rule, of_the_rule)  # 2
    set_aside(cluster, "matcher", Topic.OFFERS, "a", old, of_the_site)  # 3
    set_aside(cluster, "matcher", Topic.OFFERS, "a", new, of_the_site)  # 4
    set_aside(cluster, "matcher", Topic.OFFERS, "b", other, 1 - of_the_site)  # 5, in the wrong partition
    admin = AdminClient(cluster.kafka.client_config())
    (deletion,) = admin.delete_records([TopicPartition(cluster.kafka.name("notify-rules"), of_the_rule, 1)]).values()
    deletion.result()

    for command in (["show", 2], ["show", 2, "--raw"]):
        shown = cluster("dlq", *command, text=False).stdout
        assert b"drops" in shown and b"hunter2" not in shown
    cluster("dlq", "replay", 0, "--value", mended)
    assert "Dead letter 1 is not replayed" in cluster("dlq", "replay", "--all", status=1).stderr

    assert [row["id"] for row in cluster.rows("dlq", "list", "--json")] == [1]
    assert [(one.partition(), one.value()) for one in cluster.read("notify-rules")] == [(of_the_rule, encode(rule))] * 2
    offers = [one.value() for one in cluster.read("offers") if one.partition() == of_the_site]
    assert offers == [encode(one) for one in (old, new, new, other)]
    eventually(lambda: [row["id"] for row in cluster.rows("catalog", "list", "--json")] == ["K1", "T1"])
