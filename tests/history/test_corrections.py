"""`offers merge`, `offers split`, `reextract` and `runs drop` go through the writer, and tell nothing false."""

import random
from datetime import UTC, datetime

import pytest

from evercrawl_core.contracts.codec import Decoder
from evercrawl_core.contracts.records.corrections import Merge, RunDrop, Split
from evercrawl_core.contracts.records.offers import OfferUpdate
from evercrawl_core.contracts.records.price_changes import Change
from evercrawl_core.contracts.topics import Topic
from support.ring import Ring
from support.shop import page, with_index
from support.two_days import FILLER, by_path, in_words, item


def ids_by_name(rows):
    return {row["name"]: row["offer_id"] for row in rows}


def histories(mode, shop):
    found = {}
    for row in sorted(mode.export(shop, "--history"), key=lambda row: row["fetched_at"]):
        found.setdefault(row["offer_id"], []).append(row["price"])
    return found


def published(mode, topic, kind, shop):
    records = (Decoder().decode(message.value(), kind) for message in mode.read(topic))
    return [record for record in records if record.site == shop.site]


def test_a_merge_makes_one_history_and_lasts_until_it_is_split(mode, new_shop):
    shop = new_shop(with_index({"/a": item("40")}))
    mode.crawl(shop)
    shop.routes = with_index({"/a": item("40"), "/b": item("38", "Wasserkocher")})
    mode.crawl(shop)
    kept, other = map(ids_by_name(mode.export(shop)).get, ("Steel kettle", "Wasserkocher"))
    before, told = histories(mode, shop), mode.changes(shop)

    assert mode("offers", "merge", kept, other).stdout == f"{kept}\n"
    assert (histories(mode, shop), by_path(mode.export(shop, "--delisted"))) == ({kept: ["40", "40"]}, {"/a": ["40"]})
    for _ in range(2):
        mode.crawl(shop)
    assert (mode.changes(shop), by_path(mode.export(shop))) == (told, {"/a": ["40"]})
    assert "Split that one" in mode("offers", "split", other, status=1).stderr
    if hasattr(mode, "read"):
        assert [one.merged_into for one in published(mode, "offers", OfferUpdate, shop) if one.offer_id == other] == [
            None,
            kept,
        ]

    assert mode("offers", "split", kept).stdout == f"{other}\n"
    assert histories(mode, shop) == {kept: [*before[kept], "40", "40"], other: [*before[other], "38"]}
    shop.routes["/b"] = item("35", "Wasserkocher")
    mode.crawl(shop)
    assert in_words(mode.changes(shop)[len(told) :]) == ["new →38", "price 38→35"]
    assert by_path(mode.export(shop)) == {"/a": ["40"], "/b": ["35"]}


def test_a_product_that_was_taken_for_a_new_one_goes_on_under_its_old_id(mode, new_shop):
    shop = new_shop(with_index({"/a": item("40")} | FILLER))
    mode.crawl(shop)
    shop.routes = with_index({"/b": item("36", "Wasserkocher")} | FILLER)
    for _ in range(2):
        mode.crawl(shop)
    old, new = map(ids_by_name(mode.export(shop, "--delisted")).get, ("Steel kettle", "Wasserkocher"))
    with mode.serving() as api:
        assert api.post(f"offers/{shop.site}/{old}/merge/{new}").json() == {"offer_id": old}
        assert api.post(f"offers/{shop.site}/{old}/merge/{old}").status_code == 409
        assert api.post(f"offers/{shop.site}/nothing/split").status_code == 404
        assert [row["price"] for row in api.items(f"offers/{shop.site}/{old}/history")] == ["36", "36", "40"]
    told = len(mode.changes(shop))
    shop.routes["/b"] = item("30", "Wasserkocher")
    for _ in range(2):
        mode.crawl(shop)
    assert [(one["offer_id"], *in_words([one])) for one in mode.changes(shop)[told:]] == [(old, "price 36→30")]


def test_a_split_takes_a_wrong_continuation_or_a_wrong_copy_apart(machine, new_shop):
    copies = {"/mug": item("5", "Mug", sku="MUG"), "/de/tasse": item("5", "Tasse", sku="MUG")}
    shop = new_shop(with_index({"/a": item("40", sku="K-1")} | copies))
    first = machine.crawl(shop)[0]
    shop.routes["/a"] = item("55", "Garden hose", sku="K-1")
    for _ in range(2):
        machine.crawl(shop)
    kettle, mug = map(ids_by_name(machine.export(shop)).get, ("Garden hose", "Mug"))
    assert "in an earlier one" in machine("offers", "split", kettle, "--run", first["run_id"], status=1).stderr
    assert "There is no offer 'x'" in machine("offers", "merge", kettle, "x", status=1).stderr
    told = len(machine.changes(shop))

    hose = machine("offers", "split", kettle).stdout.strip()
    cup = machine("offers", "split", mug, "--url", f"{shop.url}de/tasse").stdout.strip()
    assert {one: histories(machine, shop)[one] for one in (kettle, hose)} == {kettle: ["40"], hose: ["55", "55"]}
    shop.routes["/de/tasse"] = item("6", "Tasse", sku="MUG")
    for _ in range(2):
        machine.crawl(shop)
    assert ids_by_name(machine.export(shop)) == {"Garden hose": hose, "Mug": mug, "Tasse": cup}
    assert {(one["offer_id"], one["kind"], one["reason"]) for one in machine.changes(shop)[told:]} == {
        (kettle, "delisted", "split"),
        (hose, "new", "split"),
        (cup, "new", "split"),
        (cup, "price", None),
    }


