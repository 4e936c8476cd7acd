"""What the monitor remembers of each site. It is keyed by run and guarded by version, so a replay changes nothing."""

from collections.abc import Callable, MutableMapping
from dataclasses import dataclass
from statistics import median
from typing import Any

from evercrawl_core.contracts.outcomes import HARMLESS, REFUSALS, Outcome
from evercrawl_core.contracts.records.products import PageOffers
from evercrawl_core.contracts.records.status import RunState, RunStatus, SeedState, SeedStatus
from evercrawl_core.web.urls import digest
from evercrawl_store.shop_health import RECENT_RUNS, tells_of_its_shop, with_yield

SAMPLE = 20
COMPARED_RUNS = 3
MIN_COMMON_OFFERS = 5
PROGRESS_SECONDS = 10
Entry = dict[str, Any]  # JSON, with its site and its partition
Table = MutableMapping[str, Entry]
_NOT_REQUESTED = (Outcome.CAPPED, Outcome.SKIPPED, Outcome.DUPLICATE, Outcome.ROBOTS_DENIED)


@dataclass(frozen=True)
class SiteTables:
    seeds: Table  # by site and seed: when it is due
    open_runs: Table  # by run: its last progress
    samples: Table  # by run: the prices of the offers that hash lowest, which are the same ones in each run
    history: Table  # by site and seed: its recent runs
    add_activity: Callable[[str, Entry], None]  # to the site's present window

    def note(self, record: object, partition: int) -> None:
        if isinstance(record, PageOffers):
            self._sample(record)
        elif isinstance(record, RunStatus):
            self._follow(record, partition)
        elif isinstance(record, SeedStatus):
            self._schedule(record, partition)

    def _schedule(self, seed: SeedStatus, partition: int) -> None:
        key = f"{seed.site} {seed.seed_id}"
        if seed.version <= self.seeds.get(key, {}).get("version", -1):
            return
        if seed.state == SeedState.REMOVED:
            for table in (self.seeds, self.history):
                _forget(table, key)
            return
        due = seed.next_run_at and seed.next_run_at.timestamp()
        self.seeds[key] = {"site": seed.site, "partition": partition, "version": seed.version, "due": due}

    def _sample(self, page: PageOffers) -> None:
        prices = self.samples.get(page.run_id, {})
        found = {
            digest(page.url, *one.offer.options.values())[:10]: one.offer.price and float(one.offer.price)
            for one in page.offers
        }
        if len(prices) < SAMPLE or any(name <= max(prices) for name in found):
            self.samples[page.run_id] = dict(sorted((prices | found).items())[:SAMPLE])

    def _follow(self, run: RunStatus, partition: int) -> None:
        key, is_open = f"{run.site} {run.seed_ids[0]}", run.state == RunState.RUNNING
        past, known = self.history.get(key), self.open_runs.get(run.run_id)
        if not known and past and run.version <= past["version"]:
            _forget(self.samples, run.run_id)
            return  # a replay, or progress that its run's end has overtaken
        is_working = is_open and run.reason is None and run.waiting > 0
        if known and is_open:
            seconds = (run.version - known["version"]) / 1e6
            if seconds <= 0 or (seconds < PROGRESS_SECONDS and is_working == known["is_working"]):
                return
        place, totals = {"site": run.site, "partition": partition}, _totals(run.counts)
        self.add_activity(run.site, place | {name: n - (known[name] if known else 0) for name, n in totals.items()})
        if is_open:
            self.open_runs[run.run_id] = (
                place | totals | {"seed": key, "version": run.version, "is_working": is_working}
            )
            return
        ended = _with_run(past or {"yields": [], "urls": [], "prices": []}, run, self.samples.get(run.run_id, {}))
        if run.reason != "its seed was removed":
            self.history[key] = ended | place | {"version": run.version}
        for table in (self.open_runs, self.samples):
            _forget(table, run.run_id)


def _forget(table: Table, key: str) -> None:
    if key in table:
        del table[key]


def _totals(counts: dict[str, int]) -> dict[str, int]:
    asked = {outcome: count for outcome, count in counts.items() if outcome not in _NOT_REQUESTED}
    return {
        "pages": sum(asked.values()),
        "errors": sum(count for outcome, count in asked.items() if outcome not in HARMLESS | REFUSALS),
        "refusals": sum(count for outcome, count in asked.items() if outcome in REFUSALS),
    }


def _with_run(past: Entry, run: RunStatus, sample: Entry) -> Entry:
    """Its yield counts only the share of its products that have a price, as the sample tells."""
    if not tells_of_its_shop(run.state):
        return past
    priced = {name: price for name, price in sample.items() if price}
    products = run.counts.get(Outcome.PRODUCT, 0) * (len(priced) / len(sample) if sample else 1)
    return {
        "is_blocked": run.state == RunState.BLOCKED,
        "shift": _shift(priced, past["prices"]),
        "yields": with_yield(past["yields"], products),
        "urls": [*past["urls"], sum(run.counts.values())][-RECENT_RUNS:],
        "prices": [*past["prices"], priced][-COMPARED_RUNS:] if priced else past["prices"],
    }


def _shift(prices: Entry, earlier: list[Entry]) -> float | None:
    """The median of each offer's price against its own usual one, so that a few sales do not count."""
    ratios = [
        price / median(usual)
        for name, price in prices.items()
        if (usual := [one[name] for one in earlier if name in one])
    ]
    return median(ratios) if len(ratios) >= MIN_COMMON_OFFERS else None
