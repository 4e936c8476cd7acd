"""The metrics of a replica. Labels come from short fixed lists, never from a shop."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum, auto

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

disable_created_metrics()  # type: ignore[no-untyped-call]

SECONDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 120)


class Dependency(StrEnum):
    KAFKA = auto()
    CASSANDRA = auto()
    REDIS = auto()
    CONFIG_REDIS = auto()
    SHOPS = auto()


RECORDS = Counter("evercrawl_records", "Records handled", ["topic"])
RECORD_SECONDS = Histogram("evercrawl_record_seconds", "Time to handle a record", ["topic"], buckets=SECONDS)
DEAD_LETTERS = Counter("evercrawl_dead_letters", "Records set aside", ["topic"])
RETRIES = Counter("evercrawl_dependency_retries", "Waits for a dependency that was down", ["topic"])
HELD = Gauge("evercrawl_held_records", "Records consumed and not finished")
PARTITIONS = Gauge("evercrawl_partitions", "Partitions that this replica owns")
PAUSED = Gauge("evercrawl_paused_partitions", "Partitions paused for lack of capacity")
FETCHES = Counter("evercrawl_fetches", "Requests answered", ["outcome"])
BROWSER_STARTS = Counter("evercrawl_browser_starts", "Times that Chromium was started")
LINKS = Counter("evercrawl_links", "Links filtered", ["fate"])
LATENESS = Histogram(
    "evercrawl_fetch_lateness_seconds", "From a request's turn at its host to its start", buckets=SECONDS
)
REFETCHES = Counter("evercrawl_refetches", "Pages that were reported from a second fetch in one run")
DEPENDENCY_SECONDS = Histogram("evercrawl_dependency_seconds", "Time of a call", ["dependency"], buckets=SECONDS)
DEPENDENCY_ERRORS = Counter("evercrawl_dependency_errors", "Calls that failed", ["dependency"])
OFFERS = Counter("evercrawl_offers", "Offers extracted")
RULE_MISSES = Counter("evercrawl_rule_misses", "Product pages on which a shop's rule found nothing", ["field"])
RUNS = Counter("evercrawl_runs", "Runs ended", ["state"])
BACKLOG = Gauge("evercrawl_backlog_urls", "URLs that wait in the scheduler", ["partition"])
MATCHED_OFFERS = Counter("evercrawl_matched_offers", "Offers that were matched against the catalogue")
NOTIFICATIONS = Counter("evercrawl_notifications", "Tries to deliver a message or a webhook's POST", ["result"])
FAILING_DESTINATIONS = Gauge("evercrawl_failing_destinations", "Destinations whose last delivery failed")

for _dependency in Dependency:
    DEPENDENCY_ERRORS.labels(_dependency)  # a counter that is born at 1 shows no increase
for _result in ("sent", "failed"):
    NOTIFICATIONS.labels(_result)


@contextmanager
def calling(dependency: Dependency) -> Iterator[None]:
    started = time.monotonic()
    try:
        yield
    except Exception:
        DEPENDENCY_ERRORS.labels(dependency).inc()
        raise
    finally:
        DEPENDENCY_SECONDS.labels(dependency).observe(time.monotonic() - started)
