"""Sets a bad record of a partition aside, and tells the operator."""

from evercrawl_core.contracts.records.dead_letters import DeadLetter
from evercrawl_core.runtime import metrics
from evercrawl_core.runtime.dead_letters import letter_for
from evercrawl_core.runtime.kafka.assignment import Assignment
from evercrawl_core.runtime.logs import log
from evercrawl_core.runtime.message import Message


def dead_letter(service: str, assignment: Assignment, message: Message, reason: str) -> DeadLetter:
    topic, partition = assignment.topic, assignment.partition
    letter = letter_for(service, topic, partition, message, reason)
    log.error("dead letter", topic=topic, partition=partition, offset=message.offset, reason=letter.reason)
    metrics.DEAD_LETTERS.labels(topic).inc()
    return letter
