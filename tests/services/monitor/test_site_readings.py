"""The monitor's judgement of sites, with dicts for Faust's tables."""

from datetime import UTC, datetime
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from evercrawl_core.contracts.records.offers import Offer
from evercrawl_core.contracts.records.products import FoundOffer, PageOffers
from evercrawl_core.contracts.records.seeds import Seed
from evercrawl_core.contracts.records.status import RunState, RunStatus, SeedState, SeedStatus
from evercrawl_monitor.gauges import NAMED_SITES, Gauges
from evercrawl_monitor.site_readings import open_runs, site_readings
from evercrawl_monitor.site_tables import SiteTables

NOW = datetime(2027, 1, 1, tzinfo=UTC)


def status(number, counts, state=RunState.COMPLETE, site="a", second=99, waiting=0):
    version = (number * 100 + second) * 10**6
    return RunStatus(
        site, f"{site}{number}", ["seed"], "", state, None, [], NOW, None, counts, {}, {}, {}, {}, waiting, 0, version
    )


def run(number, prices, state=RunState.COMPLETE):
    offers = [Offer(price=price and Decimal(price)) for price in prices]
    seen = [PageOffers("a", f"a{number}", f"https://a/{n}", NOW, [FoundOffer(offer)]) for n, offer in enumerate(offers)]
    return [status(number, {}, RunState.RUNNING, second=0), *seen, status(number, {"product": len(prices)}, state)]


def follow(records):
    windows = []
    tables = SiteTables({}, {}, {}, {}, lambda _, entry: windows.append(entry))
    for record in records:
        tables.note(record, 0)
    return tables, windows


def readings(records, partitions=(0,)):
    return site_readings(*follow(records), 100, set(partitions), NOW.timestamp())


def test_a_yield_is_judged_against_recent_runs_and_counts_only_priced_products():
    usual = [record for number in range(3) for record in run(number, [5] * 100)]
    assert readings(usual + run(3, [5] * 10))["site_yield_ratio"] == {("a",): 0.1}
    assert readings(usual + run(3, [None] * 100))["site_yield_ratio"] == {("a",): 0}
    assert readings(usual + run(3, [5], RunState.CANCELLED))["site_yield_ratio"] == {("a",): 1}
    assert readings(usual + run(3, [5] * 10) + run(4, [5] * 10))["site_yield_ratio"] == {("a",): 0.1}
    assert readings(usual, partitions=[1])["site_yield_ratio"] == {}


def test_prices_shift_only_when_most_offers_move():
    prices = list(range(1, 101))
    sale = [price / 2 if price % 10 == 0 else price for price in prices]
    assert readings(run(0, prices) + run(1, sale))["site_price_shift_ratio"] == {("a",): 1}
    assert readings(run(0, [4 * price for price in prices]) + run(1, prices))["site_price_shift_ratio"] == {("a",): 4}


def test_refusals_lateness_and_open_work():
    due = SeedStatus("b", "seed", Seed(""), SeedState.ACTIVE, datetime(2026, 12, 31, 23, tzinfo=UTC), None, 1)
    records = [due, status(0, {"blocked": 15, "timeout": 2, "product": 3}, RunState.RUNNING, waiting=5)]
    found = readings(records)
    assert (found["site_blocked_share"], found["site_error_share"]) == ({("a",): 0.75}, {("a",): 0.1})
    assert (found["blocked_sites"], found["working_seeds"], found["site_late_seconds"]) == (1, 2, {("b",): 3600})
    assert [one.run_id for one in open_runs(follow(records)[0], {0})] == ["a0"]


@given(st.lists(st.lists(st.integers(1, 9), max_size=25), min_size=1, max_size=4), st.data())
def test_a_replay_changes_nothing(runs, data):
    records = [record for number, prices in enumerate(runs) for record in run(number, prices)]
    crash = data.draw(st.integers(0, len(records)))
    commit = data.draw(st.integers(0, crash))
    assert readings(records[:crash] + records[commit:]) == readings(records)


def test_labels_stay_bounded_with_10000_shops():
    counts = ({"product": 50}, {"product": 1, "blocked": 9, "timeout": 9})
    gauges = Gauges()
    gauges.publish(
        "sites", readings(status(n, counts[n], site=f"{site}.example") for site in range(10_000) for n in (0, 1))
    )
    sizes = {family.name: len(family.samples) for family in gauges.collect()}
    assert max(sizes.values()) == sizes["evercrawl_site_yield_ratio"] == NAMED_SITES
