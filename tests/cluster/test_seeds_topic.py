"""Seeds come from anyone."""

import io
import json

import fastavro
from fastavro.schema import fingerprint, to_parsing_canonical_form

from evercrawl_core.contracts.bundled import SCHEMAS
from support.command import eventually


def test_malformed_seeds_are_rejected_with_reasons_and_the_next_one_runs(cluster, new_shop):
    shop, mended = new_shop().stock(1), new_shop().stock(1)
    impossible = {"url": mended.url, "scheduler": "0 3 31 4 *"}
    bad = [b"\xff\xfe", b'{"url":7}', None, b"[" * 100_000, b"\xc3\x01junk", json.dumps([impossible, 5]).encode()]
    schedulers = cluster.replicas("scheduler")

    cluster.produce("seeds", *bad, json.dumps({"url": shop.url, "rate": 50}).encode())

    assert cluster.ended_runs(shop)[0]["state"] == "complete"
    listing = cluster("seeds", "list").stdout
    for reason in ("neither JSON nor Avro", "url: 7 must be text", "value: is null", "unknown schema", "seed: 5 is"):
        assert reason in listing
    assert 'scheduler: "0 3 31 4 *" has a bad day-of-month' in listing
    assert cluster.replicas("scheduler") == schedulers
    assert mended.hits == []

    cluster.crawl(mended)
    eventually(lambda: "0 3 31 4 *" not in cluster("seeds", "list").stdout, 30)
    rejected = [seed_id for seed_id, seed in cluster.seeds().items() if seed["state"] == "rejected"]
    cluster("seeds", "remove", *rejected)
    eventually(lambda: "rejected" not in cluster("seeds", "list").stdout, 30)


def test_a_seed_from_a_java_producer_that_librdkafka_changes_stays_one(cluster, new_shop):
    shop = new_shop().stock(1)
    seed = {"url": shop.url, "cron": "0 0 29 2 *", "rate": 50}
    cluster.console_produce(f"my-key\t{json.dumps(seed)}", "--reader-property", "parse.key=true")
    cluster.ended_runs(shop)

    cluster.produce("seeds", json.dumps(seed | {"rate": 7}).encode(), key="my-key")

    eventually(lambda: [s["rate"] for s in cluster.rows("seeds", "list", "--json") if s.get("url") == shop.url] == [7])
    assert len(cluster.runs(shop)) == 1


def test_a_seed_as_avro_written_with_only_the_schema_file(cluster, new_shop):
    shop = new_shop().stock(1)
    schema = fastavro.parse_schema(json.loads((SCHEMAS / "v1/evercrawl.Seed.avsc").read_text()))
    record = io.BytesIO()
    record.write(b"\xc3\x01" + bytes.fromhex(fingerprint(to_parsing_canonical_form(schema), "CRC-64-AVRO")))
    fastavro.schemaless_writer(record, schema, {"url": shop.url, "id": "from-avro", "rate": 50.0})

    cluster.produce("seeds", record.getvalue())

    (run,) = cluster.ended_runs(shop)
    assert (run["seed"], run["state"]) == ("from-avro", "complete")


def test_a_pause_holds_the_open_run_and_a_cancel_ends_it(cluster, new_shop):
    shop = new_shop().stock(2000)
    cluster.send_seeds({"url": shop.url, "rate": 10})
    eventually(lambda: len(shop.paths) > 5)

    cluster("seeds", "pause", shop.url)
    eventually(lambda: [(run["reason"], run["in_flight"]) for run in cluster.peek_runs(shop)] == [("paused", 0)])
    fetched = len(shop.paths)
    cluster.send_seeds({"action": "cancel", "url": shop.url})

    (run,) = cluster.ended_runs(shop)
    assert (run["state"], len(shop.paths)) == ("cancelled", fetched)
    assert run["counts"]["skipped"] > 0
