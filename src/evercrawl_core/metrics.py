"""Every metric. Labels come from short fixed lists, never from a shop."""

from prometheus_client import Counter, Gauge, Histogram

RECORDS = Counter("evercrawl_records", "Records handled", ["topic"])
RECORD_SECONDS = Histogram("evercrawl_record_seconds", "Time to handle a record", ["topic"])
DEAD_LETTERS = Counter("evercrawl_dead_letters", "Records set aside", ["topic"])
RETRIES = Counter("evercrawl_dependency_retries", "Waits for a dependency that was down", ["topic"])
HELD = Gauge("evercrawl_held_records", "Records consumed and not finished")
PARTITIONS = Gauge("evercrawl_partitions", "Partitions that this replica owns")
PAUSED = Gauge("evercrawl_paused_partitions", "Partitions paused for lack of capacity")
FETCHES = Counter("evercrawl_fetches", "Requests answered", ["outcome"])
BROWSER_STARTS = Counter("evercrawl_browser_starts", "Times that Chromium was started")
LINKS = Counter("evercrawl_links", "Links filtered", ["fate"])
REDIS_FAILURES = Counter("evercrawl_redis_failures", "Calls to Redis that failed", ["server"])
OFFERS = Counter("evercrawl_offers", "Offers extracted")
RULE_MISSES = Counter("evercrawl_rule_misses", "Product pages on which a shop's rule found nothing", ["field"])
RUNS = Counter("evercrawl_runs", "Runs ended", ["state"])
BACKLOG = Gauge("evercrawl_backlog_urls", "URLs that wait in the scheduler", ["partition"])
