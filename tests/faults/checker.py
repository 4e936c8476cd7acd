"""Compares the shops' truth and logs with what was stored."""

from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise

from evercrawl_core.contracts.codec import Decoder
from evercrawl_core.contracts.records.price_changes import Change
from evercrawl_core.runtime.kafka.lag import LagMeter
from evercrawl_store.catalog_views import why_behind
from faults.costs import Cost, check_cost
from faults.shops import RETRY_AFTER
from support.command import eventually

IN_FLIGHT_SECONDS = 0.5


@dataclass
class Findings:
    observations: int = 0
    lost: int = 0
    doubled: int = 0
    days: int = 0
    matches: int = 0
    notified: int = 0
    notified_again: int = 0
    problems: list = field(default_factory=list)
    costs: dict = field(default_factory=lambda: defaultdict(Cost))


def check(rig, runs, leeway=1):
    found = Findings()
    if rig.catalog:
        check_caught_up(found, rig, "matcher", "writer")  # a late match may add an undercut to the changes
    history, latest = (by_site(rig.cluster.export(None, *option)) for option in (["--history"], []))
    changes = by_site(log := rig.cluster.rows("changes", "--json"))
    check_published(found, rig, {change["id"] for change in log})
    if rig.edited:
        found.days = len(rig.edited.days)
        found.problems += rig.edited.problems(history, latest, changes)
    if "monitor" in rig.services:
        check_caught_up(found, rig, "monitor")
    if rig.catalog:
        offers = [row for shop in rig.shops for row in latest[shop.site]]
        found.matches = sum(map(len, rig.catalog.true_matches(offers).values()))
        found.problems += rig.catalog.problems(offers)
    if rig.webhook:
        found.problems += rig.webhook.problems(log)
        found.notified = len(rig.webhook.received)
        found.notified_again = rig.webhook.received.total() - found.notified
    for shop in rig.shops:
        check_changes(found, shop, changes[shop.site], history[shop.site])
        own = [run for run in runs if run["site"] == shop.site]
        check_stored(found, shop, own, history[shop.site], latest[shop.site])
        check_politeness(found, shop, rig)
        if shop in rig.shops.scheduled:
            check_ticks(found, shop, own, rig)
        elif len(own) != 1:
            found.problems.append(f"{shop.site} had {len(own)} runs")
    for event in rig.events:
        check_cost(found, event, rig, leeway)
    if len({len(rig.replicas(service)) for service in rig.services}) > 1:
        found.problems.append(f"a replica ended by itself; these are left: {[one.name for one in rig.replicas('')]}")
    if found.lost or found.doubled:
        found.problems.append(f"{found.lost} observations were lost, and {found.doubled} doubled")
    return found


def check_published(found, rig, stored):
    """A writer may die between publishing and storing. A replay makes no undercut of a product that is gone."""
    decoder, removed = Decoder(), rig.catalog.removed if rig.catalog else ()
    published = {
        (one := decoder.decode(message.value(), Change)).id: one for message in rig.cluster.read("price-changes")
    }
    outdated = {one.id for one in published.values() if one.kind == "undercut" and one.product_id in removed}
    if odd := (published.keys() - outdated - stored) | (stored - published.keys()):
        found.problems.append(
            f"{len(odd)} changes are only on the topic or only stored, such as {published.get(min(odd), min(odd))}"
        )


def by_site(rows):
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["site"]].append(row)
    return grouped


def check_stored(found, shop, runs, history, latest):
    found.observations += len(history)
    rows = Counter((row["run_id"], row["sku"]) for row in history)
    wanted = {(run["run_id"], sku) for run in runs for sku in shop.catalogue}
    found.lost += len(wanted - rows.keys())
    found.doubled += rows.total() - len(rows.keys() & wanted) + len(latest) - len({row["sku"] for row in latest})
    for run in runs:
        if (run["state"], run["counts"].get("product")) != ("complete", shop.size) and not shop.may_be_partial:
            found.problems.append(f"run {run['run_id']} is {run['state']} with {run['counts']}: {run['reason']}")
    if wrong := [row for row in history if shop.served.get(row["price"]) != row["sku"]]:
        found.problems.append(f"{len(wrong)} prices were never served, such as {wrong[0]}")
    newest = {row["sku"]: row["price"] for row in sorted(history, key=lambda row: int(row["price"]))}
    if {row["sku"]: row["price"] for row in latest} != newest:
        found.problems.append(f"{shop.site}: a latest price is not the newest of its history")


