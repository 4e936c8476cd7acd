"""Following changes by cursor misses none, however late the writer was."""

import asyncio
import csv
import json
import signal
from contextlib import closing
from datetime import UTC, datetime, timedelta
from functools import partial

import pyarrow.parquet

from evercrawl.local_cluster.process import stop_all
from evercrawl_core.contracts.records.price_changes import Change, ChangeKind
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime.stage import persevere
from evercrawl_store.cassandra import cassandra_store
from support.command import eventually, json_lines
from support.shop import variants_page, with_index
from support.two_days import in_words, item


def test_cursors_files_and_following(mode, new_shop):
    shop = new_shop(with_index({"/a": item("40"), "/b": item("9", "=Peg")}))
    mode.crawl(shop)
    following = mode.start("changes", "--json", "--follow", "--site", shop.site)
    first = [json.loads(following.stdout.readline()) for _ in range(2)]
    shop.routes["/a"] = item("36")
    mode.crawl(shop)
    news = json.loads(following.stdout.readline())
    following.send_signal(signal.SIGINT)
    assert "Traceback" not in following.communicate()[1]

    listed = mode.changes(shop)
    assert (listed, in_words([news])) == ([*first, news], ["price 40→36"])
    for number, cursor in enumerate(["0", *(change["cursor"] for change in listed)]):
        assert mode.changes(shop, "--after", cursor) == listed[number:]
    with mode.serving() as api:
        assert api.items("changes", site=shop.site, after=listed[0]["cursor"], limit=1) == listed[1:]
        assert api.get("changes", params={"after": "yesterday"}).json()["field"] == "after"
    assert "is not the cursor" in mode("changes", "--after", "2027-01-31", status=2).stderr
    assert "another installation's" in mode("changes", "--after", "999999999999-000", status=2).stderr

    for name in ("c.jsonl", "c.csv", "c.parquet"):
        mode("changes", "--site", shop.site, "-o", name)
    assert json_lines((mode.folder / "c.jsonl").read_text()) == listed
    rows = list(csv.DictReader((mode.folder / "c.csv").read_text("utf-8-sig").splitlines()))
    assert ((rows[-1]["old_price"], rows[-1]["new_price"]), "'=Peg" in [row["name"] for row in rows]) == (
        ("40", "36"),
        True,
    )
    assert pyarrow.parquet.read_table(mode.folder / "c.parquet")["new_price"].to_pylist()[-1] == 36


def test_polling_while_two_writers_catch_up_misses_none(own_cluster, new_shop):
    cluster = own_cluster.start_all(partitions=4, but=["writer"])
    pages = {
        f"/{page}": variants_page(f"Shirt {page}", {f"{page}-{size}": "5" for size in range(25)}) for page in range(8)
    }
    shops = [new_shop(with_index(pages)) for _ in range(8)]
    cluster.send_seeds(*({"url": shop.url, "rate": 200} for shop in shops))
    eventually(lambda: cluster.replicas("scheduler")[0].log.read_text().count("run ended") == len(shops))
    writers, seen, total = [cluster.services.spawn("writer") for _ in range(2)], [], 8 * 8 * 25

    def poll():
        seen.extend(cluster.changes(None, "--after", seen[-1]["cursor"] if seen else "0"))
        return len(seen)

    eventually(poll, pause=0)
    assert len(seen) < total, "it polled only after the writers' work"
    stop_all(writers[:1], 15)
    eventually(lambda: poll() >= total, pause=0)
    assert seen == cluster.changes()
    assert len({change["id"] for change in seen}) == len(seen) == total


def test_writers_that_contend_for_the_log_each_get_a_slot_of_their_own(own_cluster):
    own_cluster.init(partitions=1)

    async def write(name):
        with closing(await asyncio.to_thread(cassandra_store, own_cluster.settings)) as store:
            for number in range(40):  # each one earlier by its time than the one before
                at = datetime(2027, 1, 1, tzinfo=UTC) - timedelta(hours=number)
                change = Change(
                    f"{name}{number}", ChangeKind.NEW, at, name, None, "o", "r", None, None, None, {}, None, None
                )
                await persevere(Topic.PRODUCTS, partial(store.changes.put, [change]))

    async def write_all():
        await asyncio.gather(*map(write, "abcd"))

    asyncio.run(write_all())
    followed = own_cluster.changes(None, "--after", "0")
    assert (followed, len({change["cursor"] for change in followed})) == (own_cluster.changes(), 160)
    assert [change["id"] for change in followed if change["site"] == "a"] == [f"a{number}" for number in range(40)]
