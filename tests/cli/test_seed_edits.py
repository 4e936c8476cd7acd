"""Adding, uploading, editing and steering seeds as the console does."""

import csv
import io
import time

from evercrawl_store.seed_edits import entry_of
from support.command import eventually, prices
from support.shop import Reply, in_turn, page


def shop_row(api, seed_id, is_as_expected=bool):
    return eventually(lambda: next(filter(is_as_expected, api.items("shops", id=seed_id)), None), pause=0.2)


def ended_runs(api, shop, count):
    def probe():
        runs = api.items("runs", site=shop.site)[::-1]
        return len(runs) >= count and all(run["state"] != "running" for run in runs) and runs

    return eventually(probe, pause=0.3)


def in_two_parts(shop):
    """The part behind /a lasts long enough for any command to arrive."""
    paths = {"a": [f"/p/{number}" for number in range(12, 400)], "b": [f"/p/{number}" for number in range(12)]}
    shop.stock(400).routes |= {f"/{name}": page(*links) for name, links in paths.items()} | {
        "/": page(),
        "/c/0": page(),
    }
    return shop, paths


def test_only_new_leaves_what_is_there_and_files_add_shops_or_watch_lists(mode, new_shop):
    one, two, three = (new_shop().stock(2) for _ in range(3))
    own = {"id": f"one-{one.site}", "name": "Café Łódź", "tags": f"Rival {one.site}", "max_pages": 7, "rate": 200}
    with mode.serving() as api:

        def add(*entries):
            answer = api.post("seeds", params={"only_new": True}, json=entries)
            return answer.status_code, [(one["result"], one["field"], one["id"]) for one in answer.json()["entries"]]

        assert add({"url": one.url} | own) == (202, [("accepted", None, own["id"])])
        spellings = (one.url, one.url[:-1].removeprefix("http://"), f"{one.url.upper()}?utm_source=x#top")
        assert add(*({"url": url} for url in spellings)) == (409, [("exists", "url", own["id"])] * 3)
        assert add({"url": two.url, "id": own["id"]}) == (409, [("exists", "id", own["id"])])
        assert api.read("seeds/one", id=own["id"])["max_pages"] == 7
        assert api.get("seeds/one", params={"id": "absent"}).status_code == 404

        several = api.post("seeds", json={"url": f"{two.url}p/0 {two.url}p/1"}).json()
        assert (several["field"], "watch list" in several["message"]) == ("url", True)

        table = f"url;name;cron;rate\n{one.url};Again;;\n{two.url};Two;;200\n{three.url};Three;nonsense;\n"
        query = {"name": "shops.csv", "only_new": True, "scheduler": "weekly on monday", "tags": one.site}
        receipt = api.post("seeds/file", params=query, content=table).json()
        assert [(one["place"], one["result"]) for one in receipt["entries"]] == [
            ("line 2", "exists"),
            ("line 3", "accepted"),
            ("line 4", "invalid"),
        ]
        assert api.read("seeds/one", id=receipt["entries"][1]["id"])["scheduler"] == "0 0 * * 1"
        assert api.post("seeds/file", content=b"\0\1").status_code == 400

        pasted = f"{one.url}p/0 {three.url}p/0\n{one.url}p/1"
        lists = api.post("seeds/file", params={"as": "watch", "only_new": True}, content=pasted).json()["entries"]
        watched = [api.read("seeds/one", id=entry["id"])["watch"] for entry in lists]
        assert watched == [[f"{one.url}p/0", f"{one.url}p/1"], [f"{three.url}p/0"]]
        assert shop_row(api, lists[0]["id"])["is_watch_list"]

        tagged = api.read("shops", tag=one.site)
        assert (sorted(row["name"] for row in tagged["items"]), sum(tagged["totals"].values())) == (
            ["Café Łódź", "Two"],
            2,
        )
        assert [row["id"] for row in api.items("shops", site=one.site, q="lodz RIVAL")] == [own["id"]]
        file = api.get("shops", params={"tag": one.site, "format": "csv", "limit": 1}).content.decode("utf-8-sig")
        assert sorted(row["name"] for row in csv.DictReader(io.StringIO(file))) == ["Café Łódź", "Two"]


