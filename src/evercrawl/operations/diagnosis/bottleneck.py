"""Names the service that holds a cluster up, and says whether more replicas would help."""

from dataclasses import dataclass

from evercrawl_core.contracts.topics import FETCHED_TOPICS, Topic, spec_of
from evercrawl_core.runtime.kafka.lag import Lag

BEHIND_SECONDS = 30
LATE_SECONDS = 0.5
MOST = 0.8
_OFF_THE_PATH = "monitor"
_OPTIONAL = "renderer"
_NEED_CASSANDRA = ("writer", "matcher", "notifier")
_IN_A_PARTITION = {"site": "sites", "name": "rules"}


@dataclass(frozen=True)
class Verdict:
    service: str | None
    more_replicas_help: bool
    advice: str


def find_bottleneck(lags: list[Lag], rates: dict[tuple[str, Topic], float], lateness: float) -> Verdict:
    """`rates` are records a second, and `lateness` is how late the fetchers start due requests."""
    lags = sorted((lag for lag in lags if lag.service != _OFF_THE_PATH), key=lambda lag: -lag.age)
    if idle := next((lag for lag in lags if not lag.replicas and (lag.service != _OPTIONAL or any(lag.waiting))), None):
        return Verdict(idle.service, True, f"The {idle.service} has no replicas. Start one.")
    if (slow := lags[0]).age > BEHIND_SECONDS:
        return _judge(slow, f"is {slow.age:.0f} s behind on {slow.topic}", rates[slow.service, slow.topic])
    fetching = max((lag for lag in lags if lag.topic in FETCHED_TOPICS), key=lambda lag: sum(lag.waiting))
    if lateness > LATE_SECONDS:
        return _judge(fetching, f"starts due requests {lateness:.1f} s late", 1)
    if any(fetching.waiting):
        return Verdict(
            None, False, "Every service keeps up. The shops' rates set the pace, so more replicas would not help."
        )
    return Verdict(None, False, "Every service keeps up, and no request waits.")


def _judge(lag: Lag, trouble: str, rate: float) -> Verdict:
    def verdict(helps: bool, why: str = "") -> Verdict:
        remedy = "More replicas would help" if helps else "More replicas would not help"
        return Verdict(lag.service, helps, f"The {lag.service} {trouble}. {remedy}{why}.")

    if rate <= 0:
        suspect = "Cassandra" if lag.service in _NEED_CASSANDRA else "Kafka"
        return verdict(False, f": it finishes nothing. Read its log, and check {suspect} with `evercrawl doctor`")
    spec = spec_of(lag.topic)
    if spec.partitions == 1:
        return verdict(False, ": that topic has one partition, which keeps its records in order")
    if lag.replicas >= len(lag.waiting):
        return verdict(False, ": it has one for each partition")
    if max(lag.waiting) > MOST * sum(lag.waiting) and (shared := _IN_A_PARTITION.get(spec.partition_by or spec.key)):
        return verdict(False, f": the work is in one partition, whose {shared} one replica serves")
    return verdict(True, f", up to {len(lag.waiting)}")
