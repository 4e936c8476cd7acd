"""Three real shop programs on two days, with no option but the rate."""

from collections import Counter

from support.recorded_shops import NAMES, Recording


def test_day_1_and_three_crawls_of_day_2_give_exactly_the_true_offers_and_changes(machine, new_shop, outside_data):
    recordings = [Recording(outside_data("recorded-shops") / name, new_shop) for name in NAMES]
    shops = [recording.shop for recording in recordings]
    runs = machine.crawl(*shops)
    ids = [recording.assert_true(machine.export(recording.shop)) for recording in recordings]
    told = [machine.changes(shop) for shop in shops]
    for own, changes in zip(ids, told, strict=True):
        assert sorted((one["offer_id"], one["kind"]) for one in changes) == sorted((one, "new") for one in own.values())

    for recording in recordings:
        recording.show("day2")
    for _ in range(3):
        first_requests = [len(shop.hits) for shop in shops]
        runs += machine.crawl(*shops)

    assert {run["state"] for run in runs} == {"complete"}
    for recording, before, earlier in zip(recordings, ids, told, strict=True):
        after = recording.assert_true(machine.export(recording.shop))
        assert all(after[key] == before[key] for key in after.keys() & before.keys())
        keys = {offer_id: key for key, offer_id in (before | after).items()}
        news = machine.changes(recording.shop, "--after", earlier[-1]["cursor"])
        assert Counter((keys[one["offer_id"]], one["kind"]) for one in news) == recording.true_changes()
    last_paths = [hit.path for shop, first in zip(shops, first_requests, strict=True) for hit in shop.hits[first:]]
    assert len([path for path in last_paths if "/reviews/add" in path]) <= 6
