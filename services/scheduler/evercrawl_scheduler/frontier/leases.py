"""The safety net: how long the scheduler waits for a report or a verdict before it asks again."""

from evercrawl_core.contracts.topics import Topic, spec_of

REPORT_SECONDS = 600.0
# Sooner would refetch pages that only wait for a product-extractor.
VERDICT_SECONDS = int(spec_of(Topic.PAGES).config["retention.ms"]) / 1000
# Fetchers drop a request before its lease ends, so that it never runs beside its own copy.
FETCHABLE_SHARE = 0.9


def lease_seconds(reissues: int, queue_seconds: float) -> float:
    """Doubles each time, so that a long outage piles up few copies."""
    return (REPORT_SECONDS + queue_seconds) * 2.0 ** min(reissues, 10)