def test_an_edit_keeps_the_secrets_that_were_not_retyped(mode, new_shop):
    shop, other = new_shop().stock(1), new_shop().stock(1)
    proxy, seed_id = new_shop(otherwise=shop.as_by_proxy), f"edited-{shop.site}"
    secrets = {"cookies": {"session": "first-123", "currency": "EUR"}, "headers": {"X-Key": "k-456"}}
    secrets["proxies"] = [proxy.url.replace("//", "//ann:password@")]
    with mode.serving() as api:

        def save(**changes):
            return api.post("seeds", json=entry_of(before) | changes)

        api.post("seeds", json={"url": shop.url, "id": seed_id, "rate": 200} | secrets).raise_for_status()
        ended_runs(api, shop, 1)
        before, first_hit = api.read("seeds/one", id=seed_id), proxy.hits[-1]

        save(name="Renamed").raise_for_status()
        assert shop_row(api, seed_id, lambda row: row["name"])["next_run_at"] is None
        assert api.read("seeds/one", id=seed_id)["fingerprint"] == before["fingerprint"]

        save(cookies=before["cookies"] | {"session": "second-123"}).raise_for_status()
        assert len(ended_runs(api, shop, 2)) == 2
        assert proxy.hits[-1].headers == first_hit.headers | {"cookie": "currency=EUR; session=second-123"}
        assert {row["market"] for row in mode.export(shop)} == {before["in_market"]}

        for field, changes in (
            ("headers", {"url": other.url}),
            ("cookies", {"cookies": {"renamed": "***"}}),
            ("proxies", {"proxies": [other.url.replace("//", "//***@")]}),
        ):
            assert (save(**changes).status_code, save(**changes).json()["field"]) == (422, field)
        assert "type it again" in mode("seeds", "add", other.url, "--cookie", "session=***", status=2).stderr

        api.post("seeds", json={"action": "pause", "id": seed_id})
        save(url=f"{shop.url}c/0").raise_for_status()
        assert shop_row(api, seed_id, lambda row: row["url"] != shop.url)["health"] == "paused"
    assert not other.hits and not shop.hits and "***" not in str(proxy.hits)


def test_the_topic_rejects_a_secret_that_cannot_be_kept_and_the_old_seed_stays(cluster, new_shop):
    shop, others = new_shop().stock(1), [new_shop() for _ in range(4)]  # some are another partition's
    seed = {"url": shop.url, "id": f"moving-{shop.site}", "rate": 200}
    moves = (seed | {"url": other.url, "cookies": {"session": "***"}} for other in others)
    cluster.send_seeds(seed | {"cookies": {"session": "first-123"}}, *moves)

    def listed():
        return [row for row in cluster.store.seeds.with_rejected() if row["id"] == seed["id"]]

    eventually(lambda: others[-1].site in listed()[-1].get("reason", "") if listed() else False)
    assert cluster.ended_runs(shop)[0]["state"] == "complete"
    assert [row.get("url") for row in listed()] == [shop.url, None]
    cluster.send_seeds(seed | {"cookies": {"session": "***"}})
    eventually(lambda: len(listed()) == 1)
    assert not any(other.hits for other in others)


def test_one_of_two_seeds_leaves_their_run_and_a_double_click_starts_one_run(mode, new_shop):
    shop, paths = in_two_parts(new_shop())
    a, b = ({"url": shop.url + name, "id": f"{name}-{shop.site}", "rate": 15} for name in "ab")
    with mode.serving() as api:
        api.post("seeds", json=[a, b])
        eventually(lambda: set(shop.paths) & set(paths["a"]) and "/b" in shop.paths)
        api.post("seeds", json={"action": "pause", "id": a["id"]})
        shared, own = ended_runs(api, shop, 2)
        assert (shared["state"], len(shared["seeds"])) == ("cancelled", 2)
        assert (own["state"], own["seeds"], own["counts"]["product"]) == ("complete", [b["id"]], 12)
        assert set(paths["a"]) - set(shop.paths)
        assert not shop_row(api, a["id"], lambda row: row["health"] == "paused")["is_running"]

        click = {"action": "run", "id": b["id"], "last_run_id": own["run_id"]}
        api.post("seeds", json=[b | {"rate": 200, "cron": "yearly"}, click])
        ended_runs(api, shop, 3)
        api.post("seeds", json=[click, b | {"rate": 200, "cron": "yearly", "name": "Clicked twice"}])
        row = shop_row(api, b["id"], lambda row: row["name"])
        assert row["last_run_id"] == ended_runs(api, shop, 3)[2]["run_id"]
        assert row["next_run_at"].endswith("-01-01T00:00:00.000Z")
    assert prices(mode.export(shop)).items() <= shop.prices.items()


def test_a_crawl_goes_on_for_the_seed_that_was_not_cancelled(machine, new_shop):
    shop, _ = in_two_parts(new_shop())
    assert "type it again" in machine("crawl", shop.url, "--cookie", "session=***", status=2).stderr
    with machine.start("crawl", f"{shop.url}a", f"{shop.url}b", "--rate", 15) as crawl:
        eventually(lambda: "/b" in shop.paths)
        machine("seeds", "cancel", f"{shop.url}a")
        crawl.communicate(timeout=60)
    assert [(run["state"], run["url"][-1]) for run in machine.runs(shop)] == [("cancelled", "a"), ("complete", "b")]


def test_a_shop_that_asks_for_a_wait_is_degraded_until_it_answers(machine, new_shop):
    shop, asked_at = new_shop().stock(1), time.gmtime()
    shop.routes["/p/0"] = in_turn(Reply(status=429, headers={"Retry-After": 10}), shop.routes["/p/0"])
    with machine.serving() as api:
        seed_id = api.post("seeds", json={"url": shop.url, "rate": 200}).json()["entries"][0]["id"]
        held = shop_row(api, seed_id, lambda row: row["health"] == "degraded")
        assert f"asked evercrawl to wait until {asked_at.tm_year}" in held["cause"]
        assert held["is_running"] and "rate" in held["advice"]
        assert held["cause"] in machine("seeds", "list").stdout
        assert shop_row(api, seed_id, lambda row: row["health"] == "healthy")["cause"] is None
