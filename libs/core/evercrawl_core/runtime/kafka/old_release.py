"""Keeps this release from working beside format 1, whose services would misread its records and rows."""

import asyncio
from collections.abc import Callable
from concurrent import futures

from confluent_kafka import KafkaError, KafkaException
from confluent_kafka.admin import AdminClient

from evercrawl_core.contracts.service_names import RING, ServiceName
from evercrawl_core.runtime.kafka.clients import Kafka
from evercrawl_core.runtime.logs import warn_rarely

# librdkafka aborts the process if it finds a group's coordinator after the call has timed out (its issue 4605).
# So the search, which the socket's timeout bounds, must end well before the call does. A search that ends
# may leave its call unanswered, so we wait no longer than that.
SEARCH_SECONDS, CALL_SECONDS = 2, 30
PAUSE_SECONDS = 0.25
QUIET_FAILURES = 5  # a new Kafka first makes its topic for groups
_NO_MEMBERS = (KafkaError.GROUP_ID_NOT_FOUND, KafkaError.GROUP_AUTHORIZATION_FAILED)  # that we could ever see


async def outlast_format_1(
    kafka: Kafka, is_stopping: Callable[[], bool] = lambda: False, tell: Callable[[str], None] = warn_rarely
) -> None:
    """Returns once none of its replicas is in a consumer group."""
    admin, failures = AdminClient(kafka.client_config() | {"socket.timeout.ms": SEARCH_SECONDS * 1000}), 0
    while not is_stopping():
        try:
            if not (services := await asyncio.to_thread(_old_services, kafka, admin)):
                return
            tell(f"Waiting until the old version has stopped ({', '.join(services)}). CHANGELOG.md has the steps.")
        except KafkaException as error:
            if (failures := failures + 1) > QUIET_FAILURES:
                tell(f"Waiting for Kafka to tell whether an old version is running: {error.args[0].str()}")
        await asyncio.sleep(PAUSE_SECONDS)


def _old_services(kafka: Kafka, admin: AdminClient) -> list[str]:
    """Format 1 gave its consumers the bare namespace as their client id."""
    groups = {kafka.name(service): service for service in (*RING, ServiceName.RENDERER)}
    answers = admin.describe_consumer_groups(list(groups), request_timeout=CALL_SECONDS)
    done, late = futures.wait(answers.values(), SEARCH_SECONDS + 1)
    clients, failure = dict[str, set[str]](), KafkaException(KafkaError(KafkaError._TIMED_OUT)) if late else None
    for group, answer in answers.items():
        if answer not in done:
            continue
        try:
            clients[groups[group]] = {member.client_id for member in answer.result().members}
        except KafkaException as error:
            failure = failure if error.args[0].code() in _NO_MEMBERS else error
    # A new member shows that the upgrade is over, so one dead broker need not hold up a restart.
    if failure and not any(clients.values()):
        raise failure
    return [service for service, ids in clients.items() if kafka.namespace in ids]
