import json
import time
from contextlib import closing
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from evercrawl.cli.printing import print_table
from evercrawl_core.errors import BadRecordError, FatalError, UnavailableError

if TYPE_CHECKING:
    from evercrawl_core.runtime.kafka.clients import Kafka

SAMPLE_SECONDS = 5  # services commit at least every two seconds


def status(as_json: Annotated[bool, typer.Option("--json", help="One JSON object.")] = False) -> None:
    """Watch a cluster for five seconds, name its bottleneck, and say whether more replicas would help."""
    from evercrawl.operations.diagnosis.bottleneck import find_bottleneck
    from evercrawl_core.runtime.kafka.clients import Kafka
    from evercrawl_core.runtime.kafka.installation import check_installation
    from evercrawl_core.runtime.kafka.lag import LagMeter
    from evercrawl_core.runtime.settings import load_settings

    kafka = Kafka.of(load_settings())
    partitions = check_installation(kafka)
    try:
        with closing(LagMeter(kafka)) as meter:
            before, started = meter.measure(), time.monotonic()
            lateness = _sample_lateness(kafka, partitions)
            after, seconds = meter.measure(), time.monotonic() - started
    except UnavailableError as error:
        raise FatalError(f"{error}.") from None
    done_before = {(lag.service, lag.topic): lag.done for lag in before}  # a first matcher may start meanwhile
    rates = {
        (lag.service, lag.topic): max(lag.done - done_before.get((lag.service, lag.topic), lag.done), 0) / seconds
        for lag in after
    }
    verdict = find_bottleneck(after, rates, lateness)
    rows = [
        (
            lag.service,
            lag.topic,
            lag.replicas,
            sum(lag.waiting),
            round(lag.age),
            round(rates[lag.service, lag.topic], 1),
        )
        for lag in after
    ]
    if as_json:
        keys = ("service", "topic", "replicas", "waiting", "oldest_seconds", "per_second")
        inputs = [dict(zip(keys, row, strict=True)) for row in rows]
        print(
            json.dumps({"bottleneck": asdict(verdict), "fetch_lateness_seconds": round(lateness, 3), "inputs": inputs})
        )
    else:
        headings = ("SERVICE", "TOPIC", "REPLICAS", "WAITING", "OLDEST, s", "DONE A SECOND")
        print_table(headings, rows, right=headings[2:])
        print(f"\n{verdict.advice}")


def _sample_lateness(kafka: "Kafka", partitions: int) -> float:
    """The mean in the reports that arrive meanwhile. A fetcher that is short of capacity shows no lag."""
    from confluent_kafka import OFFSET_END, Consumer, TopicPartition

    from evercrawl_core.contracts.codec import Decoder
    from evercrawl_core.contracts.records.frontier import Report
    from evercrawl_core.contracts.topics import Topic

    decoder, deadline, found = Decoder(), time.monotonic() + SAMPLE_SECONDS, []
    with closing(Consumer(kafka.consumer_config("status"))) as reader:
        reader.assign([TopicPartition(kafka.name(Topic.FRONTIER), number, OFFSET_END) for number in range(partitions)])
        while time.monotonic() < deadline:
            if (message := reader.poll(0.1)) is None or message.error():
                continue
            try:
                report = decoder.decode(message.value(), Report)
            except BadRecordError:
                continue
            found += [report.lateness] if report.fetched_at else []
    return sum(found) / len(found) if found else 0.0