def coded(price, code, name="Steel kettle"):
    return item(price, name, head=f'<meta data-code="{code}" data-pay="{int(price) - 1}">')


def test_reextract_revives_nothing_splits_no_history_and_is_seen_on_the_topics(mode, new_shop):
    bare = '<b data-pay="3"></b>'
    shop = new_shop(with_index({"/a": coded("40", "A"), "/b": coded("20", "B", "Polo"), "/c": bare, "/d": bare}))
    mode.crawl(shop)
    del shop.routes["/b"], shop.routes["/d"]
    for _ in range(2):
        mode.crawl(shop)
    ids, told = ids_by_name(mode.export(shop, "--delisted")), mode.changes(shop)

    mode("reextract", "--site", shop.site, "--rule", "sku=meta::attr(data-code)")
    rows = mode.export(shop, "--delisted")
    assert {row["sku"]: (row["offer_id"], bool(row["delisted_at"])) for row in rows} == {
        "A": (ids["Steel kettle"], False),
        "B": (ids["Polo"], True),
    }
    assert (mode.changes(shop), sorted(map(len, histories(mode, shop).values()))) == (told, [1, 3])

    mode("reextract", "--site", shop.site, "--rule", "price=//@data-pay")
    news = mode.changes(shop)[len(told) :]
    assert (in_words(news), by_path(mode.export(shop))) == (["new →3", "price 40→39"], {"/a": ["39"], "/c": ["3"]})
    assert sorted(map(len, histories(mode, shop).values())) == [1, 1, 3, 3]
    if hasattr(mode, "read"):
        on_the_topic = published(mode, "price-changes", Change, shop)
        assert {one.id for one in on_the_topic if one.reason == "reextracted"} == {one["id"] for one in news}


def test_dropping_a_run_after_a_purge_gives_the_earlier_prices_or_a_refusal(own_mode, new_shop):
    mode, shop, lake = (
        own_mode,
        new_shop(with_index({"/a": item("40"), "/b": item("9", "Peg")})),
        own_mode.folder / "lake",
    )
    runs = mode.crawl(shop)
    for price in ("41", "42"):
        mode("archive", lake, "--purge")
        shop.routes["/a"] = item(price)
        runs += mode.crawl(shop)

    mode("runs", "drop", runs[2]["run_id"])
    assert by_path(mode.export(shop)) == {"/a": ["41"], "/b": ["9"]}
    assert "were purged or have expired" in mode("runs", "drop", runs[1]["run_id"], status=1).stderr
    assert by_path(mode.export(shop)) == {"/a": ["41"], "/b": ["9"]}

    mode("runs", "drop", runs[0]["run_id"])
    mode("archive", lake)
    kept = {(file.parts[-3], file.stem) for file in lake.rglob("*.parquet")}
    assert kept == {("dropped", runs[0]["run_id"]), ("history", runs[1]["run_id"])}


def test_dropping_the_run_that_brought_an_offer_back_delists_it_again(machine, new_shop):
    shop = new_shop(with_index({"/a": item("40")} | FILLER))
    machine.crawl(shop)
    body = shop.routes.pop("/a")
    for _ in range(2):
        machine.crawl(shop)
    before = machine.export(shop, "--delisted")
    shop.routes["/a"] = body
    machine("runs", "drop", machine.crawl(shop)[0]["run_id"])
    assert machine.export(shop, "--delisted") == before


def test_dropping_a_run_that_found_an_offer_gone_leaves_it_gone_if_others_did_too(machine, new_shop):
    shop = new_shop(with_index({"/a": item("40")} | FILLER))
    machine.crawl(shop)
    shop.routes = with_index(FILLER)
    runs = [machine.crawl(shop)[0]["run_id"] for _ in range(3)]
    machine("runs", "drop", runs[1])
    assert in_words(machine.changes(shop)) == ["delisted 40→", "new →1", "new →1", "new →40"]
    machine("runs", "drop", runs[2])
    assert "40" in [row["price"] for row in machine.export(shop)]


@pytest.mark.parametrize("crash", range(0, 75, 2))
def test_a_crash_during_corrections_changes_nothing_of_their_result(crash):
    def corrected(crashes):
        ring, at = Ring(random.Random(1)), datetime(2027, 2, 1, tzinfo=UTC)
        for name, price in (("Steel kettle", "40"), ("Hose", "55"), ("Hose", "50")):
            ring.crawl({"/": page("/a", "/b"), "/a": item(price, name, sku="K-1"), "/b": item("9", "Peg")})
        hose, peg = map(ids_by_name(ring.export()).get, ("Hose", "Peg"))
        writer, site = ring.writer, "shop.example"
        writer.backend.crash_in(crashes)
        writer.write(
            Merge(site, "merge", at, hose, peg),
            Split(site, "undo", at, hose),
            Split(site, "split", at, hose),
            RunDrop(site, "drop", at, ring.partition.ended[-1].run_id),
        )
        told = {repr(change) for change in writer.sent[Topic.PRICE_CHANGES]}
        return list(writer.store.offers.latest(None)), list(writer.store.offers.history(None)), told

    assert corrected({crash, crash + 9}) == corrected(set())
