"""The monitor's gauges. Only the worst sites of each kind are named, so that labels stay bounded."""

import heapq
from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

NAMED_SITES = 20
_INPUT, _SITE = ("service", "topic"), ("site",)
GAUGES = {
    "lag_measured_at_seconds": ("When the lag was last measured", ()),
    "lag_records": ("Records that wait for a service", _INPUT),
    "lag_age_seconds": ("The age of the oldest of them", _INPUT),
    "lag_retention_seconds": ("The age at which they are deleted", _INPUT),
    "done_records": ("Records that a service has finished, since its topic's start", _INPUT),
    "group_replicas": ("Members of a service's consumer group", ("service",)),
    "under_replicated_partitions": ("Partitions with a copy that is not in sync", ()),
    "redis_up": ("Whether a Redis answers", ("server",)),
    "cassandra_nodes_down": ("Nodes that do not answer", ()),
    "archive_age_seconds": ("Since the start of the last pass of the archive that succeeded", ()),
    "bloom_items": ("URLs in the Bloom filters of open runs", ()),
    "sites": ("Sites that have had a run", ()),
    "blocked_sites": ("Sites that refuse most requests, or whose last run was blocked", ()),
    "working_seeds": ("Seeds that are due, or whose run has URLs to request", ()),
    "site_pages_per_second": ("Of the busiest sites", _SITE),
    "site_error_share": ("Of the sites with the most errors", _SITE),
    "site_blocked_share": ("Of the sites with the most refusals", _SITE),
    "site_yield_ratio": ("Priced products of the last run against those of recent runs", _SITE),
    "site_price_shift_ratio": ("How many times higher or lower than in recent runs the prices are", _SITE),
    "site_late_seconds": ("Since a run was due that has not started", _SITE),
    "site_bloom_ratio": ("URLs in an open run's Bloom filter against those of recent runs", _SITE),
}
Values = float | Mapping[tuple[str, ...], float]


class Gauges(Collector):
    """Each source replaces its readings as a whole, so that a scrape never sees half of them, nor a stale site."""

    def __init__(self) -> None:
        self._readings: dict[str, Mapping[str, Values]] = {}

    def publish(self, source: str, readings: Mapping[str, Values]) -> None:
        self._readings = self._readings | {source: readings}

    def collect(self) -> Iterator[GaugeMetricFamily]:
        for readings in self._readings.values():
            for name, values in readings.items():
                family = GaugeMetricFamily(f"evercrawl_{name}", GAUGES[name][0], labels=GAUGES[name][1])
                for labels, value in values.items() if isinstance(values, Mapping) else [((), values)]:
                    family.add_metric(labels, value)
                yield family


def worst(readings: Iterable[tuple[str, float]], *, lowest: bool = False) -> Values:
    """A site with several seeds or runs counts with its worst."""
    by_site = dict(sorted(readings, key=itemgetter(1), reverse=lowest))
    pick = heapq.nsmallest if lowest else heapq.nlargest
    return {(site,): value for site, value in pick(NAMED_SITES, by_site.items(), key=itemgetter(1))}
