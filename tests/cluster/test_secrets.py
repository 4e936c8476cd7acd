"""Only the seeds topic holds secrets readable, and nothing is fetched without them."""

import json
from datetime import UTC, datetime

from evercrawl.local_cluster.process import stop_all
from evercrawl_core.contracts.codec import encode
from evercrawl_core.contracts.records.dead_letters import DeadLetter
from evercrawl_core.contracts.service_names import RING
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.seeds.encryption import ensure_key_file
from support.command import eventually, prices

SECRETS = {"cookies": {"session": "hunter2"}, "headers": {"Authorization": "Bearer hunter2"}}


def behind_a_proxy(new_shop):
    shop = new_shop().stock(2)
    proxy = new_shop(otherwise=shop.as_by_proxy)
    return shop, proxy, SECRETS | {"proxies": [proxy.url.replace("//", "//ann:hunter2@")]}


def readable_in_topics(cluster, topics=Topic):
    return {topic: sum(b"hunter2" in (one.value() or b"") for one in cluster.read(topic)) for topic in topics}


def scheduler_files(cluster):
    return list((cluster.folder / ".evercrawl").rglob("*.db*"))


def replace(cluster, service, **variables):
    stop_all(cluster.replicas(service), 20)
    cluster.services.start(service, **variables)


def test_secrets_travel_encrypted_and_a_fetcher_with_another_key_sends_nothing(own_cluster, new_shop, tmp_path):
    cluster, plain = own_cluster.start_all(partitions=1), new_shop().stock(1)
    shop, proxy, secrets = behind_a_proxy(new_shop)
    assert cluster.run_seed(shop, **secrets)["state"] == "complete"
    assert {(hit.headers["cookie"], hit.headers["authorization"]) for hit in proxy.hits} == {
        ("session=hunter2", "Bearer hunter2")
    }
    misplaced = [{"url": plain.url, "session": "hunter2"}, [plain.url, "hunter2"], f"{plain.url} s=hunter2"]
    cluster.produce("seeds", b"\xc3\x01unknown!hunter2", b"url,cookies\na.example,s=hunter2")
    cluster.send_seeds(*misplaced)
    eventually(lambda: sum(seed["state"] == "rejected" for seed in cluster.seeds().values()) == 5, pause=1)
    assert [topic for topic, count in readable_in_topics(cluster).items() if count] == ["seeds"]
    files = [(file.stat().st_mode & 0o077, b"hunter2" in file.read_bytes()) for file in scheduler_files(cluster)]
    assert set(files) == {(0, False)}

    ensure_key_file(tmp_path / "another.key")
    replace(cluster, "fetcher", EVERCRAWL_KEY_FILE=str(tmp_path / "another.key"))
    requests = len(proxy.hits)
    refused, complete = cluster.run_seeds((shop, secrets), (plain, {}))
    assert (refused["state"], list(refused["counts"]), complete["state"]) == (
        "failed",
        ["secrets_unreadable"],
        "complete",
    )
    assert "a key that EVERCRAWL_KEY_FILE lacks" in refused["reason"]
    assert "could not read its secrets" in cluster("doctor", status=1).stdout
    assert (shop.hits, len(proxy.hits), prices(cluster.export(shop))) == ([], requests, shop.prices)

    replace(cluster, "scheduler", EVERCRAWL_KEY_FILE=str(tmp_path / "missing.key"))
    cluster.send_seeds({"id": "new", "url": plain.url} | SECRETS, {"id": "no secrets", "url": plain.url})
    seeds = eventually(lambda: {"new", "no secrets"} <= set(found := cluster.seeds()) and found, pause=1)
    assert "missing.key cannot be read" in seeds["new"]["reason"] and seeds["no secrets"]["state"] == "active"


def test_an_old_fetcher_that_comes_back_fetches_nothing_without_its_secrets(own_cluster, release_1, new_shop):
    cluster, late = own_cluster, new_shop().stock(1)
    shop, proxy, secrets = behind_a_proxy(new_shop)
    seed = {"url": shop.url, "id": shop.url, "rate": 200, "cron": "@yearly"} | secrets
    cluster("init", "--partitions", 1, **release_1)
    cluster.services.start(*RING, **release_1)
    cluster.send_seeds(seed)
    eventually(lambda: any(run["state"] == "complete" for run in cluster.runs_of_any_format()), pause=1)
    assert any(file.stat().st_mode & 0o077 for file in scheduler_files(cluster))

    stop_all(cluster.services.processes, 20)
    new_topics = {Topic.BASES, Topic.OFFERS, Topic.CATALOG, Topic.MATCHES, Topic.NOTIFY_RULES, Topic.ROSTER}
    before = readable_in_topics(cluster, set(Topic) - new_topics) | dict.fromkeys(new_topics, 0)
    requests = len(proxy.hits)
    cluster.start_all(partitions=1, but=["fetcher"])
    cluster.services.start("fetcher", **release_1)
    runs = cluster.run_seeds((shop, secrets), (late, SECRETS))
    assert ([run["state"] for run in runs], shop.hits, late.hits, len(proxy.hits)) == (["failed"] * 2, [], [], requests)

    replace(cluster, "fetcher")
    assert cluster("seeds", "apply", "-", "--dry-run", input=json.dumps(seed)).stdout.count("unchanged") == 1
    assert cluster.run_seed(shop, **secrets)["state"] == "complete"
    assert (proxy.hits[-1].headers["cookie"], shop.hits) == ("session=hunter2", [])
    assert (prices(cluster.export(shop)), len(cluster.changes(shop))) == (shop.prices, 2)
    assert [topic for topic, count in readable_in_topics(cluster).items() if count > before[topic]] == ["seeds"]
    rows = {one.key(): one.value() or b"" for one in cluster.read(Topic.CHANGELOG)}
    assert not any(b"hunter2" in value for value in rows.values())
    assert not any(file.stat().st_mode & 0o077 for file in scheduler_files(cluster))


def test_a_dead_letter_of_the_seeds_topic_is_replayed_from_there(own_cluster):
    own_cluster.init(partitions=1)
    own_cluster.produce("seeds", b"first", b"hunter2")
    letter = DeadLetter("scheduler", "a bug", datetime.now(UTC), "seeds", 0, 1, None, None, {})
    own_cluster.produce("dead-letters", encode(letter))
    own_cluster("dlq", "replay", "--all")
    assert [one.value() for one in own_cluster.read("seeds")] == [b"first", b"hunter2", b"hunter2"]
