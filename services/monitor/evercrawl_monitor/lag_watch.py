"""What Kafka tells: lag, replicas, and partitions that lack a copy."""

import time

from evercrawl_core.contracts.topics import Topic, spec_of
from evercrawl_core.errors import BadRecordError
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_core.runtime.kafka.lag import LagMeter
from evercrawl_core.runtime.logs import warn_rarely
from evercrawl_core.runtime.parsers.pool import ParserPool
from evercrawl_monitor.gauges import Values

MEASURING_SECONDS = 60
_meters: dict[str, LagMeter] = {}


class LagWatch:
    """Measures in a child process, since librdkafka's admin client can abort on an assertion when brokers restart."""

    def __init__(self, kafka: Kafka) -> None:
        self._kafka = kafka
        self._child = ParserPool(1, seconds=MEASURING_SECONDS, limits_memory=False)  # each broker costs a stack

    async def readings(self) -> dict[str, Values]:
        """Empty if they cannot be taken, since old ones would mislead. Their absence is an alert of its own."""
        try:
            return await self._child.run(_measure, self._kafka)
        except BadRecordError as error:
            warn_rarely("the lag cannot be measured", cause=str(error).replace("the parser", "its process"))
            return {}

    async def aclose(self) -> None:
        await self._child.aclose()


def _measure(kafka: Kafka) -> dict[str, Values]:
    meter = _meters.get(kafka.namespace) or _meters.setdefault(kafka.namespace, LagMeter(kafka))
    lags = {(lag.service, str(lag.topic)): lag for lag in meter.measure()}
    own = (topic for name, topic in meter.metadata.topics.items() if name.startswith(kafka.name("")))
    partitions = [partition for topic in own for partition in topic.partitions.values()]
    return {
        "lag_measured_at_seconds": time.time(),
        "lag_records": {key: sum(lag.waiting) for key, lag in lags.items()},
        "lag_age_seconds": {key: lag.age for key, lag in lags.items()},
        "lag_retention_seconds": {
            key: retention for key, lag in lags.items() if (retention := _retention_seconds(lag.topic)) > 0
        },
        "done_records": {key: lag.done for key, lag in lags.items()},
        "group_replicas": {(lag.service,): lag.replicas for lag in lags.values()},
        "under_replicated_partitions": sum(len(one.isrs) < len(one.replicas) for one in partitions),
    }


def _retention_seconds(topic: Topic) -> float:
    return int(spec_of(topic).config.get("retention.ms", -1)) / 1000
