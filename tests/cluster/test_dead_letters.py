import json
from contextlib import closing

from evercrawl_core.contracts.codec import encode
from evercrawl_core.contracts.records.requests import Access, Request, UrlKind
from evercrawl_core.contracts.records.ticket import Ticket
from faults.rig import SABOTAGE
from faults.shops import TruthfulShop
from support.command import eventually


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


def test_a_bad_release_sets_no_page_aside_though_they_come_one_by_one(own_cluster):
    cluster = own_cluster.start_all(partitions=1, but=["product-extractor"])
    (bad,) = cluster.services.start("product-extractor", SABOTAGE="bad-release", PYTHONPATH=SABOTAGE)
    with closing(TruthfulShop(50)) as shop:
        cluster.send_seeds({"url": shop.url, "rate": 3})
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
