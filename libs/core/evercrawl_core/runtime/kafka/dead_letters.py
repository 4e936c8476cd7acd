"""Sets a bad record aside, with its origin and the reason."""

from datetime import UTC, datetime

from evercrawl_core.contracts.records.dead_letters import DeadLetter
from evercrawl_core.contracts.topics import Topic
from evercrawl_core.runtime import metrics
from evercrawl_core.runtime.kafka.consumer_loop import Assignment
from evercrawl_core.runtime.kafka.message import Message
from evercrawl_core.runtime.logs import log

MAX_VALUE_BYTES = 10 * 2**20
MAX_OTHER_BYTES = 10_000


def dead_letter(service: str, assignment: Assignment, message: Message, reason: str) -> DeadLetter:
    reason = reason[:1000].encode(errors="replace").decode()
    log.error(
        "dead letter", topic=assignment.topic, partition=assignment.partition, offset=message.offset, reason=reason
    )
    metrics.DEAD_LETTERS.labels(assignment.topic).inc()
    # A producer's compression can carry more past a topic's limit than the dead letters could take.
    headers = list(message.headers.items())[:20]
    value = None if assignment.topic == Topic.SEEDS else message.value  # its secrets may be readable only there
    return DeadLetter(
        service=service,
        reason=reason,
        failed_at=datetime.now(UTC),
        topic=str(assignment.topic),
        partition=assignment.partition,
        offset=message.offset,
        key=message.key and message.key[:MAX_OTHER_BYTES],
        value=value and value[:MAX_VALUE_BYTES],
        headers={name[:MAX_OTHER_BYTES]: value[:MAX_OTHER_BYTES] for name, value in headers},
    )
