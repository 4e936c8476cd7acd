"""Turns what the monitor remembers into readings."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median

from evercrawl_monitor.gauges import Values, worst
from evercrawl_monitor.site_tables import Entry, SiteTables
from evercrawl_store.shop_health import yield_ratio

MIN_PAGES = 10
# A filter counts as growing fast only well above these, with recent runs and without.
MIN_USUAL_URLS, FIRST_RUN_URLS = 1000, 200_000


@dataclass(frozen=True)
class OpenRun:
    site: str
    run_id: str
    usual_urls: float


def open_runs(tables: SiteTables, partitions: set[int]) -> list[OpenRun]:
    def usual(run: Entry) -> float:
        urls: list[int] = tables.history.get(run["seed"], {}).get("urls", [])
        return max(median(urls), MIN_USUAL_URLS) if urls else FIRST_RUN_URLS

    owned = ((run_id, run) for run_id, run in tables.open_runs.items() if run["partition"] in partitions)
    return [OpenRun(run["site"], run_id, usual(run)) for run_id, run in owned]


def site_readings(
    tables: SiteTables, windows: Iterable[Entry], seconds: float, partitions: set[int], now: float
) -> dict[str, Values]:
    """`windows` hold the last `seconds`. Entries of other `partitions` are another replica's, and stale here."""
    seeds, runs, history, recent = (
        [entry for entry in entries if entry["partition"] in partitions]
        for entries in (tables.seeds.values(), tables.open_runs.values(), tables.history.values(), windows)
    )
    activity: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for window in recent:
        activity[window["site"]].update({name: window[name] for name in ("pages", "errors", "refusals")})
    errors, refusals = (
        {site: counts[name] / counts["pages"] for site, counts in activity.items() if counts["pages"] >= MIN_PAGES}
        for name in ("errors", "refusals")
    )
    blocked = {site for site, share in refusals.items() if share > 0.5}
    late = [(seed["site"], now - seed["due"]) for seed in seeds if seed["due"] and seed["due"] < now]
    yields = [(one["site"], ratio) for one in history if (ratio := yield_ratio(one["yields"])) is not None]
    shifts = [(one["site"], max(one["shift"], 1 / one["shift"])) for one in history if one.get("shift")]
    return {
        "sites": len({entry["site"] for entry in (*history, *runs)}),
        "blocked_sites": len(blocked | {one["site"] for one in history if one.get("is_blocked")}),
        "working_seeds": sum(run["is_working"] for run in runs)
        + len({site for site, _ in late} - {run["site"] for run in runs}),
        "site_pages_per_second": worst((site, counts["pages"] / seconds) for site, counts in activity.items()),
        "site_error_share": worst(errors.items()),
        "site_blocked_share": worst(refusals.items()),
        "site_yield_ratio": worst(yields, lowest=True),
        "site_price_shift_ratio": worst(shifts),
        "site_late_seconds": worst(late),
    }