def check_changes(found, shop, changes, history):
    """Each answer has a new price. So an offer's changes form a chain through all of its stored prices."""
    prices = {}
    of_prices = (change for change in changes if change["kind"] != "undercut")
    for change in sorted(of_prices, key=lambda change: int(change["new"]["price"])):
        chain = prices.setdefault(change["offer_id"], [None])
        if (change["old"] and change["old"]["price"]) != chain[-1]:
            found.problems.append(f"{shop.site}: a change does not start where the last one ended: {change}")
        chain.append(change["new"]["price"])
    if untold := [row for row in history if row["price"] not in prices.get(row["offer_id"], ())]:
        found.problems.append(f"{shop.site}: no change tells of {len(untold)} prices, such as {untold[0]['price']}")


def check_caught_up(found, rig, *services):
    def has_no_lag():
        return not any(any(lag.waiting) for lag in meter.measure() if lag.service in services)

    def is_idle():
        """A catalogue's edit gives the matcher work that shows in no lag, and that work gives the writer more."""
        return has_no_lag() and ("matcher" not in services or (not why_behind(rig.cluster.store) and has_no_lag()))

    with closing(LagMeter(rig.cluster.kafka)) as meter:
        try:
            eventually(is_idle, pause=2)
        except AssertionError:
            found.problems.append(f"the {' or the '.join(services)} did not catch up")


def check_politeness(found, shop, rig):
    times = sorted(hit.time for hit in shop.hits if hit.time < rig.closing_at)
    for event in (one for one in rig.events if one.woke_at):  # it may have frozen with a request all but sent
        late = [moment for moment in times if 0 <= moment - event.woke_at < IN_FLIGHT_SECONDS][:1]
        times = [moment for moment in times if moment not in late]
    if bursts := [first for first, last in pairwise(times) if last - first < 1 / shop.rate - 0.01]:
        found.problems.append(
            f"{shop.site} got more than its rate {len(bursts)} times, first in {during(rig, bursts[0])}"
        )
    for refusal in shop.throttled:
        early = [moment for moment in times if IN_FLIGHT_SECONDS < moment - refusal.time < RETRY_AFTER]
        event = event_at(rig, refusal.time + 1)
        if early and not (event and event.disturbs_fetchers):
            found.problems.append(f"{shop.site} got a request during its Retry-After, in {during(rig, refusal.time)}")


def check_ticks(found, shop, runs, rig):
    """A tick has a run of its own, or an earlier tick's run started after it and so caught up with both."""
    spans = [(moment(run["run_id"].partition("-")[0]), moment(run["started_at"])) for run in runs]
    # A run that was started by a clock hours ahead would seem to serve every later tick.
    spans = [(due, started) for due, started in spans if started < rig.closing_at + 3600]
    first = min(due for due, _ in spans if due > rig.started_at - 60)
    # A tick waits for the run before it. If that is on a scheduler whose clock is wrong, its times say nothing.
    wait = (shop.size + 2) / shop.rate + 60
    skewed = [event for event in rig.events if event.skews_schedules]
    for tick in range(int(first // 60 + 1) * 60, int(rig.closing_at - wait), 60):
        if any(event.start - wait <= tick <= event.end + wait for event in skewed):
            continue
        if (count := sum(due <= tick <= max(started, due) for due, started in spans)) != 1:
            found.problems.append(f"{shop.site}: {count} runs served the tick in {during(rig, tick)}")


def event_at(rig, time):
    return next((event for event in rig.events if event.start <= time <= event.end), None)


def during(rig, time):
    event = event_at(rig, time)
    return f"{event.kind} ({event.target})" if event else "a calm"


def moment(text):
    return datetime.fromisoformat(text).timestamp()
