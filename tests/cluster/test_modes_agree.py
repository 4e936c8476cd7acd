"""One machine and a cluster make the same of the same shops. That is why a test of a crawl policy needs one mode only.

A test keeps its cluster variant where the modes could differ: in pace, order, size, secrets or processes.
"""

import json
import re
from collections import Counter, defaultdict
from itertools import product

import pytest

from evercrawl_store.tables import OUTCOMES, PAGES
from support.modes import OneMachine
from support.shop import conditional
from support.varied_shops import STORIES

LATER_RUNS = 3  # a delisting takes two, and staleness three
OF_THE_MOMENT = ("started_at", "ended_at", "fetched_at", "delisted_at", "dropped_at", "at", "cursor", "id")


def crawl_both_days(mode, shops):
    """Returns the requests, each with the number of its run, by the shop's name."""
    stories, requests = {story.__name__: story(shops[story.__name__].url) for story in STORIES}, defaultdict(list)
    for number in range(1 + LATER_RUNS):
        for name, shop in shops.items():
            routes = stories[name].first | (stories[name].later if number else {})
            shop.routes, shop.hits = {path: reply for path, reply in routes.items() if reply is not None}, []
        _, statuses = conditional(shops["not_modified"], "ETag", "if-none-match")
        mode.run_seeds(*((shop, stories[name].seed) for name, shop in shops.items()))
        mode.await_the_writer()
        assert list(statuses.values()).count(304) == [0, 3, 4, 4][number]
        for name, shop in shops.items():
            # A cluster's fetcher keeps robots.txt from run to run.
            hits = [hit for hit in shop.hits if hit.path != "/robots.txt"]
            requests[name] += [(number, hit.path, hit.headers) for hit in hits]
    return requests


def correct(mode, shops):
    shop = shops["corrected"]
    ids = {row["name"]: row["offer_id"] for row in mode.export(shop)}
    mode("reextract", "--site", shop.site, "--rule", "price=//@data-pay")
    mode("offers", "merge", ids["Peg"], ids["Klammer"])
    mode("offers", "split", ids["Garden hose"])
    mode("runs", "drop", mode.runs(shops["not_modified"])[-1]["run_id"])
    for run in reversed(mode.runs(shops["watch_list"])[1:]):
        mode("runs", "drop", run["run_id"])


def without_chance(row, first_ids):
    """Leaves out what depends on the clock or on the order of the fetches, and the random id that a split gives."""
    row = row | {key: bool(row[key]) for key in OF_THE_MOMENT if key in row}
    if "causes" in row:
        row["reason"] = re.sub(r"such as \S+", "such as a URL", row["reason"] or "")
    if "hints" in row:
        row["hints"]["visit"] |= {"sequence": None, "is_early": None}
        row["canonical"] = None  # an unchanged page has it only if it was in the sample that is read
    if "offer_id" in row and row["offer_id"] not in first_ids:
        row["offer_id"] = None
    return row


def results(mode, shops, first_ids):
    """By listing and shop, with the runs numbered."""
    names, runs = {shop.site: name for name, shop in shops.items()}, mode.runs()
    numbers = {run["run_id"]: sum(one["site"] == run["site"] for one in runs[:n]) for n, run in enumerate(runs)}
    listings = {
        "runs": runs,
        "outcomes": mode.documents(OUTCOMES),
        "pages": mode.documents(PAGES),
        "offers": mode.export(None, "--delisted"),
        "history": mode.export(None, "--history"),
        "changes": mode.changes(),
        "price changes": mode.changes(None, "--kind", "price"),
        "later changes": mode.changes(None, "--since", max(run["ended_at"] for run in runs[: len(shops)])),
        "last change": mode.changes(shops["not_modified"], "--last", 1),
    }
    found = {listing: defaultdict(list) for listing in listings}
    for listing, rows in listings.items():
        for row in rows:
            run = {"run_id": numbers[row["run_id"]]}
            found[listing][names[row["site"]]].append(without_chance(row, first_ids) | run)
    return found


def unshared(on_a_machine, on_a_cluster):
    one, other = (Counter(json.dumps(row, sort_keys=True) for row in rows) for rows in (on_a_machine, on_a_cluster))
    return [("on a machine", row) for row in one - other] + [("on a cluster", row) for row in other - one]


@pytest.mark.slow
def test_requests_runs_outcomes_pages_offers_and_changes_are_equal(own_cluster, new_shop, tmp_path_factory):
    shops = {story.__name__: new_shop() for story in STORIES}

    def play(mode):
        requests = crawl_both_days(mode, shops)
        first_ids = {row["offer_id"] for row in mode.export(None, "--delisted")}
        correct(mode, shops)
        return results(mode, shops, first_ids) | {"requests": requests}

    on_a_machine, on_a_cluster = (
        play(OneMachine(tmp_path_factory.mktemp("machine"))),
        play(own_cluster.start_all(partitions=2)),
    )

    differences = [
        f"{listing} of {name}, only {where}: {row}"
        for listing, name in product(on_a_machine, shops)
        for where, row in unshared(on_a_machine[listing][name], on_a_cluster[listing][name])
    ]
    assert not differences, "\n".join(differences)

    def values(listing, key):
        return [row[key] for rows in on_a_cluster[listing].values() for row in rows]

    assert set(values("runs", "state")) == {"complete", "partial", "blocked", "failed"}
    assert set(values("changes", "kind")) == {"new", "price", "stock", "delisted"}
    assert set(values("changes", "reason")) >= {"not_found", "not_on_page", "reextracted", "split", "run_dropped"}
    assert set().union(*values("offers", "flags")) >= {"stale", "rule_missed"}
    assert set().union(*values("runs", "dropped_links")) >= {"off_site", "action", "robots_denied", "denied", "repeat"}
    assert set().union(*values("runs", "causes")) >= {"capped", "budget_spent", "login_required", "needs_browser"}
    assert set(values("outcomes", "outcome")) >= {"blocked", "redirect_loop", "too_large", "address_refused"}
