"""A run's URLs by outcome, from `runs urls` and from the API."""

import csv
from collections import Counter

from support.command import eventually
from support.shop import Reply, page, product_page, redirect


def test_each_url_is_listed_under_the_outcome_that_its_run_counts(mode, new_shop):
    kettle = product_page("K", "5")
    routes = {
        "/a": kettle,
        "/b": kettle,
        "/old": redirect("/new"),
        "/new": product_page("N", "7"),
        "/no": Reply("", 403),
    }
    shop = new_shop(routes | {"/": page("/a", "/b", "/old", "/no", "/gone")})
    with mode.serving() as api:
        run = api.run(shop)
        path = f"runs/{shop.site}/{run['run_id']}/urls"
        rows = api.items(path, limit=1)

        assert Counter(row["outcome"] for row in rows) == run["counts"]
        assert run["counts"] == {"product": 2, "same_product": 1, "no_product": 1, "blocked": 1, "not_found": 1}
        assert rows == mode.rows("runs", "urls", run["run_id"], "--json")
        assert {row["url"]: row["final_url"] for row in rows if row["final_url"]} == {
            f"{shop.url}old": f"{shop.url}new"
        }
        reason = f"{shop.site}:{shop.port} refused the request (HTTP 403)"
        refused = {"url": f"{shop.url}no", "outcome": "blocked", "reason": reason, "final_url": None}
        assert api.read(path, outcome="blocked") == {"items": [refused], "next": None}
        assert api.read(path, outcome="timeout") == {"items": [], "next": None}
        assert [api.get(path, params=bad).status_code for bad in ({"outcome": "x"}, {"cursor": "YQpi"})] == [422, 422]
        assert len(list(csv.DictReader(api.get(path, params={"format": "csv"}).text.splitlines()))) == len(rows)

        assert (run["is_paused"], run["advice"]) == (False, "Try a lower rate, or ask the shop to let evercrawl in.")
        assert api.items("runs", seed=run["seed"]) == [run]
        assert api.items("runs", seed="other", site=shop.site) == []
        (saved,) = csv.DictReader(api.get("runs", params={"seed": run["seed"], "format": "csv"}).text.splitlines())
        assert (saved["products"], saved["advice"]) == ("2", run["advice"])
        assert api.get("runs", params={"seed": run["seed"], "format": "xlsx"}).content.startswith(b"PK")


def test_a_seed_keeps_its_runs_when_it_moves_to_another_site(machine, new_shop):
    with machine.serving() as api:
        runs = [api.run(new_shop().stock(1), id="moving") for _ in range(2)]
        assert api.items("runs", seed="moving", limit=1) == sorted(runs, key=lambda run: run["site"])


def test_urls_that_were_never_requested_are_named_too(machine, new_shop):
    (run,) = machine.crawl(new_shop().stock(9), max_pages=4)
    machine("runs", "urls", run["run_id"], "-o", "urls.csv")
    rows = list(csv.DictReader((machine.folder / "urls.csv").read_text().splitlines()))

    assert Counter(row["outcome"] for row in rows) == run["counts"]
    table = machine("runs", "urls", run["run_id"], "--outcome", "skipped")
    assert (table.stdout.count("the run stopped before it got there"), table.stderr) == (run["counts"]["skipped"], "")
    assert "There is no run 'x'" in machine("runs", "urls", "x", status=1).stderr


def test_expired_urls_are_said_to_be(machine, new_shop):
    machine("crawl", new_shop().stock(1).url, "--rate", 200, EVERCRAWL_PAGE_DAYS=str(1 / 86400))
    run_id = machine.runs()[0]["run_id"]
    eventually(lambda: "have expired" in machine("runs", "urls", run_id).stderr)


def test_a_held_run_has_advice_and_a_paused_one_says_so(machine, new_shop):
    shop = new_shop({"/": Reply("", 429, {"Retry-After": "3600"})})
    with machine.serving() as api:
        api.post("seeds", json=[{"url": shop.url, "rate": 100}])
        (run,) = eventually(lambda: [one for one in api.items("runs") if one["advice"]])
        assert "asks for fewer requests (HTTP 429)" in run["reason"] and "lower the rate" in run["advice"]

        api.post("seeds", json=[{"url": shop.url, "action": "pause"}])
        eventually(lambda: api.items("runs")[0]["is_paused"])
